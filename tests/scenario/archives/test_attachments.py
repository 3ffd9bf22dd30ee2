"""The server's side of start-up archives, in a data folder and in a bucket."""

from support.archives import zstd_frame
from support.origins import InBucket, InFolder
from support.publishing import ADMIN, Publisher, StoreScenario, release, sha256

FIRST, SECOND = zstd_frame(b"first"), zstd_frame(b"second")


class Attachments:
    def attach(self, snapshot, name, data, query=""):
        return self.shop.request("PUT", f"/snapshots/{snapshot}/archives/{name}{query}", data)

    def listed(self, path="shop", headers=None):
        reply = self.server.get(f"/ns/{path}/_snapshot", headers)
        self.assertIn("no-cache", reply.headers["Cache-Control"])
        return reply.status, reply.headers.get("Classd-Archives")

    def test_it_is_listed_served_replaced_and_kept(self):
        self.start()
        old, new = self.publish("v1", "v2")
        self.assertEqual(self.attach(old, "a.jsa", FIRST, f"?digest={sha256(FIRST)}").status, 200)
        self.assertEqual(self.attach(old, "a.jsa", SECOND).json()["archives"],
                         [{"name": "a.jsa", "sha256": sha256(SECOND), "size": len(SECOND), "signed_by": []}])
        self.restart()
        header = f"a.jsa;sha256={sha256(SECOND)};size={len(SECOND)}"
        self.assertEqual(self.listed(), (200, None))
        self.assertEqual(self.listed(f"shop@{old}"), (200, header))
        self.assertEqual(self.listed(f"shop@{old}", {"If-None-Match": f'"{old}"'}), (304, header))
        self.assertServes(self.server.get(f"/ns/shop/_blobs/{sha256(SECOND)}"), SECOND)
        self.assertEqual(self.server.get(f"/ns/shop/_blobs/{sha256(FIRST)}").status, 404)
        self.assertEqual(self.shop.history(), [new, old])
        self.assertTrue(self.shop.call("POST", "/verify")["ok"])

    def test_removing_takes_those_of_one_snapshot(self):
        self.start()
        old, new = self.publish("v1", "v2")
        for snapshot, name, data in (old, "a.jsa", FIRST), (new, "a.jsa", SECOND), (old, "b.aot", FIRST):
            self.attach(snapshot, name, data)
        self.assertServes(self.server.get(f"/ns/shop/_blobs/{sha256(FIRST)}"), FIRST)
        self.assertEqual([self.shop.call("DELETE", f"/snapshots/{old}/archives")["removed"] for _ in range(2)], [2, 0])
        for _ in range(2):
            self.assertEqual(self.listed(f"shop@{old}"), (200, None))
            self.assertEqual(self.server.get(f"/ns/shop/_blobs/{sha256(FIRST)}").status, 404)
            self.assertServes(self.server.get(f"/ns/shop/_blobs/{sha256(SECOND)}"), SECOND)
            self.restart()
        self.assertEqual(self.shop.history(), [new, old])

    def test_refusals_store_nothing(self):
        self.start()
        snapshot, = self.publish("v1")
        for number in range(16):
            self.assertEqual(self.attach(snapshot, f"{number}.jsa", FIRST).status, 200)
        before = self.record(), self.stored_blobs()
        self.assertProblem(self.attach(snapshot, "more.jsa", SECOND), 413, "limit of 16")
        self.assertProblem(self.attach(snapshot, "0.jsa", zstd_frame(b"x", 2**30 + 1)), 413, "1024 MiB")
        self.assertProblem(self.attach(snapshot, "0.jsa", release("v1")), 415, "zstd")
        self.assertProblem(self.attach(snapshot, "0.jsa", b""), 415, "zstd")
        self.assertProblem(self.attach(snapshot, "0.jsa", SECOND, f"?digest={sha256(FIRST)}"), 422, "SHA-256")
        self.assertProblem(self.attach(snapshot[:12], "0.jsa", SECOND), 400, "64 hex digits")
        self.assertProblem(self.attach("0" * 64, "0.jsa", SECOND), 404, "no snapshot")
        for name in "a%0D%0Ab", "a,b", ".hidden", "a" * 101:
            self.assertProblem(self.attach(snapshot, name, SECOND), 400, "cannot name an archive")
        self.assertEqual((self.record(), self.stored_blobs()), before)
        self.assertEqual(self.attach(snapshot, "0.jsa", SECOND).status, 200)
        self.shop.call("DELETE")
        self.assertProblem(self.attach(snapshot, "0.jsa", FIRST), 404, "no snapshot")


class AttachmentsInFolder(Attachments, InFolder):
    pass


class AttachmentsInBucket(Attachments, InBucket):
    pass


class Configured(StoreScenario):
    def test_a_namespace_from_the_configuration_takes_one_and_keeps_it_over_a_restart(self):
        self.site.write("shop.jar", release("v1"))
        self.start("shop.jar")
        snapshot = self.server.api("namespaces/default")["snapshot"]
        Publisher(self.server, "default", ADMIN).call("PUT", f"/snapshots/{snapshot}/archives/a.jsa", FIRST)
        self.restart("shop.jar")
        self.assertEqual([each["name"] for each in self.server.api("namespaces/default")["archives"]], ["a.jsa"])
