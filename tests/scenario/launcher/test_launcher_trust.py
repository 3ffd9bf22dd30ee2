"""The launcher with trusted keys. openssl makes the keys and the signatures, and the proxy serves those."""

import base64
import os
import shutil
import zlib

from support import jdks
from support.classfile import classes
from support.launcher import LauncherScenario
from support.proxy import spoil, stall, status
from support.publishing import sha256
from support.signing import RSA, offer, pair, public_der, signed_by_openssl

ZEROS = bytes.fromhex("3006020100020100")


def key(name):
    return pair(name, RSA) if name == "rsa" else pair(name)


def public(name):
    return key(name).public.read_bytes()


def signature(name, snapshot, namespace="shop", value=None):
    made = signed_by_openssl(key(name), namespace, snapshot)
    return {**made, "signature": base64.b64encode(value).decode()} if value else made


class TrustScenario(LauncherScenario):
    def setUp(self):
        super().setUp()
        self.programs()
        self.ours, self.theirs = (self.site.write(f"{name}.pub", public(name)) for name in ("ours", "theirs"))
        self.id = self.release("v1")
        self.offer(signature("ours", self.id))

    def release(self, mark, *flags):
        self.site.jar("shop.jar", classes(mark, "shop.Cart"))
        return self.publish(*flags, "programs.jar", "shop.jar", startup=["Errand.class", "shop/Cart.class"])

    def offer(self, *signatures, proxy=None):
        (proxy or self.proxy).plan = spoil(signatures=offer(*signatures))

    def cart(self, *flags, trust=None, url=None, **more):
        return self.launch("--trust", trust or self.ours, *flags, url or self.address, "mark=shop.Cart", **more)

    def kinds(self):
        return [exchange.kind for exchange in self.proxy.take()]

    def assertRefuses(self, outcome, cause, snapshot=None):
        self.assertFailsLoudly(outcome, f"snapshot {(snapshot or self.id)[:12]} of namespace shop: .*{cause}")
        self.assertEqual(outcome.lines, [])


class Signatures(TrustScenario):
    def test_each_jdk_takes_both_kinds_of_key_and_no_zeros(self):
        both = self.site.write("both.pub", public("ours") + public("rsa"))
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major):
                for name in ("ours", "rsa"):
                    self.offer(signature("ours", self.id, value=ZEROS), signature(name, self.id))
                    self.assertPrints(self.cart(trust=both, jdk=jdk, cache=self.new_cache()), "v1")
                self.offer(signature("ours", self.id, value=ZEROS), signature("rsa", self.id, value=bytes(256)))
                self.assertRefuses(self.cart(trust=both, jdk=jdk), "is false")

    def test_a_refusal_names_its_cause_and_nothing_is_fetched_or_remembered(self):
        elsewhere = signature("ours", self.id, "staging")
        archive = {**signature("ours", self.id), "archive": {"name": "a", "sha256": "0" * 64}}
        for cause, offered in (("not signed", []), ("not signed", [7, archive, signature("ours", "0" * 64)]),
                               ("only by keys that are not trusted", [signature("theirs", self.id)]),
                               ("another namespace", [elsewhere]), ("is false", [{**elsewhere, "namespace": "shop"}])):
            with self.subTest(cause):
                self.offer(*offered)
                self.assertRefuses(self.cart(), cause)
                self.assertEqual(self.kinds(), ["snapshot", "signatures"])
        self.assertEqual([path for path in self.cache.rglob("*") if path.is_file()], [])

    def test_a_server_that_cannot_give_signatures_is_no_reason_to_run(self):
        self.fill()
        self.proxy.plan = spoil(signatures=status(503))
        done = self.cart("--retries", "0")
        self.assertFailsLoudly(done, f"signatures of snapshot {self.id[:12]}.*503")
        self.assertEqual(done.lines, [])

    def test_a_mirror_of_another_name_needs_a_signature_for_the_users_namespace(self):
        self.assertEqual(self.publish("programs.jar", "shop.jar", startup=["Errand.class", "shop/Cart.class"],
                                      to="copy"), self.id)
        mirror = self.new_proxy()
        self.proxy.go_down()
        self.offer(signature("ours", self.id, "copy"), proxy=mirror)
        self.assertRefuses(self.cart("--mirror", f"{mirror.url}/ns/copy"), "another namespace")
        self.offer(signature("ours", self.id), proxy=mirror)
        self.assertPrints(self.cart("--mirror", f"{mirror.url}/ns/copy"), "v1")


class Ways(TrustScenario):
    def test_a_lazy_start_and_a_program_are_checked_on_each_jdk(self):
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major):
                self.cache = self.new_cache()
                self.assertRefuses(self.cart("--lazy", trust=self.theirs, jdk=jdk), "not trusted")
                self.assertEqual(list(self.cache.glob("v1/packs/*")), [])
                self.assertPrints(self.cart("--lazy", jdk=jdk), "v1")
                self.assertRefuses(self.embed(self.theirs, jdk=jdk), "not trusted")
                self.assertPrints(self.embed(self.theirs, self.ours, jdk=jdk), "v1")

    def test_a_lazy_start_verifies_offline_with_only_its_pack_and_asks_once_when_warm(self):
        self.proxy.plan = spoil(signatures=offer(signature("ours", self.id)), jars=stall())
        self.assertPrints(self.cart("--lazy"), "v1")
        self.proxy.take()
        self.assertPrints(self.cart("--lazy"), "v1")
        self.assertEqual([kind for kind in self.kinds() if kind != "jars"], ["snapshot"])
        self.proxy.go_down()
        self.assertPrints(self.cart("--lazy"), "v1")
        self.assertPrints(self.embed("lazy", self.ours), "v1")
        self.assertRefuses(self.cart("--lazy", "--retries", "0", trust=self.theirs), "cache has no signature")

    def test_the_variable_counts_unless_a_file_is_named(self):
        env = {"CLASSD_TRUST": self.theirs}
        self.assertRefuses(self.launch(self.address, "mark=shop.Cart", env=env), "not trusted")
        self.assertRefuses(self.embed("lazy", env=env), "not trusted")
        self.assertPrints(self.embed("lazy", self.ours, env=env), "v1")
        self.assertPrints(self.cart("--trust", self.site.write("rsa.pub", public("rsa")), env=env), "v1")
        for done in (self.launch(self.address, env={"CLASSD_TRUST": ""}), self.embed(env={"CLASSD_TRUST": ""})):
            self.assertFailsLoudly(done, "CLASSD_TRUST is empty")

    def test_no_jvm_option_reaches_a_child_or_an_argfile_unsigned(self):
        second = self.release("v2", "--jvm-option", "-Xloggc:gc.log")
        self.assertRefuses(self.cart(), "not signed", second)
        self.assertRefuses(self.cart("--argfile", "shop.args"), "not signed", second)
        self.assertEqual([*self.site.folder.glob("gc.log"), *self.site.folder.glob("shop.args")], [])
        self.offer(signature("ours", second))
        self.assertEqual(self.cart().lines[-1], "v2")
        self.assertTrue((self.site.folder / "gc.log").exists())


class Cached(TrustScenario):
    def test_a_warm_start_asks_once_and_a_refused_version_leaves_the_last_one_for_an_outage(self):
        self.assertPrints(self.cart(), "v1")
        self.proxy.take()
        self.assertPrints(self.cart(), "v1")
        self.assertEqual(self.kinds(), ["snapshot"])
        second = self.release("v2")
        self.assertRefuses(self.cart(), "not signed", second)
        self.proxy.go_down()
        for flags in ([], ["--lazy"]):
            self.assertPrints(self.cart(*flags), "v1")
        self.assertPrints(self.embed(self.ours), "v1")

    def test_a_cache_filled_without_that_key_proves_nothing(self):
        self.offer(signature("theirs", self.id))
        self.assertPrints(self.cart(trust=self.theirs), "v1")
        self.assertRefuses(self.cart(), "not trusted")
        plain = self.new_cache()
        self.fill(cache=plain)
        self.proxy.go_down()
        for cache in (self.cache, plain):
            self.assertRefuses(self.cart("--retries", "0", cache=cache), "cache has no signature.*refused")

    def test_a_kept_signature_is_verified_at_every_start_and_mended(self):
        self.assertPrints(self.cart(), "v1")
        [kept] = self.cache.glob("v1/trees/*/signatures-1/*")
        self.assertEqual(kept.name, "shop-" + sha256(public_der(key("ours"))))
        kept.write_bytes(base64.b64decode(signature("ours", self.id, "staging")["signature"]))
        damaged = shutil.copytree(self.cache, self.new_cache())
        self.assertPrints(self.cart(), "v1")
        self.proxy.go_down()
        self.assertPrints(self.cart(), "v1")
        self.assertRefuses(self.cart("--retries", "0", cache=damaged), "cache has no signature")

    def test_a_cached_description_must_hash_to_the_id_that_was_signed(self):
        self.assertPrints(self.cart(), "v1")
        second = self.release("v2")
        self.fill()
        [last] = self.cache.glob("v1/starts/*")
        body = last.read_bytes().partition(b"\n")[2].replace(second.encode(), self.id.encode())
        last.write_bytes(b"%x\n%s" % (zlib.crc32(body), body))
        self.proxy.go_down()
        done = self.cart("--lazy", "--retries", "0")
        self.assertFailsLoudly(done, "cannot fetch the snapshot")
        self.assertEqual(done.lines, [])
        self.assertPrints(self.launch("--lazy", self.address, "mark=shop.Cart"), "v2")  # The file was well formed.


class KeyFiles(TrustScenario):
    def test_a_pipe_will_do_though_another_jvm_verifies(self):
        source, sink = os.pipe()
        os.write(sink, public("ours").decode().encode("utf-16"))
        os.close(sink)
        with open(source):
            self.assertPrints(self.cart(trust=f"/dev/fd/{source}", pass_fds=[source]), "v1")

    def test_an_unusable_file_stops_each_kind_of_start_even_beside_a_good_one(self):
        bad = self.site.write("bad.pem", public("theirs")[:-30])
        for done in (self.cart("--trust", bad), self.cart("--lazy", "--trust", bad), self.embed(self.ours, bad),
                     self.embed("lazy", self.ours, bad)):
            self.assertFailsLoudly(done, "bad.pem: .*cut short")
        self.assertEqual(self.proxy.take(), [])
