"""What the commands sign, and what a namespace with trusted keys refuses."""

import json
from urllib.parse import urlencode

from support.archives import zstd_frame
from support.origins import InFolder
from support.promotions import ARCHIVE, Source
from support.publishing import Publisher, release, sha256
from support.signing import pair, public_der, signatures_of, signed_by_openssl


class Signing(Source, InFolder):
    def setUp(self):
        super().setUp()
        self.start()
        self.source = self.server
        self.ours, self.theirs = pair("ours"), pair("theirs")
        self.our_id, self.their_id = (sha256(public_der(key)) for key in (self.ours, self.theirs))
        self.sign = ("--sign", self.ours.private)
        self.site.write("new.jar", release("new"))

    def signers(self, path="shop"):
        """Those of the snapshot, and then those of each archive."""
        status = Publisher(self.server, path).call("GET")
        return [each["signed_by"] for each in (status, *status["archives"])]


class Publishing(Signing):
    def test_a_publish_is_signed_however_it_is_made(self):
        self.site.write("startup.txt", "version.txt\n")
        config = self.site.config({"shop": {"ext": {"path": [str(self.site.write("ext.jar", release("ext")))]},
                                            "app": {"path": ["new.jar"], "startup": "startup.txt"}}})
        self.site.write("newer.jar", release("newer"))
        for path, *words in (("shop", "--config", config), ("shop", "newer.jar"), ("shop@next", "new.jar", "newer.jar"),
                             ("shop/plugin", "new.jar", "--check"), ("shop/ext", "newer.jar"), ("other", "new.jar")):
            with self.subTest(path=path, words=words):
                snapshot = self.classd("publish", self.url(path), *words, *self.sign)
                self.assertEqual(self.signers(f"{path.split('@')[0].split('/')[0]}@{snapshot}"), [[self.our_id]])

    def test_what_somebody_else_put_into_the_base_is_not_signed_unseen(self):
        self.classd("publish", self.url(), "new.jar", *self.sign)
        for number, planted in enumerate((("shop/ext", "new.jar"), ("shop", "new.jar", "--jvm-option", "-Dx=1"))):
            self.classd("publish", self.url(planted[0]), *planted[1:], "--sign", self.theirs.private,
                        "--trust", self.ours.public)
            before = self.record()
            self.site.write("next.jar", release(f"next {number}"))
            self.assertMentions(self.failure("publish", self.url(), "next.jar", *self.sign), "keeps", "--trust")
            self.assertEqual(self.record(), before)
            self.classd("publish", self.url(), "next.jar", *self.sign, "--trust", self.theirs.public)

    def test_an_unsigned_base_of_which_nothing_stays_is_no_obstacle(self):
        self.publish("v1")
        self.classd("publish", self.url(), "new.jar", *self.sign)
        self.assertEqual(self.signers(), [[self.our_id]])

    def test_a_key_that_will_not_do_is_named_and_nothing_changes(self):
        self.publish("v1")
        before = self.record(), self.blobs()
        for command in (("publish", self.url(), "new.jar"), ("sign", self.url()),
                        ("promote", self.url(), self.url("shop@next"))):
            for file, cause in (("nowhere.key", "No such file"), (self.ours.public, "public key"),
                                ("new.jar", "new.jar"), ("", "needs a value")):
                with self.subTest(command=command[0], cause=cause):
                    done = self.attempt(*command, "--sign", file)
                    self.assertNotEqual(done.returncode, 0)
                    self.assertMentions(done.stderr, "--sign", cause)
        self.assertMentions(self.failure("sign", self.url(), status=2), "--sign")
        self.assertMentions(self.attempt("trust", self.url(), self.ours.private).stderr, "private key")
        self.assertEqual((self.record(), self.blobs()), before)


class Afterwards(Signing):
    def test_an_archive_is_signed_only_on_somebodys_word(self):
        snapshot, _ = self.build("v1")
        done = self.attempt("sign", self.url(), *self.sign)
        self.assertEqual((done.stdout, self.signers()), (snapshot + "\n", [[self.our_id], []]))
        self.assertMentions(done.stderr, ARCHIVE, "--sign-archives")
        self.classd("sign", self.url(), *self.sign, "--sign-archives")
        self.classd("sign", self.url(), "--sign", self.theirs.private, "--trust", self.ours.public)
        both = sorted([self.our_id, self.their_id])
        self.assertEqual(self.signers(), [both, both])

        self.shop.call("PUT", f"/snapshots/{snapshot}/archives/{ARCHIVE}", zstd_frame(b"another"))
        self.restart()
        self.assertEqual(self.signers(), [both, []])

    def test_with_trust_only_what_a_trusted_key_signed_is_signed_or_promoted(self):
        self.publish("v1")
        for command in (("sign", self.url()), ("promote", self.url(), self.url("prod"))):
            self.assertMentions(self.failure(*command, *self.sign, "--trust", self.theirs.public), "not signed")
        self.assertEqual((self.signers(), self.version("prod")), ([[]], 404))

    def test_signatures_go_along_to_the_same_namespace_and_are_made_anew_for_another(self):
        self.start_source()
        self.build("v1")
        self.classd("sign", self.from_url(), *self.sign, "--sign-archives")
        self.classd("promote", self.from_url(), self.url())
        self.assertEqual(self.signers(), [[self.our_id]] * 2)
        self.assertMentions(self.attempt("promote", self.url(), self.url("prod")).stderr, "do not count in prod")
        self.assertEqual(self.signers("prod"), [[], []])
        self.classd("promote", self.url(), self.url("prod"), "--sign", self.theirs.private, "--trust", self.ours.public)
        self.assertEqual(self.signers("prod"), [[self.their_id]] * 2)

    def test_a_promotion_does_not_replace_a_signed_archive_by_an_unsigned_one(self):
        snapshot, _ = self.build("v1")
        self.classd("promote", self.url(), self.url("prod"))
        own = zstd_frame(b"trained in production")
        Publisher(self.server, "prod").call("PUT", f"/snapshots/{snapshot}/archives/{ARCHIVE}", own)
        self.classd("sign", self.url("prod"), *self.sign, "--sign-archives")
        self.assertMentions(self.attempt("promote", self.url(), self.url("prod")).stderr, f"{ARCHIVE} is left out")
        kept, = self.server.api("namespaces/prod")["archives"]
        self.assertEqual((kept["sha256"], kept["signed_by"]), (sha256(own), [self.our_id]))

    def test_an_unsigned_snapshot_in_place_of_a_signed_one_is_pointed_out(self):
        self.classd("publish", self.url(), "new.jar", *self.sign)
        Publisher(self.server, "shop@next").publish(release("v2"))
        for command in (("canary", self.url(), "next", "5"), ("promote", self.url("shop@next"), self.url())):
            self.assertMentions(self.attempt(*command).stderr, "a client with --trust will refuse it")

    def test_the_server_keeps_only_a_true_signature_of_that_snapshot_in_that_namespace(self):
        first, second = self.publish("v1", "v2")
        true = signed_by_openssl(self.ours, "shop", second)
        for signature in (signed_by_openssl(self.ours, "other", second), signed_by_openssl(self.ours, "shop", first),
                          {**signed_by_openssl(self.ours, "shop", first), "snapshot": second}, {}, 7):
            reply = self.shop.request("POST", f"/snapshots/{second}/signatures", {"signatures": [true, signature]})
            self.assertProblem(reply, 400, "signature")
        self.assertEqual(self.signers(), [[]])
        for changed in (True, False):
            report = self.shop.call("POST", f"/snapshots/{second}/signatures", {"signatures": [true]})
            self.assertEqual(report["changed"], changed)

    def test_a_publish_tells_a_malformed_signature_from_one_for_another_snapshot(self):
        first, = self.publish("v1")
        signature = signed_by_openssl(self.ours, "shop", first)
        query = "?" + urlencode({key: signature[key] for key in ("key", "signature")})
        self.assertProblem(self.shop.upload(release("v2"), query=query), 412, "this change makes snapshot")
        self.assertProblem(self.shop.upload(release("v1"), query="?key=x&signature=y"), 400, "base64")
        self.assertEqual((self.shop.upload(release("v1"), query=query).status, self.signers()), (200, [[self.our_id]]))

    def test_a_lost_signature_leaves_the_others_and_signing_again_mends_it(self):
        snapshot, = self.publish("v1")
        before = self.blobs()
        self.classd("sign", self.url(), *self.sign)
        lost, = self.blobs() - before
        self.classd("sign", self.url(), "--sign", self.theirs.private)
        self.lose_blob(lost)
        self.assertEqual(len(signatures_of(self.server, snapshot)), 1)
        self.classd("sign", self.url(), *self.sign)
        self.assertEqual(len(signatures_of(self.server, snapshot)), 2)

    def test_the_only_signature_can_be_made_again_too(self):
        snapshot, = self.publish("v1")
        before = self.blobs()
        self.classd("sign", self.url(), *self.sign)
        self.lose_blob(*self.blobs() - before)
        self.assertMentions(self.attempt("promote", self.url(), self.url("prod")).stderr, "has lost a signature")
        self.assertMentions(self.server.stderr, f"by key {self.our_id[:12]} is damaged; sign again")
        self.classd("sign", self.url(), *self.sign)
        self.assertEqual(len(signatures_of(self.server, snapshot)), 1)

    def test_a_collection_takes_a_signature_with_its_snapshot(self):
        self.publish("v0")
        self.classd("retention", self.url(), "0", "--purge")
        self.classd("publish", self.url(), "new.jar", *self.sign)
        self.classd("gc", self.url())
        self.assertEqual((self.signers(), len(self.blobs())), ([[self.our_id]], 3))
        self.classd("verify", self.url())
        self.publish("v2")
        self.classd("gc", self.url())
        self.assertEqual(len(self.blobs()), 3)


class Insisting(Signing):
    def test_no_ref_moves_to_what_no_trusted_key_signed(self):
        unsigned, = self.publish("v1")
        self.classd("pin", self.url(), "old")
        self.site.write("v2.jar", release("v2"))
        signed = self.classd("publish", self.url(), "v2.jar", *self.sign)
        done = self.attempt("trust", self.url(), self.ours.public)
        self.assertEqual(done.stdout, self.our_id + "\n")
        self.assertMentions(done.stderr, "shop@old is still served", f"shop@{unsigned[:12]} is", "no rollback")
        self.restart()
        self.assertEqual(self.classd("trust", self.url()), self.our_id)
        before = self.record()
        self.classd("trust", self.url(), self.ours.public)
        for command in (("publish", self.url(), "new.jar"), ("publish", self.url("shop@next"), "new.jar"),
                        ("publish", self.url(), "new.jar", "--sign", self.theirs.private),
                        ("promote", self.url("shop@old"), self.url()), ("rollback", self.url()),
                        ("pin", self.url(), "other", unsigned), ("canary", self.url(), "old", "5"),
                        ("delete", self.url("shop/app"), "v2.jar")):
            with self.subTest(command):
                self.assertMentions(self.failure(*command), "trusted keys", self.our_id[:12])
        self.assertProblem(self.shop.upload(release("new")), 409, "not signed")
        self.assertProblem(self.shop.request("PUT", f"/snapshots/{signed}/archives/{ARCHIVE}", zstd_frame(b"a")), 409,
                           "archive")
        self.assertMentions(self.failure("train", self.url()), "trusted keys", "--sign")
        self.assertEqual(self.record(), before)

        self.classd("sign", self.url("shop@old"), *self.sign)
        self.assertEqual(self.classd("rollback", self.url()), unsigned)
        self.classd("trust", self.url(), "--none")
        self.classd("publish", self.url(), "new.jar")

    def test_a_promotion_leaves_out_an_unsigned_archive(self):
        self.classd("publish", self.url("prod"), "new.jar")
        self.classd("trust", self.url("prod"), self.ours.public, self.theirs.public)
        self.build("v1")
        report = json.loads(self.classd("promote", self.url(), self.url("prod"), *self.sign, "--json"))
        self.assertMentions(" ".join(report["warnings"]), f"{ARCHIVE} is left out")
        self.assertEqual(self.signers("prod"), [[self.our_id]])
