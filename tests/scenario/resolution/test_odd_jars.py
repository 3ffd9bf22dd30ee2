"""Jars that only some readers take: classd does as a JVM does, and says where a JVM would skip one."""

import zlib

from support import jdks, released
from support.archives import MANIFEST, STORED, deflate, manifest
from support.classfile import marked_class
from support.odd_zips import SCRIPT, Member, Zip, extra_field, unicode_path
from support.packs import Pack
from support.probe import Probe
from support.publishing import StoreScenario, sha256

APP = "/ns/default/app/"
WINZIP_NAME = Member(b"\x84.txt", "umlaut", flags=0, extra=unicode_path(b"\x84.txt", "\u00e4.txt"))


def zip_of(*members, **options):
    return bytes(Zip([*members, Member("plain.txt", "plain")], **options))


class OddJars(StoreScenario):
    def serve(self, content, *args):
        self.path = self.site.write("odd.jar", content)
        return self.start(*args, self.path)

    def jvm_reads(self, name, jdk=None):
        with Probe(jdk) as probe:
            return probe.resource(probe.loader("local", self.path), name)

    def assertReadsAsAJvm(self, name, text):
        self.assertEqual(self.jvm_reads(name), text.encode())
        self.assertServes(self.server.get(APP + name.replace("%", "%25")), text)


class Directories(OddJars):
    def test_an_extra_field_may_end_in_any_padding(self):
        members = [Member(f"{count}.txt", "padded", extra=extra_field(0xCAFE, b"") + b"\7" * count)
                   for count in (1, 2, 3)]
        self.serve(zip_of(*members))
        self.assertReadsAsAJvm("3.txt", "padded")
        self.assertEqual(self.server.warnings, [])

    def test_a_miscount_hides_no_entry(self):
        for count in 0, 1:
            self.serve(zip_of(Member("first.txt", "first"), end={"count": count}))
            self.assertServes(self.server.get(APP + "plain.txt"), "plain")
            self.server.stop()
        self.assertEqual(self.jvm_reads("plain.txt"), b"plain")

    def test_a_unicode_path_field_renames_nothing(self):
        self.serve(zip_of(Member("%U00E4.txt", "raw", flags=0, extra=unicode_path("%U00E4.txt", "\u00e4.txt"))))
        self.assertReadsAsAJvm("%U00E4.txt", "raw")
        self.assertMisses(self.server.get(APP + "%C3%A4.txt"))

    def test_a_unicode_path_field_does_not_save_a_name_that_is_not_utf8(self):
        self.path = self.site.write("odd.jar", zip_of(WINZIP_NAME))
        self.assertIsNone(self.jvm_reads("plain.txt"))
        self.assertMentions(self.refusal(self.path), "odd.jar", "not UTF-8", "skip the whole jar")
        self.start(self.site.jar("main.jar", {}, {"Class-Path": "odd.jar"}))
        self.assertWarnsOf(self.server, "odd.jar is skipped", "not UTF-8")
        self.assertProblem(self.shop.upload(zip_of(WINZIP_NAME)), 415, "not UTF-8")

    def test_what_else_every_java_skips_is_refused_with_its_cause(self):
        self.start()
        cases = {"extra field is cut off": zip_of(Member("a.txt", extra=extra_field(7, b"long")[:-1])),
                 "stray bytes": zip_of(counted_prefix=SCRIPT, trailer=b"\n")}
        for cause, content in cases.items():
            self.assertProblem(self.shop.upload(content), 415, cause, "skip the whole jar")

    def test_a_jar_that_one_java_skips_is_served_with_a_warning_that_names_it(self):
        cases = {25: Member("a.txt", "a", in_zip64=("size", "compressed", "offset"), zip64_surplus=bytes(4)),
                 17: Member("a.txt", "a", in_zip64=("offset", "disk"))}
        for java, member in cases.items():
            self.serve(zip_of(member))
            self.assertServes(self.server.get(APP + "a.txt"), "a")
            self.assertEqual(len(self.server.warnings), 1, self.server.stderr)
            self.assertWarnsOf(self.server, "odd.jar", "a.txt", "zip64", f"Java {java} skips")
            self.assertIn(f"Java {java} skips", self.shop.upload(zip_of(member)).json()["warnings"][-1])
            for jdk in jdks.all_jdks():
                if jdk.major in cases:
                    self.assertEqual(self.jvm_reads("plain.txt", jdk), None if jdk.major == java else b"plain")
            self.server.stop()

    def test_a_jar_that_only_earlier_updates_read_is_served_with_a_warning_of_the_later_ones(self):
        self.start()
        for cause, content in (("comment is not UTF-8", zip_of(Member("a.txt", comment=b"caf\xe9"))),
                               ("counts more entries", zip_of(end={"count": 1000}))):
            warnings = "\n".join(self.shop.upload(content).json()["warnings"])
            self.assertMentions(warnings, cause, "recent updates of Java 17 skip", "Java 25 skips")
            self.assertServes(self.server.get("/ns/shop/app/plain.txt"), "plain")

    def test_a_stored_jar_that_would_now_be_refused_is_served_as_before_and_named_at_the_next_publish(self):
        self.start(binary=released.classd())
        snapshot = self.shop.publish(zip_of(WINZIP_NAME), "old.jar")
        self.restart()
        self.assertServes(self.server.get(f"/ns/shop@{snapshot}/app/%C3%A4.txt"), "umlaut")
        self.assertMentions("\n".join(self.shop.upload(zip_of()).json()["warnings"]), "old.jar", "Java 17 skips",
                            "Java 25 skips")

    def test_a_malformed_jar_that_the_last_release_took_for_an_empty_one_still_opens(self):
        self.start(binary=released.classd())
        content = zip_of(directory_surplus=bytes(46), comment=b"PK\5\6" + bytes(19))
        snapshot = self.shop.publish(content)
        self.restart()
        self.assertEqual(self.shop.call("GET")["snapshot"], snapshot)
        self.assertMentions(self.refusal(self.site.write("odd.jar", content)), "odd.jar", "malformed")

    def test_every_message_is_utf8_whatever_bytes_a_name_has(self):
        names = [b"caf\xe9.txt", b"x" * 199 + "\u00e9".encode() + b"\xff"]
        for number, name in enumerate(names):
            self.site.write(f"{number}.jar", zip_of(Member(name, flags=0)))
        self.start(self.site.jar("main.jar", {}, {"Class-Path": "0.jar 1.jar"}))
        self.assertEqual(len(self.server.warnings), 2)
        for said in self.server.stderr, self.refusal("0.jar"), self.failure("publish", self.url(), "0.jar"):
            self.assertNotIn("\ufffd", said)
            self.assertIn(r"caf\xe9.txt", said)
        self.assertProblem(self.shop.upload(zip_of(Member(names[0], flags=0))), 415, r"caf\xe9.txt")


class Checksums(OddJars):
    LARGE = "large " * 400_000

    def test_a_false_checksum_on_the_manifest_is_ignored_and_reported(self):
        self.site.jar("lib.jar", {"lib.txt": "lib"})
        self.serve(zip_of(Member(MANIFEST, manifest({"Class-Path": "lib.jar"}), stated={"crc": 1})))
        self.assertReadsAsAJvm("lib.txt", "lib")
        self.assertWarnsOf(self.server, "odd.jar", MANIFEST, "checksum")

    def test_a_pack_has_the_true_checksums_and_sizes(self):
        cart = marked_class("shop.Cart", "cart")
        self.site.write("odd.jar", zip_of(Member("shop/Cart.class", cart, stated={"crc": 1}),
                                          Member("note", "longer than it says", stated={"size": 6})))
        self.site.write("startup.txt", "shop/Cart.class\nnote\n")
        server = self.site.serve_loaders(app={"path": ["odd.jar"], "startup": "startup.txt"})
        pack = Pack(server.get("/ns/default/_packs/app").body)
        self.assertEqual([(entry.content, entry.crc) for entry in pack.entries],
                         [(content, zlib.crc32(content)) for content in (cart, b"longer than it says")])

    def test_false_checksums_and_sizes_are_ignored_and_logged_once(self):
        members = [Member("small", "small", stated={"crc": 1}), Member("large", self.LARGE, stated={"crc": 1}),
                   Member("stored", self.LARGE, STORED, stated={"crc": 1}),
                   Member("understated", self.LARGE, stated={"size": 0, "crc": 0}),
                   Member("overstated", "small", stated={"size": len(self.LARGE)}),
                   Member("META-INF/services/a.B", "a.Odd", stated={"size": 1})]
        self.start(self.site.write("odd.jar", zip_of(*members)), self.site.jar("b.jar", {members[-1].name: "a.Plain"}))
        for member in members[:-1] * 2:
            self.assertServes(self.server.get(APP + member.name), member.data)
        self.assertServes(self.server.get(APP + members[-1].name), "a.Odd\na.Plain")
        self.assertEqual(self.server.stderr.count("warning: odd.jar: entry small does not match its checksum"), 1)

    def test_an_upload_with_a_false_checksum_is_taken_with_a_warning(self):
        self.start()
        reply = self.shop.upload(zip_of(Member("version.txt", "v1", stated={"crc": 1})))
        self.assertEqual((reply.status // 100, self.version()), (2, "v1"), reply.body)
        self.assertMentions("\n".join(reply.json()["warnings"]), "shop.jar", "version.txt", "checksum")

    def test_publish_warns_of_a_false_checksum(self):
        self.start()
        path = self.site.write("shop.jar", zip_of(Member("version.txt", "v1", stated={"crc": 1})))
        done = self.attempt("publish", self.url(), path)
        self.assertEqual((done.returncode, self.version()), (0, "v1"), done.stderr)
        self.assertMentions(done.stderr, "shop.jar", "version.txt", "checksum")

    def test_damage_in_the_store_is_never_taken_for_a_false_checksum(self):
        content = zip_of(Member("odd", "odd words", STORED, stated={"crc": 1}), Member("sound", "sound words", STORED),
                         Member("swapped", "first words"))
        self.serve(content)
        blob = self.data / "namespaces/default/blobs" / sha256(content)
        blob.chmod(0o600)
        damaged = content.replace(b" words", b" wordy")
        blob.write_bytes(damaged.replace(deflate(b"first words"), deflate(b"first wordy")))
        for name in "odd", "sound", "swapped":
            reply = self.server.get(APP + name)
            self.assertEqual(reply.status, 500)
            self.assertMentions(reply.text, "odd.jar", "damaged in the store")
        self.assertServes(self.server.get(APP + "plain.txt"), "plain")
