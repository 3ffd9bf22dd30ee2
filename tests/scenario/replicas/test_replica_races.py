"""Replicas whose calls to the bucket fail, lose their answers, or arrive late."""

import signal
from concurrent.futures import ThreadPoolExecutor

from support.archives import jar
from support.bucket import BucketScenario
from support.publishing import Publisher, audit_lines, bearer, description, release, sha256, token_entry
from support.s3_proxy import Exchange, Held, S3Proxy, cut_short, lose_answer, s3_error
from support.server import wait_until

RECORD = "records/shop.json"


class ProxiedScenario(BucketScenario):
    """Replica a reaches the bucket through self.proxy, and b directly. Neither keeps a replaced snapshot."""

    def setUp(self):
        super().setUp()
        self.proxy = S3Proxy(self.minio.port, self.addCleanup)
        self.a = self.replica("a", "--retention-days", 0, through=self.proxy)
        self.b = self.replica("b", "--retention-days", 0)
        self.pool = self.enterContext(ThreadPoolExecutor(1))

    def held(self, method, part_of_path, call):
        """Starts call(publisher) on replica a, and returns once the request named is on its way."""
        def run():
            with self.a.connect() as client:
                return call(Publisher(client))

        request = Held()
        self.proxy.on(method, part_of_path, request)
        result = self.pool.submit(run)
        self.assertTrue(request.arrived.wait(60))
        return request, result

    def assertWholeAt(self, mark):
        """The bucket alone, with no replica's copy to help, has all that its record retains."""
        fresh = self.replica("fresh")
        self.assertEqual((self.version(fresh), fresh.shop.call("POST", "/verify")["problems"]), (mark, []))


class Collection(ProxiedScenario):
    def test_collection_frees_the_bucket_and_each_copy(self):
        self.a.shop.publish_all({"shop.jar": release("v1"), "lib.jar": jar({"lib.txt": "lib"})})
        self.await_version(self.b, "v1")
        second = self.a.shop.publish(release("v2"))
        before = self.blob_keys()
        self.assertEqual((self.a.shop.call("POST", "/gc?dry_run=true")["blobs"], self.blob_keys()), (2, before))
        self.assertEqual(self.a.shop.call("POST", "/gc")["blobs"], 2)
        live = {second, sha256(release("v2")), sha256(jar({"lib.txt": "lib"}))}
        self.assertEqual({key.split("/")[-1][:64] for key in self.blob_keys()}, live)
        self.assertEqual(self.b.shop.call("POST", "/gc")["blobs"], 0)
        for folder in "ab":
            self.assertEqual({path.name for path in self.site.folder.glob(f"{folder}/namespaces/shop/blobs/*")}, live)
        self.assertWholeAt("v2")

    def test_a_delete_that_arrives_late_cannot_take_a_blob_published_since(self):
        self.b.shop.publish(release("v1"))
        self.b.shop.publish(release("v2"))
        delete, collected = self.held("DELETE", sha256(release("v1")), lambda shop: shop.call("POST", "/gc"))
        self.b.shop.publish(release("v1"))
        delete.release()
        self.assertEqual(collected.result()["blobs"], 2)
        self.assertWholeAt("v1")

    def test_a_collection_that_lost_the_record_removes_nothing(self):
        first = self.b.shop.publish(release("v1"))
        self.b.shop.publish(release("v2"))
        swap, collected = self.held("PUT", RECORD, lambda shop: shop.call("POST", "/gc"))
        self.b.shop.call("PUT", "/pins/stable", {"snapshot": first})
        swap.release()
        self.assertEqual((collected.result()["expired"], self.proxy.count("DELETE", "")), ([], 0))
        self.assertWholeAt("v2")

    def test_a_publish_whose_blob_was_collected_under_it_uploads_that_again(self):
        self.b.shop.publish(release("v1"))
        self.b.shop.publish(release("v2"))
        swap, published = self.held("PUT", RECORD, lambda shop: shop.publish(release("v1")))
        self.b.shop.call("POST", "/gc")
        self.assertEqual(self.keys_of(sha256(release("v1"))), [])
        swap.release()
        published.result()
        self.assertWholeAt("v1")

    def test_a_collection_is_audited_although_a_delete_fails(self):
        self.a.shop.publish(release("v1"))
        self.a.shop.publish(release("v2"))
        self.proxy.on("DELETE", "blobs/", s3_error(403, "AccessDenied"))
        self.assertEqual(self.a.shop.request("POST", "/gc").status, 502)
        self.assertEqual((len(self.a.shop.history()), audit_lines(self.a)[-1]["action"]), (1, "gc"))

    def test_an_upload_outlasts_a_collection_elsewhere(self):
        self.a.shop.publish(release("v1"))
        self.a.shop.publish(release("v2"))
        self.a.shop.put_blob(release("v3"))
        self.assertEqual(self.b.shop.call("POST", "/gc")["blobs"], 2)
        self.b.shop.call("PUT", body=description({"shop.jar": release("v3")}))
        self.assertEqual(len(self.keys_of(sha256(release("v3")))), 2)
        self.b.shop.call("POST", "/gc")
        self.assertEqual(len(self.keys_of(sha256(release("v3")))), 1)
        self.assertWholeAt("v3")


class Revocation(ProxiedScenario):
    def test_a_token_revoked_while_its_jar_goes_to_the_bucket_commits_nothing(self):
        config = self.site.config({}, tokens=[token_entry("ci", "token-of-ci", publish=["shop"])])
        self.a = self.replica("c", "--config", config, through=self.proxy)
        first = self.a.shop.publish(release("v1"))
        upload, result = self.held("PUT", f"blobs/shop/{sha256(release('v2'))}",
                                   lambda shop: shop.upload(release("v2"), headers=bearer("token-of-ci")))
        self.site.config({}, tokens=[])
        self.a.process.send_signal(signal.SIGHUP)
        wait_until(lambda: self.a.get("/api/v1/session", bearer("token-of-ci")).status == 401, "the token to go")
        upload.release()
        self.assertEqual((result.result().status, self.b.shop.history()), (401, [first]))


class Retries(ProxiedScenario):
    def test_what_amazon_says_to_retry_is_retried(self):
        self.proxy.on("PUT", "blobs/", s3_error(503, "SlowDown"), s3_error(400, "RequestTimeout"), lose_answer)
        self.proxy.on("PUT", RECORD, s3_error(409, "ConditionalRequestConflict"), s3_error(500, "InternalError"))
        self.proxy.on("GET", RECORD, s3_error(500, "InternalError"))
        self.a.shop.publish(release("v1"))
        self.assertEqual(self.proxy.rules, [])
        self.assertWholeAt("v1")

    def test_a_download_that_is_cut_short_starts_over(self):
        self.proxy.on("GET", f"blobs/shop/{sha256(release('v1'))}", cut_short)
        self.b.shop.publish(release("v1"))
        self.assertEqual((self.version(self.a), self.proxy.rules), ("v1", []))

    def test_a_refusal_is_not_retried_and_stops_no_reading(self):
        self.a.shop.publish(release("v1"))
        self.proxy.on("PUT", "blobs/", *[s3_error(403, "AccessDenied")] * 5)
        reply = self.a.shop.upload(release("v2"))
        self.assertEqual(reply.status, 502)
        self.assertIn("403 AccessDenied", reply.json()["detail"])
        self.assertGreaterEqual(len(self.proxy.rules), 3)  # A jar and a description, once each at most.
        self.assertEqual((self.version(self.a), self.version(self.a, "nothing")), ("v1", 404))

    def test_a_404_that_is_not_for_the_key_confirms_nothing(self):
        self.proxy.on("GET", "records/other.json", s3_error(404, "NoSuchBucket"))
        self.assertEqual(self.version(self.a, "other"), 502)

    def test_a_change_whose_answer_was_lost_is_made_once(self):
        for mark in ("v1", "v2", "v3"):
            self.a.shop.publish(release(mark))
        self.proxy.on("PUT", RECORD, lose_answer)
        self.a.shop.call("POST", "/rollback")
        self.assertEqual((self.version(self.a), len(self.b.shop.history()), self.proxy.rules), ("v2", 4, []))

    def test_the_log_tells_that_a_change_was_made_although_others_have_followed(self):
        ids = [self.a.shop.publish(release(mark)) for mark in ("v1", "v2", "v3")]
        self.proxy.on("PUT", RECORD, lose_answer)
        repetition, rolled_back = self.held("PUT", RECORD, lambda shop: shop.call("POST", "/rollback"))
        self.b.shop.call("PUT", "/pins/meanwhile")
        repetition.release()
        self.assertEqual(rolled_back.result()["snapshot"], ids[1])
        self.assertEqual((len(self.a.shop.history()), self.version(self.a), self.version(self.a, "shop@meanwhile")),
                         (4, "v2", "v2"))

    def test_the_log_tells_that_a_change_was_not_made_and_it_is_made_again(self):
        for mark in ("v1", "v2", "v3"):
            self.a.shop.publish(release(mark))
        self.proxy.on("PUT", RECORD, s3_error(500, "InternalError"))
        repetition, rolled_back = self.held("PUT", RECORD, lambda shop: shop.call("POST", "/rollback"))
        for pin in ("one", "two"):
            self.b.shop.call("PUT", f"/pins/{pin}")
        repetition.release()
        rolled_back.result()
        self.assertEqual((len(self.a.shop.history()), self.version(self.a), self.version(self.a, "shop@two")),
                         (4, "v2", "v3"))

    def test_a_change_that_cannot_be_confirmed_says_how_to_repeat_it_safely(self):
        ids = [self.a.shop.publish(release(mark)) for mark in ("v1", "v2", "v3")]
        self.proxy.on("PUT", RECORD, lose_answer)
        repetition, rolled_back = self.held("PUT", RECORD, lambda shop: shop.request("POST", "/rollback"))
        self.proxy.otherwise = s3_error(502, "Away")
        repetition.release()
        self.assertEqual(rolled_back.result().status, 502)
        self.assertMentions(rolled_back.result().json()["detail"], "may or may not", ids[1])
        self.b.shop.call("POST", "/rollback", {"snapshot": ids[1]})
        self.assertEqual((len(self.b.shop.history()), self.version(self.b)), (4, "v2"))

    def test_a_crowd_shares_its_looks_and_a_stalled_bucket_holds_up_no_class(self):
        self.a.shop.publish(release("v1"))
        look = Held()
        self.proxy.on("GET", RECORD, look)
        before = self.proxy.count("GET", RECORD)
        crowd = [self.enterContext(self.a.connect()) for _ in range(50)]
        for client in crowd:
            client.send("GET", "/ns/shop@no-pin/app.jar")
        self.assertTrue(look.arrived.wait(60))
        self.assertEqual(self.version(self.a), "v1")
        look.release()
        self.assertEqual({client.receive().status for client in crowd}, {404})
        self.assertLess(self.proxy.count("GET", RECORD) - before, 10)


class Services(BucketScenario):
    def setUp(self):
        super().setUp()
        self.proxy = S3Proxy(self.minio.port, self.addCleanup)

    def refused(self, **variables):
        return self.refusal("--store", self.store, env=self.variables(self.proxy.port, **variables))

    def test_one_that_ignores_conditions_is_refused(self):
        self.s3("PUT", "classd-format", "1\n")
        self.proxy.on("PUT", "classd-format", Exchange.pass_on, Exchange.pass_on, s3_error(200, "None"))
        self.assertIn("does not honour If-Match", self.refused())

    def test_one_whose_conditions_could_not_be_tried_is_not_trusted(self):
        self.s3("PUT", "classd-format", "1\n")
        self.proxy.on("PUT", "classd-format", *[s3_error(500, "InternalError")] * 10)
        self.assertIn("InternalError", self.refused())

    def test_one_that_throttles_allows_a_start_from_the_copy(self):
        a = self.replica("a", through=self.proxy)
        a.shop.publish(release("v1"))
        a.stop()
        self.proxy.on("GET", "classd-format", *[s3_error(429, "SlowDown")] * 5)
        self.assertEqual(self.version(a.restart()), "v1")

    def test_the_wrong_region_names_the_right_one(self):
        self.proxy.on("GET", "", s3_error(301, "PermanentRedirect", x_amz_bucket_region="eu-west-1"))
        self.assertIn("set AWS_REGION to eu-west-1", self.refused())

    def test_a_session_token_is_sent_and_signed_and_not_logged(self):
        self.assertNotIn("made-up-token", self.refused(AWS_SESSION_TOKEN="made-up-token"))
        headers = self.proxy.seen[0][2]
        self.assertEqual(headers["x-amz-security-token"], "made-up-token")
        self.assertRegex(headers["Authorization"], "SignedHeaders=[^ ]*x-amz-security-token")
