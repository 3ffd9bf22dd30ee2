"""What a stock URLClassLoader keeps when its jars come from classd."""

from support import jdks
from support.archives import MANIFEST, archive, manifest
from support.case import Scenario
from support.classfile import classes
from support.probe import JavaError, Probe
from support.relay import CountingRelay

VIEWS = ("app/", "app.jar")


class StockLoader(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.probes = [cls.enterClassContext(Probe(jdk)) for jdk in jdks.all_jdks()]

    def on_every_jdk(self, check, base, views=("app.jar",)):
        """Calls check(probe, loader) with a new loader on each view under the server at `base`."""
        for probe in self.probes:
            for view in views:
                with self.subTest(jdk=probe.jdk.major, view=view):
                    check(probe, probe.loader(view, f"{base}/ns/default/{view}"))

    def sign(self, jar):
        key = ["-keystore", self.site.folder / "keys.p12", "-storetype", "PKCS12", "-storepass", "scenario"]
        # Every later JDK accepts what the oldest one writes.
        jdk = jdks.all_jdks()[0]
        jdk.run("keytool", "-genkeypair", *key, "-alias", "shop", "-dname", "CN=Shop", "-keyalg", "RSA",
                "-keysize", "2048")
        jdk.run("jarsigner", *key, jar, "shop")

    def test_a_signed_jar_keeps_its_signers_and_its_package_through_the_jar_view(self):
        self.sign(self.site.jar("signed.jar", classes("signed", "pay.Card")))
        self.site.jar("plain.jar", classes("plain", "pay.Intruder", "shop.Cart"))

        def check(probe, loader):
            self.assertEqual(probe.load(loader, "pay.Card").signers, ["CN=Shop"])
            self.assertEqual(probe.load(loader, "shop.Cart").signers, [])
            with self.assertRaisesRegex(JavaError, "SecurityException.*signer information"):
                probe.load(loader, "pay.Intruder")

        self.on_every_jdk(check, self.site.serve("signed.jar", "plain.jar").url)

    def test_a_sealed_package_stays_sealed_and_versioned_through_the_jar_view(self):
        self.site.jar("sealed.jar", classes("sealed", "pay.Card"), {"Sealed": "true", "Implementation-Version": "4.2"})
        self.site.jar("plain.jar", classes("plain", "pay.Intruder", "shop.Cart"))

        def check(probe, loader):
            card, cart = probe.load(loader, "pay.Card"), probe.load(loader, "shop.Cart")
            self.assertEqual((card.sealed, card.version, cart.sealed, cart.version), (True, "4.2", False, None))
            with self.assertRaisesRegex(JavaError, "SecurityException.*sealing violation"):
                probe.load(loader, "pay.Intruder")

        self.on_every_jdk(check, self.site.serve("sealed.jar", "plain.jar").url)

    def test_the_jar_view_lists_each_copy_of_a_resource_once_in_order(self):
        self.site.jar("a.jar", {"x": "a"}, {"Class-Path": "b.jar c.jar"})
        self.site.jar("b.jar", {"x": "b"}, {"Class-Path": "d.jar a.jar"})
        for name in "cdz":
            self.site.jar(f"{name}.jar", {"x": name})

        def check(probe, loader):
            self.assertEqual(b"".join(probe.resources(loader, "x")), b"abdcz")

        self.on_every_jdk(check, self.site.serve("a.jar", "z.jar", "d.jar").url)

    def test_a_pinned_url_and_a_forgotten_slash_both_load(self):
        server = self.site.serve(self.site.jar("shop.jar", classes("v1", "shop.Cart")))
        for probe in self.probes:
            for view in (*VIEWS, "app"):
                loader = probe.loader(view, f"{server.url}/ns/default@{server.snapshot()}/{view}")
                self.assertEqual(probe.mark(loader, "shop.Cart"), "v1", (probe.jdk.major, view))

    def test_odd_names_survive_the_jvms_escaping(self):
        names = ("a b", "a+b", "100%", "#?;=", "$!&'()*,@~", "\u00e9\u4e2d", "\U0001F600")
        server = self.site.serve(self.site.jar("odd.jar", {"odd/" + name: name for name in names}))

        def check(probe, loader):
            self.assertEqual([probe.resource(loader, "odd/" + name) for name in names], [n.encode() for n in names])

        self.on_every_jdk(check, server.url, ["app/"])

    def test_a_directory_is_never_multi_release_in_either_view(self):
        self.site.directory("classes", {MANIFEST: manifest({"Multi-Release": "true"}), "v.txt": "base",
                                        "META-INF/versions/9/v.txt": "9"})

        def check(probe, loader):
            self.assertEqual(probe.resource(loader, "v.txt"), b"base")

        self.on_every_jdk(check, self.site.serve("classes").url, VIEWS)

    def test_a_jar_with_a_launch_script_loads_in_both_views(self):
        self.site.write("run.jar", b"#!/bin/sh\nexec java -jar $0\n" + archive(classes("script", "shop.Cart")))

        def check(probe, loader):
            self.assertEqual(probe.mark(loader, "shop.Cart"), "script")

        self.on_every_jdk(check, self.site.serve("run.jar").url, VIEWS)

    def test_overwriting_or_deleting_a_served_jar_changes_nothing_for_a_running_jvm(self):
        self.site.jar("first.jar", classes("v1", "shop.First"))
        overwritten = self.site.jar("overwritten.jar", classes("v1", "shop.Overwritten"))
        truncated = self.site.jar("truncated.jar", classes("v1", "shop.Truncated"))
        deleted = self.site.jar("deleted.jar", classes("v1", "shop.Deleted"))
        self.site.directory("classes", classes("v1", "shop.Loose"))
        server = self.site.serve("first.jar", overwritten, truncated, deleted, "classes")
        running = [(probe, probe.loader(view, f"{server.url}/ns/default/{view}"))
                   for probe in self.probes for view in VIEWS]
        for probe, loader in running:
            self.assertEqual(probe.mark(loader, "shop.First"), "v1")

        self.site.jar("overwritten.jar", classes("v2", "shop.Overwritten"))
        self.site.directory("classes", classes("v2", "shop.Loose"))
        truncated.write_bytes(b"")
        deleted.unlink()

        for probe, loader in running:
            marks = [probe.mark(loader, "shop." + name) for name in ("Overwritten", "Truncated", "Deleted", "Loose")]
            self.assertEqual(marks, ["v1"] * 4, (probe.jdk.major, loader))

    def test_a_thousand_misses_use_one_connection(self):
        server = self.site.serve(self.site.jar("shop.jar", classes("v1", "shop.Cart")))
        for probe in self.probes:
            with self.subTest(jdk=probe.jdk.major), CountingRelay(server.port) as relay:
                loader = probe.loader("app", f"{relay.url}/ns/default/app/")
                for number in range(1000):
                    self.assertIsNone(probe.load(loader, f"shop.Absent{number}"))
                self.assertIsNone(probe.resource(loader, "absent.txt"))
                self.assertEqual(probe.mark(loader, "shop.Cart"), "v1")
                self.assertEqual(relay.connections, 1)
