"""explain, as a route and as a command."""

import json

from support.case import Scenario
from support.classfile import classes


def steps(report):
    return [(step["loader"], step["action"], step["result"]) for step in report["steps"]]


def shadowed(report):
    return [(copy["loader"], copy["source"], copy["identical"]) for copy in report["shadowed"]]


class Explaining(Scenario):
    def setUp(self):
        super().setUp()
        self.site.jar("common.jar", classes("v1", "com.acme.Cart"))
        self.site.jar("shop.jar", {**classes("v2", "com.acme.Cart", "com.acme.Shop", "java.lang.Fake"),
                                   "a b&c.txt": "odd", "shop.properties": "x", "META-INF/versions/21/new.txt": "new"},
                      {"Multi-Release": "true"})
        self.site.jar("copy.jar", classes("v1", "com.acme.Cart"))
        self.site.jar("plugin.jar", classes("v3", "com.acme.Cart", "com.acme.Plugin"))
        self.config = self.site.config({"default": {
            "ext": {"path": ["common.jar"]}, "app": {"path": ["shop.jar", "copy.jar"]},
            "plugin": {"path": ["plugin.jar"], "delegation": "child-first"}}})
        self.server = self.site.serve("--config", self.config)


class Route(Explaining):
    def assertNear(self, report, *expected):
        self.assertEqual((report["found"], report["loader"], report["source"]), (False, None, None))
        self.assertIn(expected, [(near["reason"], near["resource"], near["loader"], near["source"])
                                 for near in report["near"]])

    def test_it_names_the_winner_and_says_which_shadowed_copies_differ(self):
        report = self.server.explain(name="com.acme.Cart")
        self.assertEqual([report[key] for key in ("name", "resource", "found", "loader", "source")],
                         ["com.acme.Cart", "com/acme/Cart.class", True, "ext", "common.jar"])
        self.assertEqual(shadowed(report), [("app", "shop.jar", False), ("app", "copy.jar", True)])

    def test_steps_go_from_the_cache_up_through_the_parents_to_the_source(self):
        report = self.server.explain(name="com.acme.Shop")
        taken = steps(report)
        self.assertEqual((taken[0], taken[-1]), (("app", "cache", "miss"), ("app", "source", "hit")))
        self.assertEqual(report["steps"][-1]["source"], "shop.jar")
        self.assertLess(taken.index(("app", "parent", "asked")), taken.index(("ext", "sources", "miss")))

    def test_a_child_first_loader_wins_and_shadows_its_parents_in_search_order(self):
        report = self.server.explain("plugin", name="com.acme.Cart")
        self.assertEqual(steps(report)[-1], ("plugin", "source", "hit"))
        self.assertEqual([source for _, source, _ in shadowed(report)], ["common.jar", "shop.jar", "copy.jar"])

    def test_explaining_reads_the_table_of_resolved_names_and_never_fills_it(self):
        for _ in range(2):
            self.assertEqual(steps(self.server.explain(name="com.acme.Shop"))[0], ("app", "cache", "miss"))
        self.server.get("/ns/default/app/com/acme/Shop.class")
        taken = steps(self.server.explain(name="com.acme.Shop"))
        self.assertEqual((taken[0], taken[-1]), (("app", "cache", "hit"), ("app", "source", "hit")))

    def test_own_asks_no_parent(self):
        report = self.server.explain("app;own", name="com.acme.Cart")
        self.assertEqual((report["source"], shadowed(report)), ("shop.jar", [("app", "copy.jar", False)]))

    def test_a_resource_is_named_as_in_any_query(self):
        self.assertEqual(self.server.explain(resource="a b&c.txt")["source"], "shop.jar")

    def test_a_miss_says_where_it_looked(self):
        report = self.server.explain("plugin", name="org.other.Absent")
        self.assertEqual((report["found"], report["shadowed"], report["near"]), (False, [], []))
        searched = [loader for loader, action, _ in steps(report) if action == "sources" and loader != "bootstrap"]
        self.assertEqual(searched, ["plugin", "ext", "app"])

    def test_a_miss_offers_another_case(self):
        self.assertNear(self.server.explain(name="com.acme.shop"), "case", "com/acme/Shop.class", "app", "shop.jar")

    def test_a_miss_offers_another_package(self):
        self.assertNear(self.server.explain(name="org.Shop"), "package", "com/acme/Shop.class", "app", "shop.jar")

    def test_a_miss_points_at_a_loader_that_this_one_cannot_see(self):
        self.assertNear(self.server.explain(name="com.acme.Plugin"),
                        "loader", "com/acme/Plugin.class", "plugin", "plugin.jar")

    def test_a_miss_points_at_a_copy_for_a_later_java(self):
        report = self.server.explain("app;java=17", resource="new.txt")
        self.assertIn(("version", "shop.jar"), [(near["reason"], near["source"]) for near in report["near"]])

    def test_a_resource_asked_for_as_a_class_is_offered(self):
        self.assertNear(self.server.explain(name="shop.properties"), "resource", "shop.properties", "app", "shop.jar")

    def test_a_java_class_outside_bootstrap_is_shown_as_prohibited(self):
        self.assertNear(self.server.explain(name="java.lang.Fake"),
                        "prohibited", "java/lang/Fake.class", "app", "shop.jar")

    def test_a_wrong_query_is_a_bad_request(self):
        for query in ("name=", "name=a&resource=b", "name=a%00b", "resource=%zz"):
            with self.subTest(query):
                reply = self.server.get("/api/v1/namespaces/default/loaders/app/explain?" + query)
                self.assertEqual(reply.status, 400)


class Command(Explaining):
    def test_a_hit_prints_the_winner_and_the_shadowed_copies(self):
        done = self.site.run("explain", "com.acme.Cart", "common.jar:shop.jar", "copy.jar")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        self.assertMentions(done.stdout, "com.acme.Cart", "common.jar", "shop.jar", "copy.jar")

    def test_a_miss_exits_1_and_prints_the_near_matches(self):
        done = self.site.run("explain", "org.Shop", "shop.jar")
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stdout, "com.acme.Shop")

    def test_a_name_with_a_slash_is_a_resource(self):
        report = json.loads(self.site.run("explain", "--json", "com/acme/Shop.class", "shop.jar").stdout)
        self.assertEqual((report["resource"], report["source"]), ("com/acme/Shop.class", "shop.jar"))

    def test_a_configuration_and_a_url_give_the_routes_report(self):
        targets = (["--config", self.config, "--namespace", "default", "--loader", "plugin"],
                   [f"{self.server.url}/ns/default/plugin"], [f"{self.server.url}/ns/default/plugin/"])
        for name, status in (("com.acme.Cart", 0), ("org.Shop", 1)):
            for target in targets:
                with self.subTest(name=name, target=target):
                    done = self.site.run("explain", "--json", name, *target)
                    self.assertEqual(done.returncode, status, done.stderr)
                    self.assertEqual(json.loads(done.stdout), self.server.explain("plugin", name=name))

    def test_a_wrong_target_exits_1_and_is_named(self):
        for target in (["absent.jar"], ["--config", self.config, "--loader", "absent"],
                       ["--config", self.config, "--namespace", "absent"], [f"{self.server.url}/ns/absent/app"]):
            with self.subTest(target):
                done = self.site.run("explain", "com.acme.Cart", *target)
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertIn("absent", done.stderr)

    def test_a_missing_name_or_target_is_wrong_use(self):
        for args in ([], ["com.acme.Cart"]):
            self.assertEqual(self.site.run("explain", *args).returncode, 2)
