"""https: stock JVMs, the commands, and replacing the certificate."""

import http.client
import random
import shutil
import socket
import ssl
import subprocess
from pathlib import Path

from support import jdks
from support.archives import STORED, Entry, jar
from support.case import Scenario
from support.certificates import Authority
from support.classfile import classes
from support.client import Client
from support.probe import Probe
from support.publishing import StoreScenario, bearer, release, sha256, token_entry
from support.server import TIMEOUT, wait_until

READER = "reads-shop"
VIEWS = ("app/", "app.jar")


class Https(StoreScenario):
    @classmethod
    def setUpClass(cls):
        cls.authority = Authority()
        cls.first, cls.second = cls.authority.issue("first"), cls.authority.issue("second")

    def setUp(self):
        super().setUp()
        self.install(*self.first)
        self.site.config({}, tls_cert="cert.pem", tls_key="key.pem", tokens=[token_entry("jvm", READER, read=["shop"])])
        self.start("--config", "classd.json", tls=self.authority.context())
        self.shop.publish_all({"shop.jar": release("v1"), "cart.jar": jar(classes("v1", "shop.Cart"))})

    def install(self, certificate, key):
        shutil.copy(certificate, self.site.folder / "cert.pem")
        shutil.copy(key, self.site.folder / "key.pem")

    def presented_name(self):
        with self.server.connect() as client:
            client.connection.connect()
            return client.connection.sock.getpeercert()["subject"][0][0][1]

    def test_unfinished_handshakes_leave_the_server_asleep_and_can_go_on_later(self):
        self.server.stop()
        self.start("--config", "classd.json", "--threads", 1, tls=self.authority.context())
        silent, partial = (socket.create_connection(("127.0.0.1", self.server.port), TIMEOUT) for _ in range(2))
        self.addCleanup(partial.close)
        self.addCleanup(self.server.stop)  # While that one is still open.
        partial.sendall(b"\x16\x03")
        self.assertEqual(self.version(), "v1")
        threads = [path.read_text for path in Path(f"/proc/{self.server.process.pid}/task").glob("*/stat")]
        wait_until(lambda: any("(events) S" in state() for state in threads), "the event thread to sleep")
        with self.authority.context().wrap_socket(silent, server_hostname="127.0.0.1") as late:
            late.sendall(b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n")
            self.assertTrue(late.recv(100).startswith(b"HTTP/1.1 200"))

    def assertLoads(self, probe, base, mark):
        for view in VIEWS:
            with self.subTest(jdk=probe.jdk.major, base=base, view=view):
                loader = probe.loader(view, f"{base}/ns/shop/{view}")
                self.assertEqual((probe.mark(loader, "shop.Cart"), probe.resource(loader, "version.txt")),
                                 (mark, mark and mark.encode()))

    def test_a_stock_jvm_loads_from_a_protected_namespace_by_path_token(self):
        for jdk in jdks.all_jdks():
            with Probe(jdk, *self.authority.jvm_options) as probe:
                self.assertLoads(probe, f"{self.server.url}/t/wrong", None)
                self.assertLoads(probe, f"{self.server.url}/t/{READER}", "v1")

    def test_a_stock_jvm_loads_from_a_protected_namespace_by_authenticator(self):
        for jdk in jdks.all_jdks():
            with Probe(jdk, *self.authority.jvm_options) as probe:
                self.assertLoads(probe, self.server.url, None)
                probe.authenticate("jvm", READER)
                self.assertLoads(probe, self.server.url, "v1")

    def test_a_jar_of_many_records_comes_whole_or_in_part_on_one_connection(self):
        large = jar([Entry("noise", random.Random(1).randbytes(100_000), STORED)])
        self.shop.publish_all({"large.jar": large})
        path = f"/ns/shop/_jars/{sha256(large)}/large.jar"
        with self.server.connect() as client:
            for wanted, expected in {"5-40000": large[5:40001], "-7": large[-7:], "0-": large}.items():
                reply = client.request("GET", path, headers={**bearer(READER), "Range": f"bytes={wanted}"})
                self.assertEqual((reply.status, sha256(reply.body)), (206, sha256(expected)))

    def test_the_command_publishes_only_to_a_server_that_it_trusts(self):
        large = jar([Entry("noise", random.Random(1).randbytes(3 << 20), STORED), ("version.txt", "v2")])
        self.site.write("shop.jar", large)
        self.assertMentions(self.failure("publish", self.url(), "shop.jar"), "CLASSD_CA_FILE")
        self.assertEqual(self.version(), "v1")
        self.classd("publish", self.url(), "shop.jar", CLASSD_CA_FILE=self.authority.certificate)
        self.assertEqual(self.version(), "v2")
        self.assertServes(self.server.get(f"/ns/shop/_jars/{sha256(large)}/shop.jar", bearer(READER)), large)

    def test_plain_http_gets_no_answer_and_harms_nothing(self):
        with Client(self.server.port) as client, self.assertRaises((ConnectionError, http.client.HTTPException)):
            client.request("GET", "/healthz")
        self.assertEqual(self.presented_name(), "first")

    def test_a_reload_gives_new_connections_the_new_certificate_and_keeps_the_open_ones(self):
        self.install(*self.second)
        self.assertEqual(self.presented_name(), "first")
        self.server.reload()
        self.assertEqual((self.presented_name(), self.version()), ("second", "v1"))

    def test_watch_follows_a_renewed_certificate(self):
        self.server.stop()
        self.start("--watch", "--config", "classd.json", tls=self.authority.context())
        self.install(*self.second)
        wait_until(lambda: "reload is over" in self.server.stderr, "the reload")
        self.assertEqual(self.presented_name(), "second")

    def test_a_key_of_another_certificate_keeps_the_old_pair_on_a_reload_and_stops_a_start(self):
        self.install(self.second[0], self.first[1])
        self.assertMentions(self.server.reload(), "error", "key.pem")
        self.assertEqual(self.presented_name(), "first")
        self.assertMentions(self.refusal("--config", "classd.json"), "cert.pem", "key.pem")

    def test_a_certificate_without_a_key_stops_a_start(self):
        self.assertRegex(self.refusal("--tls-cert", "cert.pem", "--data", "other"), "tls.key")


class Trust(Scenario):
    """The server's certificate comes from an intermediate authority, which it presents too."""

    @classmethod
    def setUpClass(cls):
        site, cls.root = cls.shared_site(), Authority("root")
        cls.intermediate, cls.impostor = Authority("intermediate", cls.root), Authority("root")
        certificate, key = cls.intermediate.issue("server")
        chain = site.write("chain.pem", certificate.read_text() + cls.intermediate.certificate.read_text())
        cls.server = site.serve("--tls-cert", chain, "--tls-key", key, site.jar("shop.jar", {}))

    def trusts(self, host="127.0.0.1", **env):
        done = self.site.run("history", f"https://{host}:{self.server.port}/ns/default", env=env)
        if done.returncode != 0:
            self.assertMentions(done.stderr, "CLASSD_CA_FILE")
        return done.returncode == 0

    def bundle(self, *authorities):
        """Among the system's authorities, and comments."""
        system = Path("/etc/ssl/certs/ca-certificates.crt").read_text()
        return self.site.write("bundle.pem", system + "".join(f"\n# Ours\n{authority.certificate.read_text()}"
                                                              for authority in authorities))

    def test_the_right_authority_is_found_in_a_bundle(self):
        for authorities in ([self.root], [self.intermediate], [self.impostor, self.root]):
            self.assertTrue(self.trusts(SSL_CERT_FILE=self.bundle(*authorities)))

    def test_neither_the_name_of_an_authority_nor_another_hosts_certificate_is_enough(self):
        self.assertFalse(self.trusts(SSL_CERT_FILE=self.bundle(self.impostor)))
        self.assertFalse(self.trusts("localhost", SSL_CERT_FILE=self.bundle(self.root)))

    def test_a_missing_or_broken_bundle_trusts_nobody(self):
        whole = ssl.PEM_cert_to_DER_cert(self.root.certificate.read_text())
        cut = "".join(ssl.DER_cert_to_PEM_cert(whole[:size]) for size in range(1, len(whole)))
        for bundle in (self.site.write("cut.pem", cut), "missing.pem", self.site.folder):
            self.assertFalse(self.trusts(SSL_CERT_FILE=bundle))

    def test_an_authority_that_the_bundle_rejects_for_servers_is_not_trusted(self):
        for use, trusted in (("-addtrust", True), ("-addreject", False)):
            subprocess.run(["openssl", "x509", "-in", self.root.certificate, use, "serverAuth", "-out", "marked.pem"],
                           cwd=self.site.folder, check=True, timeout=TIMEOUT)
            self.assertEqual(self.trusts(SSL_CERT_FILE="marked.pem"), trusted)

    def test_a_private_authority_adds_to_the_systems(self):
        other = Authority("other").certificate
        self.assertTrue(self.trusts(CLASSD_CA_FILE=other, SSL_CERT_FILE=self.root.certificate))
        self.assertTrue(self.trusts(CLASSD_CA_FILE=self.root.certificate, SSL_CERT_FILE=other))

    def test_a_folder_of_authorities_is_searched(self):
        folder = self.site.directory("authorities", {"root.pem": self.root.certificate.read_text()})
        subprocess.run(["openssl", "rehash", folder], check=True, timeout=TIMEOUT)
        self.assertTrue(self.trusts(SSL_CERT_DIR=folder))
