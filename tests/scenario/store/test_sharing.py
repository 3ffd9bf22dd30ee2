"""Namespaces with the same jars keep one file of each, and still learn nothing of one another."""

import contextlib
import errno
import os
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import released
from support.archives import STORED, Entry, jar
from support.bucket import BucketScenario
from support.client import Client
from support.publishing import ADMIN, Publisher, StoreScenario, bearer, description, release, sha256, token_entry
from support.server import wait_until

BULK = random.Random(1).randbytes(1 << 20)
LIB = jar([Entry("lib.txt", "sound", method=STORED), Entry("bulk", BULK, method=STORED)])
ROTTEN = LIB.replace(b"sound", b"mould")
RENAMED = LIB.replace(b"lib.txt", b"lid.txt")
MAX_LINKS_TRIED = 70_000


def rot(path, data=ROTTEN):
    """Changes a file as a failing disk does: under all its names, and without a trace in its times."""
    before = path.stat()
    with open(path, "r+b") as file:
        file.write(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def replace(path, data):
    """Gives one name a file of its own, as a restore does."""
    path.with_name("new").write_bytes(data)
    path.with_name("new").rename(path)


def files_with(folder, data):
    """How many files under the folder have these bytes, however many names they have."""
    inodes = set()
    for path in folder.rglob(sha256(data)):
        with contextlib.suppress(FileNotFoundError):
            inodes.add(path.stat().st_ino)
    return len(inodes)


def bytes_read(server):
    return int(re.search(r"rchar: (\d+)", Path(f"/proc/{server.process.pid}/io").read_text())[1])


class SharingScenario(StoreScenario):
    def publisher(self, name):
        return Publisher(self.server, name)

    def publish(self, *names):
        for name in names:
            self.publisher(name).publish_all({"own.jar": release(name), "lib.jar": LIB})

    def path(self, name):
        return self.data / "namespaces" / name / "blobs" / sha256(LIB)

    def whole_jar(self, name):
        return self.server.get(f"/ns/{name}/_jars/{sha256(LIB)}/lib.jar", bearer(ADMIN))

    def await_one_file(self):
        wait_until(lambda: files_with(self.data, LIB) == 1, "the copies to become one file")

    def assertWhole(self, *names):
        for name in names:
            self.assertServes(self.server.get(f"/ns/{name}/app/lib.txt", bearer(ADMIN)), "sound")
            self.assertServes(self.whole_jar(name), LIB)
            self.assertEqual(self.publisher(name).call("POST", "/verify")["problems"], [])


class OneFile(SharingScenario):
    def test_uploads_of_the_same_jar_take_one_file(self):
        self.start()
        self.publish("a", "b")
        self.publisher("c").publish(LIB, "lib.jar")
        self.assertEqual(files_with(self.data, LIB), 1)
        self.assertEqual(list((self.data / "drafts").iterdir()), [])
        self.assertWhole("a", "b", "c")
        self.assertEqual((self.version("a"), self.version("b")), ("a", "b"))

    def test_the_file_goes_with_the_last_namespace_and_no_sooner(self):
        self.start()
        self.publish("a", "b")
        self.publisher("a").call("DELETE", "?purge=true")
        self.assertWhole("b")
        self.publisher("b").call("DELETE", "?purge=true")
        self.assertEqual(files_with(self.data, LIB), 0)

    def test_the_file_goes_after_an_operator_has_removed_its_namespaces(self):
        self.start()
        self.publish("a")
        self.server.stop()
        shutil.rmtree(self.data / "namespaces/a")
        self.assertEqual(files_with(self.data, LIB), 1)
        self.start()
        wait_until(lambda: files_with(self.data, LIB) == 0, "the file to go")

    def test_copies_that_a_restore_has_made_become_one_file(self):
        self.start()
        self.publish("a", "b", "c")
        self.server.stop()
        self.data = Path(shutil.copytree(self.data, self.site.folder / "restored"))
        self.assertEqual(files_with(self.data / "namespaces", LIB), 3)
        self.start()
        self.await_one_file()
        self.assertWhole("a", "b", "c")

    def test_the_last_release_s_copies_become_one_file_that_it_still_serves(self):
        self.start(binary=released.classd())
        self.publish("a", "b")
        self.assertEqual(files_with(self.data, LIB), 2)
        self.restart()
        self.await_one_file()
        self.assertWhole("a", "b")
        self.server.stop()
        self.start(binary=released.classd())
        self.publisher("a").call("DELETE")
        self.assertWhole("b")

    def test_where_no_link_can_be_made_each_namespace_has_a_copy(self):
        self.start()
        (self.data / "shared-blobs").write_text("not a folder")
        self.publish("a", "b")
        self.assertEqual(files_with(self.data, LIB), 2)
        self.assertWhole("a", "b")

    def test_a_file_that_can_take_no_more_links_gets_a_successor(self):
        self.start()
        self.publish("a")
        self.server.stop()
        blob, links = self.path("a"), self.site.folder / "links"
        links.mkdir()
        try:
            for number in range(MAX_LINKS_TRIED):
                os.link(blob, links / str(number))
            self.skipTest("this file system has no limit within reach")
        except OSError as error:
            self.assertEqual(error.errno, errno.EMLINK)
        self.start()
        self.publish("b", "c")
        self.server.stop()
        replace(self.path("c"), LIB)
        self.start()
        wait_until(lambda: self.path("b").samefile(self.path("c")), "a round of merging")
        self.assertFalse(self.path("a").samefile(self.path("b")))
        self.assertWhole("a", "b", "c")

    def test_purges_and_collections_beside_publishes_lose_nothing(self):
        def churn(name):
            with Client(self.server.port) as client:
                publisher = Publisher(client, name)
                for _ in range(15):
                    publisher.publish_all({"lib.jar": LIB})
                    publisher.call("POST", "/gc")
                    self.assertServes(client.request("GET", f"/ns/{name}/app/lib.txt"), "sound")
                    self.assertServes(client.request("GET", f"/ns/{name}/_jars/{sha256(LIB)}/lib.jar"), LIB)
                    publisher.call("DELETE", "?purge=true")

        self.start("--gc-interval", 1)
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(churn, "abc"))
        wait_until(lambda: files_with(self.data, LIB) == 0, "the file to go")


class Damage(SharingScenario):
    def setUp(self):
        super().setUp()
        self.start()
        self.publish("a", "b")

    def test_an_upload_is_not_linked_to_a_damaged_file_and_mends_every_namespace(self):
        self.assertWhole("a", "b")
        rot(self.path("a"))
        self.publish("c")
        self.assertEqual(self.path("c").read_bytes(), LIB)
        self.assertNotEqual(self.whole_jar("b").body, ROTTEN)
        self.await_one_file()
        self.assertWhole("a", "b", "c")

    def test_damage_that_one_namespace_finds_is_known_to_the_others(self):
        self.assertServes(self.whole_jar("b"), LIB)
        rot(self.path("a"))
        self.assertFalse(self.publisher("a").call("POST", "/verify")["ok"])
        self.assertEqual(self.whole_jar("b").status, 500)

    def test_one_sound_copy_from_a_backup_mends_every_namespace(self):
        self.server.stop()
        rot(self.path("a"))
        replace(self.path("b"), LIB)
        self.start()
        self.await_one_file()
        self.assertWhole("a", "b")

    def test_a_damaged_copy_gives_way_to_the_shared_file(self):
        self.server.stop()
        replace(self.path("a"), ROTTEN)
        self.start()
        self.await_one_file()
        self.assertWhole("a", "b")

    def test_a_damaged_directory_in_one_copy_hides_no_name_of_another(self):
        self.server.stop()
        replace(self.path("a"), RENAMED)
        self.start()
        self.assertWhole("b")


class NoLeak(SharingScenario):
    """What one token sees of its namespace, with and without a neighbour that has and uses the same."""

    MISSTATED = jar([Entry("odd.txt", "odd", crc=1), Entry("lib.txt", "shadowed")])
    JARS = {"lib.jar": LIB, "odd.jar": MISSTATED}

    def observe(self, has_neighbour):
        self.data = self.site.folder / f"data-{has_neighbour}"
        tokens = [token_entry("team", "secret", read=["mine"], publish=["mine"])]
        self.start("--config", self.site.config({}, tokens=tokens))
        if has_neighbour:
            self.publisher("other").publish_all(self.JARS)
            for name in ("lib.txt", "odd.txt") * 20:
                self.assertEqual(self.server.get(f"/ns/other/app/{name}", bearer(ADMIN)).status, 200)

        mine, seen = Publisher(self.server, "mine", "secret"), {}

        def note(what, reply):
            seen[what] = (reply.status, reply.headers["Classd-Error"], reply.body)

        def get(path):
            return self.server.get(path, bearer("secret"))

        mine.put_blob(release("mine"))
        note("publish without the bytes", mine.request("PUT", body=description(self.JARS)))
        mine.call("PUT", body=description({"own.jar": release("mine")}))
        note("blob", get(f"/ns/mine/_blobs/{sha256(LIB)}"))
        note("jar", get(f"/ns/mine/_jars/{sha256(LIB)}/lib.jar"))
        note("upload of other bytes", mine.request("PUT", f"/blobs/{sha256(LIB)}", ROTTEN))
        for name, data in self.JARS.items():
            note(f"upload of {name}", mine.request("PUT", f"/blobs/{sha256(data)}", data))
        note("publish", mine.request("PUT", body=description(self.JARS)))
        note("explain", mine.request("GET", "/loaders/app/explain?resource=lib.txt"))
        for turn, name in enumerate(("lib.txt", "odd.txt", "lib.txt")):
            note(f"read {turn}", get(f"/ns/mine/app/{name}"))
            counts = mine.call("GET", "/activity")["now"]
            seen[f"counts {turn}"] = (counts["cache_hits"], counts["cache_misses"])
        note("verify", mine.request("POST", "/verify"))
        mine.call("PUT", body=description({"own.jar": release("mine")}))
        mine.call("PUT", "/retention?purge=true", {"retention_days": 0})
        seen["freed"] = mine.call("POST", "/gc")["bytes"]
        self.server.stop()
        return seen

    def test_no_answer_or_counter_depends_on_a_neighbour(self):
        alone = self.observe(has_neighbour=False)
        self.assertEqual([alone[what][0] for what in ("publish without the bytes", "blob", "jar", "explain")],
                         [409, 404, 404, 200])
        self.assertEqual([alone[f"counts {turn}"] for turn in range(3)], [(0, 1), (0, 2), (1, 2)])
        self.assertGreater(alone["freed"], len(LIB))
        self.assertEqual(self.observe(has_neighbour=True), alone)


class Configured(SharingScenario):
    NAMES = [f"n{number}" for number in range(30)]

    def configure(self, source):
        return self.site.config({name: {"app": {"path": [source]}} for name in self.NAMES})

    def assertReadsForOne(self, source, files=1):
        """Reading, hashing and comparing take a few passes over the bytes, but not one for each namespace."""
        limit, config = 12 * len(BULK), self.configure(source)
        self.start("--config", config)
        self.assertLess(bytes_read(self.server), limit)
        self.restart("--config", config)
        self.assertLess(started := bytes_read(self.server), limit)
        self.server.reload()
        self.assertLess(bytes_read(self.server) - started, limit)
        blobs = map(Path.stat, self.data.glob("namespaces/*/blobs/*"))
        self.assertEqual(len({blob.st_ino for blob in blobs if blob.st_size > len(BULK)}), files)
        for name in self.NAMES:
            self.assertServes(self.server.get(f"/ns/{name}/app/lib.txt"), "sound")

    def test_a_jar_is_read_once_for_all_namespaces(self):
        self.assertReadsForOne(str(self.site.write("lib.jar", LIB)))

    def test_a_directory_is_packed_once(self):
        self.assertReadsForOne(str(self.site.directory("classes", {"lib.txt": "sound", "bulk": BULK})))

    def test_a_war_is_unpacked_once(self):
        self.assertReadsForOne(str(self.site.jar("shop.war", {"WEB-INF/lib/lib.jar": LIB})), files=2)

    def test_a_reload_sees_a_change_that_keeps_the_size_and_the_time(self):
        path = self.site.write("shop.jar", jar([Entry("version.txt", "v1", method=STORED)]))
        self.start("--config", self.configure("shop.jar"))
        rot(path, jar([Entry("version.txt", "v2", method=STORED)]))
        self.server.reload()
        self.assertEqual({self.version(name) for name in self.NAMES}, {"v2"})

    def test_a_reload_mends_every_namespace(self):
        self.site.write("lib.jar", LIB)
        self.start("--config", self.configure("lib.jar"))
        rot(self.path("n0"))
        self.server.reload()
        self.assertEqual({self.path(name).read_bytes() for name in self.NAMES}, {LIB})


class Replicas(BucketScenario):
    def test_a_replica_keeps_one_file_while_the_bucket_has_a_key_for_each_namespace(self):
        names, first = [f"n{number}" for number in range(12)], self.replica("first")
        for name in names:
            Publisher(first, name).publish_all({"own.jar": release(name), "lib.jar": LIB})
        self.assertEqual(len(self.keys_of(sha256(LIB))), len(names))

        second = self.replica("second")
        for name in names:
            self.assertServes(second.get(f"/ns/{name}/_jars/{sha256(LIB)}/lib.jar", bearer(ADMIN)), LIB)
        received = re.search(r"^classd_bucket_received_bytes_total (\d+)", second.get("/metrics").text, re.MULTILINE)
        self.assertLess(int(received[1]), len(names) * len(LIB))
        for folder in ("first", "second"):
            wait_until(lambda: files_with(self.site.folder / folder, LIB) == 1, "the copies to become one file")

        reply = Publisher(second, "stranger").request("PUT", body=description({"lib.jar": LIB}))
        self.assertEqual((reply.status, reply.json()["missing"]), (409, [sha256(LIB)]))
