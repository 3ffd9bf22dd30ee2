"""Bytes that change in a bucket, or go from it."""

import json
import random
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

from support.archives import STORED, Entry, jar
from support.bucket import BucketScenario
from support.origins import long_history
from support.paths import is_sanitized
from support.publishing import ADMIN, Publisher, description, release, sha256
from support.s3_proxy import S3Proxy, cut_short, s3_error

V1, LIB = release("v1"), jar({"lib.txt": "lib"})
PAGE_ENTRIES = 256


def spoilt(data):
    middle = len(data) // 2
    return data[:middle] + bytes(byte ^ 0xFF for byte in data[middle:middle + 4]) + data[middle + 4:]


class EndlessDownload:
    """Wrong bytes that keep coming, and so never time out, until the test ends them."""

    def __init__(self):
        self.arrived, self.released = threading.Event(), threading.Event()

    def __call__(self, exchange):
        exchange.send_response(200)
        exchange.send_header("Connection", "close")
        exchange.end_headers()
        self.arrived.set()
        while not self.released.wait(0.05):
            exchange.wfile.write(bytes(100))


class DamageScenario(BucketScenario):
    def spoil(self, *keys):
        for key in keys:
            self.s3("PUT", key, spoilt(self.s3("GET", key)))

    def damaged_keys(self):
        return [key for key in self.blob_keys() if sha256(self.s3("GET", key)) not in key]

    def verify(self, replica):
        return replica.shop.call("POST", "/verify")

    def command(self, name, replica, path, *args):
        return self.site.run(name, replica.url + path, *args, env={"CLASSD_TOKEN": ADMIN})

    def assertNames(self, lines, *subjects):
        """Each line is about one of the subjects, and each subject has one line."""
        self.assertEqual([sum(subject in line for line in lines) for subject in subjects], [1] * len(subjects), lines)
        self.assertEqual(len(lines), len(subjects), lines)


class Verifying(DamageScenario):
    def with_every_kind_of_blob(self):
        """A replica, and the keys of a jar, a start-up list, a description and a page."""
        a = self.replica("a")
        body, startup = description({"shop.jar": V1}), "version.txt\n"
        body["loaders"][0]["startup"] = {"sha256": sha256(startup), "size": len(startup)}
        a.shop.put_blob(V1)
        a.shop.request("PUT", f"/blobs/{sha256(startup)}", startup, {"Content-Type": "text/plain"})
        first = a.shop.call("PUT", body=body)["snapshot"]
        self.s3("PUT", "records/shop.json", json.dumps(long_history([first], PAGE_ENTRIES + 10)))
        a.shop.call("PUT", "/pins/stable")
        keys = self.blob_keys()
        for digest in (sha256(V1), sha256(startup), first, *self.record()["pages"]):
            self.assertIn(f"blobs/shop/{digest}.0", keys)
        return a, keys

    def test_four_changed_bytes_in_a_jar_are_named_and_mended(self):
        a = self.replica("a")
        a.shop.publish(V1)
        self.spoil(*self.keys_of(sha256(V1)))
        done = self.command("verify", a, "")
        self.assertEqual((self.damaged_keys(), done.returncode), ([], 0))
        self.assertMentions(done.stdout, "shop: ok", f"mended: blob {sha256(V1)} (shop.jar in snapshot")

    def test_a_fresh_replica_names_a_record_that_it_cannot_read(self):
        self.s3("PUT", "records/shop.json", "{")
        done = self.command("verify", self.replica("fresh"), "")
        self.assertMentions(done.stdout + done.stderr, "records/shop.json", "unreadable")
        self.assertEqual(done.returncode, 1)

    def test_four_changed_bytes_in_any_kind_of_blob_are_named_and_mended_from_the_copy(self):
        a, keys = self.with_every_kind_of_blob()
        self.spoil(*keys)
        report = self.verify(a)
        self.assertEqual((self.damaged_keys(), report["ok"]), ([], True))
        self.assertNames(report["mended"], *keys)
        self.assertIn(f"warning: shop: blob {sha256(V1)} (shop.jar in snapshot", a.stderr)
        self.assertEqual((self.verify(a)["mended"], self.version(self.replica("fresh"))), ([], "v1"))

    def test_any_kind_of_blob_that_the_bucket_lacks_is_named_and_put_back(self):
        a, keys = self.with_every_kind_of_blob()
        for key in keys:
            self.s3("DELETE", key)
        report = self.verify(a)
        self.assertEqual((self.blob_keys(), self.damaged_keys(), report["ok"]), (keys, [], True))
        self.assertNames(report["mended"], *(f"blob {key.split('/')[-1][:64]}" for key in keys))

    def test_a_page_that_is_sound_only_in_memory_is_mended(self):
        a, _ = self.with_every_kind_of_blob()
        [page] = self.record()["pages"]
        self.spoil(*self.keys_of(page))
        self.site.write(f"a/namespaces/shop/blobs/{page}", "rot")
        self.assertNames(self.verify(a)["mended"], page)
        self.assertEqual(self.damaged_keys(), [])

    def test_every_generation_is_read_and_an_older_one_can_be_the_sound_copy(self):
        a = self.replica("a")
        a.shop.publish(V1)
        damaged = [f"blobs/shop/{sha256(V1)}.{generation}" for generation in (0, 10)]
        self.s3("PUT", f"blobs/shop/{sha256(V1)}.2", V1)
        for key in damaged:
            self.s3("PUT", key, spoilt(V1))
        copy = self.site.write(f"a/namespaces/shop/blobs/{sha256(V1)}", spoilt(V1))
        report = self.verify(a)
        self.assertEqual((self.damaged_keys(), copy.read_bytes()), ([], V1))
        self.assertNames(report["mended"], *damaged, "this replica's copy")
        self.assertEqual(self.version(a), "v1")

    def test_a_jar_that_is_in_use_while_its_copy_is_mended_is_served_from_the_sound_bytes(self):
        a = self.replica("a")
        content = random.Random(1).randbytes(2 << 20)  # Too large for the cache of entries.
        a.shop.publish(data := jar([Entry("stored", content, STORED)]))
        self.assertEqual(sha256(a.get("/ns/shop/app/stored").body), sha256(content))
        with open(self.site.folder / f"a/namespaces/shop/blobs/{sha256(data)}", "r+b") as copy:
            copy.write(spoilt(data))
        self.assertNames(self.verify(a)["mended"], "this replica's copy")
        self.assertEqual(sha256(a.get("/ns/shop/app/stored").body), sha256(content))

    def test_bytes_that_rot_on_the_services_own_disk_are_mended(self):
        a = self.replica("a")
        content = random.Random(1).randbytes(1000)
        a.shop.publish(data := jar([Entry("stored", content, STORED)]))
        [key] = self.keys_of(sha256(data))
        [file] = [path for path in self.minio.files_of(f"{self.bucket}/team/classd/{key}")
                  if content in path.read_bytes()]
        file.write_bytes(file.read_bytes().replace(content, spoilt(content)))
        report = self.verify(a)
        self.assertEqual(self.s3("GET", key), data)
        self.assertNames(report["mended"], f"cannot read {key}")

    def test_damage_that_cannot_be_written_over_is_a_problem(self):
        proxy = S3Proxy(self.minio.port, self.addCleanup)
        a = self.replica("a", through=proxy)
        a.shop.publish_all({"shop.jar": V1, "lib.jar": LIB})
        self.spoil(*self.keys_of(sha256(V1)))
        self.s3("DELETE", *self.keys_of(sha256(LIB)))
        proxy.on("PUT", "blobs/", *[s3_error(403, "AccessDenied")] * 10)
        report = self.verify(a)
        self.assertNames(report["problems"], sha256(V1), sha256(LIB))
        self.assertEqual((report["ok"], report["mended"]), (False, []))

    def test_changes_go_on_while_it_downloads_and_what_they_collect_is_no_loss(self):
        proxy = S3Proxy(self.minio.port, self.addCleanup)
        a = self.replica("a", "--retention-days", 0, through=proxy)
        a.shop.publish(V1)
        # With a blob that nothing can mend, it reads a second time, to be sure.
        self.spoil(*self.keys_of(sha256(V1)))
        self.site.write(f"a/namespaces/shop/blobs/{sha256(V1)}", "rot")
        downloads = EndlessDownload(), EndlessDownload()
        proxy.on("GET", f"blobs/shop/{sha256(V1)}", *downloads)
        client = self.enterContext(a.connect())
        report = self.enterContext(ThreadPoolExecutor(1)).submit(Publisher(client).call, "POST", "/verify")
        for download in downloads:
            self.addCleanup(download.released.set)
        for download, mark in zip(downloads, ("v2", "v3")):
            self.assertTrue(download.arrived.wait(60))
            a.shop.publish_all({"shop.jar": release(mark)})
            if download is downloads[-1]:
                a.shop.call("POST", "/gc")
            download.released.set()
        self.assertEqual((report.result()["problems"], report.result()["mended"], self.keys_of(sha256(V1))),
                         ([], [], []))

    @unittest.skipIf(is_sanitized(), "a sanitizer's own memory hides the server's")
    def test_a_large_jar_is_not_held_in_memory(self):
        def peak():
            with open(f"/proc/{a.process.pid}/status") as status:
                return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024

        a = self.replica("a")
        a.shop.publish(data := jar([Entry("stored", bytes(32 << 20), STORED)]))
        self.s3("PUT", *self.keys_of(sha256(data)), spoilt(data))
        with open(f"/proc/{a.process.pid}/clear_refs", "w") as reset:
            reset.write("5")
        before = peak()
        self.assertNames(self.verify(a)["mended"], sha256(data))
        self.assertLess(peak() - before, 16 << 20)


class WithoutASoundCopy(DamageScenario):
    def setUp(self):
        super().setUp()
        self.jars = self.site.write("shop.jar", V1), self.site.write("lib.jar", LIB)

    def publish_through(self, replica):
        done = self.command("publish", replica, "/ns/shop", *self.jars)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_blob_is_named_and_publishing_through_a_fresh_replica_mends_it(self):
        first = self.replica("first")
        self.publish_through(first)
        first.stop()
        self.spoil(*self.keys_of(sha256(V1)))
        a = self.replica("a")
        done = self.command("verify", a, "/ns/shop")
        self.assertEqual((done.returncode, self.version(a)), (1, 500))
        self.assertMentions(done.stdout, "DAMAGED", sha256(V1), "shop.jar")

        fresh = self.replica("fresh")
        self.publish_through(fresh)
        self.assertEqual((self.damaged_keys(), self.version(fresh), len(fresh.shop.history())), ([], "v1", 1))
        self.assertEqual((self.verify(a)["problems"], self.version(a)), ([], "v1"))

    def test_a_damaged_description_is_mended_by_publishing_the_whole_namespace(self):
        id = self.replica("first").shop.publish_all({"shop.jar": V1})
        self.spoil(*self.keys_of(id))
        fresh = self.replica("fresh")
        self.assertNames(self.verify(fresh)["problems"], f"the description of snapshot {id[:12]}")
        fresh.shop.publish_all({"shop.jar": V1})
        self.assertEqual((self.damaged_keys(), self.version(fresh)), ([], "v1"))

    def test_publishing_mends_through_a_replica_that_has_not_seen_the_damage(self):
        a = self.replica("a")
        self.publish_through(a)
        self.spoil(*self.blob_keys())
        self.publish_through(a)
        self.assertEqual(self.damaged_keys(), [])

    def test_a_change_does_not_read_what_the_replica_knows_to_be_sound(self):
        proxy = S3Proxy(self.minio.port, self.addCleanup)
        a = self.replica("a", through=proxy)
        self.publish_through(a)
        a.shop.publish(release("v2"))
        a.shop.call("POST", "/gc")
        a.shop.call("POST", "/rollback")
        self.assertEqual(proxy.count("GET", "blobs/shop/"), 0)


class Fetching(DamageScenario):
    def test_a_replica_that_meets_damage_takes_an_older_key_and_mends_the_newer(self):
        self.replica("a").shop.publish(V1)
        self.s3("PUT", key := f"blobs/shop/{sha256(V1)}.1", spoilt(V1))
        b = self.replica("b")
        self.assertEqual((self.version(b), self.damaged_keys()), ("v1", []))
        self.assertMentions(b.stderr, key, "written again")

    def test_one_object_that_the_service_cannot_read_is_no_outage(self):
        a = self.replica("a")
        a.shop.publish(V1)
        a.shop.publish(release("v2"))
        proxy = S3Proxy(self.minio.port, self.addCleanup)
        proxy.on("GET", f"blobs/shop/{sha256(release('v2'))}", *[cut_short] * 1000)
        b = self.replica("b", through=proxy)
        self.assertIn(f"cannot read blobs/shop/{sha256(release('v2'))}", b.stderr)
        b.shop.call("POST", "/rollback")
        self.assertEqual(self.version(b), "v1")
