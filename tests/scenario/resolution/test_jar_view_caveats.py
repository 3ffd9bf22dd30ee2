"""What a stock JVM makes of the jar view: where the server prevents harm, and the ways out that docs/views.md gives."""

from pathlib import Path

from support import jdks
from support.archives import jar
from support.classfile import classes
from support.clients import StartScenario
from support.probe import JavaError, Probe
from support.publishing import StoreScenario

JUNIT = [Path(f"/usr/share/java/{name}.jar") for name in (
    "junit-platform-console", "junit-platform-launcher", "junit-platform-engine", "junit-platform-commons",
    "junit-platform-reporting", "junit-jupiter-engine", "junit-jupiter-api", "opentest4j", "apiguardian-api",
    "picocli")]
CONSOLE = "org.junit.platform.console.ConsoleLauncher"


def shop(mark):
    return jar(classes(mark, "shop.First", "shop.Second"))


class CachedJars(StoreScenario):
    def test_closing_a_loader_leaves_those_on_other_views_working(self):
        self.site.write("shop.jar", shop("shared"))
        names = [f"plugin{number}" for number in range(3)]
        server = self.site.serve_loaders(app={"path": ["shop.jar"]}, **{name: {"parent": "app"} for name in names})
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major), Probe(jdk) as probe:
                loaders = [probe.loader(name, f"{server.url}/ns/default/{name}.jar") for name in ("app", *names)]
                self.assertEqual([probe.mark(loader, "shop.First") for loader in loaders], ["shared"] * 4)
                for loader in loaders:
                    self.assertEqual(probe.mark(loader, "shop.Second"), "shared")
                    probe.close(loader)

    def test_loaders_on_one_url_share_a_version_and_their_jars_unless_it_is_pinned_or_caching_is_off(self):
        self.start()
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major), Probe(jdk) as probe:
                def first_mark(name, namespace="shop"):
                    return probe.mark(probe.loader(name, self.url(f"{namespace}/app.jar")), "shop.First")

                self.shop.publish(shop("v1"))
                self.assertEqual(first_mark("old"), "v1")
                current = self.shop.publish(shop("v2"))
                self.assertEqual([first_mark("stale"), first_mark("pinned", f"shop@{current}")], ["v1", "v2"])
                probe.stop_caching_jars()
                self.assertEqual([first_mark("fresh"), first_mark("twin")], ["v2", "v2"])
                probe.close("old")
                probe.close("twin")
                self.assertEqual([probe.mark(loader, "shop.Second") for loader in ("pinned", "fresh")], ["v2", "v2"])
                with self.assertRaisesRegex(JavaError, "zip file closed"):
                    probe.mark("stale", "shop.Second")


class PackageScans(StartScenario):
    def test_junit_scans_a_package_under_classd_run_and_takes_a_class_by_name_on_the_jar_view(self):
        if not all(path.exists() for path in JUNIT):
            self.skipTest("Debian's junit5 is not installed")
        source = self.site.write("CartTest.java", "package shop; class CartTest { "
                                                  "@org.junit.jupiter.api.Test void adds() {} }")
        self.publish("--main", CONSOLE, jdks.compile_java([source], self.site.folder / "classes", JUNIT), *JUNIT)
        host = self.site.write("Host.java", f"""
            public class Host {{
                public static void main(String[] args) throws Exception {{
                    ClassLoader loader = new java.net.URLClassLoader(
                            new java.net.URL[] {{java.net.URI.create("{self.url("shop/app.jar")}").toURL()}});
                    Thread.currentThread().setContextClassLoader(loader);
                    loader.loadClass("{CONSOLE}").getMethod("main", String[].class).invoke(null, (Object) args);
                }}
            }}""")
        stock = ("-cp", jdks.compile_java([host], self.site.folder / "host"), "Host")
        passed = b" 1 tests successful"
        self.assertIn(passed, self.launch(self.url(), "--select-package", "shop").output)
        self.assertIn(passed, self.java(*stock, "--select-class", "shop.CartTest").output)
        scan = self.java(*stock, "--select-package", "shop")
        self.assertIn(b" 0 tests found", scan.output)
        self.assertIn('Provider "http" not installed', scan.stderr)
