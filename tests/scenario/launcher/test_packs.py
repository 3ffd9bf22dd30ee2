"""Start-up packs hold what docs/packs.md says, as a reader of that page finds by looking in the jars."""

import calendar
import hashlib
import io
import random
import re
import zipfile
import zlib
from urllib.parse import quote

from support import workloads
from support.archives import MANIFEST, Entry, archive, manifest
from support.case import Scenario
from support.hierarchies import NAMES, Hierarchy, config_of
from support.packs import DIRECTORY, HAS_MANIFEST, IS_MANIFEST, MULTI_RELEASE, SIGNED, Pack, java_hash
from support.publishing import StoreScenario, sha256

MULTI = {"Multi-Release": "true"}
VERSIONED = re.compile(r"META-INF/versions/([89]|[1-9]\d+)/(?!META-INF/)(.+)")


def fetch_pack(server, namespace="default", loader="app"):
    reply = server.get(f"/ns/{namespace}/_packs/{loader}")
    if reply.status != 200:
        raise AssertionError(f"the pack of {namespace}/{loader} answered {reply.status}: {reply.headers}")
    return Pack(reply.body)


def described(server, namespace="default"):
    return {loader["name"]: loader for loader in server.get(f"/ns/{namespace}/_snapshot").json()["loaders"]}


def time_of(info):
    """The exact time in the extended timestamp that a packed directory has, else the two-second DOS time."""
    if info.extra.startswith(b"UT\x05\x00\x01"):
        return int.from_bytes(info.extra[5:9], "little")
    return calendar.timegm(info.date_time)


def holdings(data, multi_release):
    """{(name, version, is a directory): (content, time)} of a jar. The last of a repeated name wins."""
    held = {}
    with zipfile.ZipFile(io.BytesIO(data)) as source:
        for info in source.infolist():
            name, value = info.filename.removesuffix("/"), (source.read(info), time_of(info))
            held[name, 0, info.is_dir()] = value
            if multi_release and (versioned := VERSIONED.fullmatch(name)) and not info.is_dir():
                held[versioned[2], int(versioned[1]), False] = value
    return held


class AgainstTheJars(Scenario):
    def levels(self, server, namespace, loader):
        """The described sources of each loader from bootstrap down."""
        loaders, levels = described(server, namespace), []
        while loader:
            levels.insert(0, loaders[loader]["sources"])
            loader = loaders[loader]["parent"]
        return levels

    def check(self, server, namespace, loader, names):
        pack, levels = fetch_pack(server, namespace, loader), self.levels(server, namespace, loader)
        sources = [source for level in levels for source in level]
        self.assertEqual(len(pack.sources), len(sources))
        held = [holdings(server.get(f"/ns/{namespace}/_jars/{source['sha256']}/{quote(source['name'])}").body,
                         flags & MULTI_RELEASE) for source, flags in zip(sources, pack.sources)]
        self.assertEqual(pack.rows, sorted({(java_hash(name), number) for number, source in enumerate(held)
                                            for name, _, _ in source}))
        packed = {(entry.source, entry.name, entry.version, bool(entry.flags & DIRECTORY)): (entry.content, entry.time)
                  for entry in pack.entries}
        self.assertEqual(len(packed), len(pack.entries))
        self.assertEqual(packed, {(number, *key): value for number, name in self.due(levels, held, names)
                                  for key, value in held[number].items() if key[0] == name})
        self.assertEqual([entry.crc for entry in pack.entries], [zlib.crc32(entry.content) for entry in pack.entries])
        return pack

    def due(self, levels, held, names):
        """The (source, name) pairs that the list calls for."""
        first = 0
        for level in levels:
            for name in names:
                for number in range(first, first + len(level)):
                    versions = [version for other, version, _ in held[number] if other == name]
                    if versions:
                        yield number, name
                    if versions and name.endswith(".class"):
                        yield number, MANIFEST
                        if 0 in versions:
                            break
            first += len(level)
        if levels[-1]:
            yield first - len(levels[-1]), MANIFEST

    def test_random_hierarchies_pack_exactly_the_copies_that_are_due(self):
        hierarchies = [Hierarchy(self.site, seed) for seed in range(8)]
        self.site.write("startup.txt", "\n".join(NAMES))
        namespaces = {each.name: {name: {**settings, "startup": "startup.txt"}
                                  for name, settings in each.loaders.items()} for each in hierarchies}
        server = self.site.serve("--config", config_of(self.site, namespaces))
        versions = set()
        for namespace, loaders in namespaces.items():
            for loader in loaders:
                with self.subTest(namespace=namespace, loader=loader):
                    versions.update(entry.version for entry in self.check(server, namespace, loader, NAMES).entries)
        self.assertEqual(versions, {0, 8, 9, 11, 17, 21, 99})

    def test_a_real_class_path_packs_exactly_the_copies_that_are_due(self):
        path = [workloads.debian_jar(spec) for spec in workloads.load("jackson").jars]
        names = []
        for each in path:
            with zipfile.ZipFile(each) as source:
                names += [name.removesuffix("/") for name in source.namelist()[::9]]
        server = self.site.serve("--startup", self.site.write("startup.txt", "\n".join(names)), *path)
        self.assertGreater(len(self.check(server, "default", "app", names).blocks), 2)


class Format(Scenario):
    def pack(self, names, *sources, **options):
        self.server = self.site.serve("--startup", self.site.write("startup.txt", "\n".join(names)), *sources,
                                      **options)
        return fetch_pack(self.server)

    def plain(self, name, entries):
        """A source without a manifest, which would be packed too."""
        return self.site.write(name, archive(entries))

    def test_digests_lead_from_the_snapshots_id_to_every_block(self):
        for size in (0, 1, 65535, 65536, 65537, 200_000):
            with self.subTest(size=size):
                content = random.Random(size).randbytes(size)
                pack = self.pack(["big"], self.plain("a.jar", {"big": content}))
                self.assertEqual(sha256(self.server.get("/ns/default/_snapshot").body), self.server.snapshot())
                self.assertEqual(described(self.server)["app"]["startup"]["index"], pack.index_digest)
                self.assertEqual((pack.block_size, pack.content), (65536, content))
                self.assertEqual(pack.blocks, [hashlib.sha256(content[start:start + 65536]).digest()
                                               for start in range(0, size, 65536)])

    def test_the_index_of_a_fixed_example_keeps_its_digest_in_any_time_zone(self):
        self.site.jar("a.jar", [("p/", ""), ("p/A.class", "base"), ("META-INF/versions/11/p/A.class", "eleven"),
                                ("unlisted", "x"), ("note", "from a")], MULTI)
        self.plain("b.jar", [Entry("note", "from b", time=(2001, 9, 9, 1, 46, 40)), Entry("\U0001F600", "\0" * 70000)])
        for zone in ("UTC0", "JST-9"):
            pack = self.pack(["note", "p/A.class", "p", "\U0001F600"], "a.jar", "b.jar", env={"TZ": zone})
            # Snapshot ids rest on this digest, so a new one strands every stored snapshot that has a list.
            self.assertEqual(pack.index_digest, "a9254313ce324daaabf4755856d283d9c3f2a8b2014b78ec35f9b93f40d8f612")

    def test_rows_hold_javas_hash_of_every_name_once_and_sorted_as_unsigned(self):
        source = self.plain("a.jar", {"Aa": "", "BB": "", "polygenelubricants": "", "\u00e9": "", "\U0001F600": "",
                                      "d/": "", "hello": ""})
        pack = self.pack(["hello"], source, self.plain("b.jar", {"Aa": ""}))
        # What "d", "\u00e9", "Aa" (and "BB"), "\ud83d\ude00", "hello" and "polygenelubricants" give in Java.
        self.assertEqual(pack.rows, [(100, 0), (233, 0), (2112, 0), (2112, 1), (1772899, 0), (99162322, 0),
                                     (0x80000000, 0)])

    def test_entries_come_once_in_the_order_of_the_list(self):
        pack = self.pack(["z", "b", "absent", "a", "z"], self.plain("a.jar", {"a": "", "z": "", "unlisted": ""}),
                         self.plain("b.jar", {"b": ""}))
        self.assertEqual(pack.listing(), [(0, "z"), (1, "b"), (0, "a")])

    def test_a_class_brings_its_first_copy_and_a_resource_every_copy(self):
        sources = [self.plain(name, {"A.class": name, "note": name}) for name in ("a.jar", "b.jar")]
        self.assertEqual(self.pack(["A.class", "note"], *sources).listing(), [(0, "A.class"), (0, "note"), (1, "note")])

    def test_a_class_may_be_listed_by_its_binary_name(self):
        pack = self.pack(["p.A$B"], self.plain("a.jar", {"p/A$B.class": ""}))
        self.assertEqual(pack.listing(), [(0, "p/A$B.class")])

    def test_a_class_that_is_only_versioned_brings_later_copies_up_to_a_base_one(self):
        self.site.jar("a.jar", {"META-INF/versions/17/A.class": "17", "META-INF/versions/11/A.class": "11"}, MULTI)
        pack = self.pack(["A.class"], "a.jar", *(self.plain(name, {"A.class": name}) for name in ("b.jar", "c.jar")))
        self.assertCountEqual([(entry.source, entry.version, entry.content) for entry in pack.entries[1:]],
                              [(0, 17, b"17"), (0, 11, b"11"), (1, 0, b"b.jar")])

    def test_only_a_multi_release_jar_has_versions(self):
        entries = {"v": "base", "META-INF/versions/9/v": "9"}
        pack = self.pack(["v"], self.site.jar("a.jar", entries), self.site.jar("b.jar", entries, MULTI))
        self.assertEqual(pack.sources, [HAS_MANIFEST, HAS_MANIFEST | MULTI_RELEASE])
        self.assertCountEqual([(entry.source, entry.version) for entry in pack.entries if entry.name == "v"],
                              [(0, 0), (1, 0), (1, 9)])

    def test_a_name_brings_its_file_and_its_directory_but_only_the_last_of_repeats(self):
        pack = self.pack(["d"], self.plain("a.jar", [("d", "first"), ("d/", ""), ("d", "last"), ("d/f", "")]))
        self.assertCountEqual([(entry.name, entry.flags, entry.content) for entry in pack.entries],
                              [("d", 0, b"last"), ("d", DIRECTORY, b"")])

    def test_a_manifest_comes_before_its_first_class_and_not_for_a_resource(self):
        self.site.jar("first.jar", {})
        self.site.jar("code.jar", {"A.class": "", "B.class": ""})
        self.site.jar("data.jar", {"note": ""})
        pack = self.pack(["note", "A.class", "B.class"], "first.jar", "code.jar", "data.jar")
        self.assertEqual(pack.listing(), [(0, MANIFEST), (2, "note"), (1, MANIFEST), (1, "A.class"), (1, "B.class")])
        self.assertEqual([entry.flags for entry in pack.entries], [IS_MANIFEST, 0, IS_MANIFEST, 0, 0])

    def test_a_manifest_is_marked_in_any_letter_case(self):
        source = self.plain("a.jar", {"meta-inf/manifest.mf": manifest({}), "A.class": ""})
        pack = self.pack(["A.class"], source)
        self.assertEqual([(entry.name, entry.flags) for entry in pack.entries],
                         [("meta-inf/manifest.mf", IS_MANIFEST), ("A.class", 0)])

    def test_a_signed_jar_has_rows_but_no_entries(self):
        self.site.jar("signed.jar", {"META-INF/SHOP.SF": "", "META-INF/SHOP.RSA": "", "A.class": "", "note": ""})
        pack = self.pack(["A.class", "note", MANIFEST], "signed.jar", self.plain("b.jar", {"A.class": "", "note": ""}))
        self.assertEqual((pack.sources, pack.listing()), ([SIGNED | HAS_MANIFEST, 0], [(1, "note")]))
        self.assertIn((java_hash("A.class"), 0), pack.rows)

    def test_sources_are_numbered_through_the_ancestors_and_leave_siblings_out(self):
        loaders = {name: {"path": self.plain(f"{name}.jar", {"A.class": name}).name}
                   for name in ("bootstrap", "ext", "app", "plugin", "sibling")}
        loaders["plugin"].update(startup=self.site.write("startup.txt", "A.class").name, delegation="child-first")
        server = self.site.serve_loaders(**loaders)
        self.assertEqual([(entry.source, entry.content) for entry in fetch_pack(server, loader="plugin").entries],
                         [(0, b"bootstrap"), (1, b"ext"), (2, b"app"), (3, b"plugin")])
        self.assertEqual(server.get("/ns/default/_packs/sibling").status, 404)

    def test_a_pack_is_a_cacheable_gzip_file(self):
        self.pack(["note"], self.plain("a.jar", {"note": "text"}))
        current = self.server.get("/ns/default/_packs/app", {"Accept-Encoding": "gzip"})
        pinned = self.server.get(f"/ns/default@{self.server.snapshot()}/_packs/app")
        self.assertEqual((current.headers["Content-Type"], current.headers["Content-Encoding"], current.body),
                         ("application/gzip", None, pinned.body))
        self.assertIn("no-cache", current.headers["Cache-Control"])
        self.assertIn("immutable", pinned.headers["Cache-Control"])
        again = self.server.get("/ns/default/_packs/app", {"If-None-Match": current.headers["ETag"]})
        self.assertEqual((again.status, again.body), (304, b""))


class Lists(StoreScenario):
    def setUp(self):
        super().setUp()
        self.site.write("shop.jar", archive({"A.class": "a1", "caf\u00e9": "c1", "unlisted": ""}))
        self.site.write("startup.txt", "A.class\ncaf\u00e9\n")

    def configured_id(self, text):
        server = self.site.serve("--main", "A", "--startup", self.site.write("other.txt", text), "shop.jar")
        return server.snapshot()

    def publish(self, *args):
        return self.classd("publish", self.url(), *args)

    def contents(self, namespace="shop"):
        pack = fetch_pack(self.server, namespace)
        self.assertEqual(described(self.server, namespace)["app"]["startup"]["index"], pack.index_digest)
        return [entry.content for entry in pack.entries]

    def test_comments_blanks_and_repeats_do_not_change_the_id_but_order_does(self):
        plain = self.configured_id("A.class\ncaf\u00e9\n")
        self.assertEqual(self.configured_id("# start\n\n  A.class\t\ncaf\u00e9\nA.class"), plain)
        self.assertNotEqual(self.configured_id("caf\u00e9\nA.class\n"), plain)

    def test_a_list_saved_on_windows_gives_the_same_id(self):
        plain = self.configured_id("A.class\ncaf\u00e9\n")
        for encoding in ("utf-8", "utf-8-sig", "utf-16"):
            with self.subTest(encoding):
                self.assertEqual(self.configured_id("A.class\r\ncaf\u00e9\r\n".encode(encoding)), plain)

    def test_a_list_that_is_missing_empty_or_not_text_is_refused_by_name(self):
        self.site.write("empty.txt", "# nothing\n")
        self.site.write("binary.txt", b"\xca\xfe\xba\xbe\0")
        for name in ("missing.txt", "empty.txt", "binary.txt"):
            self.assertMentions(self.refusal("--startup", name, "shop.jar"), name)

    def test_a_list_that_matches_nothing_is_warned_of(self):
        server = self.site.serve("--startup", self.site.write("other.txt", "B.class\nC.class\n"), "shop.jar")
        self.assertWarnsOf(server, "start-up list")

    def test_flags_a_configuration_and_publishing_give_one_id(self):
        config = self.site.config({"shop": {"app": {"path": "shop.jar", "main": "A", "startup": "startup.txt"}}})
        expected = self.site.serve("--config", config).snapshot("shop")
        self.start()
        self.assertEqual(self.configured_id("A.class\ncaf\u00e9\n"), expected)
        self.assertNotEqual(self.publish("--main", "A", "shop.jar"), expected)
        self.assertEqual(self.publish("--startup", "startup.txt", "shop.jar"), expected)
        self.assertEqual(self.classd("publish", self.url("other"), "--config", config), expected)

    def test_the_list_outlives_an_upload_and_packs_the_new_jar(self):
        self.start()
        old = self.publish("--startup", "startup.txt", "shop.jar")
        self.shop.publish(archive({"A.class": "a2", "caf\u00e9": "c2"}))
        self.assertEqual((self.contents(), self.contents(f"shop@{old}")), ([b"a2", b"c2"], [b"a1", b"c1"]))

    def test_a_new_jar_in_a_parent_changes_the_childs_pack(self):
        self.start()
        self.publish("--startup", "startup.txt", "shop.jar")
        self.shop.call("PUT", "/loaders/ext/sources/shared.jar", archive({"A.class": "shared"}))
        self.assertEqual(self.contents(), [b"shared", b"a1", b"c1"])

    def test_a_pack_is_the_same_after_collection_and_a_restart(self):
        self.start("--retention-days", "0")
        self.publish("--startup", self.site.write("old.txt", "unlisted\n"), "shop.jar")
        self.publish("--startup", "startup.txt", "shop.jar")
        before = self.server.get("/ns/shop/_packs/app").body
        self.site.write("startup.txt", "gone")
        self.assertIn(sha256("unlisted\n"), self.blobs())
        self.server.stop()
        self.classd("gc", "--data", self.data, "--retention-days", "0")
        self.start()
        self.assertNotIn(sha256("unlisted\n"), self.blobs())
        self.assertServes(self.server.get("/ns/shop/_packs/app"), before)
        self.assertEqual(self.contents(), [b"a1", b"c1"])
