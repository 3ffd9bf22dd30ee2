"""The same files get the same snapshot id under the newest libraries, under the system's, and from the last release."""

from support import jdks, released
from support.archives import STORED, Entry, jar
from support.classfile import classes
from support.paths import ROOT, classd_binary
from support.publishing import StoreScenario

SYSTEM_BUILD = ROOT / "build/release/classd"

# Libraries have differed over empty entries, and over the flag for names in UTF-8.
FILES = {"a.txt": "a", "empty.txt": "", "deep/er/long.txt": "text " * 5000, "é.txt": "é", **classes("v1", "shop.Cart")}
LIBRARY = jar({"library.txt": "library"})


def under(folder):
    return [(folder + name, data) for name, data in FILES.items()]


class Ids(StoreScenario):
    def ids(self, binary, source):
        """The id of the source when it is served from disk, and when it is published."""
        self.data = self.site.folder / f"data-{binary.parent.name}"
        server = self.start(source, binary=binary)
        self.classd("publish", self.url(), source, binary=binary)
        for namespace in ("default", "shop"):
            for name, data in FILES.items():
                self.assertServes(server.get(f"/ns/{namespace}/app/{name.replace('é', '%C3%A9')}"), data)
        return server.snapshot("default"), server.snapshot("shop")

    def assertSameIds(self, source):
        self.assertFalse(classd_binary().samefile(SYSTEM_BUILD))
        ids = self.ids(classd_binary(), source)
        self.assertEqual(ids, self.ids(SYSTEM_BUILD, source))
        self.assertEqual(ids, self.ids(released.classd(), source))

    def test_a_jar_made_by_the_jar_tool(self):
        path = self.site.folder / "shop.jar"
        jdks.default().run("jar", "cf", path, "-C", self.site.directory("classes", FILES), ".")
        self.assertSameIds(path)

    def test_a_directory(self):
        self.assertSameIds(self.site.directory("classes", FILES))

    def test_a_spring_boot_jar(self):
        self.assertSameIds(self.site.jar(
            "shop.jar", [*under("BOOT-INF/classes/"), Entry("BOOT-INF/lib/library.jar", LIBRARY, STORED)],
            {"Start-Class": "shop.Cart", "Spring-Boot-Classes": "BOOT-INF/classes/",
             "Spring-Boot-Lib": "BOOT-INF/lib/"}))

    def test_a_war(self):
        entries = [*under("WEB-INF/classes/"), ("WEB-INF/lib/library.jar", LIBRARY)]
        self.assertSameIds(self.site.jar("shop.war", entries))
