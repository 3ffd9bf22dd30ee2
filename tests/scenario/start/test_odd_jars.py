"""Every client starts from the odd jars that a JVM reads, also where it must amend its copy of them."""

from support.archives import MANIFEST, jar, manifest
from support.classfile import classes, marked_class
from support.clients import LAUNCHER, LAZY, RUN, StartScenario, by
from support.errands import programs_jar
from support.odd_zips import SCRIPT, SEE_ZIP64, Member, Zip, extra_field

FALSE_CHECKSUM = {"stated": {"crc": 1}}

# What is odd about each member, and about the archive.
ODDITIES = [
    (FALSE_CHECKSUM, {}),
    ({"extra": extra_field(0xCAFE, b"") + b"\7", "local": {"name": b"other"}}, {"end": {"count": 1}, "prefix": SCRIPT}),
    ({"in_zip64": ("size", "compressed", "offset")}, {"end64": {"sector": bytes(12)}, "end": {"offset": SEE_ZIP64}}),
    ({"descriptor": b"", "comment": b"PK\1\2"}, {"is_reversed": True, "trailer": b"\n" * 65614}),
]


@by(RUN, LAUNCHER, LAZY)
class OddJars(StartScenario):
    def test_their_classes_load(self):
        names = [f"odd.C{number}" for number in range(len(ODDITIES))]
        for name, (odd_member, odd_archive) in zip(names, ODDITIES):
            # An index that hides the Class-Path is dropped, and the entry with a scheme is rewritten.
            entries = {MANIFEST: manifest({"Class-Path": "http://elsewhere.invalid/a.jar"}),
                       "META-INF/INDEX.LIST": "JarIndex-Version: 1.0\n\nother.jar\nodd\n\n", **classes(name, name)}
            members = [Member(*entry, **odd_member) for entry in entries.items()]
            self.site.write(f"{name}.jar", bytes(Zip(members, **odd_archive)))
        late = Member("odd/Late.class", marked_class("odd.Late", "late"), **FALSE_CHECKSUM)
        self.site.write("boot.jar", jar({"BOOT-INF/classes/note": "", "BOOT-INF/lib/late.zip": bytes(Zip([late]))}))
        self.publish("--startup", self.site.write("startup.txt", "odd/C0.class\nodd/C1.class\n"),
                     self.site.write("programs.jar", programs_jar()), *(f"{name}.jar" for name in names), "boot.jar")
        for _ in "from the server", "from the cache":
            self.assertPrints(self.launch(self.address, *(f"mark={name}" for name in [*names, "odd.Late"])),
                              *names, "late")
