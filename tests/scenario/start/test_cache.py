"""What each client downloads and when, and what the cache that they share survives."""

import os
import shutil
import subprocess
import threading
import time

from support.clients import (LAUNCHER, LAUNCHER_ARGFILE, RUN, RUN_ARGFILE, ShopScenario, by, by_both_clients, chosen,
                             in_turn)
from support.errands import programs_jar
from support.proxy import flipped, pause, spoil, stall
from support.server import wait_until


@by_both_clients
class Downloads(ShopScenario):
    def test_a_warm_start_is_one_request_with_no_body(self):
        self.release("v1")
        self.fill()
        self.assertRuns(self.errands(), "v1")
        self.assertEqual([(each.kind, each.reply.status) for each in self.proxy.take()], [("snapshot", 304)])

    def test_a_new_version_downloads_only_the_jars_that_changed(self):
        self.release("v1")
        self.assertRuns(self.errands(), "v1")
        self.assertEqual(self.fetched("jars"), ["lib.jar", "programs.jar", "shop.jar"])
        self.release("v2")
        self.assertRuns(self.errands(), "v2")
        self.assertEqual(self.fetched("jars"), ["shop.jar"])
        self.classd("rollback", self.url())
        self.assertRuns(self.errands(), "v1")
        self.assertEqual(self.fetched("jars"), [])

    def test_jars_are_fetched_in_parallel(self):
        self.release("v1")
        release = threading.Event()
        self.proxy.plan = spoil(jars=pause(None, release))
        running = self.spawn("--timeout", "600", self.address, *self.ERRANDS)
        wait_until(lambda: self.proxy.count("jars") == 3, "three unanswered requests for jars")
        release.set()
        self.assertRuns(running.finish(), "v1")

    def test_nothing_is_fetched_once_main_has_started_even_with_a_start_up_list(self):
        self.release("v1", "--startup", self.site.write("startup.txt", "Errand.class\n"))
        running = self.spawn(self.address, "mark=Nowhere", "wait", "swallow=shop.Late", "swallow=lib.Util", "exit=0")
        self.assertEqual(running.read_line(), "absent")
        self.assertEqual(self.proxy.count("packs"), 0)
        self.proxy.go_down()
        self.assertEqual(running.finish(), (0, b"v1\nlib\n", ""))

    def test_a_start_keeps_its_snapshot_while_the_next_is_published(self):
        self.release("v1")
        release = threading.Event()
        self.proxy.plan = spoil(snapshot=pause(None, release))
        running = self.spawn(self.address, *self.ERRANDS)
        wait_until(lambda: self.proxy.count("snapshot"), "the description to be read")
        self.release("v2")
        release.set()
        self.assertRuns(running.finish(), "v1")

    def test_a_pin_or_an_id_starts_its_own_version_online_and_offline(self):
        old = self.release("v1")
        self.classd("pin", self.url(), "stable")
        self.release("v2")
        for state in ("online", "offline"):
            for suffix, mark in (("@stable", "v1"), ("", "v2"), (f"@{old}/app", "v1"), (f"@{old[:12]}/app/", "v1")):
                with self.subTest(state=state, suffix=suffix):
                    self.assertRuns(self.errands(url=self.address + suffix), mark)
            self.proxy.go_down()


@by_both_clients
class Folder(ShopScenario):
    def test_the_flag_beats_the_variables_which_beat_the_home_folder(self):
        self.release("v1")
        variables = {"CLASSD_CACHE": self.site.folder / "variable", "XDG_CACHE_HOME": self.site.folder / "xdg"}
        places = [self.cache, variables["CLASSD_CACHE"], variables["XDG_CACHE_HOME"] / "classd",
                  self.home / ".cache/classd"]
        ways = [(None, variables), (False, variables), (False, {**variables, "CLASSD_CACHE": None}), (False, {})]
        for count, (cache, env) in enumerate(ways, 1):
            self.assertRuns(self.errands(cache=cache, env=env), "v1")
            self.assertEqual([place for place in places if self.files(place)], places[:count])

    def test_a_cache_may_have_a_relative_or_odd_name_or_be_moved(self):
        self.release("v1")
        name = 'a "caché" #1 %41 $x=y'
        self.fill(cache=name)
        (self.site.folder / name).rename(self.cache)
        self.proxy.go_down()
        self.assertRuns(self.errands(), "v1")

    def test_a_cache_that_cannot_be_made_is_named_and_a_temporary_one_serves(self):
        self.release("v1")
        done = self.errands(cache=self.site.folder / "lib.jar/cache")
        self.assertRuns(done, "v1")
        self.assertIn("lib.jar/cache", done.messages)

    def test_a_process_that_is_stuck_or_killed_in_a_download_does_not_hinder_the_next(self):
        self.release("v1", size=1_000_000)
        self.proxy.plan = spoil(jars=stall(0.5))
        stuck = self.spawn("--timeout", "600", self.address, *self.ERRANDS)
        wait_until(lambda: any(path.stat().st_size > 100_000 for path in self.files()), "half a jar to be written")
        self.proxy.plan = None
        abandoned = shutil.copytree(self.cache, self.new_cache())
        self.assertRuns(self.errands(), "v1")
        stuck.kill()
        self.assertRuns(self.errands(cache=abandoned), "v1")


@by_both_clients
class Bound(ShopScenario):
    def test_old_versions_are_evicted_to_keep_the_size_limit(self):
        for number in range(5):
            self.release(f"v{number}", size=400_000)
            self.assertRuns(self.errands("--cache-size", "1M"), f"v{number}")
        self.assertLessEqual(sum(path.stat().st_size for path in self.files()), 1 << 20)
        self.assertEqual(self.fetched("jars").count("lib.jar"), 1)
        self.proxy.go_down()
        self.assertRuns(self.errands(), "v4")

    def test_the_version_that_was_used_longest_ago_goes_first(self):
        ids = {mark: self.release(mark, size=400_000) for mark in ("v1", "v2", "v3")}
        for mark in ("v1", "v2", "v1", "v3"):
            for path in self.cache.rglob("*"):  # A day passes.
                os.utime(path, (time.time(), path.stat().st_mtime - 86_400))
            self.assertRuns(self.errands("--cache-size", "1M", url=f"{self.address}@{ids[mark]}"), mark)
        self.proxy.take()
        self.assertRuns(self.errands(url=f"{self.address}@{ids['v1']}"), "v1")
        self.assertEqual(self.fetched("jars"), [])
        self.assertRuns(self.errands(url=f"{self.address}@{ids['v2']}"), "v2")
        self.assertEqual(self.fetched("jars"), ["shop.jar"])


class SharingScenario(ShopScenario):
    def evict_all(self):
        """Each client starts a version of its own, with a limit that leaves room for nothing else."""
        for way in chosen(RUN, LAUNCHER):
            self.release(way.name)
            self.assertRuns(self.errands("--cache-size", "1K", way=way), way.name)

    def copies_of(self, jar):
        return [path for path in self.files() if path.read_bytes() == jar]


@by_both_clients
class Sharing(SharingScenario):
    def test_every_client_starts_offline_from_what_this_one_fetched(self):
        self.release("v1")
        self.fill()
        self.proxy.go_down()
        for way in chosen(RUN, LAUNCHER, RUN_ARGFILE, LAUNCHER_ARGFILE):
            with self.subTest(way.name):
                self.assertRuns(self.errands(way=way), "v1")
        self.assertEqual(len(self.copies_of((self.site.folder / "shop.jar").read_bytes())), 1)

    def test_eviction_spares_what_a_running_application_needs_and_only_while_it_runs(self):
        self.release("v1", size=100_000)
        jar = (self.site.folder / "shop.jar").read_bytes()
        running = self.spawn("--cache-size", "1KiB", self.address, "mark=Nowhere", "property=java.class.path", "wait",
                             "mark=shop.Late", "sum=note")
        expected = self.java("-cp", "programs.jar:shop.jar", "Errand", "mark=shop.Late", "sum=note").lines
        running.read_line()
        class_path = running.read_line().split(":")
        self.evict_all()
        self.assertEqual([path for path in class_path if not os.path.isfile(path)], [])
        self.assertPrints(running.finish(), *expected)
        self.release("v2")
        self.assertRuns(self.errands("--cache-size", "1K"), "v2")
        self.assertEqual(self.copies_of(jar), [])


class Crowd(SharingScenario):
    def test_many_starts_fill_one_cache_at_once(self):
        self.release("v1", size=2_000_000)
        release = threading.Event()
        self.proxy.plan = spoil(snapshot=pause(None, release))
        runs = [self.spawn("--timeout", "600", self.address, *self.ERRANDS, way=way)
                for way in chosen(RUN, LAUNCHER) * 4]
        wait_until(lambda: self.proxy.count("snapshot") == len(runs), "all to start")
        release.set()
        self.assertEqual([run.finish() for run in runs], [(0, b"v1\nlib\n", "")] * len(runs))
        self.assertHoldsNoDraft()

    def test_starts_of_different_versions_evict_beside_each_other(self):
        urls = {f"v{number}": f"{self.address}@{self.release(f'v{number}', size=200_000)}" for number in range(3)}
        for _ in range(3):
            runs = [(mark, self.spawn("--cache-size", "1K", url, *self.ERRANDS, way=way))
                    for mark, url in urls.items() for way in chosen(RUN, LAUNCHER)]
            for mark, run in runs:
                self.assertEqual(run.finish(), (0, f"{mark}\nlib\n".encode(), ""))


@by(RUN_ARGFILE, LAUNCHER_ARGFILE)
class Promises(SharingScenario):
    def test_three_files_written_at_once_on_a_small_cache_all_start(self):
        urls = {f"v{number}": f"{self.address}@{self.release(f'v{number}', size=400_000)}" for number in range(3)}
        writers = [self.spawn("--cache-size", "500K", "--argfile", mark, url) for mark, url in urls.items()]
        self.assertEqual([writer.finish() for writer in writers], [(0, b"", "")] * 3)
        self.evict_all()
        for mark in urls:
            self.assertRuns(self.spawn_argfile(mark, *self.ERRANDS).finish(), mark)

    def test_a_running_java_keeps_its_jars_after_the_promise_has_run_out(self):
        self.release("v1")
        jar = (self.site.folder / "shop.jar").read_bytes()
        expected = self.java("-cp", "programs.jar:shop.jar", "Errand", "mark=shop.Late", "sum=note").lines
        self.assertPrints(self.spawn("--argfile", "shop.args", self.address).finish())
        running = self.spawn_argfile("shop.args", "property=file.separator", "wait", "mark=shop.Late", "sum=note")
        running.read_line()
        for path in self.cache.rglob("*"):  # A day passes.
            os.utime(path, (time.time(), path.stat().st_mtime - 86_400))
        self.evict_all()
        self.assertPrints(running.finish(), *expected)
        self.release("v2")
        self.assertRuns(self.errands("--cache-size", "1K"), "v2")
        self.assertEqual(self.copies_of(jar), [])


def overwrite(path, data):
    """Changes a file in place, under all its names, and leaves its time as failing hardware would."""
    before = path.stat()
    path.chmod(0o600)
    path.write_bytes(data)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@by_both_clients
class Damage(ShopScenario):
    DAMAGES = {"a flipped byte": lambda path: overwrite(path, flipped(path.read_bytes(), 0.5)),
               "cut short": lambda path: overwrite(path, path.read_bytes()[:path.stat().st_size // 2]),
               "emptied": lambda path: overwrite(path, b""),
               "deleted": lambda path: path.unlink()}

    def test_damage_to_any_file_changes_no_output(self):
        """The headers add a stub to the tree, and a copy of lib.jar without its Class-Path."""
        self.site.write("programs.jar", programs_jar({"Main-Class": "Errand", "Add-Opens": "java.base/java.lang"}))
        self.site.jar("lib.jar", self.LIBRARY, {"Class-Path": "/absent/other.jar"})
        self.release("v1")
        self.fill()
        paths = sorted(path.relative_to(self.cache) for path in self.cache.rglob("*") if path.is_file())
        self.assertGreaterEqual(len(paths), 7)
        for number, path in enumerate(paths):
            for name in in_turn(list(self.DAMAGES), number):
                with self.subTest(file=str(path), damage=name):
                    copy = self.new_cache()
                    subprocess.run(["cp", "--archive", self.cache, copy], check=True)  # It keeps the hard links.
                    self.DAMAGES[name](copy / path)
                    self.assertRuns(self.errands(cache=copy), "v1")

    def spoil_cached_jar(self, old, new):
        """Changes the last copy of these bytes in the cache's shop.jar."""
        original = (self.site.folder / "shop.jar").read_bytes()
        [path] = [path for path in self.files() if path.read_bytes() == original]
        overwrite(path, new.join(original.rsplit(old, 1)))

    def test_an_altered_class_resource_or_name_is_fetched_again_once(self):
        self.release("v1")
        self.fill()
        expected = self.java("-cp", "programs.jar:shop.jar", "Errand", "mark=shop.Late", "sum=note").lines
        for old, new in ((b"\x02v1", b"\x02v7"), (b"right", b"wrong"), (b"Late.class", b"Mate.class")):
            with self.subTest(old):
                self.spoil_cached_jar(old, new)
                for way in (self.way, *chosen(RUN_ARGFILE)):
                    self.assertPrints(self.launch(self.address, "mark=shop.Late", "sum=note", way=way), *expected)
                self.assertEqual(self.fetched("jars"), ["shop.jar"])

    def test_an_altered_jar_is_never_run_or_named_in_an_argfile_offline(self):
        self.release("v1")
        self.fill()
        self.spoil_cached_jar(b"\x02v1", b"\x02v7")
        self.proxy.go_down()
        for flags in ([], ["--argfile", "shop.args"]):
            self.assertFails(self.errands("--retries", "0", *flags), "shop.jar")
