"""One release from its staging to a second server, with simulated instances and real JVMs."""

import collections
import itertools
import json

from fleet.starts import hosts, start, started
from support import jdks
from support.bucket import BucketScenario
from support.classfile import classes
from support.clients import LAUNCHER, RUN, ShopScenario, chosen
from support.publishing import ADMIN, sha256
from support.server import wait_until
from support.signing import pair

SIMULATED = hosts(200)
WITH_A_CACHE = set(SIMULATED[100:])


def bucket_of(name):
    return int(sha256(f"shop\n{name}")[:8], 16) % 100


def first_name_in(buckets):
    return next(name for name in (f"jvm-{number}" for number in itertools.count()) if bucket_of(name) in buckets)


REAL = [first_name_in(buckets) for buckets in (range(10), range(10, 50), range(50, 100))]


class Story:
    """self.servers all serve the namespace. Commands go to the first."""

    def setUp(self):
        super().setUp()
        self.key = pair("release")
        self.marks, self.tags = {}, {}
        self.runs = collections.defaultdict(list)
        self.turns = itertools.count()

    def stage(self, mark, to, message):
        self.site.jar("shop.jar", classes(mark, "shop.Cart"))
        snapshot = self.publish("--sign", self.key.private, "--message", message, *self.SOURCES, to=to)
        self.marks[snapshot] = mark
        return snapshot

    def start_all(self):
        """Restarts every instance, through another server than last time, as a load balancer might."""
        turn = next(self.turns)
        servers = itertools.islice(itertools.cycle(self.servers), turn, None)
        for name, server in zip(SIMULATED, servers):
            reply = start(server, name, **({"If_None_Match": self.tags[name]} if name in self.tags else {}))
            self.runs[name].append(self.marks[reply.headers["ETag"].strip('"')])
            if name in WITH_A_CACHE:
                self.tags[name] = reply.headers["ETag"]
        ways, javas = itertools.cycle(chosen(RUN, LAUNCHER)), itertools.cycle(jdks.all_jdks())
        for name, server, way, jdk in zip(REAL, servers, ways, javas):
            done = self.errands("--trust", self.key.public, url=f"{server.url}/ns/shop", way=way, jdk=jdk,
                                cache=self.site.folder / name, env={"CLASSD_INSTANCE": name, "CLASSD_TOKEN": ADMIN})
            self.assertEqual(done.status, 0, done.stderr)
            self.runs[name].append(done.lines[0])
        self.assertFleetShowsThem()

    def assertFleetShowsThem(self):
        def shown(server):
            return {name: self.marks[snapshot] for name, snapshot in started(server, query="?limit=1000").items()}

        latest = {name: marks[-1] for name, marks in self.runs.items()}
        for server in self.servers:
            wait_until(lambda: shown(server) == latest, "the fleet to show every start")

    def test_stage_try_roll_back_mend_and_promote(self):
        self.stage("v1", "shop", "the first release")
        self.classd("trust", self.url(), self.key.public)
        bad = self.stage("v2", "shop@next", "a faster cart")
        self.start_all()
        for percent in (10, 50):
            self.classd("canary", self.url(), "next", percent, "--message", f"try {percent}")
            self.start_all()
        self.restart_one()
        self.start_all()
        on_trial = sum(marks[-1] == "v2" for marks in self.runs.values())
        self.assertRegex(self.classd("fleet", self.url()), rf"{bad[:12]}\D+{on_trial}\b")

        self.assertMentions(self.attempt("rollback", self.url(), "--message", "it loses carts").stderr,
                            "has ended", f"{bad[:12]}, which this left, is still named by @next")
        self.start_all()
        mended = self.stage("v3", "shop@next", "keep the cart")
        self.classd("canary", self.url(), "next", 50, "--message", "try again")
        self.start_all()
        self.assertEqual(self.classd("promote", self.url("shop@next"), self.url(), "--message", "it holds"), mended)
        self.start_all()

        for name, marks in self.runs.items():
            expected = ("v1 v2 v2 v2 v1 v3 v3" if bucket_of(name) < 10 else
                        "v1 v1 v2 v2 v1 v3 v3" if bucket_of(name) < 50 else "v1 v1 v1 v1 v1 v1 v3")
            self.assertEqual(" ".join(marks), expected, name)
        shares = [sum(self.runs[name][turn] == "v2" for name in SIMULATED) for turn in (1, 2)]
        self.assertTrue(10 <= shares[0] <= 30 and 80 <= shares[1] <= 120, shares)

        second = self.site.serve("--data", "second", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        self.assertEqual(self.classd("promote", self.url(), f"{second.url}/ns/shop", CLASSD_FROM_TOKEN=ADMIN), mended)
        self.assertRuns(self.errands("--trust", self.key.public, url=f"{second.url}/ns/shop"), "v3")

        log = json.loads(self.classd("history", f"{self.servers[-1].url}/ns/shop", "--all", "--json"))["history"]
        self.assertEqual([(each["action"], self.marks[each["snapshot"]], each.get("pin"), each.get("percent"),
                           each["message"]) for each in reversed(log) if "attachment" not in each], [
            ("publish", "v1", None, None, "the first release"),
            ("publish", "v2", "next", None, "a faster cart"),
            ("canary", "v2", "next", 10, "try 10"),
            ("canary", "v2", "next", 50, "try 50"),
            ("canary", "v2", "next", 0, "it loses carts"),
            ("publish", "v3", "next", None, "keep the cart"),
            ("canary", "v3", "next", 50, "try again"),
            ("canary", "v3", "next", 0, "it holds"),
            ("promote", "v3", None, None, "it holds")])


class StoryInFolder(Story, ShopScenario):
    @property
    def servers(self):
        return [self.server]

    def restart_one(self):
        self.restart()


class StoryOnReplicas(Story, ShopScenario, BucketScenario):
    def start(self):
        self.servers = [self.replica(name) for name in ("one", "two")]
        self.server = self.servers[0]

    def restart_one(self):
        self.servers[1].stop()
        self.servers[1] = self.servers[1].restart()
