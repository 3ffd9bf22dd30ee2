"""Random hierarchies of loaders, the same for the same seed.

Few names are spread over many sources, so nearly every name has rivals. Each copy carries a mark,
"SOURCE|ENTRY|SERIAL", that says exactly which one was found.
"""

import json
import posixpath
import random
from urllib.parse import quote

from .archives import MANIFEST
from .classfile import class_path, marked_class

# p.ab looks like a member of p.a to a careless comparison of prefixes; p.a.sub really is one.
CLASSES = ("Top", "p.a.One", "p.a.Two", "p.a.sub.Three", "p.ab.Four", "q.Five", "q.Five$Inner")
RESOURCES = ("top.txt", "p/a/note.txt", "q/two words+.txt", "q/caf\u00e9.txt", "META-INF/about.txt")
NAMES = (*map(class_path, CLASSES), *RESOURCES)
PACKAGES = ("p.a", "p.ab", "q")

JARS = ("a.jar", "b.jar", "c.zip", "lib/d.jar", "lib/e f.jar", "lib/g+h.jar", "lib/deep/\u00e9.jar", "i%.jar")
DIRECTORIES = ("classes", "lib/more classes")
VERSIONS = ("7", "8", "9", "09", "11", "17", "21", "99")


def mark_of(content):
    """The mark in a generated resource or class."""
    if not content.startswith(b"\xca\xfe\xba\xbe"):
        return content.decode()
    return content[content.index(b"<<"):content.index(b">>") + 2].decode()


def source_of(mark):
    return mark[2:].split("|")[0]


def config_of(site, namespaces):
    """Writes a configuration from {namespace: its loaders}, in which a Class-Path may lead anywhere in the Site."""
    allowed = {name: {"loaders": loaders, "allow_folders": [str(site.folder)]} for name, loaders in namespaces.items()}
    return site.write("classd.json", json.dumps({"namespaces": allowed}))


class Hierarchy:
    """Writes its sources under seed-N/ in a Site. `loaders` is its configuration, parents before children."""

    def __init__(self, site, seed):
        self.name = f"seed-{seed}"
        self.folder = site.folder / self.name
        self.entry_names = set()
        self._random = random.Random(seed)
        self._serial = 0
        for path in JARS:
            site.jar(f"{self.name}/{path}", self._entries(path), self._headers(path))
        for path in DIRECTORIES:
            site.directory(f"{self.name}/{path}", dict(self._entries(path)))
        self.loaders = self._loaders()

    def _chance(self, probability):
        return self._random.random() < probability

    def _entries(self, source):
        entries = []
        for name in NAMES:
            places = [name] * self._random.choices((0, 1, 2), (11, 8, 1))[0]
            if self._chance(0.2):
                places += [f"META-INF/versions/{version}/{name}" for version in self._random.sample(VERSIONS, 2)]
            entries += [(place, self._content(source, place, name)) for place in places]
        self._random.shuffle(entries)
        self.entry_names.update(place for place, _ in entries if place != MANIFEST)
        return entries

    def _content(self, source, place, name):
        self._serial += 1
        mark = f"<<{posixpath.basename(source)}|{place}|{self._serial}>>"
        if name.endswith(".class"):
            return marked_class(name.removesuffix(".class").replace("/", "."), mark)
        return mark

    def _headers(self, source):
        headers = {}
        if self._chance(0.6):
            headers["Multi-Release"] = self._random.choice(("true", "true", "TRUE", "false"))
        if self._chance(0.6):
            targets = self._random.choices((*JARS, "missing.jar"), k=self._random.randint(1, 3))
            headers["Class-Path"] = " ".join(self._reference(source, target) for target in targets)
        return headers

    def _reference(self, source, target):
        """One of the ways in which the Class-Path of `source` can name `target`."""
        relative = posixpath.relpath(target, posixpath.dirname(source) or ".")
        plain = quote(relative, safe="/+")
        folder, _, base = plain.rpartition("/")
        spellings = [plain, plain, "./" + plain, relative.replace("%", "%25").replace(" ", "%20"),
                     quote(str(self.folder / target), safe="/+")]
        if not base.startswith("%"):
            spellings.append(posixpath.join(folder, f"%{ord(base[0]):02x}{base[1:]}"))
        return self._random.choice(spellings)

    def _path(self, least, most):
        sources = self._random.choices(JARS + DIRECTORIES, k=self._random.randint(least, most))
        return [str(self.folder / source) for source in sources]

    def _loaders(self):
        loaders = {"bootstrap": {"path": self._path(1, 1) if self._chance(0.25) else []},
                   "ext": {"path": self._path(0, 1)},
                   "app": {"path": self._path(1, 3), **self._delegation(0.2)}}
        for name in ("one", "two", "three"):
            parent = {"parent": self._random.choice(list(loaders))} if self._chance(0.7) else {}
            loaders[name] = {"path": self._path(1, 3), **parent, **self._delegation(0.6)}
        return loaders

    def _delegation(self, probability):
        if not self._chance(probability):
            return {}
        packages = self._random.sample(PACKAGES, self._random.randint(0, 2))
        return {"delegation": "child-first", **({"parent_first": packages} if packages else {})}

    def parent_of(self, loader):
        fixed = {"bootstrap": "", "ext": "bootstrap", "app": "ext"}
        return fixed.get(loader, self.loaders[loader].get("parent", "app"))
