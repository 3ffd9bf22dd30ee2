"""The launcher with trusted keys. openssl makes the keys and the signatures, and the proxy serves those."""

import base64
import functools
import hashlib
import json
import os
import shutil
import subprocess
import zlib

from support import jdks
from support.classfile import classes
from support.launcher import LauncherScenario
from support.paths import scratch_dir
from support.proxy import spoil, status

P256 = "-algorithm EC -pkeyopt ec_paramgen_curve:P-256"
KINDS = {"ours": P256, "theirs": P256, "rsa": "-algorithm RSA -pkeyopt rsa_keygen_bits:2048",
         "short": "-algorithm RSA -pkeyopt rsa_keygen_bits:1024", "ed25519": "-algorithm ED25519",
         "p384": "-algorithm EC -pkeyopt ec_paramgen_curve:P-384"}
ZEROS = bytes.fromhex("3006020100020100")


def openssl(*args, stdin=b""):
    return subprocess.run(["openssl", *args], input=stdin, capture_output=True, check=True, timeout=60).stdout


@functools.cache
def private(name):
    path = scratch_dir() / f"{name}.key"
    openssl("genpkey", *KINDS[name].split(), "-out", path)
    return path


@functools.cache
def public(name, *options):
    return openssl("pkey", "-pubout", "-in", private(name), *options)


def signature(key, snapshot, namespace="shop", value=None):
    text = f"classd-signature-v1\nsnapshot\n{namespace}\n{snapshot}\n"
    value = value or openssl("dgst", "-sha256", "-sign", private(key), stdin=text.encode())
    return {"format": 1, "namespace": namespace, "snapshot": snapshot, "signature": base64.b64encode(value).decode(),
            "key": base64.b64encode(public(key, "-outform", "DER")).decode()}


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
        body = json.dumps({"signatures": signatures}).encode()
        answer = f"HTTP/1.1 200 OK\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body
        (proxy or self.proxy).plan = spoil(signatures=lambda exchange: exchange.client.sendall(answer))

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
                for key in ("ours", "rsa"):
                    self.offer(signature("ours", self.id, value=ZEROS), signature(key, self.id))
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
        self.assertEqual(kept.name, "shop-" + hashlib.sha256(public("ours", "-outform", "DER")).hexdigest())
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
    def test_notes_windows_line_ends_and_a_bom_are_harmless_and_a_pipe_will_do(self):
        text = b"\xef\xbb\xbf" + public("rsa") + "Zo\u00eb's key:\n\n".encode() + public("ours", "-text")
        source, sink = os.pipe()
        os.write(sink, text.replace(b"\n", b"\r\n"))
        os.close(sink)
        with open(source):
            self.assertPrints(self.cart(trust=f"/dev/fd/{source}", pass_fds=[source]), "v1")

    def test_an_unusable_file_is_named_with_its_cause_and_never_quoted(self):
        ours = public("ours")
        for cause, content in (
                ("private key", ours + private("ours").read_bytes()),
                ("certificate", openssl("req", "-x509", "-key", private("ours"), "-subj", "/CN=shop")),
                ("OpenSSH", b"ssh-ed25519 " + base64.b64encode(bytes(51)) + b" someone@host\n"),
                ("block 2.*another curve", ours + public("p384")), ("another kind", public("ed25519")),
                ("1024 bits", public("short")), ("compressed", public("ours", "-ec_conv_form", "compressed")),
                ("cut short", ours[:-30]), ("not UTF-8", public("ours", "-outform", "DER")), ("no public key", b""),
                ("no public key", b"".join(b"# " + line for line in ours.splitlines(True)))):
            with self.subTest(cause):
                done = self.cart("--lazy", "--trust", self.site.write("bad.pem", content))
                self.assertFailsLoudly(done, f"bad.pem: .*{cause}")
                self.assertFalse([line for line in content.split() if len(line) > 20 and line in done.stderr.encode()])
        self.assertFailsLoudly(self.cart(trust="absent.pem"), "absent.pem.*no such file")
        done = self.launch(self.address, env={"CLASSD_TRUST": private("ours").read_text()})
        self.assertEqual((done.status, done.stderr), (1, "classd: give the name of a key's file, not the key itself\n"))
        self.assertEqual(self.proxy.take(), [])
