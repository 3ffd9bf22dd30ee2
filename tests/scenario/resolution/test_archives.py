"""Archives as users really have them, and broken ones."""

import io
import random
import zipfile

from support.archives import MANIFEST, STORED, Entry, archive, crowded_archive, deflate, jar
from support.case import Scenario
from support.server import wait_until

SCRIPT = b'#!/bin/sh\nexec java -jar "$0" "$@"\n'
ENTRIES = [("first.txt", "first"), Entry("a.txt", "found", STORED), ("b.txt", "found")]


def streamed_zip():
    """A zip written to a pipe, as the jar tool writes: sizes follow the data instead of preceding it."""
    class Pipe(io.BytesIO):
        def seek(self, *_):
            raise OSError("a pipe cannot seek")

    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as writer:
        writer.writestr("a.txt", "found")
        writer.writestr("b.txt", "found")
    return pipe.getvalue()


class UnusualArchives(Scenario):
    def serve(self, content):
        return self.site.serve(self.site.write("odd.jar", content))

    def assertReadable(self, content):
        """Both entries resolve, and the archive itself is served untouched."""
        server = self.serve(content)
        for name in ("a.txt", "b.txt"):
            self.assertServes(server.get("/ns/default/app/" + name), "found")
        digest = server.loaders()["app"]["sources"][0]["sha256"]
        self.assertServes(server.get(f"/ns/default/_jars/{digest}/odd.jar"), content)

    def test_a_launch_script_may_be_glued_in_front(self):
        self.assertReadable(SCRIPT + jar(ENTRIES))

    def test_the_offsets_may_count_the_launch_script(self):
        self.assertReadable(jar(ENTRIES, prefix=SCRIPT))

    def test_zip64_is_read(self):
        self.assertReadable(jar(ENTRIES, zip64=True))

    def test_zip64_is_read_behind_a_counted_launch_script(self):
        self.assertReadable(jar(ENTRIES, zip64=True, prefix=SCRIPT))

    def test_the_longest_comment_is_skipped(self):
        self.assertReadable(jar(ENTRIES, comment=b"c" * 65535))

    def test_a_comment_may_hold_a_false_end_signature(self):
        self.assertReadable(jar(ENTRIES, comment=b"before PK\5\6 and after it comes more than a record's length"))

    def test_trailing_bytes_are_ignored(self):
        self.assertReadable(jar(ENTRIES) + bytes(60000))

    def test_sizes_may_follow_the_data(self):
        self.assertReadable(streamed_zip())

    def test_the_last_of_duplicate_names_wins(self):
        self.assertReadable(jar([("a.txt", "lost"), ("b.txt", "lost"), ("b.txt", "lost too"), *ENTRIES]))

    def test_more_than_65535_entries_are_all_there(self):
        server = self.serve(crowded_archive(70000))
        self.assertServes(server.get("/ns/default/app/0069999"), b"")
        self.assertMisses(server.get("/ns/default/app/0070000"))

    def test_an_archive_with_no_entries_is_a_source(self):
        self.assertEqual(self.serve(archive([])).source_names(), ["odd.jar"])

    def test_names_are_utf8_with_or_without_the_flag(self):
        server = self.serve(jar([Entry("\u00e9.txt", "flag"), Entry("\u4e2d.txt", "no flag", flags=0)]))
        self.assertServes(server.get("/ns/default/app/%c3%a9.txt"), "flag")
        self.assertServes(server.get("/ns/default/app/%e4%b8%ad.txt"), "no flag")


class BrokenArchives(Scenario):
    def test_a_broken_source_stops_the_start_and_is_named(self):
        whole = jar(ENTRIES)
        cases = {"empty": b"", "text": b"<html>Not Found</html>", "truncated": whole[:len(whole) // 2],
                 "headless": whole[40:], "encrypted": jar([Entry("a.txt", "secret", flags=1)]),
                 "bzip2": jar([Entry("a.txt", "packed", method=12)]),
                 "latin1": jar([Entry(b"caf\xe9.txt", "name", flags=0)])}
        for name, content in cases.items():
            with self.subTest(name):
                self.assertIn(f"{name}.jar", self.refusal(self.site.write(f"{name}.jar", content)))

    def test_a_corrupt_entry_gives_500_and_a_log_line_every_time(self):
        text, large = b"some text " * 100, random.Random(1).randbytes(4096) * 512
        corrupt = [Entry("garbage", text, raw=b"\xff" * 40), Entry("cut", text, raw=deflate(text)[:-6]),
                   Entry("Short.class", text, size=len(text) + 1), Entry("large-cut", large, raw=deflate(large)[:-600]),
                   Entry("large-garbage", large, raw=b"\xff" * 40), Entry("META-INF/services/a.B", text, raw=b"\xff")]
        self.site.jar("damaged.jar", [*corrupt, ("sound", "sound")])
        self.site.jar("later.jar", {entry.name: "a later copy is no substitute" for entry in corrupt})
        server = self.site.serve("damaged.jar", "later.jar")
        for entry in corrupt:
            with self.subTest(entry.name):
                self.assertEqual([server.get("/ns/default/app/" + entry.name).status for _ in range(2)], [500, 500])
                wait_until(lambda: any("damaged.jar" in line and entry.name in line
                                       for line in server.stderr.splitlines()), "a log line", timeout=10)
        self.assertServes(server.get("/ns/default/app/sound"), "sound")


class Manifests(Scenario):
    def serve(self, text, name=MANIFEST):
        self.site.jar("lib.jar", {})
        return self.site.serve(self.site.write("main.jar", archive({name: text, "a.txt": "a"})))

    def test_class_path_is_read_in_every_form_that_a_jvm_reads(self):
        for text in ("Class-Path: lib.jar\n", "Class-Path: lib.jar\r\n", "Class-Path: lib.jar\r",
                     "CLASS-PATH: lib.jar\n", "Class-Path: li\n b.jar\n", "Class-Path: \t lib.jar\tlib.jar \n",
                     "Class-Path: other.jar\nClass-Path: lib.jar\n"):
            with self.subTest(text):
                self.assertEqual(self.serve(text).source_names(), ["main.jar", "lib.jar"])

    def test_the_manifests_own_name_may_be_in_any_case(self):
        self.assertEqual(self.serve("Class-Path: lib.jar\n", MANIFEST.lower()).source_names(), ["main.jar", "lib.jar"])

    def test_class_path_is_ignored_where_a_jvm_ignores_it(self):
        for text in ("Class-Path: lib.jar", "A: b\n\nName: a.txt\nClass-Path: lib.jar\n", "Class-Path: *\n",
                     "Class-Path: lib.jar,lib.jar\n"):
            with self.subTest(text):
                self.assertEqual(self.serve(text).source_names(), ["main.jar"])

    def test_a_malformed_manifest_is_an_error_where_a_jvm_would_drop_the_jar(self):
        path = self.site.write("main.jar", archive({MANIFEST: "Class-Path: lib.jar\nno colon\n"}))
        self.assertMentions(self.refusal(path).lower(), "main.jar", "manifest")
