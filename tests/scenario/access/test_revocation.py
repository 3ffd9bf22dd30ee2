"""A right that is taken away is gone everywhere: in caches, and in requests that are under way."""

import json
import random

from support.archives import STORED, Entry, jar
from support.crowd import Crowd, is_open
from support.nginx import Nginx, plain_proxy
from support.publishing import StoreScenario, bearer, release, sha256, token_entry
from support.server import wait_until

READER, WRITER = "token-of-the-reader", "token-of-the-writer"
TOKENS = [token_entry("fleet", READER, read=["shop"]), token_entry("ci", WRITER, publish=["shop"])]
RESOURCE = "/ns/shop/app/version.txt"
JAR = f"/ns/shop/_jars/{sha256(release('v1'))}/shop.jar"


class Revocation(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start("--config", self.site.config({}, tokens=TOKENS))
        self.v1 = self.shop.publish(release("v1"))

    def configure(self, tokens=TOKENS, **settings):
        self.site.config({}, tokens=tokens, **settings)
        return self.server.reload()


class UnderWay(Revocation):
    def finish_after(self, tokens, method, suffix, body):
        """The reply to a write whose last byte comes after the tokens have changed."""
        self.configure()
        with self.server.connect() as client:
            client.send(method, self.shop.path + suffix,
                        {**bearer(WRITER), "Content-Length": str(len(body)), "Expect": "100-continue"})
            self.assertIn(b" 100 ", client.connection.sock.recv(100))
            client.connection.send(body[:-1])
            self.configure(tokens)
            client.connection.send(body[-1:])
            return client.receive()

    def test_a_token_revoked_during_its_upload_changes_nothing(self):
        for method, suffix, body in (("PUT", "/loaders/app/sources/shop.jar", release("v2")),
                                     ("PUT", f"/blobs/{sha256(release('v2'))}", release("v2")),
                                     ("PATCH", "/loaders/app", b'{"main": "Shop"}')):
            self.assertProblem(self.finish_after(TOKENS[:1], method, suffix, body), 401, "token")
        self.assertEqual(self.shop.history(), [self.v1])
        self.assertNotIn(sha256(release("v2")), self.blobs())
        self.assertEqual(list((self.data / "drafts").iterdir()), [])

    def test_a_token_that_lost_its_grant_gets_403_and_one_that_kept_it_commits(self):
        upload = "PUT", "/loaders/app/sources/shop.jar", release("v2")
        self.assertProblem(self.finish_after([token_entry("ci", WRITER, read=["shop"])], *upload), 403, "publish")
        self.assertEqual(self.finish_after(TOKENS[1:], *upload).status, 200)

    def test_a_download_is_reset_when_its_token_goes_and_others_go_on(self):
        data = jar([Entry("noise", random.Random(1).randbytes(2 << 20), STORED)])
        self.shop.publish(data)
        other = token_entry("other", "other", read=["shop"])
        self.configure([*TOKENS, other])
        with Crowd(self.server.port) as crowd:
            kept, revoked = (crowd.never_reading(1, f"/t/{token}/ns/shop/_jars/{sha256(data)}/shop.jar")[0]
                             for token in ("other", READER))
            self.assertEqual([client.recv(12) for client in (kept, revoked)], [b"HTTP/1.1 200"] * 2)
            self.configure([other])
            wait_until(lambda: not is_open(revoked), "the download to be reset", timeout=20)
            with kept.makefile("rb") as rest:
                while rest.readline().strip():
                    pass
                self.assertEqual(rest.read(len(data)), data)

    def test_a_download_is_reset_when_its_namespace_is_deleted_or_purged(self):
        data = jar([Entry("noise", random.Random(1).randbytes(2 << 20), STORED)])
        for query in ("", "?purge=true"):
            self.shop.publish(data)
            with Crowd(self.server.port) as crowd:
                download, = crowd.never_reading(1, f"/t/{READER}/ns/shop/_jars/{sha256(data)}/shop.jar")
                self.assertEqual(download.recv(12), b"HTTP/1.1 200")
                self.shop.call("DELETE", query)
                wait_until(lambda: not is_open(download), "the download to be reset", timeout=20)


class RefusedReload(Revocation):
    def statuses(self):
        return [self.server.get(RESOURCE, bearer(token)).status for token in (READER, WRITER, None)]

    def test_a_fault_elsewhere_in_the_file_keeps_no_token_alive(self):
        for fault in ({"threads": "many"}, {"namespaces": {"tools": {"loaders": 7}}}, {"cache_sise": "1G"}):
            self.configure()
            self.assertEqual(self.statuses(), [200, 200, 401])
            self.site.write("classd.json", json.dumps({"tokens": TOKENS[1:], **fault}))
            self.assertMentions(self.server.reload(), "but for who may read and publish")
            self.assertEqual(self.statuses(), [401, 200, 401])

    def test_a_misspelt_key_locks_nobody_out(self):
        self.site.write("classd.json", json.dumps({"tokkens": TOKENS}))
        self.assertMentions(self.server.reload(), "tokkens")
        self.assertEqual(self.statuses(), [200, 200, 401])


class BehindACache(Revocation):
    def cached(self, text=None):
        """An nginx that holds a jar and a pinned resource of the namespace, which is public."""
        self.configure(anonymous_read=["shop"])
        self.paths = JAR, f"/ns/shop@{self.v1}/app/version.txt"
        self.nginx = Nginx([self.server.port] * 2, self.addCleanup, text)
        self.assertEqual(self.statuses(), [200, 200])
        with self.server.paused():
            self.assertEqual(self.statuses(), [200, 200])

    def statuses(self, token=None):
        return [self.nginx.get(path, bearer(token)).status for path in self.paths]

    def test_a_namespace_made_private_is_gone_within_a_minute(self):
        self.cached()
        self.configure()
        self.nginx.age_cache(60)
        self.assertEqual((self.statuses(READER), self.statuses()), ([200, 200], [401, 401]))

    def test_a_deleted_namespace_is_gone_within_a_minute(self):
        self.cached()
        self.shop.call("DELETE")
        self.nginx.age_cache(60)
        self.assertEqual(self.statuses(), [404, 404])

    def test_nothing_stale_is_served_while_the_server_is_away(self):
        self.cached()
        self.server.stop()
        self.nginx.age_cache(60)
        self.assertEqual(self.statuses(), [502, 502])

    def test_what_stays_public_is_confirmed_and_not_fetched_again(self):
        self.cached()
        self.nginx.age_cache(60)
        self.assertEqual([self.nginx.get(JAR).headers["X-Cache"] for _ in range(2)], ["REVALIDATED", "HIT"])

    def test_a_token_does_not_renew_for_everyone_what_another_cache_holds(self):
        self.cached(plain_proxy("proxy_cache classd; proxy_cache_revalidate on;"))
        self.configure()
        self.nginx.age_cache(60)
        self.assertEqual((self.statuses(READER), self.statuses()), ([200, 200], [401, 401]))

    def test_a_protected_jar_takes_a_range_and_a_condition(self):
        nginx = Nginx([self.server.port] * 2, self.addCleanup)
        for path, token in ((JAR, READER), (f"/t/{READER}{JAR}", None)):
            part = nginx.get(path, {**bearer(token), "Range": "bytes=2-9"})
            self.assertEqual((part.status, part.body), (206, release("v1")[2:10]))
            self.assertEqual(nginx.get(path, {**bearer(token), "If-None-Match": part.headers["ETag"]}).status, 304)
