"""Which loader answers, and which files the class view joins."""

from support.case import Scenario
from support.classfile import classes, marked_class

SERVICE = "META-INF/services/com.acme.Payment"


class Delegation(Scenario):
    def serve_plugin(self, names, **settings):
        """Serves a child-first plugin; it and app both have every one of these classes."""
        self.site.jar("app.jar", classes("app", *names))
        self.site.jar("plugin.jar", classes("plugin", *names))
        return self.site.serve_loaders(app={"path": ["app.jar"]},
                                       plugin={"path": ["plugin.jar"], "delegation": "child-first", **settings})

    def test_every_namespace_has_bootstrap_ext_and_app(self):
        self.assertEqual(list(self.site.serve_loaders().loaders()), ["bootstrap", "ext", "app"])

    def test_a_loader_sees_neither_its_children_nor_its_siblings(self):
        for name in ("one", "two"):
            self.site.jar(f"{name}.jar", {name: name})
        server = self.site.serve_loaders(one={"path": ["one.jar"]}, two={"path": ["two.jar"]})
        self.assertServes(server.get("/ns/default/one/one"), "one")
        self.assertMisses(server.get("/ns/default/two/one"))
        self.assertMisses(server.get("/ns/default/app/one"))

    def test_a_loader_may_be_written_before_its_parent(self):
        self.site.jar("base.jar", {"a.txt": "base"})
        server = self.site.serve_loaders(child={"parent": "base"}, base={"path": ["base.jar"]})
        self.assertServes(server.get("/ns/default/child/a.txt"), "base")

    def test_parent_first_covers_a_package_and_those_below_it(self):
        server = self.serve_plugin(["org.log.A", "org.log.spi.B", "org.logger.C"], parent_first=["org.log"])
        for name, loader in (("org/log/A", "app"), ("org/log/spi/B", "app"), ("org/logger/C", "plugin")):
            self.assertEqual(server.get(f"/ns/default/plugin/{name}.class").headers["Classd-Loader"], loader, name)

    def test_java_classes_come_only_from_bootstrap(self):
        self.site.jar("boot.jar", classes("boot", "java.lang.Real"))
        self.site.jar("app.jar", classes("app", "java.lang.Real", "java.lang.Fake", "javax.Fine"))
        server = self.site.serve_loaders(bootstrap={"path": ["boot.jar"]},
                                         app={"path": ["app.jar"], "delegation": "child-first"})
        self.assertServes(server.get("/ns/default/app/java/lang/Real.class"), marked_class("java.lang.Real", "boot"))
        self.assertMisses(server.get("/ns/default/app/java/lang/Fake.class"))
        self.assertServes(server.get("/ns/default/app/javax/Fine.class"), marked_class("javax.Fine", "app"))

    def test_the_jar_view_refuses_a_hierarchy_with_no_flat_order(self):
        server = self.serve_plugin(["shared.A", "own.B"], parent_first=["shared"])
        reply = server.get("/ns/default/plugin.jar")
        self.assertEqual(reply.status, 409)
        self.assertTrue(reply.headers["Classd-Error"])
        self.assertWarnsOf(server, "plugin", "jar view")
        self.assertEqual(server.get("/ns/default/plugin;own.jar").status, 200)

    def test_parent_first_alone_does_not_cost_the_jar_view(self):
        server = self.serve_plugin(["shared.A"], parent_first=["shared"])
        self.assertEqual(server.get("/ns/default/plugin.jar").status, 200)
        self.assertEqual(server.warnings, [])

    def test_one_jar_in_both_parent_and_child_does_not_conflict_with_itself(self):
        self.site.jar("both.jar", classes("both", "shared.A", "own.B"))
        server = self.site.serve_loaders(
            app={"path": ["both.jar"]},
            plugin={"path": ["both.jar"], "delegation": "child-first", "parent_first": ["shared"]})
        self.assertEqual(server.get("/ns/default/plugin.jar").status, 200)


class JoinedFiles(Scenario):
    def serve(self, name, **app):
        """Three jars hold `name`, none of them ending it with a newline."""
        for jar in ("ext", "first", "second"):
            self.site.jar(f"{jar}.jar", {name: jar})
        return self.site.serve_loaders(ext={"path": ["ext.jar"]}, app={"path": ["first.jar", "second.jar"], **app})

    def lines(self, server, path):
        return [line for line in server.get("/ns/default/" + path).text.split("\n") if line]

    def test_services_and_spring_files_are_joined_in_search_order(self):
        for name in (SERVICE, "META-INF/spring.handlers", "META-INF/spring.schemas"):
            with self.subTest(name):
                self.assertEqual(self.lines(self.serve(name), "app/" + name), ["ext", "first", "second"])

    def test_a_child_first_loader_puts_its_own_lines_first(self):
        server = self.serve(SERVICE, delegation="child-first")
        self.assertEqual(self.lines(server, "app/" + SERVICE), ["first", "second", "ext"])

    def test_own_joins_only_the_loaders_sources_under_another_etag(self):
        server = self.serve(SERVICE)
        self.assertEqual(self.lines(server, "app;own/" + SERVICE), ["first", "second"])
        etag = server.get("/ns/default/app;own/" + SERVICE).headers["ETag"]
        for loader, status in (("app;own", 304), ("app", 200), ("ext", 200)):
            self.assertEqual(server.get(f"/ns/default/{loader}/{SERVICE}", {"If-None-Match": etag}).status, status)

    def test_other_files_are_not_joined(self):
        self.assertServes(self.serve("reference.conf").get("/ns/default/app/reference.conf"), "ext")

    def test_a_merge_pattern_joins_more(self):
        server = self.serve("reference.conf", merge=["*.conf"])
        self.assertEqual(self.lines(server, "app/reference.conf"), ["ext", "first", "second"])
        self.assertServes(server.get("/ns/default/ext/reference.conf"), "ext")
