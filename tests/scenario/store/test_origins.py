"""What holds for a data folder holds for a bucket: each of these tests runs against both."""

import resource
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from support.origins import InBucket, InFolder, long_history
from support.publishing import release, sha256
from support.s3_proxy import Held, S3Proxy, trickle
from support.server import wait_until

DAY = 86400
PAGE = 256
WHOLE = 'classd_namespace_whole{classd_namespace="shop"} 1'


def fill_disk(server):
    """Leaves room for the server's messages, and none for a page of a log. Returns what makes room again."""
    limits = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (20_000, limits[1]))
    return lambda: resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, limits)


class AnyOrigin:
    def problems(self):
        return self.shop.call("POST", "/verify")["problems"]

    def blob(self, digest, headers=None):
        return self.server.get(f"/ns/shop/_blobs/{digest}", headers)

    def with_entries(self, *entries):
        """The stored record, and these entries after its own."""
        record = self.record()
        for entry in entries:
            record["revision"] += 1
            record["history"].append({"number": record["revision"], "time": int(time.time()), "actor": "ci", **entry})
        return record

    def attachment(self, snapshot, name, data):
        blob = {"kind": "signature", "name": name, "sha256": self.store_blob(data), "size": len(data)}
        return {"action": "attach", "snapshot": snapshot, "attachment": blob}

    def start_with_an_expired_snapshot_in_a_page(self):
        self.start()
        first, *others = self.publish("one", "two", "three")
        record = long_history(others, 2 * PAGE)
        record["history"][0].update(snapshot=first, until=1)
        self.restart_on(record)
        self.shop.call("POST", "/rollback")
        wait_until(lambda: sha256(release("one")) in self.blobs(), "the copy to be whole")
        return first

    def test_each_move_of_each_ref_is_logged_and_outlasts_a_restart(self):
        self.start()
        first, second = self.publish("one", "two")
        self.shop.call("PUT", "/pins/stable", {"snapshot": first})
        self.shop.call("PUT", "/pins/stable")
        self.shop.call("POST", "/rollback")
        self.shop.call("PUT", "/pins/old")
        self.shop.call("DELETE", "/pins/old")
        moves = [(entry["action"], entry.get("pin"), entry.get("from"), entry.get("snapshot"), entry["actor"])
                 for entry in self.record()["history"]]
        self.assertEqual(moves, [("publish", None, None, first, "admin"), ("publish", None, first, second, "admin"),
                                 ("pin", "stable", None, first, "admin"), ("pin", "stable", first, second, "admin"),
                                 ("rollback", None, second, first, "admin"), ("pin", "old", None, first, "admin"),
                                 ("unpin", "old", first, None, "admin")])
        self.restart()
        self.assertEqual((self.version(), self.version("shop@stable")), ("one", "two"))
        self.assertEqual(self.shop.history(), [first, second, first])

    def test_collection_takes_what_expired_and_its_dry_run_says_the_same(self):
        self.start("--retention-days", 0)
        first, pinned, current = self.publish("one", "two", "three")
        self.shop.call("PUT", "/pins/stable", {"snapshot": pinned})
        before = self.stored_blobs()
        dry_run = self.shop.call("POST", "/gc?dry_run=true")
        self.assertEqual(self.stored_blobs(), before)
        self.assertEqual(self.shop.call("POST", "/gc"), {**dry_run, "dry_run": False})
        self.assertEqual((dry_run["expired"], dry_run["blobs"]), ([first], 2))
        self.assertEqual(self.stored_blobs(), {pinned, current, sha256(release("two")), sha256(release("three"))})
        self.assertEqual(self.blobs(), self.stored_blobs())
        self.assertEqual(self.problems(), [])

    def test_collection_spares_the_blob_of_a_publish_under_way(self):
        self.start("--retention-days", 0)
        self.shop.put_blob(release("one"))
        self.assertEqual(self.shop.call("POST", "/gc")["blobs"], 0)
        self.assertEqual(self.stored_blobs(), {sha256(release("one"))})

    def test_a_purged_namespace_leaves_no_blob_and_can_begin_again(self):
        self.start()
        ids = self.publish("one", "two")
        self.restart_on(long_history(ids, 2 * PAGE))
        self.publish("three")
        self.shop.call("DELETE", "?purge=true")
        self.assertEqual((self.version(), self.stored_blobs()), (404, set()))
        self.assertEqual(self.publish("one"), self.shop.history())

    def test_verification_names_a_lost_jar_once_and_publishing_again_mends_it(self):
        self.start()
        first, *_ = self.publish("one", "two", "one")
        self.lose_blob(lost := sha256(release("one")))
        self.assertEqual(self.problems(),
                         [f"blob {lost} (shop.jar in snapshot {first[:12]}): missing from {self.origin}"])
        self.publish("one")
        self.assertEqual(self.problems(), [])

    def test_a_change_writes_no_more_to_a_long_log_than_to_a_short_one(self):
        self.start()
        ids = self.publish("one", "two")
        self.restart_on(long_history(ids, 20 * PAGE + 10))
        self.shop.call("POST", "/rollback")
        record, blobs = self.record(), self.stored_blobs()
        self.assertEqual((len(record["pages"]), len(record["history"])), (20, 11))
        self.shop.call("PUT", "/pins/stable")
        self.assertEqual((self.record()["pages"], self.stored_blobs()), (record["pages"], blobs))
        history = self.shop.history()
        self.restart()
        self.assertEqual((self.shop.history(), len(history)), (history, 20 * PAGE + 11))

    def test_the_pages_of_a_log_are_collected_as_their_entries_expire(self):
        self.start()
        ids = self.publish("one", "two")
        record = long_history(ids, 4 * PAGE)
        for entry in record["history"][:PAGE + 5]:
            entry["until"] -= 31 * DAY
        self.restart_on(record)
        self.shop.call("POST", "/rollback")
        old_pages = self.record()["pages"]
        self.assertEqual(self.shop.call("POST", "/gc")["expired"], [])
        pages = self.record()["pages"]
        self.assertEqual(pages[1:], old_pages[2:])
        self.assertEqual(self.stored_blobs(), {*ids, *pages, sha256(release("one")), sha256(release("two"))})
        self.restart()
        self.assertEqual(len(self.shop.history()), 3 * PAGE - 4)

    def test_a_collection_on_a_full_disk_makes_room_first_and_leaves_the_record_whole(self):
        first = self.start_with_an_expired_snapshot_in_a_page()
        fill_disk(self.server)
        self.assertProblem(self.shop.request("POST", "/gc"), 507)
        self.assertEqual(self.blobs() & {first, sha256(release("one"))}, set())
        self.restart()
        self.assertEqual(self.shop.call("POST", "/gc")["expired"], [first])
        self.assertEqual((len(self.shop.history()), self.problems()), (2 * PAGE, []))

    def test_verification_writes_a_lost_page_again_from_memory(self):
        self.start()
        self.restart_on(long_history(self.publish("one", "two"), PAGE + 10))
        self.shop.call("POST", "/rollback")
        self.lose_blob(self.record()["pages"][0])
        self.assertEqual(self.problems(), [])
        self.assertMentions(self.server.stderr, "warning: shop: blob", "a page of the log", f"from {self.origin}")
        self.restart()
        self.assertEqual(len(self.shop.history()), PAGE + 11)

    def test_a_snapshot_that_was_never_current_is_served_kept_and_can_become_current(self):
        self.start()
        staged, current = self.publish("staged", "current")
        record = self.with_entries({"action": "pin", "pin": "next", "snapshot": staged, "message": "Try this"})
        self.restart_on({**record, "history": record["history"][1:], "pins": {"next": staged}}, "--retention-days", 0)
        self.assertEqual(self.shop.call("POST", "/gc")["expired"], [])
        self.assertEqual((self.version(), self.version("shop@next")), ("current", "staged"))
        self.assertEqual(self.shop.history(), [current])
        self.shop.call("POST", "/rollback", {"snapshot": "next"})
        self.assertEqual(self.version(), "staged")
        self.assertEqual(self.record()["history"][-2]["message"], "Try this")

    def test_a_records_own_retention_counts_in_place_of_the_servers(self):
        self.start()
        self.publish("one", "two")
        self.restart_on({**self.record(), "retention_days": 7}, "--retention-days", 0)
        self.publish("three")
        self.assertEqual(self.shop.call("POST", "/gc")["expired"], [])
        self.assertEqual(self.record()["retention_days"], 7)

    def test_an_attachment_is_served_verified_and_collected_with_its_snapshot(self):
        self.start("--retention-days", 0)
        first, second = self.publish("one", "two")
        self.shop.call("PUT", "/pins/stable", {"snapshot": first})
        self.restart_on(self.with_entries(self.attachment(first, "ci.sig", "replaced"),
                                          self.attachment(first, "ci.sig", "of the first"),
                                          self.attachment(second, "ci.sig", "of the second")))
        self.assertEqual(self.shop.call("POST", "/gc")["blobs"], 1)
        self.assertMisses(self.blob(sha256("replaced")))
        self.assertServes(self.blob(sha256("of the first")), "of the first")

        self.shop.call("DELETE", "/pins/stable")
        self.assertEqual(self.shop.call("POST", "/gc")["expired"], [first])
        self.assertMisses(self.blob(sha256("of the first")))
        self.assertEqual(self.stored_blobs(), {second, sha256(release("two")), sha256("of the second")})
        self.lose_blob(lost := sha256("of the second"))
        self.assertEqual(self.problems(),
                         [f"blob {lost} (ci.sig in snapshot {second[:12]}): missing from {self.origin}"])

    def test_a_blob_of_any_kind_is_served_by_its_digest_while_a_snapshot_has_it(self):
        self.start()
        startup = "version.txt\n"
        self.site.write("startup.txt", startup)
        self.site.write("shop.jar", release("one"))
        old = self.classd("publish", self.url(), "--startup", "startup.txt", "shop.jar").split()[-1]
        self.publish("two")
        self.shop.put_blob(release("unpublished"))
        self.restart()
        for digest, kind in ((old, "application/json"), (sha256(release("one")), "application/java-archive"),
                             (sha256(startup), "text/plain; charset=utf-8")):
            reply = self.blob(digest)
            self.assertEqual((reply.status, sha256(reply.body), reply.headers["Content-Type"]), (200, digest, kind))
            self.assertIn("immutable", reply.headers["Cache-Control"])
        part = self.blob(sha256(startup), {"Range": "bytes=0-6"})
        self.assertEqual((part.status, part.body), (206, b"version"))
        self.assertMisses(self.blob(sha256(release("unpublished"))))
        self.assertMisses(self.blob("nonsense"))

    def test_a_description_that_requires_a_feature_is_refused_by_its_name(self):
        self.start()
        reply = self.shop.request("PUT", body={"format": 2, "requires": ["sails"],
                                               "loaders": [{"name": "app", "sails": 3}]})
        self.assertProblem(reply, 400, 'requires "sails"')


class Folder(AnyOrigin, InFolder):
    def test_a_lost_page_stops_the_start_and_is_named(self):
        self.start()
        self.restart_on(long_history(self.publish("one", "two"), PAGE + 10))
        self.shop.call("POST", "/rollback")
        self.server.stop()
        self.lose_blob(page := self.record()["pages"][0])
        self.assertMentions(self.refusal("--data", self.data), page, "a page of the log", "restore that blob")


class Bucket(AnyOrigin, InBucket):
    def test_a_reload_does_not_wait_for_a_collection(self):
        proxy, done = S3Proxy(self.minio.port, self.addCleanup), threading.Event()
        self.addCleanup(done.set)
        self.start()
        self.publish("one")
        self.start("--gc-interval", 1, through=proxy)
        proxy.on("GET", "blobs%2Fshop%2F", trickle(done))
        wait_until(lambda: not proxy.rules, "the collection to list the blobs")
        listings = proxy.count("GET", "blobs%2Fshop%2F")
        self.server.reload()
        self.assertEqual(proxy.count("GET", "blobs%2Fshop%2F"), listings, "the collection went on")
        done.set()

    def test_a_replica_with_a_full_disk_follows_a_new_page_and_can_collect(self):
        self.start_with_an_expired_snapshot_in_a_page()
        full = self.replica("full")
        expired_jar = self.site.folder / "full/namespaces/shop/blobs" / sha256(release("one"))
        wait_until(expired_jar.exists, "the copy to be whole")
        fill_disk(full)
        self.shop.call("POST", "/gc")
        self.shop.call("POST", "/rollback")
        self.assertEqual(full.shop.history(), self.shop.history())
        full.shop.call("POST", "/gc")
        self.assertFalse(expired_jar.exists())
        full.stop()
        self.assertEqual(full.restart().shop.history(), self.shop.history())

    def test_a_collection_that_had_to_make_room_does_not_undo_a_publish_elsewhere(self):
        first = self.start_with_an_expired_snapshot_in_a_page()
        proxy, listing = S3Proxy(self.minio.port, self.addCleanup), Held()
        full = self.replica("full", through=proxy)
        expired_jar = self.site.folder / "full/namespaces/shop/blobs" / sha256(release("one"))
        wait_until(lambda: WHOLE in full.get("/metrics").text, "a whole copy")
        make_room = fill_disk(full)
        proxy.on("GET", "blobs%2Fshop%2F", listing)
        with ThreadPoolExecutor() as pool:
            collection = pool.submit(full.shop.request, "POST", "/gc")
            wait_until(listing.arrived.is_set, "the collection to list the blobs")
            self.publish("four")
            proxy.on("GET", "records/shop.json", lambda exchange: (make_room(), exchange.pass_on()))
            listing.release()
            collection.result()
        self.assertFalse(expired_jar.exists())
        make_room()
        full.shop.call("POST", "/gc")
        self.assertNotIn(first, self.shop.history())
        self.assertEqual(self.version(), "four")

    def test_neither_a_pin_nor_a_collection_makes_a_copy_incomplete(self):
        self.start_with_an_expired_snapshot_in_a_page()
        wait_until(lambda: WHOLE in self.server.get("/metrics").text, "a whole copy")
        for method, path in (("PUT", "/pins/stable"), ("POST", "/gc"), ("POST", "/rollback")):
            self.shop.call(method, path)
            self.assertIn(WHOLE, self.server.get("/metrics").text)
