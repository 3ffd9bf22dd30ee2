"""Real applications print what `java -cp` prints: by each client and each argfile, cold, warm and offline.

TEST_EVERY_START=1 runs that whole matrix on every JDK. Otherwise each workload is started once in each state of the
cache, and the ways and the JDKs take turns.
"""

import functools
import unittest

from support import jdks, workloads
from support.clients import (EVERY_START, LAUNCHER, LAUNCHER_ARGFILE, LAZY, RUN, RUN_ARGFILE, StartScenario, chosen,
                             in_turn)
from support.proxy import spoil, stall

WAYS = chosen(RUN, LAUNCHER, RUN_ARGFILE, LAUNCHER_ARGFILE)
STATES = ("cold", "warm", "offline")

# These neither scan nor turn a resource's URL into text, so their packs must be enough.
NEED_NO_JAR = ("clojure", "h2", "jackson")


def jdks_for(name, turn):
    suited = [jdk for jdk in jdks.all_jdks() if EVERY_START or workloads.runs_on(name, jdk)]
    return in_turn(suited, turn)


def sequences(turn):
    """Each is the ways to start cold, warm and offline, on one cache."""
    if EVERY_START:
        return [[way] * len(STATES) for way in WAYS]
    return [in_turn(WAYS, turn, len(STATES))]


@functools.cache
def from_disk(name, jdk):
    workloads.load(name).clean_work()
    return workloads.load(name).run_local(jdk)


class Workloads(StartScenario):
    """Gets its tests from add_tests."""

    def prepare(self, name, jdk):
        self.workload, self.jdk = workloads.load(name), jdk
        self.local = from_disk(name, jdk)
        workloads.require_success(self, self.workload, self.local, jdk)
        self.publish("--main", self.workload.main, *self.workload.class_path)

    def check(self, way, state, *flags):
        """Returns the kinds of the requests."""
        self.workload.clean_work()
        done = self.launch(*flags, self.address, *self.workload.args, way=way, jdk=self.jdk,
                           options=self.workload.options(), cwd=self.workload.work)
        self.assertEqual((done.status, done.output.decode()), (0, self.local.stdout), f"{state}: {done.stderr}")
        self.assertEqual(bool(done.messages), state == "offline", f"{state}: {done.stderr}")
        return [exchange.kind for exchange in self.proxy.take()]

    def check_exact_ways(self, name, jdk, turn):
        self.prepare(name, jdk)
        for ways in sequences(turn):
            self.proxy, self.cache = self.new_proxy(), self.new_cache()
            self.address = f"{self.proxy.url}/ns/shop"
            for way, state in zip(ways, STATES):
                if state == "offline":
                    self.proxy.go_down()
                with self.subTest(way.name, state=state):
                    self.assertEqual("jars" in self.check(way, state), state == "cold")

    def check_lazy(self, name, jdk, turn):
        self.prepare(name, jdk)
        recorded = self.site.folder / "recorded.txt"
        self.assertIn("jars", self.check(LAZY, "cold", "--record", recorded))
        self.publish("--startup", recorded, *self.workload.class_path)
        self.cache = self.new_cache()
        if name in NEED_NO_JAR:
            self.proxy.plan = spoil(jars=stall())
        self.assertEqual(self.check(LAZY, "from a pack").count("packs"), 1)
        if EVERY_START or turn % 2:
            self.assertNotIn("packs", self.check(LAZY, "warm"))
        if EVERY_START or not turn % 2:
            self.proxy.go_down()
            self.check(LAZY, "offline")


class Rotation(unittest.TestCase):
    def test_the_turns_bring_every_way_to_every_state_and_every_jdk(self):
        starts = [(way, state, jdk) for turn, name in enumerate(workloads.names()) for jdk in jdks_for(name, turn)
                  for ways in sequences(turn) for way, state in zip(ways, STATES)]
        self.assertEqual(len(workloads.names()), 13)
        self.assertEqual(len({(way, state) for way, state, _ in starts}), len(WAYS) * len(STATES))
        self.assertEqual(len({(way, jdk) for way, _, jdk in starts}), len(WAYS) * len(jdks.all_jdks()))


def add_tests():
    def add(title, check, name, jdk, turn):
        setattr(Workloads, f"test_{name.replace('-', '_')}_{title}_on_jdk_{jdk.major}",
                lambda self: check(self, name, jdk, turn))

    for turn, name in enumerate(workloads.names()):
        for jdk in jdks_for(name, turn):
            add("prints_what_it_prints_from_disk", Workloads.check_exact_ways, name, jdk, turn)
            if chosen(LAZY) and name not in workloads.NEED_SYSTEM_CLASS_PATH:
                add("prints_the_same_from_a_pack", Workloads.check_lazy, name, jdk, turn)


add_tests()
