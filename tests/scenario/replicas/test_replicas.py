"""Replicas of one bucket, on a real MinIO."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

from support.archives import jar
from support.bucket import SECRET, BucketScenario
from support.client import free_port
from support.metrics import metrics, promtool_complaints
from support.publishing import ADMIN, Publisher, description, release, sha256
from support.s3_proxy import Held, S3Proxy, s3_error, trickle
from support.server import wait_until

WHOLE = 'classd_namespace_whole{classd_namespace="shop"}'
BEHIND = 'classd_namespace_behind{classd_namespace="shop"}'


class Following(BucketScenario):
    def test_each_replica_takes_changes_and_the_other_follows(self):
        a, b = self.replica("a"), self.replica("b")
        first = a.shop.publish(release("v1"))
        self.await_version(b, "v1")
        b.shop.publish(release("v2"))
        self.await_version(a, "v2")
        self.assertEqual(a.shop.call("POST", "/rollback")["snapshot"], first)
        self.assertEqual(b.shop.history(), a.shop.history())
        self.assertEqual(self.version(b), "v1")

    def test_a_replica_looks_before_it_calls_anything_unknown(self):
        a, b = self.replica("a"), self.replica("b")
        # Each request follows its publish at once, and so nearly always comes before the next poll.
        for turn in range(3):
            Publisher(a, f"new-{turn}").publish(release("new"))
            self.assertEqual(self.version(b, f"new-{turn}"), "new")
            by_id = a.shop.publish(release(f"id {turn}"))
            self.assertEqual(self.version(b, f"shop@{by_id}"), f"id {turn}")
            data = release(f"jar {turn}")
            a.shop.publish(data)
            self.assertServes(b.get(f"/ns/shop/_jars/{sha256(data)}/shop.jar"), data)
            a.shop.call("PUT", f"/pins/pin-{turn}")
            self.assertEqual(self.version(b, f"shop@pin-{turn}"), f"jar {turn}")
            a.shop.call("PUT", f"/loaders/plugin-{turn}/sources/p.jar", jar({"p.txt": "p"}))
            self.assertServes(b.get(f"/ns/shop/plugin-{turn}/p.txt"), "p")
        for unknown in ("nothing", f"shop@{'0' * 64}", "shop@no-pin", "no%20name"):
            self.assertEqual(self.version(b, unknown), 404)
        self.assertMisses(b.get(f"/ns/shop/_jars/{'0' * 64}/shop.jar"))

    def test_the_requests_of_one_publish_may_go_to_different_replicas(self):
        a, b = self.replica("a"), self.replica("b")
        jars = {"shop.jar": release("v1"), "lib.jar": jar({"lib.txt": "lib"})}
        self.assertCountEqual(b.shop.request("PUT", body=description(jars)).json()["missing"],
                              map(sha256, jars.values()))
        for data in jars.values():
            a.shop.put_blob(data)
        self.assertEqual(self.version(a), 404)
        b.shop.call("PUT", body=description(jars))
        self.assertEqual(self.version(a), "v1")

    def test_a_new_replica_is_ready_with_the_current_snapshots_and_fetches_the_rest(self):
        a = self.replica("a")
        ids = [a.shop.publish(release(f"v{number}")) for number in range(5)]
        a.shop.call("PUT", "/pins/stable", {"snapshot": ids[1]})
        Publisher(a, "other").publish(release("other"))
        b = self.replica("b")
        self.assertIn(f"shop@{ids[-1][:12]}", b.stdout)
        self.assertIn("other@", b.stdout)
        wait_until(lambda: metrics(b)[WHOLE], "the older snapshots")
        self.minio.stop()
        self.assertEqual([self.version(b, f"shop@{id}") for id in [*ids, "stable"]],
                         ["v0", "v1", "v2", "v3", "v4", "v1"])

    def test_an_old_snapshot_is_fetched_on_demand(self):
        a = self.replica("a")
        ids = [a.shop.publish(release(f"v{number}")) for number in range(4)]
        proxy = S3Proxy(self.minio.port, self.addCleanup)
        # This stops the fetching in the background, which goes from new to old.
        background = Held()
        proxy.on("GET", f"blobs/shop/{sha256(release('v2'))}", background)
        b = self.replica("b", through=proxy)
        self.assertTrue(background.arrived.wait(60))
        self.addCleanup(background.release)
        self.assertEqual(self.version(b, f"shop@{ids[0]}"), "v0")
        self.assertServes(b.get(f"/ns/shop/_jars/{sha256(release('v1'))}/shop.jar"), release("v1"))

    def test_a_long_download_holds_up_no_other_namespace(self):
        a = self.replica("a")
        a.shop.publish(release("v1"))
        proxy = S3Proxy(self.minio.port, self.addCleanup)
        b = self.replica("b", through=proxy)
        done = threading.Event()
        self.addCleanup(done.set)
        proxy.on("GET", f"blobs/large/{sha256(release('large'))}", trickle(done))
        Publisher(a, "large").publish(release("large"))
        wait_until(lambda: not proxy.rules, "the download to begin")
        a.shop.publish(release("v2"))
        self.await_version(b, "v2")

    def test_a_replica_needs_no_data_folder(self):
        server = self.site.serve("--store", self.store + "/", env=self.variables())
        done = self.site.run("publish", f"{server.url}/ns/shop", self.site.write("shop.jar", release("v1")),
                             env={"CLASSD_TOKEN": ADMIN})
        self.assertEqual(done.returncode, 0, done.stderr)
        server.stop()
        self.assertEqual(self.version(self.replica("b")), "v1")

    def test_racing_publishes_lose_nothing(self):
        replicas = self.replica("a"), self.replica("b")

        def add_jars(number):
            with replicas[number % 2].connect() as client:
                return [Publisher(client).publish(jar({f"{number}-{turn}.txt": "x"}), f"{number}-{turn}.jar")
                        for turn in range(10)]

        with ThreadPoolExecutor(4) as pool:
            acknowledged = [id for ids in pool.map(add_jars, range(4)) for id in ids]
        for replica in replicas:
            self.assertCountEqual(replica.shop.history(), acknowledged)
            self.assertEqual(len(replica.source_names(namespace="shop")), 40)

    def test_one_of_the_publishes_with_one_if_match_wins(self):
        replicas = self.replica("a"), self.replica("b")
        first = replicas[0].shop.publish(release("v0"))

        def publish(number):
            with replicas[number % 2].connect() as client:
                return Publisher(client).upload(release(f"v{number}"), headers={"If-Match": first}).status

        with ThreadPoolExecutor(20) as pool:
            self.assertEqual(sorted(pool.map(publish, range(1, 21))), [200] + [412] * 19)

    def test_a_purged_namespace_goes_everywhere_and_can_come_back(self):
        a, b = self.replica("a"), self.replica("b")
        a.shop.publish(release("v1"))
        self.await_version(b, "v1")
        b.shop.call("DELETE", "?purge=true")
        self.assertEqual((self.blob_keys(), self.record()["history"]), (set(), []))
        self.await_version(a, 404)
        self.assertEqual(a.api("namespaces"), {"namespaces": []})
        a.shop.publish(release("v1"))
        self.assertEqual(self.version(self.replica("c")), "v1")

    def test_listings_longer_than_a_page(self):
        a = self.replica("a")
        a.shop.publish(release("v1"))
        # Keys that are not classd's, which sort before its own and fill the first page.
        self.s3("PUT", "records/0.[1000-2000].txt", "foreign")
        self.assertIn("shop@", self.replica("b").stdout)

    def test_metrics_pass_promtool(self):
        a = self.replica("a")
        a.shop.publish(release("v1"))
        self.assertEqual(promtool_complaints(a.get("/metrics").body), "")
        self.assertGreater(metrics(a)["classd_bucket_sent_bytes_total"], len(release("v1")))


class Outage(BucketScenario):
    def test_a_replica_serves_what_it_holds_and_confirms_nothing_else(self):
        a = self.replica("a")
        old = a.shop.publish(release("v1"))
        a.shop.publish(release("v2"))
        self.minio.stop()
        for _ in range(2):  # Before and after it knows.
            self.assertEqual((self.version(a), self.version(a, f"shop@{old}")), ("v2", "v1"))
            self.assertMisses(a.get("/ns/shop/app/Absent.class"))
            for unknown in ("nothing", f"shop@{'0' * 64}", "shop@no-pin"):
                self.assertEqual(self.version(a, unknown), 502)
            for path in (f"/ns/shop/_jars/{'0' * 64}/shop.jar", "/ns/shop/plugin.jar"):
                reply = a.get(path)
                self.assertEqual(reply.status, 502)
                self.assertIn("bucket", reply.headers["Classd-Error"])
        for reply in (a.shop.upload(release("v3")), a.shop.request("POST", "/rollback"), a.shop.request("DELETE"),
                      a.shop.request("PUT", "/pins/x"), a.shop.request("POST", "/gc")):
            self.assertEqual(reply.status, 502)
            self.assertMentions(reply.json()["detail"], "nothing is changed", "the bucket does not answer")
        self.assertEqual((len(a.shop.history()), a.get("/readyz").status, metrics(a)["classd_bucket_up"]), (2, 200, 0))

        wait_until(lambda: "serving what this replica holds" in a.stderr, "the log to tell")
        self.minio.start()
        wait_until(lambda: "the bucket answers again" in a.stderr, "the replica to notice")
        self.assertEqual((self.version(a, "nothing"), a.stderr.count("error: ")), (404, 1))
        a.shop.publish(release("v3"))

    def test_a_replica_starts_from_its_copy_but_not_from_nothing(self):
        a = self.replica("a")
        a.shop.publish(release("v1"))
        a.stop()
        self.replica("b").shop.publish(release("v2"))
        self.minio.stop()
        self.assertMentions(self.refusal("--store", self.store, env=self.variables()), self.store, "does not answer")
        a = a.restart()
        self.assertEqual(self.version(a), "v1")
        self.minio.start()
        self.await_version(a, "v2")


class Damage(BucketScenario):
    def test_a_wrong_blob_is_never_served_and_publishing_again_mends_it(self):
        a = self.replica("a")
        a.shop.publish(release("v1"))
        b = self.replica("b")
        with b.paused():
            second = a.shop.publish(release("v2"))
            [key] = self.keys_of(sha256(release("v2")))
            self.s3("PUT", key, release("xx"))
        wait_until(lambda: "does not match its name" in b.stderr, "the damage to be found")
        self.assertEqual((self.version(b), self.version(b, f"shop@{second}")), ("v1", 500))
        self.assertEqual(metrics(b)[BEHIND], 1)

        a.shop.publish(release("v2"))
        self.assertTrue(b.shop.call("POST", "/verify")["ok"])
        self.assertEqual((self.version(b, f"shop@{second}"), self.version(b)), ("v2", "v2"))

    def behind_a_lost_jar(self):
        """Two replicas, the second of which serves v1 since the bucket has lost v2."""
        a = self.replica("a")
        a.shop.publish(release("v1"))
        b = self.replica("b")
        with b.paused():
            a.shop.publish(release("v2"))
            self.s3("DELETE", *self.keys_of(sha256(release("v2"))))
        wait_until(lambda: metrics(b)[BEHIND], "the loss to be found")
        return a, b

    def test_a_rollback_elsewhere_ends_being_behind(self):
        a, b = self.behind_a_lost_jar()
        a.shop.call("POST", "/rollback")
        self.assertEqual((len(b.shop.history()), metrics(b)[BEHIND]), (3, 0))

    def test_a_publish_that_mends_is_served_at_once(self):
        _, b = self.behind_a_lost_jar()
        b.shop.publish_all({"shop.jar": release("v2")})
        self.assertEqual((self.version(b), metrics(b)[BEHIND]), ("v2", 0))

    def test_one_forbidden_object_is_no_outage(self):
        a = self.replica("a")
        old = a.shop.publish(release("v1"))
        a.shop.publish(release("v2"))
        proxy = S3Proxy(self.minio.port, self.addCleanup)
        proxy.on("GET", f"blobs/shop/{sha256(release('v1'))}", *[s3_error(403, "InvalidObjectState")] * 100)
        b = self.replica("b", through=proxy)
        wait_until(lambda: "InvalidObjectState" in b.stderr, "the log to tell")
        self.assertEqual((self.version(b, f"shop@{old}"), self.version(b, "nothing"), metrics(b)["classd_bucket_up"]),
                         (500, 404, 1))

    def test_a_damaged_snapshot_can_be_rolled_back_through_a_replica_that_lacks_it(self):
        a = self.replica("a")
        a.shop.publish(release("v1"))
        a.shop.publish(release("v2"))
        self.s3("DELETE", *self.keys_of(sha256(release("v2"))))
        b = self.replica("b")
        self.assertEqual(self.version(b), 500)
        b.shop.call("POST", "/rollback")
        self.assertEqual(self.version(b), "v1")

    def test_verify_mends_the_copy(self):
        a = self.replica("a")
        a.shop.publish(release("v1"))
        a.shop.publish(release("v2"))
        blob = self.site.write(f"a/namespaces/shop/blobs/{sha256(release('v1'))}", "rot")
        self.assertTrue(a.shop.call("POST", "/verify")["ok"])
        self.assertEqual(blob.read_bytes(), release("v1"))

    def test_a_lost_or_broken_record_empties_no_replica(self):
        a = self.replica("a")
        a.shop.publish(release("v1"))
        record = self.s3("GET", "records/shop.json")
        for method, body, cause in (("DELETE", b"", "has lost"), ("PUT", b"{", "unreadable")):
            self.s3(method, "records/shop.json", body)
            self.assertMentions(a.shop.upload(release("v2")).json()["detail"], cause)
            self.assertMentions(a.api("namespaces/shop")["reload_error"], cause)
            self.assertEqual(self.version(a), "v1")
        self.s3("PUT", "records/shop.json", record)
        self.assertIsNone(a.api("namespaces/shop")["reload_error"])
        a.shop.publish(release("v2"))

    def test_a_record_restored_from_a_backup_is_followed(self):
        a = self.replica("a")
        a.shop.publish(release("v1"))
        record = self.s3("GET", "records/shop.json")
        second = a.shop.publish(release("v2"))
        self.s3("PUT", "records/shop.json", record)
        self.await_version(a, "v1")
        self.assertEqual(self.version(a, f"shop@{second}"), 404)


class Refusals(BucketScenario):
    def refused(self, *args, store=None, status=1, **variables):
        said = self.refusal("--store", store or self.store, *args, status=status, env=self.variables(**variables))
        self.assertNotIn(SECRET, said)
        return said

    def test_wrong_settings_name_their_cause(self):
        self.assertIn("s3://BUCKET", self.refused(store="http://127.0.0.1/bucket", status=2))
        self.assertIn("AWS_*", self.refused(store=f"s3://key:{SECRET}@bucket", status=2))
        self.assertIn("AWS_ACCESS_KEY_ID", self.refused(AWS_ACCESS_KEY_ID=""))
        self.assertIn("AWS_ENDPOINT_URL", self.refused(AWS_ENDPOINT_URL=f"127.0.0.1:{self.minio.port}"))
        self.assertIn("SignatureDoesNotMatch", self.refused(AWS_SECRET_ACCESS_KEY=SECRET + "x"))
        self.assertIn("NoSuchBucket", self.refused(store="s3://no-such-bucket"))
        port = free_port()
        self.assertMentions(self.refused(port=port), "does not answer", f"127.0.0.1:{port}")
        with_bucket = f"http://127.0.0.1:{self.minio.port}/{self.bucket}"
        self.assertIn("leave it out", self.refused(AWS_ENDPOINT_URL=with_bucket))
        self.assertIn("--store", self.refusal("--data", self.store, status=2))
        self.assertIn("classd publish", self.refused(self.site.write("shop.jar", release("v1"))))

    def test_secrets_from_files_may_end_in_a_line_break(self):
        self.replica("a", AWS_SECRET_ACCESS_KEY=SECRET + "\r\n").shop.publish(release("v1"))

    def test_a_newer_format_is_refused(self):
        self.s3("PUT", "classd-format", "2\n")
        self.assertIn("newer classd", self.refused())

    def test_a_data_folder_is_not_taken_for_the_wrong_thing(self):
        alone = self.site.serve("--data", "alone", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        Publisher(alone).publish(release("alone"))
        alone.stop()
        self.assertIn("a store of its own", self.refused("--data", "alone"))

        a = self.replica("a")
        a.shop.publish(release("v1"))
        a.stop()
        self.assertIn(f"is a copy of {self.store}", self.refused("--data", "a", store=self.store + "2"))
        self.assertIn("copy-of", self.refusal("--data", "a"))
        shutil.copytree(self.site.folder / "a", self.site.folder / "loose", ignore=shutil.ignore_patterns("copy-of"))
        self.assertEqual(self.version(self.site.serve("--data", "loose")), "v1")
