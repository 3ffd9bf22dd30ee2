"""Behind a link that fails at random, a run ends in the right output or in an error that names the cause.

Each client gets 200 seeds, or as many as TEST_RUNS says. --lazy, which shares the launcher's way to fetch, gets the
first half of them unless TEST_EVERY_START=1.
"""

import os
import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from support import jdks
from support.classfile import classes
from support.clients import DISGUISES, EVERY_START, LAUNCHER, LAZY, RUN, RUN_ARGFILE, StartScenario, by
from support.errands import programs_jar
from support.proxy import Proxy, flip, reset, shorten, stall, status, truncate

SEEDS = range(int(os.environ.get("TEST_RUNS", 200)))
DAMAGE = "sha-?256|digest|damaged|corrupt"
ENDED = "ended|short|truncated|premature|unexpected end"

# How to make each fault at some point of a body, and what an error about it has to say.
FAULTS = {
    "503": (lambda at: status(503), "503"),
    "reset before the answer": (lambda at: reset(), "reset"),
    "reset": (reset, "reset"),
    "stall before the answer": (lambda at: stall(), "timed? ?out"),
    "stall": (stall, "timed? ?out"),
    "truncation": (truncate, ENDED),
    "short body": (shorten, f"{ENDED}|{DAMAGE}"),
    "flipped byte": (flip, DAMAGE),
}


class Weather:
    """A plan for the proxy. The fate of the nth request for a file depends on the seed alone, not on threads."""

    def __init__(self, seed):
        self.seed = seed
        self.injected = []
        self._attempts = Counter()
        chance = random.Random(seed)
        self._rate = chance.choice((0.2, 0.35, 0.5))
        # Few kinds in one run, so that naming the wrong cause does not pass.
        self._kinds = chance.sample(sorted(FAULTS), chance.randint(1, 2))
        # Short only where it has to be, since a busy machine stalls by itself.
        self.timeout = 1 if any("stall" in kind for kind in self._kinds) else 60

    def __call__(self, exchange):
        self._attempts[exchange.file] += 1
        chance = random.Random(f"{self.seed} {exchange.file} {self._attempts[exchange.file]}")
        if chance.random() >= self._rate:
            return None
        kind = chance.choice(self._kinds)
        self.injected.append(kind)
        return FAULTS[kind][0](chance.random())


@by(RUN, LAUNCHER, LAZY)
class BadLink(StartScenario):
    def setUp(self):
        super().setUp()
        chance = random.Random(0)
        sources, self.errands = [self.site.write("programs.jar", programs_jar())], []
        for name in "abc":
            sources.append(self.site.jar(f"{name}.jar", {**classes(name, f"{name}.One", f"{name}.Two", "Shared"),
                                                         f"{name}/data": chance.randbytes(100_000)}))
            self.errands += [f"mark={name}.One", f"sum={name}/data", "mark=Shared", f"mark={name}.Two"]
        self.expected = self.java("-cp", ":".join(map(str, sources)), "Errand", *self.errands).lines
        self.assertEqual(len(self.expected), len(self.errands))

        self.publish(*sources, to="jars")
        self.namespaces = ["jars"]
        if self.way == LAZY:
            self.assertPrints(self.launch("--record", "all.txt", self.url("jars"), *self.errands), *self.expected)
            names = (self.site.folder / "all.txt").read_text().splitlines()
            self.publish("--startup", "all.txt", *sources, to="pack")
            self.publish("--startup", self.site.write("half.txt", "\n".join(names[:len(names) // 2])), *sources,
                         to="stale")
            self.namespaces += ["pack", "stale"]

    def run_seed(self, seed):
        """A run in bad weather; after every fifth, another in good weather on the cache that it left."""
        chance, weather = random.Random(f"run {seed}"), Weather(seed)
        # LeakSanitizer looks at a process as it exits, and one that becomes java never does.
        way = RUN_ARGFILE if self.way == RUN and seed % 2 else self.way
        how = {"way": way, "jdk": chance.choice(jdks.all_jdks()), "cache": self.site.folder / f"seed-{seed}"}
        with Proxy(self.server.port, weather) as proxy:
            url = f"{proxy.url}/ns/{chance.choice(self.namespaces)}"
            patience = ["--timeout", weather.timeout, "--retries", chance.randint(0, 2)]
            done = self.launch(*patience, url, *self.errands, **how)
            proxy.plan = None
            return weather, done, self.launch(url, *self.errands, **how) if seed % 5 == 0 else None

    def assertNamesItsCause(self, done, weather):
        cause = "|".join(FAULTS[kind][1] for kind in weather.injected)
        if self.way != LAZY:
            return self.assertFailsInOneLine(done, cause)
        # Here the application may have begun.
        self.assertEqual((done.status, done.lines), (1, self.expected[:len(done.lines)]), done.stderr)
        self.assertRegex(done.messages, f"(?i){cause}", done)
        for disguise in DISGUISES:
            self.assertNotIn(disguise, done.stderr)

    def test_every_run_ends_in_the_right_output_or_names_its_cause(self):
        seeds = SEEDS if EVERY_START or self.way != LAZY else SEEDS[:len(SEEDS) // 2]
        outcomes, injected = Counter(), Counter()
        with ThreadPoolExecutor(3) as pool:
            for weather, done, afterwards in pool.map(self.run_seed, seeds):
                injected.update(weather.injected)
                outcomes["loud error" if done.status else "recovered" if weather.injected else "undisturbed"] += 1
                with self.subTest(seed=weather.seed, injected=weather.injected):
                    if done.status == 0 or not weather.injected:
                        self.assertPrints(done, *self.expected)
                    else:
                        self.assertNamesItsCause(done, weather)
                    if afterwards:
                        self.assertPrints(afterwards, *self.expected)
        print(f"\noutcomes: {dict(outcomes)}\nfaults: {dict(injected)}", file=sys.stderr)
        self.assertEqual(set(injected), set(FAULTS))
        self.assertGreater(min(outcomes["recovered"], outcomes["loud error"]), len(seeds) // 10)
