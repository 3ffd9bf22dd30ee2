"""How replicas come to one fleet table through their bucket."""

import re
import threading

from fleet.starts import fleet, hosts, segment, start, started
from support import released
from support.bucket import BucketScenario
from support.metrics import metrics
from support.publishing import ADMIN, Publisher, release
from support.s3_proxy import Exchange, Held, S3Proxy, s3_error
from support.server import wait_until


class TwoReplicas(BucketScenario):
    def setUp(self):
        super().setUp()
        self.proxy = S3Proxy(self.minio.port, self.addCleanup)
        self.b = self.replica("b")
        self.v1 = self.b.shop.publish(release("v1"))
        self.a = self.replica("a", through=self.proxy)

    def keys(self):
        listing = self.minio.call("GET", f"{self.bucket}?list-type=2").decode()
        return re.findall(r"<Key>team/classd/(fleet/[^<]+)</Key>", listing)

    def put_segment(self, instances):
        name, text = segment("shop", self.v1, instances)
        self.s3("PUT", f"fleet/{name}", text)

    def agreed(self):
        """Asking a replica makes it save at once."""
        fleet(self.b)
        report = fleet(self.a)
        self.assertEqual((fleet(self.b), report["fresh"]), (report, True))
        return {each["name"]: each["archive"] for each in report["instances"]}

    def test_they_give_one_answer_in_which_the_later_request_wins(self):
        for name, first, second in (("x", self.a, self.b), ("y", self.b, self.a)):
            start(first, name)
            start(second, name, f"shop@{self.v1}", Classd_Archive=self.v1)
        start(self.a, "z")
        self.assertEqual(self.agreed(), {"x": True, "y": True, "z": False})
        self.assertEqual(*({name: value for name, value in metrics(each, ADMIN).items() if "fleet" in name}
                           for each in (self.a, self.b)))

    def test_a_start_reaches_the_bucket_unasked_and_outlives_its_replica(self):
        start(self.a, "early")
        wait_until(lambda: "early" in started(self.b), "the start to be saved")
        start(self.a, "last")
        self.a.stop()
        fresh = self.replica("c")
        wait_until(lambda: any("fleet" in name for name in metrics(fresh, ADMIN)), "the table to be read unasked")
        self.assertEqual(list(started(fresh)), ["early", "last"])

    def test_namespaces_share_a_write_and_a_quiet_replica_only_lists(self):
        names = [f"shop-{number}" for number in range(6)]
        for name in names:
            Publisher(self.a, name).publish(release("v1"))
        for name in names:
            start(self.a, "web", name)
        fleet(self.a)
        self.assertLessEqual(writes := self.proxy.count("PUT", "/fleet/"), 2)
        fleet(self.a)
        self.assertEqual(sum("/fleet/" in path for _, path, _ in self.proxy.seen), writes)

    def test_the_objects_of_many_replicas_become_one(self):
        for name in hosts(66):
            start(self.a, name)
            fleet(self.a, query="?limit=0")
        self.assertEqual(list(self.agreed()), hosts(66))
        wait_until(lambda: len(self.keys()) < 10, "a compaction")

    def test_a_reader_that_a_compaction_overtakes_misses_nothing(self):
        fleet(self.a)

        def compact_first(exchange):
            self.put_segment(["first", "second"])
            self.s3("DELETE", exchange.path.partition("team/classd/")[2])
            exchange.pass_on()

        self.proxy.on("GET", "/fleet/", compact_first)
        self.put_segment(["first"])
        wait_until(lambda: fleet(self.a)["fresh"], "a read")
        self.assertEqual((list(started(self.a)), "fleet table" in self.a.stderr), (["first", "second"], False))

    def test_a_replica_that_may_not_remove_does_not_fill_the_bucket(self):
        self.b.stop()
        self.proxy.on("DELETE", "/fleet/", *[s3_error(403, "AccessDenied")] * 100)
        for _ in range(5):
            self.put_segment(["web"])
        for _ in range(4):
            self.assertEqual(list(started(self.a)), ["web"])
        self.assertEqual((len(self.keys()), self.a.stderr.count("s3:DeleteObject")), (6, 1))

    def test_no_start_waits_for_a_write(self):
        self.proxy.on("PUT", "/fleet/", held := Held())
        self.addCleanup(held.release)
        start(self.a, "first")
        self.assertFalse(fleet(self.a)["fresh"])
        self.assertTrue(held.arrived.wait(60))
        self.assertEqual(start(self.a, "second").status, 200)
        held.release()
        self.assertEqual(list(self.agreed()), ["first", "second"])

    def test_an_outage_is_told_and_loses_nothing(self):
        start(self.b, "before")
        self.agreed()
        self.proxy.otherwise = s3_error(502, "Away")
        start(self.a, "during")
        self.assertFalse(fleet(self.a)["fresh"])
        wait_until(lambda: "only in memory" in self.a.stderr, "a warning")
        done = self.site.run("fleet", f"{self.a.url}/ns/shop", env={"CLASSD_TOKEN": ADMIN})
        self.assertMentions(done.stdout + done.stderr, "before", "during", "starts may be missing")
        self.proxy.otherwise = Exchange.pass_on
        wait_until(lambda: fleet(self.a)["fresh"], "the bucket to be back")
        self.assertEqual(list(self.agreed()), ["before", "during"])

    def test_a_purge_clears_each_replica_even_of_what_it_answered_meanwhile(self):
        start(self.a, "private-early")
        self.agreed()
        informed = threading.Event()
        self.addCleanup(informed.set)
        self.proxy.on("GET", "records/shop.json", lambda exchange: (informed.wait(60), exchange.pass_on()))
        self.b.shop.call("DELETE", "?purge=true")
        self.assertEqual(start(self.a, "private-late").status, 200)
        informed.set()
        self.await_version(self.a, 404)
        self.a.shop.request("GET", "/fleet")
        self.b.shop.publish(release("v1"))
        self.await_version(self.a, "v1")
        start(self.a, "new")
        self.assertEqual(list(self.agreed()), ["new"])
        self.assertNotIn(b"private", b"".join(self.s3("GET", key) for key in self.keys()))


@released.needs_its_replica
class BesideTheLastRelease(BucketScenario):
    def test_its_maintenance_and_ours_leave_the_table_alone(self):
        old = self.replica("old", binary=released.classd())
        v1 = old.shop.publish(release("v1"))
        new = self.replica("new")
        start(new, "web")
        fleet(new)
        old.stop()
        for server in (old.restart(), new):
            self.assertEqual(server.shop.call("POST", "/verify")["problems"], [])
            server.shop.call("POST", "/gc")
        self.assertEqual(started(self.replica("third")), {"web": v1})
