"""The last release's launcher beside this one: its cache, this server, and descriptions from a later version."""

import json
import shutil

from support import released
from support.classfile import classes
from support.launcher import LauncherScenario
from support.proxy import spoil, stall
from support.publishing import sha256
from support.server import wait_until

STARTUP = ["Errand.class", "shop/Cart.class"]
ERRANDS = ["mark=shop.Cart", "mark=lib.Util"]


class UpgradeScenario(LauncherScenario):
    def setUp(self):
        self.old = released.launcher_jar()
        super().setUp()
        self.programs()
        # With such a Class-Path, --argfile caches a copy of the jar as well.
        self.site.jar("lib.jar", classes("lib", "lib.Util"), {"Class-Path": "../elsewhere/other.jar"})

    def release(self, mark, startup=None):
        self.site.jar("shop.jar", classes(mark, "shop.Cart"))
        return self.publish("programs.jar", "shop.jar", "lib.jar", startup=startup)

    def requests(self):
        return [(exchange.kind, exchange.reply.status) for exchange in self.proxy.take()]


class ReleasedCache(UpgradeScenario):
    def cached_files(self):
        """A file that is written again gets a new inode."""
        return {str(path.relative_to(self.cache)): (path.stat().st_ino, path.stat().st_mtime_ns)
                for path in self.cache.rglob("*") if path.is_file()}

    def test_it_opens_whole_online_and_offline_and_nothing_is_fetched_again(self):
        self.release("v1")
        self.classd("pin", self.url(), "stable")
        pinned = self.address + "@stable"
        self.assertPrints(self.launch(pinned, *ERRANDS, launcher=self.old), "v1", "lib")
        self.release("v2", STARTUP)
        self.fill(launcher=self.old)
        earlier = (self.site.folder / "filled.args").rename(self.site.folder / "earlier.args")
        files = self.cached_files()
        self.assertLessEqual({"jars", "packs", "starts", "standalone", "archives"},
                             {name.split("/")[1] for name in files})
        self.proxy.take()
        unused = shutil.copytree(self.cache, self.new_cache())

        self.assertPrints(self.launch(pinned, *ERRANDS), "v1", "lib")
        self.assertPrints(self.launch(self.address, *ERRANDS), "v2", "lib")
        self.fill()
        self.assertEqual(self.requests(), [("snapshot", 304)] * 3)
        self.assertPrints(self.java(f"@{earlier}", *ERRANDS), "v2", "lib")

        self.proxy.go_down()
        self.assertPrints(self.launch(pinned, *ERRANDS, cache=unused), "v1", "lib")
        for flags in ([], ["--lazy"]):
            self.assertPrints(self.launch(*flags, self.address, *ERRANDS, cache=unused), "v2", "lib")
        self.assertEqual({name: file for name, file in self.cached_files().items() if "/trees/" not in name}, files)

    def test_its_pack_starts_the_application_offline_without_any_jar(self):
        self.release("v1", STARTUP)
        self.proxy.plan = spoil(jars=stall())
        running = self.spawn("--timeout", "600", self.address, "mark=shop.Cart", "wait", launcher=self.old)
        wait_until(lambda: list(self.cache.glob("v1/starts/[!.]*")), "the pack to be cached")
        self.assertPrints(running.finish(), "v1")
        self.assertEqual(list(self.cache.glob("v1/jars/*/*.jar")), [])
        self.proxy.go_down()
        self.assertPrints(self.launch("--lazy", self.address, "mark=shop.Cart"), "v1")


class ReleasedLauncher(UpgradeScenario):
    def test_it_starts_the_current_snapshot_a_pin_and_an_id(self):
        first = self.release("v1", STARTUP)
        self.classd("pin", self.url(), "stable")
        self.release("v2")
        for suffix, mark in (("@stable", "v1"), ("", "v2"), (f"@{first[:12]}/app", "v1")):
            done = self.launch(self.address + suffix, *ERRANDS, launcher=self.old)
            self.assertPrints(done, mark, "lib")
            self.assertEqual(done.messages, "")
        self.assertIn(("packs", 200), self.requests())

    def test_it_writes_an_argfile_and_can_go_back_to_a_cache_of_this_launcher(self):
        self.release("v1", STARTUP)
        self.fill()
        self.proxy.take()
        self.assertPrints(self.launch("--argfile", "shop.args", self.address, launcher=self.old))
        self.assertEqual(self.requests(), [("snapshot", 304), ("packs", 200)])
        self.assertPrints(self.java("@shop.args", *ERRANDS), "v1", "lib")

    def test_it_starts_offline_from_a_cache_that_holds_a_signature(self):
        self.release("v1")
        key = self.site.write("release.pub", self.classd("key", "release.key"))
        self.classd("sign", self.url(), "--sign", "release.key")
        self.fill("--trust", key)
        self.proxy.go_down()
        self.assertPrints(self.launch(self.address, *ERRANDS, launcher=self.old), "v1", "lib")
        self.assertPrints(self.launch("--trust", key, self.address, *ERRANDS), "v1", "lib")


class LaterDescriptions(UpgradeScenario):
    """The proxy stands for a later server. The cache holds a snapshot that a launcher could fall back on."""

    def setUp(self):
        super().setUp()
        self.release("v1")
        self.assertPrints(self.launch(self.address, *ERRANDS), "v1", "lib")
        self.description = self.server.get("/ns/shop/_snapshot").json()

    def serve(self, **keys):
        body = json.dumps({**self.description, **keys}).encode()
        head = f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\nClassd-Snapshot: {sha256(body)}\r\n\r\n"
        self.proxy.plan = spoil(snapshot=lambda exchange: exchange.client.sendall(head.encode() + body))

    def assertRefuses(self, cause, *args, **options):
        self.proxy.take()
        done = self.launch(*args, self.address, *ERRANDS, **options)
        self.assertFailsLoudly(done, cause)
        self.assertEqual((done.output, len(done.stderr.splitlines())), (b"", 1), done)
        self.assertEqual(self.proxy.count("snapshot"), 1)

    def test_a_feature_that_the_launcher_lacks_is_refused_by_name(self):
        self.serve(format=2, requires=["teleport", "time\ntravel"], loaders={"of": "another shape"})
        cause = r"requires teleport, time\?travel, which this launcher lacks; upgrade the launcher"
        self.assertRefuses(cause)
        self.assertRefuses(cause, cache=self.new_cache())
        self.assertRefuses(cause, "--argfile", "shop.args")
        self.assertFalse((self.site.folder / "shop.args").exists())

    def test_a_newer_format_and_a_wrong_list_are_refused(self):
        for cause, keys in (("format 3, which is newer.*upgrade the launcher", {"format": 3, "requires": 7}),
                            ('wrong "requires"', {"format": 2}),
                            ('wrong "requires"', {"format": 2, "requires": []}),
                            ('wrong "requires"', {"format": 2, "requires": [7]}),
                            ("requires teleport", {"format": 1, "requires": ["teleport"]})):
            with self.subTest(keys):
                self.serve(**keys)
                self.assertRefuses(cause)

    def test_the_released_launcher_refuses_format_2_though_it_ignores_a_new_key(self):
        self.serve(format=2, requires=["teleport"], teleport=True)
        self.assertRefuses("format 2.*newer one", launcher=self.old)
        self.serve(teleport=True)
        self.assertPrints(self.launch(self.address, *ERRANDS, launcher=self.old), "v1", "lib")
