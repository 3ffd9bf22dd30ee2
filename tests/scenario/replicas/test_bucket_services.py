"""Services and networks that differ from MinIO on loopback. A proxy plays what Amazon and Ceph are known to do."""

import base64
import hashlib
import itertools
import json
import os
import resource
import socket

from support.archives import jar
from support.bucket import BucketScenario
from support.metrics import metrics
from support.preload import preloading
from support.publishing import ADMIN, Publisher, release, sha256
from support.s3_proxy import Exchange, S3Proxy, s3_error
from support.server import wait_until

REFUSED = s3_error(412, "PreconditionFailed")


def refuse_if_match(is_refused):
    return lambda exchange: (REFUSED if is_refused(exchange.headers["If-Match"]) else Exchange.pass_on)(exchange)


def is_quoted(tag):
    return tag and tag.startswith('"')


def content_md5(body):
    return base64.b64encode(hashlib.md5(body).digest()).decode()


class ServiceScenario(BucketScenario):
    def setUp(self):
        super().setUp()
        self.proxy = S3Proxy(self.minio.port, self.addCleanup)

    def refused(self):
        return self.refusal("--store", self.store, env=self.variables(self.proxy.port))

    def assertTakesChanges(self, replica):
        for mark in ("v1", "v2"):
            replica.shop.publish(release(mark))
        replica.shop.call("POST", "/rollback")
        self.assertEqual(self.version(self.replica("fresh")), "v1")


class Conditions(ServiceScenario):
    def test_a_service_that_wants_if_match_without_quotes_works(self):
        self.proxy.otherwise = refuse_if_match(is_quoted)
        self.assertTakesChanges(self.replica("a", through=self.proxy))

    def test_a_service_that_wants_the_quotes_gets_them(self):
        self.proxy.otherwise = refuse_if_match(lambda tag: tag and not is_quoted(tag))
        self.assertTakesChanges(self.replica("a", through=self.proxy))

    def test_a_service_that_refuses_every_if_match_fails_the_start(self):
        self.proxy.otherwise = refuse_if_match(bool)
        self.assertIn("refuses a PUT whose If-Match is right", self.refused())

    def test_a_service_that_refuses_quotes_and_ignores_the_rest_fails_the_start(self):
        def serve(exchange):
            tag = exchange.headers["If-Match"]
            (REFUSED if is_quoted(tag) else s3_error(200, "None") if tag else Exchange.pass_on)(exchange)

        self.proxy.otherwise = serve
        self.assertIn("does not honour If-Match", self.refused())

    def test_a_probe_that_meets_another_replicas_is_repeated(self):
        self.s3("PUT", "classd-format", "1\n")
        numbers = itertools.count()
        self.proxy.on("GET", "classd-format",
                      *[lambda exchange: exchange.answer(200, [("ETag", f'"gone-{next(numbers)}"')], b"1\n")] * 2)
        self.assertTakesChanges(self.replica("a", through=self.proxy))

    def test_a_replica_that_may_not_write_starts_and_probes_before_its_first_change(self):
        self.s3("PUT", "classd-format", "1\n")
        self.proxy.otherwise = lambda exchange: (
            s3_error(403, "AccessDenied") if exchange.command == "PUT" else Exchange.pass_on)(exchange)
        a = self.replica("a", through=self.proxy)
        self.assertIn("s3:PutObject", a.shop.upload(release("v1")).json()["detail"])
        self.proxy.otherwise = refuse_if_match(is_quoted)
        self.assertTakesChanges(a)


class Amazon(ServiceScenario):
    def test_object_lock_gets_a_checksum_with_every_put(self):
        def serve(exchange):
            lacks = exchange.command == "PUT" and exchange.headers["Content-MD5"] != content_md5(exchange.body)
            (s3_error(400, "InvalidRequest") if lacks else Exchange.pass_on)(exchange)

        self.proxy.otherwise = serve
        a = self.replica("a", through=self.proxy)
        self.assertTakesChanges(a)
        a.shop.publish(jar({"large": os.urandom(100_000)}), "large.jar")

    def test_a_bucket_under_minios_object_lock_is_changed_collected_and_mended(self):
        self.bucket += "-locked"
        self.store = f"s3://{self.bucket}/team/classd"
        rule = (b"<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled><Rule><DefaultRetention>"
                b"<Mode>COMPLIANCE</Mode><Days>1</Days></DefaultRetention></Rule></ObjectLockConfiguration>")
        self.minio.call("PUT", self.bucket, headers=["x-amz-bucket-object-lock-enabled: true"])
        self.minio.call("PUT", f"{self.bucket}?object-lock=", rule, [f"Content-MD5: {content_md5(rule)}"])
        a = self.replica("a", "--retention-days", 0)
        self.assertTakesChanges(a)
        self.assertEqual(a.shop.call("POST", "/gc")["blobs"], 2)
        [key] = self.keys_of(sha256(release("v1")))
        self.minio.call("PUT", f"{self.bucket}/team/classd/{key}", b"rot", [f"Content-MD5: {content_md5(b'rot')}"])
        self.assertEqual((a.shop.call("POST", "/verify")["ok"], self.s3("GET", key)), (True, release("v1")))

    def test_a_403_for_a_missing_key_names_the_permission_to_list(self):
        def serve(exchange):
            hides = exchange.command == "GET" and ("list-type" in exchange.path or exchange.forward().status == 404)
            (s3_error(403, "AccessDenied") if hides else Exchange.pass_on)(exchange)

        self.proxy.otherwise = serve
        self.assertMentions(self.refused(), "s3:ListBucket", "a missing key")
        self.s3("PUT", "classd-format", "1\n")
        self.assertIn("s3:ListBucket", self.refused())

    def test_credentials_that_stop_working_are_not_taken_for_damage(self):
        a = self.replica("a", through=self.proxy)
        a.shop.publish(release("v1"))
        for status, code, words in ((403, "InvalidAccessKeyId", "InvalidAccessKeyId"),
                                    (400, "ExpiredToken", "new credentials")):
            self.proxy.on("GET", f"blobs/shop/{sha256(release('v1'))}", s3_error(status, code))
            reply = a.shop.request("POST", "/verify")
            self.assertEqual(reply.status, 502)
            self.assertIn(words, reply.json()["detail"])


class Connecting(BucketScenario):
    def test_a_name_that_takes_five_seconds_to_look_up_is_waited_for_once(self):
        preload = preloading("slow_lookup", self.site.folder)
        # Or the name would go to the machine's own resolver.
        self.assertIn("resolver: loaded", self.site.run("--version", env=preload).stderr)

        jars = {f"{number}.jar": release(f"v{number}") for number in range(8)}
        self.replica("a").shop.publish_all(jars)
        b = self.replica("b", AWS_ENDPOINT_URL=f"http://bucket.invalid:{self.minio.port}", **preload)
        self.assertEqual(self.version(b), "v0")
        b.shop.publish(release("more"), "more.jar")
        self.assertEqual(metrics(b)["classd_bucket_failures_total"], 0)
        if "TEST_NEWEST_LIBRARIES" not in os.environ:  # That libcurl asks for IPv4 and IPv6 apart, and may ask again.
            self.assertEqual(b.stderr.count("resolver: asked"), 1)

    def test_a_handshake_that_never_ends_is_given_up_and_tried_again(self):
        silent = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        endpoint = f"https://127.0.0.1:{silent.getsockname()[1]}"
        self.assertIn("Timeout", self.refusal("--store", self.store, env=self.variables(AWS_ENDPOINT_URL=endpoint)))

    def test_a_request_waits_for_a_descriptor_to_reach_the_bucket_with(self):
        def hang_up(exchange):
            exchange.close_connection = True
            reply = exchange.forward()
            tags = [("ETag", tag) for tag in reply.headers.get_all("ETag", [])]
            exchange.answer(reply.status, [("Connection", "close"), *tags], reply.body)

        proxy = S3Proxy(self.minio.port, self.addCleanup)
        proxy.otherwise = hang_up
        a, b = self.replica("a"), self.replica("b", through=proxy)
        client = self.enterContext(b.connect())
        self.assertEqual(client.request("GET", "/healthz").status, 200)
        limits = resource.prlimit(b.process.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(b.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        try:
            a.shop.publish(release("v1"))
            client.send("GET", "/ns/shop/app/version.txt")
            wait_until(lambda: "waits for a descriptor" in b.stderr or "does not answer" in b.stderr, "it to starve")
        finally:
            resource.prlimit(b.process.pid, resource.RLIMIT_NOFILE, limits)
        self.assertServes(client.receive(), "v1")
        self.assertEqual(metrics(b)["classd_bucket_failures_total"], 0)


class Moving(BucketScenario):
    def test_a_data_folder_that_is_copied_as_the_manual_says_keeps_its_history_and_pins(self):
        ids = []
        for mark in ("v1", "v2"):
            alone = self.site.serve("--data", "data", "--config", self.site.config({"shop": {"app": {"path": [
                str(self.site.write("shop.jar", release(mark)))]}}}), env={"CLASSD_ADMIN_TOKEN": ADMIN})
            ids.append(alone.snapshot("shop"))
            Publisher(alone).call("PUT", "/pins/stable", {"snapshot": ids[0]})
            alone.stop()
        folder = self.site.folder / "data/namespaces/shop"
        for blob in (folder / "blobs").iterdir():
            self.s3("PUT", f"blobs/shop/{blob.name}.0", blob.read_bytes())
        record = json.loads((folder / "record.json").read_bytes())
        self.s3("PUT", "records/shop.json", json.dumps({**record, "configured": False}, indent=2))

        a = self.replica("a")
        self.assertEqual((a.shop.history(), self.version(a, "shop@stable")), (ids[::-1], "v1"))
        self.assertTrue(a.shop.call("POST", "/verify")["ok"])
        a.shop.publish(release("v3"))
