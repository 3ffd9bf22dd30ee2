"""classd run with trusted keys: online, from a mirror and from its cache."""

import base64
import shutil
import zlib

from support import jdks
from support.classfile import classes
from support.clients import RUN_ARGFILE, ShopScenario
from support.proxy import rewrite, spoil, status
from support.signing import RSA, offer, pair, signed_by_openssl
from support.training import SubjectScenario


class TrustScenario(ShopScenario):
    def setUp(self):
        super().setUp()
        self.ours, self.theirs = pair("ours"), pair("theirs", RSA)
        self.first = self.release("v1", "--sign", self.ours.private)

    def trusting(self, *flags, key=None, **more):
        return self.errands("--trust", (key or self.ours).public, *flags, **more)

    def kinds(self):
        return [exchange.kind for exchange in self.proxy.take()]

    def assertRefuses(self, outcome, cause, snapshot=None):
        self.assertFailsInOneLine(outcome, f"snapshot {(snapshot or self.first)[:12]} of namespace shop: .*{cause}")


class Online(TrustScenario):
    def test_cold_warm_and_offline_on_each_jdk(self):
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major):
                self.cache, self.proxy.plan = self.new_cache(), None
                self.proxy.take()
                self.assertEqual(self.trusting(jdk=jdk), (0, b"v1\nlib\n", ""))
                self.assertEqual(self.kinds(), ["snapshot", "signatures", "jars", "jars", "jars"])
                self.assertRuns(self.trusting(jdk=jdk, way=RUN_ARGFILE), "v1")
                self.assertEqual(self.kinds(), ["snapshot"])
                self.proxy.plan = spoil(snapshot=status(503))
                self.assertRuns(self.trusting("--retries", "0", jdk=jdk), "v1")

    def test_a_refusal_writes_no_argfile_and_caches_nothing(self):
        self.assertRefuses(self.trusting(key=self.theirs, way=RUN_ARGFILE), "not trusted")
        self.assertEqual((self.kinds(), self.files()), (["snapshot", "signatures"], []))

    def test_a_pin_and_an_id_need_the_signature_too(self):
        second = self.release("v2")
        self.classd("pin", self.url(), "next")
        for selector in ("next", second):
            self.assertRefuses(self.trusting(url=f"{self.address}@{selector}"), "not signed", second)
        self.assertRuns(self.trusting(url=f"{self.address}@{self.first}"), "v1")
        self.classd("sign", self.url("shop@next"), "--sign", self.ours.private)
        self.assertRuns(self.trusting(url=f"{self.address}@next"), "v2")

    def test_a_canary_needs_the_signature_too_and_starts_again_offline(self):
        self.site.jar("shop.jar", classes("v2", "shop.Cart"))
        second = self.publish(*self.SOURCES, to="shop@next")
        self.classd("canary", self.url(), "next", "100")
        self.assertRefuses(self.trusting(), "not signed", second)
        self.classd("sign", self.url("shop@next"), "--sign", self.ours.private)
        self.assertRuns(self.trusting(), "v2")
        self.proxy.go_down()
        self.assertRuns(self.trusting(), "v2")

    def test_signatures_that_cannot_be_had_are_no_reason_to_run(self):
        self.fill()
        for fault, cause in ((status(503), "503"), (status(404, "Classd-Error: 1"), "404"),
                             (rewrite(lambda body: b"<html>"), "not a list of signatures"),
                             (rewrite(lambda body: b" " * (3 << 20) + body), "too large")):
            with self.subTest(cause):
                self.proxy.plan = spoil(signatures=fault)
                self.assertRefuses(self.trusting("--retries", "0"), f"cannot fetch its signatures.*{cause}")

    def test_a_signature_of_zeros_is_false_and_hides_no_true_one(self):
        zeros = [{**signed_by_openssl(key, "shop", self.first), "signature": base64.b64encode(value).decode()}
                 for key, value in ((self.ours, bytes.fromhex("3006020100020100")), (self.theirs, bytes(256)))]
        self.proxy.plan = spoil(signatures=offer(*zeros))
        self.assertRefuses(self.trusting("--trust", self.theirs.public), "is false")
        self.proxy.plan = spoil(signatures=offer(*zeros, signed_by_openssl(self.theirs, "shop", self.first)))
        self.assertRuns(self.trusting("--trust", self.theirs.public), "v1")

    def test_a_mirror_of_another_name_needs_a_signature_for_the_users_namespace(self):
        self.assertEqual(self.publish("--sign", self.ours.private, *self.SOURCES, to="copy"), self.first)
        mirror = self.new_proxy()
        self.proxy.go_down()
        self.assertRefuses(self.trusting("--mirror", f"{mirror.url}/ns/copy"), "for the namespace copy, not for shop")
        mirror.reroute = lambda path: path.replace("/ns/copy", "/ns/shop")
        self.assertRuns(self.trusting("--mirror", f"{mirror.url}/ns/copy"), "v1")

    def test_a_key_is_rotated(self):
        both = self.site.write("both.pub", self.ours.public.read_bytes() + self.theirs.public.read_bytes())
        self.assertRuns(self.errands("--trust", both), "v1")
        self.assertRuns(self.trusting("--trust", self.ours.public, key=self.theirs), "v1")
        self.assertRefuses(self.trusting(key=self.theirs), "not trusted")
        self.classd("sign", self.url(), "--sign", self.theirs.private)
        self.assertRuns(self.trusting(key=self.theirs), "v1")
        second = self.release("v2", "--sign", self.theirs.private)
        self.assertRuns(self.errands("--trust", both), "v2")
        self.assertRefuses(self.trusting(), "not trusted", second)

    def test_the_variable_counts_unless_a_file_is_named(self):
        env = {"CLASSD_TRUST": self.theirs.public}
        self.assertRefuses(self.errands(env=env), "not trusted")
        self.assertRuns(self.trusting(env=env), "v1")

    def test_an_empty_name_does_not_turn_the_check_off(self):
        for done, cause in ((self.errands(env={"CLASSD_TRUST": ""}), "CLASSD_TRUST is empty"),
                            (self.errands("--trust", ""), "--trust needs a value")):
            self.assertEqual((done.status, done.output), (2, b""))
            self.assertIn(cause, done.stderr)
        self.assertEqual(self.kinds(), [])


class Cached(TrustScenario):
    def test_a_refused_version_neither_falls_back_nor_displaces_the_last_good_one(self):
        self.assertRuns(self.trusting(), "v1")
        second = self.release("v2")
        self.assertRefuses(self.trusting(), "not signed", second)
        self.proxy.go_down()
        self.assertRuns(self.trusting(), "v1")
        self.assertFails(self.trusting("--fresh", "--retries", "0"), "--fresh forbids")

    def test_a_cache_that_was_filled_without_that_key_proves_nothing(self):
        self.assertRuns(self.trusting(), "v1")
        plain = self.new_cache()
        self.fill(cache=plain)
        self.proxy.go_down()
        self.assertRefuses(self.trusting("--retries", "0", key=self.theirs), "not trusted")
        self.assertRefuses(self.trusting("--retries", "0", cache=plain), "the cache has no signature")

    def test_a_signature_that_was_kept_for_another_namespace_does_not_count(self):
        self.assertRuns(self.trusting(), "v1")
        self.assertEqual(self.publish(*self.SOURCES, to="copy"), self.first)
        self.assertFails(self.trusting(url=self.url("copy")), "of namespace copy: it is not signed")

    def rewrite_checked(self, path, old, new):
        body = path.read_bytes().partition(b"\n")[2]
        self.assertIn(old, body)
        body = body.replace(old, new)
        path.write_bytes(b"%x\n%s" % (zlib.crc32(body), body))

    def test_a_kept_signature_is_verified_at_every_start_and_mended(self):
        self.assertRuns(self.trusting(), "v1")
        [kept] = self.cache.glob("v1/trees/*/run-1/signatures/shop")
        self.rewrite_checked(kept, b'"signature":"ME', b'"signature":"MF')
        damaged = shutil.copytree(self.cache, self.new_cache())
        self.assertRuns(self.trusting(), "v1")
        self.proxy.go_down()
        self.assertRuns(self.trusting(), "v1")
        self.assertRefuses(self.trusting("--retries", "0", cache=damaged), "is false")

    def test_a_cached_description_must_hash_to_the_id_that_was_signed(self):
        self.assertRuns(self.trusting(), "v1")
        second = self.release("v2")
        self.fill("v2")
        [last] = self.cache.glob("v1/starts/*")
        self.rewrite_checked(last, second.encode(), self.first.encode())
        self.proxy.go_down()
        self.assertFails(self.trusting("--retries", "0"), "cannot fetch the snapshot")
        self.rewrite_checked(last, self.first.encode(), second.encode())
        self.assertRuns(self.errands(), "v2")  # So the file was well formed.


class Archives(SubjectScenario):
    def test_training_signs_only_the_archive_of_a_signed_snapshot(self):
        trainer, publisher = pair("ours"), pair("theirs", RSA)
        self.release("v1", "--sign", publisher.private)
        self.assertFails(self.train("--sign", trainer.private, self.url()), "refusing snapshot .*not trusted")
        self.assertEqual(self.archives(), [])
        self.trained("--sign", trainer.private, "--trust", publisher.public, self.url())
        self.assertArchived(self.watch("--trust", publisher.public, "--trust", trainer.public, self.address))
        done = self.watch("--trust", publisher.public, self.address)
        self.assertRegex(done.messages, "leaving out the archive .*not trusted")
        self.assertNotIn("lib.Util", self.shared)

    def test_an_archive_is_left_out_until_it_is_signed(self):
        key = pair("ours")
        trust = "--trust", key.public
        self.release("v1", "--sign", key.private)
        self.trained(self.url())
        done = self.launch(*trust, self.address)
        self.assertStarts(done)
        self.assertRegex(done.stderr, r"\Aclassd: leaving out the archive \S+: it is not signed\n\Z")
        self.assertEqual((self.fetched("blobs"), self.cached_archives()), ([], []))

        self.classd("sign", self.url(), "--sign", key.private, "--sign-archives")
        self.assertArchived(self.watch(*trust, self.address))
        self.proxy.take()
        self.assertArchived(self.watch(*trust, self.address))
        self.assertEqual([each.kind for each in self.proxy.take() if each.method == "GET"], ["snapshot"])
        self.proxy.go_down()
        self.assertArchived(self.watch(*trust, self.address))
