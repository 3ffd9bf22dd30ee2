"""The launcher against a server that is gone, refuses, or speaks https; and each fault of a link on its own."""

import gzip
import random

from support import jdks
from support.certificates import Authority
from support.classfile import classes
from support.launcher import LauncherScenario
from support.proxy import flip, reset, rewrite, shorten, spoil, stall, status, truncate
from support.publishing import token_entry

STARTUP = ["Errand.class", "shop/Cart.class"]
ERRANDS = ["mark=shop.Cart", "mark=lib.Util"]
TOKEN = "reader-token-of-the-scenarios"


def forge(old, new):
    """A fault that changes what a pack holds, and leaves it valid gzip."""
    return rewrite(lambda body: gzip.compress(gzip.decompress(body).replace(old, new)))


class NetworkScenario(LauncherScenario):
    def setUp(self):
        super().setUp()
        self.sources = [self.programs().name, self.site.jar("shop.jar", classes("v1", "shop.Cart")).name,
                        self.site.jar("lib.jar", classes("lib", "lib.Util")).name]
        self.snapshot = self.publish(*self.sources, startup=STARTUP)

    def errands(self, *options, url=None, **more):
        return self.launch(*options, url or self.address, *ERRANDS, **more)

    def serve_copy(self, *args, tls=None, **settings):
        """Another server with the same snapshot."""
        config = self.site.config({"shop": {"app": {"path": self.sources, "startup": "startup.txt"}}}, **settings)
        return self.site.serve("--config", config, *args, tls=tls)


class Outages(NetworkScenario):
    def test_a_warm_cache_starts_without_using_up_its_retries_and_says_so(self):
        self.assertEqual(self.errands(), (0, b"v1\nlib\n", ""))
        self.fill()
        for name, fault in {"503": status(503), "502": status(502), "reset": reset(), "stall": stall()}.items():
            with self.subTest(name):
                self.proxy.take()
                self.proxy.plan = lambda exchange: fault
                done = self.errands("--timeout", "1", "--retries", "9")
                self.assertPrints(done, "v1", "lib")
                self.assertMentions(done.messages, "cache", self.snapshot[:12])
                self.assertLessEqual(len(self.fetched("snapshot")), 3)

    def test_an_empty_cache_fails_with_the_address_and_the_cause(self):
        self.proxy.go_down()
        for jdk in jdks.all_jdks():
            done = self.errands("--retries", "1", jdk=jdk)
            self.assertFailsLoudly(done, "refused")
            self.assertIn(self.proxy.url.removeprefix("http://"), done.messages)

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

    def test_a_failure_that_the_application_swallows_is_still_reported(self):
        self.start_from_the_pack_alone()
        self.assertRegex(self.launch("--retries", "0", self.address, "swallow=lib.Util").messages, "lib.jar.*refused")

    def test_a_version_that_never_arrived_does_not_displace_the_last_good_one(self):
        self.fill()
        self.site.jar("shop.jar", classes("v2", "shop.Cart"))
        self.publish(*self.sources)
        self.proxy.plan = spoil(jars=status(503), packs=status(503))
        self.assertIn("503", self.errands("--retries", "0").messages)
        self.proxy.go_down()
        self.assertPrints(self.errands("--retries", "0"), "v1", "lib")

    def test_a_version_without_its_main_class_does_not_displace_the_last_good_one(self):
        self.fill()
        self.publish("--main", "Absent", *self.sources)
        self.assertIn("no main class", self.errands().messages)
        self.proxy.go_down()
        self.assertPrints(self.errands("--retries", "0"), "v1", "lib")

    def test_another_namespace_or_server_never_starts_from_this_ones_cache(self):
        self.fill()
        other = self.new_proxy()
        self.proxy.go_down()
        other.go_down()
        for url in (f"{self.proxy.url}/ns/other", f"{other.url}/ns/shop"):
            self.assertFailsLoudly(self.errands("--retries", "0", url=url), "refused")

    def test_a_deleted_namespace_is_an_answer_and_not_an_outage(self):
        self.fill()
        self.classd("delete", self.url())
        self.proxy.take()
        done = self.errands()
        self.assertFailsLoudly(done, "namespace")
        self.assertEqual((done.lines, self.fetched("snapshot")), ([], ["_snapshot"]))

    def test_an_unknown_loader_or_snapshot_is_named(self):
        self.fill()
        self.assertFailsLoudly(self.errands(url=self.address + "/reports"), "reports")
        self.assertFailsLoudly(self.errands(url=self.address + "@0123456789ab"), "0123456789ab")


class Faults(NetworkScenario):
    # Each with what an error about it has to say.
    FAULTS = {"503": (status(503), "503"),
              "reset": (reset(0.5), "reset"),
              "stall": (stall(0.5), "timed? ?out"),
              "truncation": (truncate(0.5), "ended|short|truncated|premature"),
              "a flipped byte": (flip(0.5), "sha-?256|digest|damaged|corrupt"),
              "a short body": (shorten(0.5), "sha-?256|digest|damaged|corrupt|ended|short|truncated")}

    def test_one_fault_in_every_kind_of_request_is_retried(self):
        for name, (fault, _) in self.FAULTS.items():
            with self.subTest(name):
                self.proxy.plan = spoil(times=1, snapshot=fault, packs=fault, jars=fault)
                self.assertPrints(self.errands("--timeout", "0.5", cache=self.new_cache()), "v1", "lib")

    def test_a_lasting_fault_is_named(self):
        for name, (fault, cause) in self.FAULTS.items():
            for kinds in (["snapshot"], ["jars"], ["packs", "jars"]):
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

    def test_another_snapshot_is_never_taken_for_the_id_in_the_url(self):
        self.site.jar("shop.jar", classes("v2", "shop.Cart"))
        self.publish(*self.sources)
        other = self.server.get("/ns/shop/_snapshot")

        def swap(exchange):
            if exchange.kind == "snapshot":
                exchange.reply = other

        self.proxy.plan = swap
        for wanted in (self.snapshot, self.snapshot[:12]):
            self.assertFailsLoudly(self.errands("--retries", "0", url=f"{self.address}@{wanted}"), "sha-?256|digest|id")

    def test_retries_are_counted(self):
        self.proxy.plan = spoil(snapshot=status(503))
        self.assertFailsLoudly(self.errands("--retries", "2"), "503")
        self.assertEqual(len(self.fetched("snapshot")), 3)


class Mirrors(NetworkScenario):
    def test_mirrors_are_tried_in_turn_when_the_server_is_gone(self):
        gone = self.new_proxy()
        gone.go_down()
        self.proxy.go_down()
        mirrors = ["--mirror", gone.url + "/ns/shop", "--mirror", self.serve_copy().url + "/ns/shop"]
        self.assertPrints(self.errands("--retries", "0", *mirrors), "v1", "lib")

    def test_a_mirror_is_left_alone_while_the_server_answers(self):
        mirror = self.new_proxy()
        self.assertPrints(self.errands("--mirror", mirror.url + "/ns/shop"), "v1", "lib")
        self.assertEqual(mirror.take(), [])

    def test_a_mirror_that_is_ahead_supplies_the_version_that_the_run_began_with(self):
        self.proxy.upstream = self.serve_copy().port
        self.site.jar("shop.jar", classes("v2", "shop.Cart"))
        self.publish(*self.sources)
        self.proxy.plan = spoil(packs=flip(0.5), jars=flip(0.5))
        self.assertPrints(self.errands("--mirror", self.url()), "v1", "lib")


class Access(NetworkScenario):
    def protect(self):
        self.proxy.upstream = self.serve_copy(tokens=[token_entry("fleet", TOKEN, read=["shop"]),
                                                      token_entry("other", "other-token", read=["other"])]).port

    def test_a_token_reaches_neither_a_message_nor_the_cache(self):
        self.protect()
        for url, env in ((self.address, {"CLASSD_TOKEN": TOKEN}), (f"{self.proxy.url}/t/{TOKEN}/ns/shop", {})):
            with self.subTest(url):
                self.cache, self.proxy.plan = self.new_cache(), spoil(jars=status(503))
                failed = self.errands("--retries", "0", url=url, env=env)
                self.assertFailsLoudly(failed, "503")
                self.proxy.plan = None
                self.assertPrints(self.errands(url=url, env=env), "v1", "lib")
                self.proxy.plan = spoil(snapshot=reset())
                offline = self.errands(url=url, env=env)
                self.assertIn("cache", offline.messages)
                self.assertNotIn(TOKEN, failed.stderr + offline.stderr)
                for path in self.cache.rglob("*"):
                    self.assertNotIn(TOKEN.encode(), path.read_bytes() if path.is_file() else b"", path)
                    self.assertNotIn(TOKEN, path.name)

    def test_a_token_that_no_header_can_hold_is_not_echoed(self):
        self.protect()
        done = self.errands(env={"CLASSD_TOKEN": f"{TOKEN}\nsecond line"})
        self.assertNotEqual(done.status, 0)
        self.assertRegex(done.messages, "(?i)token")
        self.assertNotIn(TOKEN, done.stderr)

    def test_a_refusal_is_neither_retried_nor_answered_from_the_cache(self):
        self.protect()
        self.fill(env={"CLASSD_TOKEN": TOKEN})
        for token, code in ((None, "401"), ("revoked-token", "401"), ("other-token", "40[13]")):
            with self.subTest(token):
                self.proxy.take()
                done = self.errands(env={"CLASSD_TOKEN": token} if token else {})
                self.assertFailsLoudly(done, code)
                self.assertEqual((done.lines, self.fetched("snapshot")), ([], ["_snapshot"]))
                self.assertNotIn(token or TOKEN, done.stderr)

    def test_a_redirect_does_not_carry_the_token_to_another_server(self):
        elsewhere = self.new_proxy()
        self.proxy.plan = lambda exchange: status(302, f"Location: {elsewhere.url}{exchange.path}")
        self.errands("--retries", "0", env={"CLASSD_TOKEN": TOKEN})
        self.assertIn("authorization", self.proxy.take()[0].headers)
        self.assertEqual([each.path for each in elsewhere.take() if "authorization" in each.headers], [])

    def test_https_works_with_a_trusted_certificate_and_names_an_untrusted_one(self):
        authority = Authority()
        certificate, key = authority.issue("classd")
        url = self.serve_copy("--tls-cert", certificate, "--tls-key", key, tls=authority.context()).url + "/ns/shop"
        self.assertTrue(url.startswith("https://"))
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major):
                done = self.errands(url=url, jdk=jdk, jvm_options=authority.jvm_options, cache=self.new_cache())
                self.assertPrints(done, "v1", "lib")
        self.assertFailsLoudly(self.errands("--retries", "0", url=url), "certif")
        misnamed = self.errands("--retries", "0", url=url.replace("127.0.0.1", "localhost"),
                                jvm_options=authority.jvm_options)
        self.assertFailsLoudly(misnamed, "certif|name")
