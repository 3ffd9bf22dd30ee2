"""kill -9 of the command, the target or the source leaves the target as it was, or complete."""

import collections
import random
import time

from support.origins import InBucket, InFolder
from support.paths import classd_binary
from support.process import Process
from support.promotions import Source
from support.publishing import ADMIN

VICTIMS = ("target", "command", "target", "source")


class Crash(Source):
    def spawn_promotion(self):
        process = Process([classd_binary(), "promote", self.from_url(), self.url()], self.site.folder,
                          self.site.folder, {"CLASSD_TOKEN": ADMIN, "TMPDIR": self.site.folder})
        self.addCleanup(process.kill)
        return process

    def time_promotion(self):
        began = time.monotonic()
        done = self.spawn_promotion().finish()
        self.assertEqual(done.status, 0, done.stderr)
        return time.monotonic() - began

    def interrupt(self, victim, seconds):
        """Returns whether the command reported success."""
        command = self.spawn_promotion()
        time.sleep(seconds)
        if victim == "command":
            command.kill()
            # A commit that is under way ends before the next change begins.
            self.shop.request("PUT", "/retention", {"retention_days": 30})
            return False
        (self.server if victim == "target" else self.source).crash()
        succeeded = command.finish().status == 0
        self.start() if victim == "target" else self.start_source()
        return succeeded

    def test_the_target_is_as_it_was_or_complete(self):
        self.start()
        self.start_source()
        dice, outcomes = random.Random(15), collections.Counter()
        old = self.build("first")
        usual = self.time_promotion()
        for kill in range(self.kills):
            new, victim = self.build(f"v{kill}"), VICTIMS[kill % len(VICTIMS)]
            succeeded = self.interrupt(victim, usual * (kill + dice.random()) * 1.3 / self.kills)
            current = self.shop.history()[0]
            self.assertIn(current, [new[0]] if succeeded else [old[0], new[0]], (kill, victim))
            self.assertComplete("shop", *(new if current == new[0] else old))
            outcomes[victim, current == new[0]] += 1
            self.classd("verify", self.url())

            retried = self.time_promotion()
            self.assertComplete("shop", *new)
            old = self.build(f"between-{kill}")
            usual = max(retried, self.time_promotion())
        self.assertGreater(outcomes["target", False], 0, f"no kill came within a promotion: {outcomes}")


class CrashInFolder(Crash, InFolder):
    kills = 40


class CrashInBucket(Crash, InBucket):
    kills = 12
