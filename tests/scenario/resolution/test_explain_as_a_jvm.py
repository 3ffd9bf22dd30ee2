"""explain takes what a real JVM prints, and knows that its JDK comes first."""

import json
import re

from support import jdks
from support.case import Scenario
from support.classfile import classes

NO_JDK = {"JAVA_HOME": "", "PATH": "/nonexistent"}

PACKAGES = """public class Packages { public static void main(String[] args) {
    for (var module : ModuleLayer.boot().modules())
        for (var exported : module.getDescriptor().exports())
            if (!exported.isQualified()) System.out.println(module.getName() + " " + exported.source());
} }"""

MAIN = """package app;
public class Main {
    static void report(Runnable action) {
        try { action.run(); } catch (Throwable e) { e.printStackTrace(System.out); System.out.print("\\f"); }
    }
    public static void main(String[] args) {
        report(() -> new lib.Gone());
        report(() -> lib.Lacks.method(1, "two"));
        report(() -> lib.Hides.method());
        report(() -> lib.Hides.field++);
        report(() -> new lib.Closed());
        report(() -> new lib.Abstract());
        report(() -> lib.Fails.run());
        report(() -> lib.Fails.run());
        report(() -> java.util.ServiceLoader.load(Runnable.class).iterator().next());
        report(() -> { try { Class.forName("lib.Gone$Inner"); } catch (Exception e) { throw new Error(e); } });
        report(() -> Unverified.main(args));
    }
}
class Unverified { public static void main(String[] args) { take(new lib.Orphan()); } static void take(lib.Lacks l) {} }
class Heir extends lib.Gone { public static void main(String[] args) {} }"""
BEFORE = {"Gone": "public class Gone {}", "Orphan": "public class Orphan extends Lacks {}",
          "Lacks": "public class Lacks { public static void method(int a, String b) {} }",
          "Hides": "public class Hides { public static int field; public static void method() {} }",
          "Closed": "public class Closed {}", "Abstract": "public class Abstract {}",
          "Fails": "public class Fails { public static void run() {} }"}
AFTER = {"Lacks": "public class Lacks {}", "Orphan": "public class Orphan {}",
         "Hides": "public class Hides { private static int field; private static void method() {} }",
         "Closed": "class Closed { public Closed() {} }", "Abstract": "public abstract class Abstract {}",
         "Fails": 'public class Fails { static int i = Integer.parseInt("x"); public static void run() {} }'}
# What each of Main's reports is about.
SUBJECTS = ["lib.Gone", "lib.Lacks", "lib.Hides", "lib.Hides", "lib.Closed", "lib.Abstract",
            "lib.Fails", "lib.Fails", "lib.Provider", "lib.Gone$Inner", "lib.Orphan"]


class PrintedNames(Scenario):
    @classmethod
    def setUpClass(cls):
        cls.shared = site = cls.shared_site()

        def library(name, sources):
            files = [site.write(f"{name}-src/{key}.java", "package lib; " + text) for key, text in sources.items()]
            return jdks.compile_java(files, site.folder / name)

        before = library("before", BEFORE)
        library("lib", AFTER)
        jdks.compile_java([site.write("Main.java", MAIN)], site.folder / "app", [before])
        site.write("app/META-INF/services/java.lang.Runnable", "lib.Provider\n")
        cls.server = site.serve("app", "lib", env={"JAVA_HOME": jdks.default().home})

    def test_each_error_and_each_frame_leads_to_its_class(self):
        for jdk in jdks.all_jdks():
            reports = jdk.run("java", "-cp", "app:lib", "app.Main", cwd=self.shared.folder).stdout.split("\f")[:-1]
            with self.subTest(jdk.major):
                self.assertEqual([self.server.explain(name=report)["name"] for report in reports], SUBJECTS)
                frames = {line for line in reports[6].splitlines() if line.startswith("\tat ")}
                self.assertGreater(len(frames), 4)
                for frame in frames:
                    report = self.server.explain(name=frame)
                    self.assertEqual((report["name"], report["found"]),
                                     (re.search(r"([\w.]+)\.[^.]+\(", frame)[1], True))

    def test_a_main_class_that_cannot_start_leads_to_the_cause(self):
        for jdk in jdks.all_jdks():
            for main, cause in (("app.Unverified", "lib.Orphan"), ("app.Heir", "lib.Gone")):
                said = jdk.run("java", "-cp", "app:lib", main, cwd=self.shared.folder, check=False).stderr
                # Java 8 names only the main class when its superclass is missing.
                with self.subTest(said, jdk=jdk.major):
                    self.assertEqual(self.server.explain(q=said)["name"], cause if "lib/" in said else main)

    def test_the_route_and_the_command_find_a_class_by_any_of_its_forms(self):
        for text in ("NoClassDefFoundError: lib/Lacks", "Llib/Lacks;", "[Llib.Lacks;", "lib/Lacks", " lib.Lacks ",
                     "\tat lib.Lacks.method(Lacks.java:3)"):
            with self.subTest(text):
                report = self.server.explain(name=text)
                self.assertEqual((report["name"], report["source"]), ("lib.Lacks", "lib"))
                done = self.shared.run("explain", "--json", text, self.server.url + "/ns/default")
                self.assertEqual((done.returncode, json.loads(done.stdout)), (0, report))

    def test_either_takes_a_resource_too_and_reports_a_miss_as_it_was_meant(self):
        services = "META-INF/services/java.lang.Runnable"
        for text, name, found in ((services, services, True), ("a/b.txt", "a/b.txt", False),
                                  ("NoClassDefFoundError: lib/Gone", "lib.Gone", False)):
            report = self.server.explain(q=text)
            self.assertEqual((report["name"], report["found"]), (name, found))


class JdkFirst(Scenario):
    def setUp(self):
        super().setUp()
        self.site.jar("xml-apis.jar", classes("old", "org.w3c.dom.Document", "javax.sql.DataSource",
                                              "org.w3c.dom.svg.SVGDocument"))
        self.config = self.site.config({"default": {
            "app": {"path": "xml-apis.jar"}, "plugin": {"path": "xml-apis.jar", "delegation": "child-first"}}})

    def winner(self, server, loader, name):
        report = server.explain(loader, name=name)
        last = report["steps"][-1]
        self.assertEqual((last["loader"], last.get("source")), (report["loader"], report["source"]))
        return report["loader"], report["source"], [copy["source"] for copy in report["shadowed"]]

    def test_the_jdk_wins_whether_or_not_the_server_has_one(self):
        for env in ({"JAVA_HOME": jdks.default().home}, NO_JDK):
            server = self.site.serve("--config", self.config, env=env)
            for loader, copies in (("app", ["xml-apis.jar"]), ("plugin", ["xml-apis.jar"] * 2)):
                with self.subTest(env=env, loader=loader):
                    self.assertEqual(self.winner(server, loader, "org.w3c.dom.Document"),
                                     ("bootstrap", "java.xml", copies))
                    self.assertEqual(self.winner(server, loader, "javax.sql.DataSource"), ("ext", "java.sql", copies))
                    self.assertEqual(self.winner(server, loader, "java.lang.String"), ("bootstrap", "java.base", []))
                    self.assertEqual(self.winner(server, loader, "org.w3c.dom.svg.SVGDocument")[:2],
                                     (loader, "xml-apis.jar"))
            self.assertFalse(server.explain("bootstrap", name="java.sql.Date")["found"])
            self.assertEqual(server.explain("app;own", name="org.w3c.dom.Document")["source"], "xml-apis.jar")

    def test_only_a_jdk_at_hand_confirms_the_class_itself(self):
        done = self.site.run("explain", "java.lang.Strng", "xml-apis.jar", env={"JAVA_HOME": jdks.default().home})
        self.assertEqual(done.returncode, 1)
        done = self.site.run("explain", "java.lang.String", "xml-apis.jar", env=NO_JDK)
        self.assertEqual(done.returncode, 0)
        self.assertMentions(done.stdout, "the JDK's java.base", "its package alone")

    def test_without_a_jdk_each_exported_package_has_its_real_module_and_a_librarys_has_none(self):
        server = self.site.serve("xml-apis.jar", env=NO_JDK)
        known = [jdk for jdk in jdks.all_jdks() if 17 <= jdk.major <= 25]
        self.assertTrue(known)
        for jdk in known:
            lines = jdk.run("java", self.site.write("Packages.java", PACKAGES)).stdout.splitlines()
            owners = {package: module for module, package in map(str.split, lines)}
            self.assertGreater(len(owners), 200)
            self.assertEqual({package: server.explain(name=package + ".X")["source"] for package in owners}, owners)
        for package in ("javax.annotation", "javax.xml.bind", "javax.servlet", "javax.transaction", "com.sun.jna",
                        "javax.management.j2ee", "javax.security.auth.message", "org.w3c.css.sac"):
            self.assertFalse(server.explain(name=package + ".X")["found"], package)
