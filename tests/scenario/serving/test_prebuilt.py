"""A reply that the server has kept is the one that it would have built."""

import email.utils
import time

from support.archives import jar
from support.metrics import metrics
from support.publishing import ADMIN, Publisher, StoreScenario, bearer, release
from support.server import wait_until

VERSIONED = jar({"v.txt": "base", "META-INF/versions/9/v.txt": "9"}, {"Multi-Release": "true"})
REPEATS = 20  # By then the server has kept one.


def without_date(reply):
    return reply.status, sorted(pair for pair in reply.headers.items() if pair[0] != "Date"), reply.body


class Prebuilt(StoreScenario):
    def assertRepeatsChangeNothing(self, *paths):
        """Each path takes over what was kept for the one before. A server without a cache is the oracle."""
        self.restart("--config", "classd.json", "--cache-size", "1")
        expected = [without_date(self.server.get(path, bearer(ADMIN))) for path in paths]
        self.assertEqual(metrics(self.server)["classd_cache_entries"], 0)
        self.assertEqual({status for status, _, _ in expected}, {200})
        self.assertEqual(len({str(answer) for answer in expected}), len(paths))
        self.restart("--config", "classd.json")
        for path, answer in [*zip(paths, expected)] * 2:
            for _ in range(REPEATS):
                self.assertEqual(without_date(self.server.get(path, bearer(ADMIN))), answer, path)

    def test_one_entry_under_several_snapshots_loaders_and_spellings(self):
        self.site.write("a.jar", VERSIONED)
        self.site.write("b.jar", VERSIONED)
        self.start("--config", self.site.config({"shop": {"app": {"path": "a.jar"}}}))
        old = self.server.snapshot("shop")
        self.site.config({"shop": {"app": {"path": "a.jar"}, "plugin": {"path": "b.jar"}}})
        self.server.reload()
        new = self.server.snapshot("shop")
        self.assertRepeatsChangeNothing("/ns/shop/plugin;own/v.txt", "/ns/shop/app/v.txt", "/ns/shop/app;java=8/v.txt",
                                        f"/ns/shop@{new}/app;java=8/v.txt", f"/ns/shop@{old}/app;java=8/v.txt")

    def test_an_answer_becomes_private_with_its_namespace(self):
        self.start("--config", self.site.config({}, anonymous_read=["shop"]))
        Publisher(self.server).publish(release("v1"))
        for anonymous_read, policy in ((["shop"], "no-cache"), ([], "private, no-cache")):
            self.site.config({}, anonymous_read=anonymous_read)
            self.server.reload()
            for _ in range(REPEATS):
                reply = self.server.get("/ns/shop/app/version.txt", bearer(ADMIN))
                self.assertEqual((reply.body, reply.headers["Cache-Control"]), (b"v1", policy))

    def test_head_and_a_matching_etag_still_get_no_body(self):
        self.start()
        self.shop.publish(release("v1"))
        path = "/ns/shop/app/version.txt"
        etag = [self.server.get(path) for _ in range(REPEATS)][-1].headers["ETag"]
        self.assertEqual(self.server.head(path).headers["Content-Length"], "2")
        self.assertEqual(self.server.get(path, {"If-None-Match": etag}).status, 304)
        self.assertServes(self.server.get(path), "v1")
        self.assertEqual(metrics(self.server)["classd_cache_hits_total"], REPEATS + 1)

    def test_a_miss_has_one_date_and_it_moves_on(self):
        self.start()
        self.shop.publish(release("v1"))

        def date():
            [text] = self.server.get("/ns/shop/app/Absent.class").headers.get_all("Date")
            return email.utils.parsedate_to_datetime(text).timestamp()
        before = time.time()
        first = date()
        self.assertLess(before - 2, first)
        wait_until(lambda: date() > first, "the date to change")
