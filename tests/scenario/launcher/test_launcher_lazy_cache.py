"""What the launcher downloads with --lazy and when, and what its cache then survives."""

import random
import shutil
import threading

from support.archives import STORED, Entry
from support.classfile import classes
from support.launcher import LauncherScenario
from support.proxy import flipped, pause, spoil, stall
from support.server import wait_until

STARTUP = ["Errand.class", "shop/Cart.class"]
ERRANDS = ["mark=shop.Cart", "mark=lib.Util"]


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


class CacheScenario(LauncherScenario):
    flags = ["--lazy"]

    def setUp(self):
        super().setUp()
        self.programs()
        self.site.jar("lib.jar", classes("lib", "lib.Util"))

    def release(self, mark, startup=None, **more):
        self.site.jar("shop.jar", {**classes(mark, "shop.Cart", "shop.Late"), **more})
        return self.publish("programs.jar", "shop.jar", "lib.jar", startup=startup)

    def files(self, cache=None):
        return sorted(path for path in (cache or self.cache).rglob("*") if path.is_file() and path.stat().st_size)

    def holds(self, name):
        try:
            return (self.site.folder / name).read_bytes() in [path.read_bytes() for path in self.files()]
        except FileNotFoundError:
            return False


class Downloads(CacheScenario):
    def test_a_warm_start_is_one_request_for_no_class_bytes(self):
        self.release("v1", STARTUP)
        self.fill()
        self.proxy.take()
        self.assertPrints(self.launch(self.address, *ERRANDS), "v1", "lib")
        self.assertEqual([exchange.kind for exchange in self.proxy.take()], ["snapshot"])

    def test_two_requests_start_an_application_and_jars_that_never_come_do_not_delay_its_exit(self):
        self.release("v1", STARTUP)
        self.proxy.plan = spoil(jars=stall(0.5))
        running = self.spawn("--timeout", "600", self.address, "mark=shop.Cart", "mark=shop.Nowhere", "wait")
        self.assertEqual([running.read_line(), running.read_line()], ["v1", "absent"])
        wait_until(lambda: self.proxy.count("jars"), "the cache to begin filling")
        self.assertEqual(running.finish(), (0, b"", ""))
        self.assertCountEqual([each.kind for each in self.proxy.take() if each.kind != "jars"], ["snapshot", "packs"])

    def test_the_application_runs_while_its_pack_is_arriving(self):
        self.release("v1", [*STARTUP, "big", "shop/Late.class"], big=noise(1_000_000))
        release = threading.Event()
        self.proxy.plan = spoil(packs=pause(0.5, release), jars=stall())
        running = self.spawn("--timeout", "600", self.address, "mark=shop.Cart", "mark=shop.Late")
        self.assertEqual(running.read_line(), "v1")
        release.set()
        self.assertPrints(running.finish(), "v1")

    def test_the_cache_fills_behind_a_running_application(self):
        self.release("v1", STARTUP)
        running = self.spawn(self.address, "mark=shop.Cart", "wait", "mark=lib.Util")
        wait_until(lambda: all(map(self.holds, ("programs.jar", "shop.jar", "lib.jar"))), "the cache to fill")
        self.proxy.go_down()
        self.assertPrints(running.finish(), "v1", "lib")

    def test_a_run_keeps_its_snapshot_while_the_next_is_published(self):
        self.release("v1", STARTUP)
        release = threading.Event()
        self.proxy.plan = spoil(snapshot=pause(None, release))
        running = self.spawn(self.address, "mark=shop.Cart", "mark=shop.Late")
        wait_until(lambda: self.proxy.count("snapshot"), "the description to be read")
        self.release("v2", STARTUP)
        release.set()
        self.assertPrints(running.finish(), "v1", "v1")


class Folder(CacheScenario):
    def test_a_cache_that_cannot_be_made_is_named(self):
        self.release("v1", STARTUP)
        done = self.launch(self.address, *ERRANDS, cache=self.site.folder / "lib.jar/cache")
        self.assertPrints(done, "v1", "lib")
        self.assertIn("lib.jar/cache", done.messages)

    def test_several_processes_fill_one_cache_at_once(self):
        self.release("v1", STARTUP, big=noise(2_000_000))
        release = threading.Event()
        self.proxy.plan = spoil(snapshot=pause(None, release))
        runs = [self.spawn(self.address, *ERRANDS) for _ in range(5)]
        wait_until(lambda: self.proxy.count("snapshot") == 5, "all to start")
        release.set()
        self.assertEqual([run.finish() for run in runs], [(0, b"v1\nlib\n", "")] * 5)

    def test_eviction_spares_what_a_running_application_needs(self):
        self.release("v1", STARTUP, big=noise(100_000))
        running = self.spawn("--cache-size", "1KiB", self.address, "mark=lib.Util", "wait", "mark=shop.Late", "sum=big")
        self.assertEqual(running.read_line(), "lib")
        wait_until(lambda: self.holds("shop.jar"), "the cache to fill")
        expected = self.java("-cp", "programs.jar:shop.jar", "Errand", "mark=shop.Late", "sum=big").lines
        self.release("v2")
        self.assertPrints(self.launch("--cache-size", "1K", self.address, *ERRANDS), "v2", "lib")
        self.assertEqual(len(list(self.cache.glob("v1/packs/*/pack"))), 1)
        self.proxy.go_down()
        self.assertPrints(running.finish(), *expected)


class Damage(CacheScenario):
    DAMAGES = {"a flipped byte": lambda data: flipped(data, 0.5), "cut short": lambda data: data[:len(data) // 2],
               "emptied": lambda data: b""}

    def check_every_file(self, errands, *lines):
        self.assertPrints(self.launch(self.address, *errands), *lines)
        self.assertGreaterEqual(len(self.files()), 2)
        self.proxy.plan = None
        for path in self.files():
            for name, damage in self.DAMAGES.items():
                with self.subTest(file=str(path.relative_to(self.cache)), damage=name):
                    copy = shutil.copytree(self.cache, self.new_cache())
                    self.overwrite(copy / path.relative_to(self.cache), damage(path.read_bytes()))
                    self.assertPrints(self.launch(self.address, *errands, cache=copy), *lines)

    @staticmethod
    def overwrite(path, data):
        path.chmod(0o600)
        path.write_bytes(data)

    def test_damage_to_any_file_of_a_cache_with_only_a_pack_changes_no_output(self):
        self.release("v1", STARTUP)
        self.proxy.plan = spoil(jars=stall())
        self.check_every_file(["mark=shop.Cart"], "v1")

    def spoil_cached_jar(self, old, new):
        """Fills the cache, and then changes the last copy of these bytes in its shop.jar."""
        entries = {**classes("v1", "shop.Cart"), "note": "the right words"}
        original = self.site.jar("shop.jar", [Entry(name, data, STORED) for name, data in entries.items()]).read_bytes()
        self.publish("programs.jar", "shop.jar")
        self.cache = self.new_cache()
        self.assertPrints(self.launch(self.address, "mark=shop.Cart"), "v1")
        [path] = [path for path in self.files() if path.read_bytes() == original]
        self.overwrite(path, new.join(original.rsplit(old, 1)))
        self.proxy.take()

    def test_an_altered_class_resource_or_name_is_fetched_again_once(self):
        for old, new in ((b"\x02v1", b"\x02v7"), (b"right", b"wrong"), (b"Cart.class", b"Dart.class")):
            with self.subTest(old):
                self.spoil_cached_jar(old, new)
                expected = self.java("-cp", "programs.jar:shop.jar", "Errand", "mark=shop.Cart", "sum=note").lines
                for _ in range(2):
                    self.assertPrints(self.launch(self.address, "mark=shop.Cart", "sum=note"), *expected)
                self.assertEqual(self.fetched("jars"), ["shop.jar"])

    def test_an_altered_class_is_never_run_offline(self):
        self.spoil_cached_jar(b"\x02v1", b"\x02v7")
        self.proxy.go_down()
        done = self.launch("--retries", "0", self.address, "mark=shop.Cart")
        self.assertFailsLoudly(done, "shop.jar")
        self.assertEqual(done.lines, [])
