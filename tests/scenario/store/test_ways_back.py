"""No single slip destroys anything: deletes, retention, snapshots that are still asked for, and full logs."""

import time
from datetime import datetime, timezone

from support.archives import jar
from support.origins import InBucket, InFolder, long_history
from support.probe import Probe
from support.publishing import Publisher, audit_lines, bearer, release, sha256, token_entry
from support.server import wait_until

DAY = 86400
READER = "a-token-that-only-reads-the-shop"


class Helpers:
    def let_pass(self, days, *args):
        """Stops the server, and starts it again as if that many days later."""
        self.server.stop()
        record, seconds = self.record(), int(days * DAY)
        for entry in record["history"]:
            entry.update({key: entry[key] - seconds for key in ("time", "until") if key in entry})
        for snapshot in record.get("renewed", {}):
            record["renewed"][snapshot] -= seconds
        self.restart_on(record, *args)

    def collect(self):
        return self.shop.call("POST", "/gc")["expired"]

    def told(self, *args):
        """What a command that must succeed says on stderr."""
        done = self.attempt(*args)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def follow(self, note):
        """Runs the command that a note offers."""
        self.classd(*note.split("to undo: classd ")[1].splitlines()[0].split())

    def jar_path(self, mark):
        return f"/ns/shop/_jars/{sha256(release(mark))}/shop.jar"


class AnyOrigin(Helpers):
    def test_a_namespace_deleted_by_a_slip_serves_nothing_and_comes_back_whole(self):
        self.start()
        first, second = self.publish("one", "two")
        paths = ["/ns/shop/app.jar", f"/ns/shop@{first}/app/version.txt", f"/ns/shop@{second}/_snapshot",
                 self.jar_path("one"), self.jar_path("two"), f"/ns/shop/_blobs/{second}",
                 f"/api/v1/namespaces/shop@{first}", "/api/v1/namespaces/shop/history"]

        def statuses():
            return {self.server.get(path).status for path in paths}

        statuses()  # So that the server has them all at hand.
        note = self.told("delete", self.url())
        self.assertEqual(statuses(), {404})
        self.restart()
        self.assertEqual((statuses(), self.collect()), ({404}, []))
        self.assertEqual(self.shop.history(), [second, first])
        self.assertMentions(note, "retired", self.shop.call("GET", "/history")["retired"]["until"], "classd rollback")

        self.assertEqual(self.classd("rollback", self.url()), second)
        self.assertEqual((statuses(), self.version()), ({200}, "two"))
        self.assertEqual(self.classd("rollback", self.url()), first)

    def test_publishing_to_a_deleted_name_shows_nothing_that_was_deleted_until_it_is_named(self):
        self.start()
        first, second = self.publish("one", "two")

        def statuses(snapshot, mark):
            return {self.server.get(path).status for path in (
                f"/ns/shop@{snapshot}/app/version.txt", self.jar_path(mark), f"/ns/shop/_blobs/{snapshot}",
                f"/ns/shop/_blobs/{sha256(release(mark))}", f"/api/v1/namespaces/shop/diff?from={snapshot}")}

        self.assertEqual(statuses(first, "one"), {200})  # So the server has them all at hand.
        self.shop.call("DELETE")
        reply = self.shop.upload(release("three"), "new.jar", headers={"If-None-Match": "*"})
        self.assertEqual((reply.status, self.server.source_names(namespace="shop")), (201, ["new.jar"]))
        self.assertMentions(reply.json()["warnings"][0], "deleted", "history")
        self.assertEqual(statuses(first, "one") | statuses(second, "two"), {404})
        self.restart()
        self.assertEqual(statuses(first, "one") | statuses(second, "two"), {404})
        self.assertEqual(len(self.server.api("namespaces/shop/history")["history"]), 1)
        self.assertEqual(self.classd("history", self.url()).count("(deleted)"), 2)
        self.assertMentions(self.failure("rollback", self.url()), "no earlier snapshot")

        self.assertEqual(self.classd("rollback", self.url(), second), second)
        self.assertEqual((statuses(first, "one"), statuses(second, "two")), ({404}, {200}))
        self.shop.call("DELETE")
        self.classd("rollback", self.url())
        self.assertEqual((statuses(first, "one"), statuses(second, "two")), ({404}, {200}))
        self.classd("pin", self.url(), "kept", first)
        self.assertEqual(statuses(first, "one"), {200})

    def test_a_deleted_namespace_lasts_a_day_without_a_retention_and_then_begins_anew(self):
        self.start("--retention-days", 0)
        ids = self.publish("one", "two")
        until = datetime.strptime(self.shop.call("DELETE")["retired"]["until"], "%Y-%m-%dT%H:%M:%SZ")
        self.assertEqual(until.replace(tzinfo=timezone.utc).timestamp(), self.record()["history"][-1]["time"] + DAY)
        self.let_pass(0.9)
        self.assertEqual(self.collect(), [])
        self.let_pass(0.2)
        self.assertEqual((self.collect(), self.stored_blobs()), (sorted(ids), set()))
        self.assertEqual(self.publish("three"), self.shop.history())
        self.assertEqual(self.classd("retention", self.url()), "30")

    def test_a_publish_does_not_cut_that_day_short(self):
        self.start("--retention-days", 0)
        deleted, = self.publish("one")
        self.shop.call("DELETE")
        self.publish("two")
        self.assertEqual((self.collect(), self.collect()), ([], []))
        self.let_pass(1.1)
        self.assertEqual(self.collect(), [deleted])

    def test_a_jar_that_only_old_snapshots_have_keeps_them_whole(self):
        self.start()
        library, common = jar({"late.txt": "late"}), jar({"common.txt": "common"})
        unused = self.shop.publish_all({"shop.jar": release("zero"), "common.jar": common})
        running = self.shop.publish_all({"shop.jar": release("one"), "library.jar": library, "common.jar": common})
        for mark in ("two", "three"):
            self.shop.publish_all({"shop.jar": release(mark), "common.jar": common})
        self.let_pass(29)
        self.assertServes(self.server.get(f"/ns/shop/_jars/{sha256(common)}/common.jar"), common)
        self.assertServes(self.server.get(self.jar_path("one")), release("one"))
        self.let_pass(29)
        expired = self.collect()
        self.assertServes(self.server.get(f"/ns/shop/_jars/{sha256(library)}/library.jar"), library)
        self.assertEqual(expired, [unused])
        self.let_pass(32)
        self.assertEqual(self.collect(), [running])

    def test_a_record_without_a_retention_gets_30_days_or_the_longer_setting_for_good(self):
        self.start()
        ids = self.publish("one", "two", "three")
        self.restart_on(long_history(ids, 3, began=int(time.time()) - 29 * DAY), "--retention-days", 0)
        self.assertEqual((self.collect(), self.record()["format"]), ([], 1))
        self.let_pass(30, "--retention-days", 90)
        self.assertEqual(self.collect(), [])
        self.restart()
        self.assertEqual((self.collect(), self.classd("retention", self.url())), ([], "90"))


class Folder(AnyOrigin, InFolder):
    def test_a_deleted_namespace_is_known_only_to_its_publishers(self):
        self.start("--config", self.site.config({}, tokens=[token_entry("jvm", READER, read=["shop"])]))
        self.publish("one")
        self.told("delete", self.url())
        self.assertProblem(Publisher(self.server, token=READER).request("GET", "/history"), 404, "no namespace")
        self.assertEqual(self.server.get("/api/v1/namespaces", bearer(READER)).json(), {"namespaces": []})
        self.assertNotIn('"shop"', self.server.get("/metrics", bearer(READER)).text)
        self.assertMentions(self.classd("verify", self.server.url), "shop: ok; 1 snapshot,")
        for words in (("delete", self.url()), ("pin", self.url(), "stable", self.shop.history()[0])):
            self.assertMentions(self.failure(*words), "is deleted", "rollback")
        self.follow(self.told("history", self.url()))
        self.assertEqual(self.version(), "one")

    def test_only_a_purge_that_is_spelt_out_destroys(self):
        self.start()
        self.publish("one")
        for query in ("?purge", "?purge=", "?purge=no", "?purge=true&purge=false"):
            self.assertProblem(self.shop.request("DELETE", query), 400, "purge")
        self.failure("delete", "--purge", self.url("shop/app"), status=2)
        self.assertEqual(self.version(), "one")
        self.told("delete", self.url())
        self.assertMentions(self.told("delete", "--purge", self.url()), "destroyed")
        self.assertEqual((self.stored_blobs(), self.shop.request("POST", "/rollback").status), (set(), 404))
        self.assertEqual([line["action"] for line in audit_lines(self.server)], ["publish", "delete", "purge"])

    def test_each_command_that_takes_something_away_offers_one_that_brings_it_back(self):
        self.start()
        first, _ = self.publish("one", "two")
        self.told("pin", self.url(), "stable", first)
        for words in (("pin", self.url(), "stable"), ("unpin", self.url(), "stable"),
                      ("delete", self.url("shop/app"), "shop.jar"), ("delete", self.url("shop/app"))):
            with self.subTest(words):
                note = self.told(*words)
                self.assertNotEqual((self.version(), self.version("shop@stable")), ("two", "one"))
                self.follow(note)
                self.assertEqual((self.version(), self.version("shop@stable")), ("two", "one"))

    def test_a_shortening_needs_a_purge_and_names_the_snapshots_that_would_expire(self):
        self.start()
        first, *_ = self.publish("one", "two", "three")
        self.let_pass(10)
        self.assertEqual(self.classd("retention", self.url(), 365), "365")
        self.assertMentions(self.failure("retention", self.url(), 11), "sooner", "--purge")
        self.assertEqual(self.classd("retention", "--purge", self.url(), 11), "11")
        self.assertMentions(self.failure("retention", self.url(), 7), first[:12], "--purge")
        self.assertEqual(self.shop.request("PUT", "/retention", {"retention_days": 7}).json()["expiring"], [first])
        for body in (None, {"days": 7}, {"retention_days": -1}, {"retention_days": "7"}, {"retention_days": 36501}):
            self.assertProblem(self.shop.request("PUT", "/retention?purge=true", body), 400, "retention_days")
        for days in ("7d", "1.5", "36501", "9" * 30):
            self.failure("retention", self.url(), days, status=2)
        self.follow(self.told("retention", "--purge", self.url(), 7))
        self.assertEqual((self.collect(), self.server.api("namespaces/shop")["retention_days"]), ([], 11))
        self.told("retention", "--purge", self.url(), 7)
        self.assertEqual(self.collect(), [first])
        self.assertEqual([(line["days"], line["previous"]) for line in audit_lines(self.server) if "days" in line],
                         [("365", "30"), ("11", "365"), ("7", "11"), ("11", "7"), ("7", "11")])

    def test_a_reload_changes_no_retention_and_a_configured_namespace_can_have_its_own(self):
        def configure(mark, days):
            self.site.write("shop.jar", release(mark))
            return self.site.config({"shop": {"app": {"path": "shop.jar"}}}, retention_days=days)

        self.start("--config", configure("one", 7))
        for mark in ("two", "three"):
            configure(mark, 0)
            self.server.reload()
        self.assertEqual(self.collect(), [])
        configure("three", 90)
        self.assertMentions(self.server.reload(), "shop keeps its own retention of 7 days", "classd retention")
        self.told("retention", self.url(), 100)
        self.server.reload()
        self.assertEqual(self.classd("retention", self.url()), "100")

    def test_gc_of_a_stopped_folder_goes_by_the_records_retention(self):
        self.start()
        ids = self.publish("one", "two", "three")
        self.server.stop()
        note = self.told("gc", "--data", self.data, "--retention-days", 0)
        self.assertEqual(len(self.stored_blobs()), 6)
        self.assertMentions(note, "keeps its retention of 30 days")
        self.write_record(long_history(ids, 3, began=int(time.time()) - 40 * DAY))
        self.assertMentions(self.told("gc", "--data", self.data), "nothing expires")
        self.told("gc", "--data", self.data, "--retention-days", 90)
        self.assertEqual(len(self.stored_blobs()), 6)
        self.told("gc", "--data", self.data, "--retention-days", 0)
        self.assertEqual((len(self.stored_blobs()), self.record().get("retention_days")), (4, None))

    def test_a_jvm_on_the_jar_view_outlives_the_retention(self):
        self.start()
        self.shop.publish_all({f"{name}.jar": jar({name: name}) for name in ("first", "second", "third")})
        with Probe() as jvm:
            loader = jvm.loader("app", self.url("shop/app.jar"))
            self.assertEqual(jvm.resource(loader, "first"), b"first")
            for mark in ("two", "three"):
                self.shop.publish_all({"shop.jar": release(mark)})
            for name in ("second", "third"):
                self.let_pass(20)
                self.collect()
                self.assertEqual(jvm.resource(loader, name), name.encode())

    def test_any_request_for_an_old_snapshot_renews_it_with_one_write(self):
        self.start()
        ids = self.publish("by id", "by blob", "not modified", "unused", "previous", "current")
        self.let_pass(31)
        requests = ((f"/ns/shop@{ids[0][:12]}/app/version.txt", {}, 200),
                    (f"/ns/shop/_blobs/{sha256(release('by blob'))}", {}, 200),
                    (self.jar_path("not modified"), {"If-None-Match": f'"{sha256(release("not modified"))}"'}, 304))
        for path, headers, status in requests:
            self.assertEqual(self.server.get(path, headers).status, status)
        self.assertEqual(self.collect(), [ids[3]])
        self.restart()
        record = self.record()
        self.assertCountEqual(record["renewed"], ids[:3])
        for path, headers, status in requests:
            self.assertEqual(self.server.get(path, headers).status, status)
        self.server.stop()
        self.assertEqual(self.record(), record)

    def test_reading_the_history_of_releases_renews_nothing(self):
        self.start()
        old, *_ = self.publish("old", "previous", "current")
        self.let_pass(31)
        self.shop.call("GET", f"/snapshots/{old}")
        self.assertEqual(self.collect(), [old])

    def test_under_an_id_even_a_jar_of_the_current_snapshot_renews_the_old_one(self):
        self.start()
        common = jar({"common.txt": "common"})
        running, unused, *_ = (self.shop.publish_all({"shop.jar": release(mark), "common.jar": common})
                               for mark in ("one", "two", "three", "four"))
        self.let_pass(31)
        self.assertServes(self.server.get(f"/ns/shop@{running}/_jars/{sha256(common)}/common.jar"), common)
        self.assertEqual(self.collect(), [unused])

    def test_a_clock_far_ahead_leaves_the_snapshot_that_a_rollback_goes_to(self):
        self.start()
        _, second, _ = self.publish("one", "two", "three")
        self.let_pass(3650)
        self.collect()
        self.assertEqual((self.classd("rollback", self.url()), self.version()), (second, "two"))

    def test_a_namespace_at_its_50000_changes_can_be_rolled_back_deleted_and_brought_back(self):
        self.start()
        first, _ = ids = self.publish("one", "two")
        self.restart_on(long_history(ids, 50_000))
        self.assertProblem(self.shop.upload(release("three")), 413, "50000")
        self.assertEqual(self.classd("rollback", self.url()), first)
        self.follow(self.told("delete", self.url()))
        self.assertEqual(self.version(), "one")

    def test_a_published_namespace_that_a_configuration_took_over_comes_back(self):
        self.start("--config", self.site.config({}))
        [published] = self.publish("published")
        self.site.write("shop.jar", release("configured"))
        self.site.config({"shop": {"app": {"path": "shop.jar"}}})
        self.assertMentions(self.server.reload(), f"roll back to {published[:12]}")
        self.site.config({})
        self.assertMentions(self.server.reload(), "has left the configuration", "rollback")
        self.classd("rollback", self.url(), published[:12])
        self.assertEqual(self.version(), "published")


class Bucket(AnyOrigin, InBucket):
    def test_a_second_replica_without_a_retention_takes_nothing(self):
        self.start()
        ids = self.publish("one", "two", "three")
        second = self.replica("second", "--retention-days", 0)
        second.shop.call("POST", "/gc")
        ids.append(second.shop.publish(release("four")))
        second.shop.call("POST", "/gc")
        self.assertEqual((self.shop.history(), self.version(f"shop@{ids[0]}")), (ids[::-1], "one"))

    def test_a_delete_and_its_undoing_reach_every_replica(self):
        self.start()
        first, _ = self.publish("one", "two")
        other = self.replica("other")
        paths = ("/ns/shop/app.jar", f"/ns/shop@{first}/app.jar", self.jar_path("one"), self.jar_path("two"))
        self.assertEqual({other.get(path).status for path in paths}, {200})
        self.shop.call("DELETE")
        wait_until(lambda: other.get(paths[0]).status == 404, "the other replica to follow")
        self.assertEqual({other.get(path).status for path in paths}, {404})
        other.shop.call("POST", "/rollback")
        self.assertEqual(self.version(), "two")

    def test_a_request_just_before_a_collection_on_another_replica_counts(self):
        self.start()
        _, unused, *_ = self.publish("one", "two", "three", "four")
        self.let_pass(31)
        other = self.replica("other")
        self.assertServes(other.get(self.jar_path("one")), release("one"))
        self.assertEqual(self.collect(), [unused])
