"""The log in pages, the way back that it announces, and what each of its snapshots consists of."""

import json

from support.archives import zstd_frame
from support.origins import InBucket, InFolder
from support.publishing import Publisher, release, sha256
from support.signing import pair, public_der, signed_by_openssl


class History:
    def setUp(self):
        super().setUp()
        self.start()
        self.ids = [self.shop.publish(release(mark)) for mark in "123"]

    def test_the_log_comes_in_pages(self):
        self.shop.call("PUT", "/pins/stable")
        whole = self.shop.call("GET", "/history?all=true")
        page = self.shop.call("GET", "/history?all=true&offset=1&limit=2")
        self.assertEqual((len(whole["history"]), page["total"], page["history"]), (4, 4, whole["history"][1:3]))
        bare = self.shop.call("GET", "/history?limit=0")
        self.assertEqual((bare["total"], bare["history"], bare["snapshot"]), (3, [], self.ids[2]))
        self.assertProblem(self.shop.request("GET", "/history?limit=many"), 400, "limit")

    def test_it_says_where_each_rollback_will_go(self):
        for snapshot in self.ids:
            self.shop.call("PUT", "/pins/stable", {"snapshot": snapshot})
        for ref in self.shop, Publisher(self.server, "shop@stable"):
            for expected in self.ids[1], self.ids[0]:
                self.assertEqual(ref.call("GET", "/history")["rollback_to"], expected)
                self.assertEqual(ref.call("POST", "/rollback")["snapshot"], expected)
            self.assertIsNone(ref.call("GET", "/history")["rollback_to"])

    def test_a_snapshot_has_its_description_signers_and_archives(self):
        path, key = f"/snapshots/{self.ids[0]}", pair("release")
        self.shop.call("POST", f"{path}/signatures", {"signatures": [signed_by_openssl(key, "shop", self.ids[0])]})
        self.shop.call("PUT", f"{path}/archives/a.jsa", zstd_frame(b"classes"))
        answer = self.shop.call("GET", path)
        self.assertEqual(sha256(json.dumps(answer["description"], sort_keys=True, separators=(",", ":"))), self.ids[0])
        self.assertEqual(answer["signed_by"], [sha256(public_der(key))])
        self.assertEqual([archive["name"] for archive in answer["archives"]], ["a.jsa"])

    def test_only_a_retained_snapshot_is_described(self):
        self.assertProblem(self.shop.request("GET", f"/snapshots/{sha256(release('1'))}"), 404, "no snapshot")
        self.assertProblem(self.shop.request("GET", f"/snapshots/{self.ids[0][:12]}"), 400, "64 hex digits")

    def test_only_a_publisher_sees_what_was_deleted(self):
        anyone, path = Publisher(self.server, token=None), f"/snapshots/{self.ids[0]}"
        anyone.call("GET", path)
        for change in lambda: self.shop.call("DELETE"), lambda: self.shop.publish(release("anew")):
            change()
            self.assertEqual((anyone.request("GET", path).status, self.shop.request("GET", path).status), (404, 200))


class HistoryInFolder(History, InFolder):
    pass


class HistoryInBucket(History, InBucket):
    pass
