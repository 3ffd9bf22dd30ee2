"""A replica that has not yet heard of a change sends no instance back, and a bucket's trouble stops no start."""

import threading

from fleet.starts import start
from support.bucket import BucketScenario
from support.publishing import Publisher, release, sha256
from support.s3_proxy import Exchange, S3Proxy, lose_answer, s3_error
from support.signing import pair, signatures_of, signed_by_openssl

FAIL = s3_error(503, "SlowDown")


class Lagging(BucketScenario):
    """Changes go through self.first. self.second reaches the bucket through self.proxy."""

    def setUp(self):
        super().setUp()
        self.first = self.replica("first")
        self.candidate = Publisher(self.first, "shop@next")
        self.current, self.next = self.first.shop.publish(release("v1")), self.candidate.publish(release("v2"))
        self.proxy = S3Proxy(self.minio.port, self.addCleanup)
        self.second = self.replica("second", through=self.proxy)

    def set_canary(self, percent):
        self.first.shop.call("PUT", "/canary", {"pin": "next", "percent": percent})

    def given(self, **headers):
        return start(self.second, "web", **headers).headers["Classd-Snapshot"]

    def test_an_instance_gets_from_one_what_it_got_from_the_other(self):
        for with_a_cache in (False, True) * 3:
            for percent, snapshot in ((100, self.next), (0, self.current)):
                self.set_canary(percent)
                self.assertEqual(self.given(**({"If_None_Match": f'"{snapshot}"'} if with_a_cache else {})), snapshot)

    def test_a_new_signature_is_there_at_once(self):
        for count, key in enumerate((pair("ours"), pair("theirs")), 1):
            self.first.shop.call("POST", f"/snapshots/{self.next}/signatures",
                                 {"signatures": [signed_by_openssl(key, "shop", self.next)]})
            self.assertEqual(len(signatures_of(self.second, self.next)), count)

    def test_a_start_is_answered_while_the_bucket_is_silent(self):
        speak = threading.Event()
        self.addCleanup(speak.set)
        self.proxy.otherwise = lambda exchange: speak.wait()
        self.assertEqual(self.given(), self.current)
        # The replica has not given the bucket up yet, so the start did not wait for that.
        self.assertNotIn("serving what this replica holds", self.second.stderr)

    def test_a_canary_is_taken_up_only_with_its_snapshot(self):
        self.proxy.otherwise = lambda exchange: (FAIL if "/blobs/" in exchange.path else Exchange.pass_on)(exchange)
        self.candidate.publish(release("v3"))
        self.set_canary(100)
        reply = start(self.second, "web")
        self.assertEqual((reply.status, sha256(reply.body)), (200, self.current))

    def test_a_rollback_in_doubt_names_where_it_leaves_its_own_pin(self):
        self.candidate.publish(release("v3"))

        def lose_all(exchange):
            self.proxy.otherwise = FAIL
            lose_answer(exchange)

        self.proxy.on("PUT", "records/shop", lose_all)
        reply = Publisher(self.second, "shop@next").request("POST", "/rollback")
        self.assertEqual(reply.status, 502)
        self.assertMentions(reply.json()["detail"], f"leaves @next at {self.next}")
