"""Every relative link in the project's Markdown leads to a file, and to a heading if it names one."""

import os
import re
import tempfile
import unittest
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROOT = Path(__file__).resolve().parents[2]
NOT_OURS = {".git", "build", "node_modules"}

FENCED_CODE = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
INLINE_CODE = re.compile(r"`[^`]*`")
LINK_TARGET = re.compile(r"\]\(([^)\s]+)[^)]*\)")
HEADING = re.compile(r"^#+ +(.*?) *$", re.MULTILINE)


def pages(root):
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(set(folders) - NOT_OURS)
        yield from (Path(folder, file) for file in sorted(files) if file.endswith(".md"))


def prose(page):
    return FENCED_CODE.sub("", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them: a heading that is repeated gets a number."""
    names = Counter(re.sub(r"[^\w -]", "", LINK_TARGET.sub("", heading)).lower().replace(" ", "-")
                    for heading in HEADING.findall(prose(page)))
    return {f"{name}-{number}" if number else name for name, count in names.items() for number in range(count)}


def resolves(page, target):
    url = urlsplit(target)
    if url.scheme:
        return True
    file = page.parent / unquote(url.path) if url.path else page
    return file.exists() and (not url.fragment or (file.is_file() and unquote(url.fragment) in anchors(file)))


def broken_links(root):
    return [f"{page.relative_to(root)}: {target}" for page in pages(root)
            for target in LINK_TARGET.findall(INLINE_CODE.sub("", prose(page))) if not resolves(page, target)]


class Links(unittest.TestCase):
    maxDiff = None

    def test_the_projects_links_resolve(self):
        self.assertIn(ROOT / "docs/http.md", pages(ROOT))
        self.assertEqual(broken_links(ROOT), [])

    def broken_among(self, text):
        with tempfile.TemporaryDirectory() as root:
            Path(root, "docs").mkdir()
            Path(root, "docs/run.md").write_text("# Run\n## `classd run`'s --help, and [more](../README.md)\n## Run\n"
                                                 "```sh\n# A comment\n```\n")
            Path(root, "README.md").write_text(f"# Top\n{text}\n")
            return broken_links(Path(root))

    def test_files_folders_and_headings_are_found(self):
        for target in ("docs", "docs/run.md", "docs/run.md#run", "docs/run.md#run-1", "#top",
                       "docs/run.md#classd-runs---help-and-more", "https://classd.example/absent"):
            with self.subTest(target=target):
                self.assertEqual(self.broken_among(f"[text]({target})"), [])

    def test_what_is_not_there_is_named(self):
        for target in ("run.md", "docs/run.md#top", "docs/run.md#Run", "docs/run.md#run-2", "docs/run.md#a-comment",
                       "#run", "docs#run"):
            with self.subTest(target=target):
                self.assertEqual(self.broken_among(f"[`code` on\ntwo lines]({target})"), [f"README.md: {target}"])

    def test_code_has_no_links(self):
        self.assertEqual(self.broken_among("`table[0](absent)`\n```c\ntable[0](absent);\n```"), [])
