"""kill -9 during publishes and collections loses nothing that was acknowledged.

This shows that the steps of a change are in a safe order. It cannot show that they are synced,
since the page cache outlives the process.
"""

import collections
import http.client
import json
import random
import time

from support.archives import STORED, Entry, jar
from support.publishing import ADMIN, StoreScenario, bearer, description, sha256

KILLS = 200
KINDS = ("upload", "blob", "description", "gc")


class Crash(StoreScenario):
    def setUp(self):
        super().setUp()
        self.random = random.Random(9)
        self.serial = 0
        self.durations = collections.defaultdict(lambda: collections.deque(maxlen=9))

    def new_jar(self):
        self.serial += 1
        noise = self.random.randbytes(self.random.randrange(100_000))
        return jar([("version.txt", str(self.serial)), Entry("noise", noise, STORED)])

    def prepare(self, kind):
        """A request of this kind, and the jar that it makes current, if any."""
        if kind == "gc":
            return ("POST", "/gc", None), None
        data = self.new_jar()
        if kind == "blob":
            return ("PUT", f"/blobs/{sha256(data)}", data), None
        if kind == "upload":
            return ("PUT", "/loaders/app/sources/shop.jar", data), data
        self.shop.put_blob(data)
        return ("PUT", "", json.dumps(description({"shop.jar": data}))), data

    def complete(self, kind):
        request, data = self.prepare(kind)
        began = time.monotonic()
        reply = self.shop.call(*request)
        self.durations[kind].append(time.monotonic() - began)
        if data:
            self.kept.append((reply["snapshot"], data))
        elif kind == "gc":
            del self.kept[:-1]

    def interrupt(self, kind):
        """Kills the server within a request. Returns whether it answered, and the jar that may now be current."""
        (method, route, body), data = self.prepare(kind)
        usual = sorted(self.durations[kind])[len(self.durations[kind]) // 2]
        with self.server.connect() as client:
            client.send(method, self.shop.path + route, bearer(ADMIN), body)
            time.sleep(self.random.uniform(0, 1.3) * usual)
            self.server.crash()
            try:
                reply = client.receive()
            except (ConnectionError, http.client.HTTPException):
                return False, data
        self.assertIn(reply.status, (200, 201, 204), reply.body)
        if data:
            self.kept.append((reply.json()["snapshot"], data))
        return True, None

    def assertHolds(self, snapshot, data):
        self.assertEqual(self.server.loaders(f"shop@{snapshot}")["app"]["sources"][0]["sha256"], sha256(data))
        self.assertServes(self.server.get(f"/ns/shop/_jars/{sha256(data)}/shop.jar"), data)

    def test_200_kills_lose_no_acknowledged_publish_and_leave_a_store_that_verifies(self):
        self.start("--retention-days", 0)
        # The snapshots that must survive, oldest first: the pinned one aside, all since the last collection.
        self.kept = []
        self.complete("upload")
        pinned = self.kept[0]
        self.shop.call("PUT", "/pins/stable")
        for kind in KINDS * 3:
            self.complete(kind)

        unanswered = collections.Counter()
        for kill in range(KILLS):
            kind = KINDS[kill % len(KINDS)]
            for earlier in self.random.choices(KINDS, (3, 1, 3, 1), k=self.random.randint(1, 3)):
                self.complete(earlier)
            if kind == "gc":
                self.complete("upload")
                del self.kept[:-1]
            answered, undecided = self.interrupt(kind)
            unanswered[kind] += not answered

            done = self.attempt("verify", "--data", self.data)
            self.assertEqual(done.returncode, 0, f"after kill {kill}, in {kind}:\n{done.stdout}{done.stderr}")
            self.start("--retention-days", 0)
            history = self.shop.history()
            if undecided and history[0] != self.kept[-1][0]:
                self.kept.append((history[0], undecided))
            self.assertEqual(history[:len(self.kept)], [snapshot for snapshot, _ in reversed(self.kept)], (kill, kind))
            self.assertEqual((self.server.snapshot("shop"), self.version("shop@stable")), (history[0], "1"))
            for snapshot, data in (pinned, *self.kept):
                self.assertHolds(snapshot, data)

        self.assertEqual([kind for kind in KINDS if not unanswered[kind]], [], "no kill came within such a request")
        self.restart("--retention-days", 0)
        self.complete("gc")
        self.assertEqual(self.blobs(), {name for id_, data in (pinned, *self.kept) for name in (id_, sha256(data))})
        self.assertEqual(list((self.data / "drafts").iterdir()), [])
