"""Key files as people save them, and that openssl and classd read each other's keys and signatures."""

import base64
import os
import re
import textwrap

from support.clients import RUN, ShopScenario, by_both_clients
from support.proxy import spoil
from support.publishing import sha256
from support.signing import RSA, Pair, offer, openssl, pair, public_der, signatures_of, signed_by_openssl, statement

SSH_PUBLIC = b"ssh-ed25519 " + base64.b64encode(bytes(51)) + b" someone@host\n"
UNUSABLE_KINDS = {"ED25519": "-algorithm ED25519", "secp384r1": "-algorithm EC -pkeyopt ec_paramgen_curve:P-384",
                  "1024 bits": "-algorithm RSA -pkeyopt rsa_keygen_bits:1024"}


def block(label, content):
    return f"-----BEGIN {label}-----\n{base64.encodebytes(content).decode()}-----END {label}-----\n".encode()


def as_saved(pem):
    """The same key, after an editor, a shell or a mail program."""
    text = pem.decode()
    return {"CRLF": text.replace("\n", "\r\n"), "CR": text.replace("\n", "\r"), "BOM": "\ufeff" + text,
            "UTF-16": text.replace("\n", "\r\n").encode("utf-16"),
            "UTF-16, big-endian": ("\ufeff" + text).encode("utf-16-be"), "no last line end": text.rstrip(),
            "notes": f"Zo\u00eb's key\n\n{text}Made in May.\n", "indented": textwrap.indent(text, "    "),
            "empty lines": text.replace("\n", " \n\n")}


def spoiled(pem):
    """Each with what the message has to say."""
    return [("cut short", pem[:-40]), ("lacks its BEGIN line", pem.partition(b"\n")[2]),
            ("lost its line ends", pem.replace(b"\n", b" ")), ("lost its line ends", pem.replace(b"\n", b"\\n")),
            ("in base64", base64.encodebytes(pem)), ("holds no p.* key in PEM", b""), ("OpenSSH", SSH_PUBLIC)]


class KeyScenario(ShopScenario):
    def setUp(self):
        super().setUp()
        self.snapshot = self.release("v1")
        self.ec, self.rsa = pair("ec"), pair("rsa", RSA)

    def certificate(self):
        return openssl("req", "-x509", "-key", self.ec.private, "-subj", "/CN=shop")

    def trusting(self, file, **more):
        """Verifies, and starts no application."""
        return self.launch("--argfile", self.new_argfile(), "--trust", file, self.address, **more)

    def assertNamesCause(self, message, cause, content=b""):
        self.assertRegex(message, cause)
        self.assertEqual([word for word in content.split() if len(word) > 20 and word in message.encode()], [])


class Making(KeyScenario):
    def test_openssl_reads_a_new_key_and_agrees_on_its_public_half_and_its_id(self):
        done = self.attempt("key", "release.key")
        made = Pair(self.site.folder / "release.key", self.site.write("release.pub", done.stdout))
        self.assertEqual(openssl("pkey", "-pubout", "-in", made.private).decode(), done.stdout)
        self.assertIn(sha256(public_der(made)), done.stderr)
        self.assertEqual(made.private.stat().st_mode & 0o777, 0o600)
        self.classd("sign", self.url(), "--sign", made.private)
        self.assertRuns(self.errands("--trust", made.public), "v1")

    def test_no_file_is_replaced(self):
        precious = self.site.write("precious.key", "precious")
        (self.site.folder / "link.key").symlink_to("elsewhere")
        for name in ("precious.key", "link.key"):
            self.assertIn(f"{name} exists", self.failure("key", name))
        self.assertEqual((precious.read_text(), (self.site.folder / "elsewhere").exists()), ("precious", False))
        self.assertRegex(self.failure("key", "absent/a.key"), "absent/a.key: No such file")
        self.assertIn("name one file", self.failure("key", status=2))


class PrivateKeys(KeyScenario):
    def test_openssl_verifies_what_each_form_of_a_key_signs(self):
        def ec(*options):
            return openssl("ec", "-in", self.ec.private, *options)
        plain = self.ec.private.read_bytes()
        forms = {"PKCS #8": plain, "SEC 1": ec(), "compressed": ec("-conv_form", "compressed"),
                 "explicit curve": ec("-param_enc", "explicit"), "no public half": ec("-no_public"),
                 "parameters": openssl("ecparam", "-name", "prime256v1") + ec(), "described": ec("-text"),
                 "beside a certificate": self.certificate() + plain, **as_saved(plain)}
        rsa_forms = {"RSA": self.rsa.private.read_bytes(),
                     "PKCS #1": openssl("rsa", "-traditional", "-in", self.rsa.private)}
        for number, (form, content) in enumerate({**forms, **rsa_forms}.items()):
            with self.subTest(form):
                key, namespace = self.rsa if form in rsa_forms else self.ec, f"form-{number}"
                self.publish("--sign", self.site.write("saved.key", content), *self.SOURCES, to=namespace)
                [signature] = signatures_of(self.server, self.snapshot, namespace)
                self.assertEqual(base64.b64decode(signature["key"]), public_der(key))
                value = self.site.write("value", base64.b64decode(signature["signature"]))
                self.assertEqual(openssl("dgst", "-sha256", "-verify", key.public, "-signature", value,
                                         stdin=statement(namespace, self.snapshot)), b"Verified OK\n")

    def refusal(self, key):
        done = self.attempt("sign", self.url(), "--sign", key)
        self.assertIn(done.returncode, (1, 2), done.stderr)
        self.assertEqual(signatures_of(self.server, self.snapshot), [])
        return done.stderr

    def test_an_unusable_file_is_named_with_its_cause_and_never_quoted(self):
        plain, lock = self.ec.private.read_bytes(), ("-in", self.ec.private, "-aes128", "-passout", "pass:secret")
        ours, theirs = (openssl("ec", "-in", key.private, "-outform", "DER") for key in (self.ec, pair("other")))
        for cause, content in (
                ("encrypted", openssl("pkey", *lock)), ("encrypted", openssl("ec", *lock)),
                ("a public key", self.ec.public.read_bytes()), ("a certificate", self.certificate()),
                ("several private keys", plain + self.rsa.private.read_bytes()), ("DER", ours),
                ("halves do not match", block("EC PRIVATE KEY", ours[:-64] + theirs[-64:])),
                ("OpenSSH", block("OPENSSH PRIVATE KEY", b"openssh-key-v1\0")), *spoiled(plain),
                *((cause, pair("odd", kind).private.read_bytes()) for cause, kind in UNUSABLE_KINDS.items())):
            with self.subTest(cause):
                self.assertNamesCause(self.refusal(self.site.write("bad.key", content)), f"bad.key.*{cause}", content)
        self.assertRegex(self.refusal("absent.key"), "absent.key: No such file")
        self.assertRegex(self.refusal(self.home), "home: Is a directory")


@by_both_clients
class PublicKeys(KeyScenario):
    def setUp(self):
        super().setUp()
        self.proxy.plan = spoil(signatures=offer(signed_by_openssl(self.ec, "shop", self.snapshot)))

    def public_as(self, *options):
        return openssl("ec", "-pubout", "-in", self.ec.private, *options)

    def test_a_form_that_java_cannot_read_is_for_classd_run_alone(self):
        for cause, content in (("compressed", self.public_as("-conv_form", "compressed")),
                               ("does not name its curve", self.public_as("-param_enc", "explicit"))):
            file = self.site.write("odd.pub", content)
            if self.way == RUN:
                self.assertEqual(self.trusting(file), (0, b"", ""))
            else:
                self.assertRegex(self.refusal(file), f"odd.pub.*{cause}")

    def test_each_form_of_a_key_verifies_what_openssl_signed(self):
        plain, other = self.ec.public.read_bytes(), self.rsa.public.read_bytes()
        for form, content in {"plain": plain, "described": self.public_as("-text"),
                              "parameters": openssl("ecparam", "-name", "prime256v1") + plain,
                              "joined": other + "\n\ufeff".encode() + plain, **as_saved(plain)}.items():
            with self.subTest(form):
                self.assertEqual(self.trusting(self.site.write("saved.pub", content)), (0, b"", ""))
        commented = other + re.sub(b"(?m)^", b"# ", plain)
        self.assertFails(self.trusting(self.site.write("saved.pub", commented)), "not trusted")

        self.proxy.plan = spoil(signatures=offer(signed_by_openssl(self.rsa, "shop", self.snapshot)))
        source, sink = os.pipe()
        os.write(sink, other)
        os.close(sink)
        with open(source):
            self.assertEqual(self.trusting(f"/dev/fd/{source}", pass_fds=[source]), (0, b"", ""))

    def refusal(self, file):
        done = self.trusting(file)
        self.assertEqual((done.status, self.proxy.take()), (2 if self.way == RUN else 1, []), done.stderr)
        return done.stderr

    def test_an_unusable_file_is_named_with_its_cause_and_never_quoted(self):
        plain = self.ec.public.read_bytes()
        for cause, content in (
                ("a private key", plain + self.ec.private.read_bytes()), ("a certificate", self.certificate()),
                ("older form", openssl("rsa", "-RSAPublicKey_out", "-in", self.rsa.private)),
                ("DER", public_der(self.ec)), *spoiled(plain),
                ("its END line|cut short", plain.rpartition(b"-----END")[0] + self.rsa.public.read_bytes()),
                ("lacks its BEGIN line", self.rsa.public.read_bytes() + plain.partition(b"\n")[2]),
                *((f"block 2: .*({cause}|another (kind|curve))", plain + pair("odd", kind).public.read_bytes())
                  for cause, kind in UNUSABLE_KINDS.items())):
            with self.subTest(cause):
                self.assertNamesCause(self.refusal(self.site.write("bad.pub", content)), f"bad.pub.*({cause})", content)
        self.assertRegex(self.refusal("absent.pub"), "absent.pub.*No such file")
        self.assertRegex(self.refusal(self.home), "home.*Is a directory")

    def test_a_key_in_place_of_its_files_name_reaches_no_message(self):
        secret = self.ec.private.read_bytes()
        for content in (secret, base64.b64encode(secret), b"\n".join(secret.splitlines()[1:-1])):
            done = self.errands(env={"CLASSD_TRUST": content.decode()})
            self.assertNamesCause(done.stderr, "give the name of a key's file", content)
