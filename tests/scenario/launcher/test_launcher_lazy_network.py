"""The launcher with --lazy against a server that is gone, and each fault of a link on its own."""

import gzip
import random

from support.classfile import classes
from support.launcher import LauncherScenario
from support.proxy import LINK_FAULTS, rewrite, spoil, stall, status, truncate

STARTUP = ["Errand.class", "shop/Cart.class"]
ERRANDS = ["mark=shop.Cart", "mark=lib.Util"]


def forge(old, new):
    """A fault that changes what a pack holds, and leaves it valid gzip."""
    return rewrite(lambda body: gzip.compress(gzip.decompress(body).replace(old, new)))


class NetworkScenario(LauncherScenario):
    flags = ["--lazy"]

    def setUp(self):
        super().setUp()
        self.sources = [self.programs().name, self.site.jar("shop.jar", classes("v1", "shop.Cart")).name,
                        self.site.jar("lib.jar", classes("lib", "lib.Util")).name]
        self.publish(*self.sources, startup=STARTUP)

    def errands(self, *options, url=None, **more):
        return self.launch(*options, url or self.address, *ERRANDS, **more)


class Outages(NetworkScenario):
    def start_from_the_pack_alone(self):
        self.proxy.plan = spoil(jars=stall())
        self.assertPrints(self.launch(self.address, "mark=shop.Cart"), "v1")
        self.proxy.go_down()

    def test_a_jar_that_never_reached_the_cache_fails_by_name(self):
        self.start_from_the_pack_alone()
        for errand in ("mark=lib.Util", "sum=lib/Util.class"):
            done = self.launch("--retries", "0", self.address, "mark=shop.Cart", errand)
            self.assertFailsLoudly(done, "lib.jar.*refused")
            self.assertEqual(done.lines, ["v1"])

    def test_a_start_without_lazy_names_it_when_the_cache_has_only_the_pack(self):
        self.start_from_the_pack_alone()
        self.assertFailsLoudly(self.launch("--retries", "0", self.address, flags=()), "refused.*--lazy")

    def test_a_failure_that_the_application_swallows_is_still_reported(self):
        self.start_from_the_pack_alone()
        self.assertRegex(self.launch("--retries", "0", self.address, "swallow=lib.Util").messages, "lib.jar.*refused")

    def test_a_version_without_its_main_class_does_not_displace_the_last_good_one(self):
        self.fill()
        self.publish("--main", "Absent", *self.sources)
        self.assertIn("no main class", self.errands().messages)
        self.proxy.go_down()
        self.assertPrints(self.errands("--retries", "0"), "v1", "lib")


class Faults(NetworkScenario):
    def test_one_fault_in_every_kind_of_request_is_retried(self):
        for name, (fault, _) in LINK_FAULTS.items():
            with self.subTest(name):
                self.proxy.plan = spoil(times=1, snapshot=fault, packs=fault, jars=fault)
                self.assertPrints(self.errands("--timeout", "0.5", cache=self.new_cache()), "v1", "lib")

    def test_a_lasting_fault_is_named(self):
        for name, (fault, cause) in LINK_FAULTS.items():
            for kinds in (["jars"], ["packs", "jars"]):
                with self.subTest(name, kinds=kinds):
                    self.proxy.plan = spoil(**dict.fromkeys(kinds, fault))
                    done = self.errands("--timeout", 0.5 if name == "stall" else 60, "--retries", "0",
                                        cache=self.new_cache())
                    self.assertFailsLoudly(done, cause)

    def test_whole_jars_stand_in_for_a_pack_that_never_arrives(self):
        for fault in (status(503), status(404), truncate(0.5)):
            self.proxy.plan = spoil(packs=fault)
            self.assertPrints(self.errands("--retries", "0", cache=self.new_cache()), "v1", "lib")

    def test_a_pack_that_is_good_gzip_of_other_bytes_is_never_used(self):
        for old, new in ((b"\x02v1", b"\x02v7"), (b"shop/Cart.class", b"shop/Dart.class")):
            self.proxy.plan = spoil(packs=forge(old, new), jars=status(503))
            done = self.launch("--retries", "0", self.address, "mark=shop.Cart", cache=self.new_cache())
            self.assertFailsLoudly(done, "sha-?256|digest|503")
            self.assertEqual(done.lines, [])

    def test_a_late_block_of_a_pack_is_checked_too(self):
        self.site.jar("big.jar", {"big": random.Random(0).randbytes(300_000)})
        self.publish(*self.sources, "big.jar", startup=["Errand.class", "big", "shop/Cart.class"])
        self.proxy.plan = spoil(packs=forge(b"\x02v1", b"\x02v7"))
        self.assertPrints(self.errands("--retries", "0"), "v1", "lib")
