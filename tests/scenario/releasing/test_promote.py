"""classd promote, between pins, namespaces and servers."""

import json

from support.origins import InBucket, InFolder
from support.promotions import Source
from support.proxy import Proxy, flip, rewrite, spoil
from support.publishing import ADMIN, Publisher, release, sha256, token_entry


class Promote(Source):
    def setUp(self):
        super().setUp()
        self.start()
        self.start_source()

    def promote(self, source, target, *flags):
        return json.loads(self.classd("promote", source, target, "--json", *flags, CLASSD_FROM_TOKEN=ADMIN))

    def test_the_same_id_arrives_with_its_list_and_archive_and_only_what_is_missing_moves(self):
        proxy = self.enterContext(Proxy(self.source.port))
        for mark, moved in (("v1", 4), ("v2", 2), ("v2", 0), ("v1", 0)):
            snapshot, parts = self.build(mark)
            report = self.promote(f"{proxy.url}/ns/shop", self.url())
            fetched = [each for each in proxy.take() if each.kind in ("jars", "blobs")]
            self.assertEqual((report["snapshot"], report["uploaded"]["blobs"], len(fetched)), (snapshot, moved, moved))
            self.assertComplete("shop", snapshot, parts)
        self.restart()
        self.assertComplete("shop", snapshot, parts)
        self.assertEqual([(each["action"], each["message"]) for each in self.shop.call("GET", "/history")["history"]],
                         [("promote", f"from {proxy.url}/ns/shop")] * 3)

    def test_between_pins_and_namespaces(self):
        snapshot, parts = self.build("v1", to="shop@tested")
        self.assertEqual(self.classd("promote", self.from_url("shop@tested"), self.url("staging@next")), snapshot)
        self.assertEqual(self.promote(self.url("staging@next"), self.url("staging"))["uploaded"]["blobs"], 0)
        self.promote(self.url(f"staging@{snapshot[:12]}"), self.url("prod@stable"))
        self.assertComplete("prod@stable", snapshot, parts)
        self.assertEqual(self.version("prod"), 404)

    def test_an_archive_that_came_later_follows_in_another_promotion(self):
        snapshot, parts = self.build("v1")
        Publisher(self.source).call("DELETE", f"/snapshots/{snapshot}/archives")
        self.promote(self.from_url(), self.url())
        self.build("v1")
        self.assertEqual(self.promote(self.from_url(), self.url())["uploaded"]["blobs"], 1)
        self.assertComplete("shop", snapshot, parts)


class PromoteToBucket(Promote, InBucket):
    pass


class PromoteToFolder(Promote, InFolder):
    def test_a_missing_grant_on_either_side_is_named_and_nothing_changes(self):
        snapshot, _ = self.build("v1")
        self.publish("old")
        tokens = [token_entry("reader", "r" * 24, read=["shop"]), token_entry("writer", "w" * 24, publish=["shop"]),
                  token_entry("stranger", "s" * 24, publish=["other"])]
        config = self.site.config({}, tokens=tokens)
        self.restart("--config", config)
        self.source.stop()
        self.start_source("--config", config)
        before = self.record(), self.blobs()
        urls = self.from_url(), self.url()
        for source, target, words in (("", "w", ("the source", "CLASSD_FROM_TOKEN", self.source.url, "401")),
                                      ("s", "w", ("the source", self.source.url)),
                                      ("r", "r", (self.server.url, "403", "publish")),
                                      ("r", None, (self.server.url, "401"))):
            with self.subTest(source=source, target=target):
                said = self.failure("promote", *urls, token=target and target * 24,
                                    CLASSD_FROM_TOKEN=source * 24)
                self.assertMentions(said, *words)
        self.assertEqual((self.record(), self.blobs()), before)

        with_token = [url.replace("//", f"//:{letter * 24}@") for url, letter in zip(urls, "rw")]
        for pair, token in (((with_token[0], urls[1]), "w" * 24), ((urls[0], with_token[1]), "r" * 24)):
            self.assertEqual(self.classd("promote", *pair, token=token), snapshot)
        self.classd("promote", self.url(), self.url("shop@next"), token="w" * 24, CLASSD_FROM_TOKEN="of another server")
        self.assertNotIn("r" * 24, self.record_text().decode() + self.server.stderr)

    def test_the_targets_token_never_reaches_another_server(self):
        self.build("v1")
        proxy = self.enterContext(Proxy(self.source.port))
        self.classd("promote", f"{proxy.url}/ns/shop", self.url())
        self.assertEqual({each.headers.get("authorization") for each in proxy.take()}, {None})

    def test_a_source_that_gives_other_bytes_changes_nothing(self):
        other, _ = self.build("other")
        snapshot, _ = self.build("v1")
        before = self.publish("old")
        proxy = self.enterContext(Proxy(self.source.port))
        swap = rewrite(lambda body: body.replace(snapshot.encode(), other.encode()))
        for faults, cause in (({"jars": flip(0.5)}, "other bytes"), ({"blobs": flip(0.5)}, "other bytes"),
                              ({"snapshot": rewrite(lambda body: body.replace(b"lib.jar", b"bil.jar"))}, "and gave"),
                              ({"other": swap}, f"and gave {other[:12]}")):
            with self.subTest(list(faults)):
                proxy.plan = spoil(**faults)
                self.assertMentions(self.failure("promote", f"{proxy.url}/ns/shop@{snapshot}", self.url()), cause)
        self.assertEqual(self.shop.history(), before)

    def test_bad_input_names_its_cause_and_changes_nothing(self):
        snapshot, _ = self.build("v1")
        self.publish("old")
        before = self.record(), self.blobs()
        for words, status, cause in (((self.from_url("shop@nope"), self.url()), 1, 'no pin named "nope"'),
                                     ((self.from_url("nope"), self.url()), 1, "the source"),
                                     ((self.from_url(), self.url(), "--if-match", snapshot), 1, "412"),
                                     ((self.from_url(), self.url(f"shop@{snapshot}")), 2, "only a pin"),
                                     ((self.from_url("shop/app"), self.url()), 2, "whole snapshot"),
                                     ((self.from_url(), self.server.url), 2, "whole snapshot"),
                                     ((self.from_url(),), 2, "two URLs")):
            with self.subTest(cause):
                self.assertMentions(self.failure("promote", *words, status=status), cause)
        self.assertEqual((self.record(), self.blobs()), before)

    def test_the_route_checks_the_id_the_archives_and_the_signatures(self):
        self.publish("old")
        body = {"snapshot": sha256(release("no such")), "description": self.server.get("/ns/shop/_snapshot").json()}
        self.assertProblem(self.shop.request("POST", "@next/promote", body), 409, "makes snapshot")
        for archives in (3, [{}], [{"name": "../x", "sha256": "a" * 64, "size": 1}]):
            self.assertProblem(self.shop.request("POST", "/promote", {**body, "archives": archives}), 400, "archive")
        body["snapshot"] = self.shop.history()[0]
        no_archive = {"name": "a.jsa", "sha256": sha256(release("old")), "size": len(release("old"))}
        self.assertProblem(self.shop.request("POST", "@next/promote", {**body, "archives": [no_archive]}), 400, "zstd")
        self.assertProblem(self.shop.request("POST", "/promote", {**body, "signatures": [{"archive": no_archive}]}),
                           400, "not listed")
        self.assertEqual(self.shop.call("GET", "/history")["pins"], {})
