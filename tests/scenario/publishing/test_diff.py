"""`classd diff` between class paths, snapshots, namespaces and servers."""

import json

from support.classfile import classes, marked_class
from support.linkage import Program, compile_programs
from support.publishing import StoreScenario

SHOP = Program("Money.rate(); Money.rate(1);",
               "public class Money { public static void rate() {} public static void rate(int n) {} }",
               "public class Money { public static void rate() {} }")
BARE_MONEY = marked_class(SHOP.prefix + ".lib.Money", "bare")
SECTIONS = "loaders", "sources", "classes", "resources"

# From ONE to TWO.
ONE = {**classes("1", "p.Kept", "p.Changed", "p.Removed"), "kept.txt": "", "changed.txt": "1", "removed.txt": ""}
TWO = {**classes("1", "p.Kept", "p.Added"), **classes("2", "p.Changed"), "kept.txt": "", "changed.txt": "2",
       "added.txt": ""}
CHANGES = {
    "sources changed": ["shop.jar"],
    "classes added": ["p/Added.class"], "classes removed": ["p/Removed.class"], "classes changed": ["p/Changed.class"],
    "resources added": ["added.txt"], "resources removed": ["removed.txt"], "resources changed": ["changed.txt"],
}


def setUpModule():
    compile_programs([SHOP])


def changes(report):
    """The names in each list that has any."""
    return {f"{section} {change}": [item["name"] for item in items]
            for section in SECTIONS for change, items in report[section].items() if items}


class DiffScenario(StoreScenario):
    def setUp(self):
        super().setUp()
        self.site.jar("1/shop.jar", ONE)
        self.site.jar("2/shop.jar", TWO)

    def diff(self, *args):
        done = self.attempt("diff", "--json", *args)
        self.assertTrue(done.stdout, done.stderr)
        report = json.loads(done.stdout)
        self.assertEqual(done.returncode, int(not report["same"]))
        return report


class ClassPaths(DiffScenario):
    def test_jars_classes_and_resources_are_added_removed_and_changed(self):
        report = self.diff("1/shop.jar", "2/shop.jar")
        self.assertEqual((changes(report), report["moved"], report["new_findings"]), (CHANGES, [], []))

    def test_a_class_path_is_the_same_as_itself(self):
        self.assertEqual(self.classd("diff", "1/shop.jar", "1/shop.jar"), "No difference.")

    def test_a_jar_that_only_has_another_name_changes_no_class_and_moves_no_winner(self):
        self.site.jar("shop-2.jar", ONE)
        report = self.diff("1/shop.jar", "shop-2.jar")
        self.assertEqual((changes(report), report["moved"]),
                         ({"sources added": ["shop-2.jar"], "sources removed": ["shop.jar"]}, []))

    def test_another_order_moves_winners(self):
        self.site.jar("a.jar", classes("a", "p.A", "p.Same"))
        self.site.jar("b.jar", {**classes("b", "p.A"), **classes("a", "p.Same")})
        report = self.diff("a.jar:b.jar", "b.jar:a.jar")
        self.assertEqual(changes(report), {"classes changed": ["p/A.class"]})
        self.assertEqual([(move["name"], move["from"]["source"], move["to"]["source"], move["identical"])
                          for move in report["moved"]],
                         [("p/A.class", "a.jar", "b.jar", False), ("p/Same.class", "a.jar", "b.jar", True)])

    def test_a_finding_is_new_only_if_the_first_side_lacks_it(self):
        self.site.jar("app.jar", SHOP.app)
        self.site.jar("app-2.jar", SHOP.app)
        self.site.jar("old.jar", SHOP.old)
        self.site.jar("new.jar", SHOP.new)
        fresh = self.diff("app.jar:old.jar", "app.jar:new.jar")["new_findings"]
        self.assertEqual([(finding["severity"], finding["kind"]) for finding in fresh], [("error", "missing-method")])
        for args in (["app.jar:new.jar", "app.jar:old.jar"], ["app.jar:new.jar", "app-2.jar:new.jar"],
                     ["--ignore", "missing-method", "app.jar:old.jar", "app.jar:new.jar"]):
            self.assertEqual(self.diff(*args)["new_findings"], [], args)

    def test_a_finding_is_new_although_the_first_side_lacks_another_method_of_that_name(self):
        self.site.jar("app.jar", SHOP.app)
        self.site.jar("1/lib.jar", SHOP.new)
        self.site.jar("2/lib.jar", {SHOP.path("lib.Money"): BARE_MONEY})
        fresh = self.diff("app.jar:1/lib.jar", "app.jar:2/lib.jar")["new_findings"]
        self.assertEqual([SHOP.plain(finding["message"]) for finding in fresh],
                         ["void lib.Money.rate() is missing from lib.jar"])

    def test_text_lists_each_change_under_its_counts(self):
        done = self.attempt("diff", "1/shop.jar", "2/shop.jar")
        self.assertEqual((done.returncode, done.stdout.splitlines()[:6]), (1, [
            "sources: 0 added, 0 removed, 1 changed", "  ~ shop.jar (app)", "classes: 1 added, 1 removed, 1 changed",
            "  + p/Added.class (shop.jar)", "  - p/Removed.class (shop.jar)", "  ~ p/Changed.class (shop.jar)"]))

    def test_text_cuts_a_long_list_short_unless_asked_for_all(self):
        self.site.jar("more.jar", {f"{number}.log": "" for number in range(25)})
        sides = "1/shop.jar", "1/shop.jar:more.jar"
        brief, full = self.attempt("diff", *sides).stdout, self.attempt("diff", "--all", *sides).stdout
        self.assertEqual((brief.count(".log"), full.count(".log")), (20, 25))
        self.assertIn("and 5 more", brief)

    def test_a_missing_side_is_named(self):
        self.assertIn("none.jar", self.failure("diff", "1/shop.jar", "none.jar"))
        self.assertIn("two sides", self.failure("diff", "1/shop.jar", status=2))


class Snapshots(DiffScenario):
    def setUp(self):
        super().setUp()
        self.start()
        self.classd("publish", self.url(), "1/shop.jar")
        self.shop.call("PUT", "/pins/stable")
        self.classd("publish", self.url(), "2/shop.jar")
        self.second, self.first = self.shop.history()

    def test_the_route_compares_a_pin_or_a_snapshot_with_the_current_one(self):
        for path in "/diff?from=stable", f"/diff?from={self.first}", "/loaders/app/diff?from=stable":
            report = self.shop.call("GET", path)
            self.assertEqual((changes(report), report["from"], report["to"]), (CHANGES, self.first, self.second), path)

    def test_the_route_refuses_what_it_does_not_have(self):
        self.assertProblem(self.shop.request("GET", "/diff?from=none"), 404, "none")
        self.assertProblem(self.shop.request("GET", "/loaders/none/diff?from=stable"), 404, "none")

    def test_two_urls_of_one_namespace_are_compared_in_either_order(self):
        self.assertEqual(self.diff(self.url("shop@stable"), self.url()), self.shop.call("GET", "/diff?from=stable"))
        backwards = self.diff(self.url("shop/app"), self.url("shop@stable/app"))
        self.assertEqual((backwards["from"], changes(backwards)["classes added"]), (self.second, ["p/Removed.class"]))
        self.assertTrue(self.diff(self.url(), self.url())["same"])

    def test_a_url_is_compared_with_a_class_path(self):
        self.assertEqual(changes(self.diff(self.url("shop@stable"), "2/shop.jar")), CHANGES)
        self.assertEqual(changes(self.diff("1/shop.jar", self.url("shop/app"))), CHANGES)
        self.assertTrue(self.diff(self.url(), "2/shop.jar")["same"])

    def test_namespaces_of_two_servers_are_compared(self):
        self.site.write("startup.txt", "p/Kept.class\n")
        other = self.site.serve("--startup", "startup.txt", "2/shop.jar")
        report = self.diff(self.url("shop@stable"), other.url + "/ns/default")
        self.assertEqual((changes(report), report["from"], report["to"]),
                         ({"loaders changed": ["app"], **CHANGES}, self.first, other.snapshot()))

    def test_loaders_are_added_removed_and_changed(self):
        self.classd("publish", self.url("shop/plugin"), "1/shop.jar")
        self.shop.call("PATCH", "/loaders/app", {"main": "p.Kept"})
        then, now = self.url(f"shop@{self.second}"), self.url()
        forwards, backwards = changes(self.diff(then, now)), changes(self.diff(now, then))
        self.assertEqual((forwards["loaders added"], forwards["loaders changed"]), (["plugin"], ["app"]))
        self.assertEqual((backwards["loaders removed"], backwards["sources removed"]), (["plugin"], ["shop.jar"]))

    def test_a_jar_that_goes_up_to_a_parent_moves_its_winners(self):
        self.classd("publish", self.url("shop/ext"), "2/shop.jar")
        moved = self.diff(self.url(f"shop@{self.second}"), self.url())["moved"]
        self.assertIn({"name": "p/Kept.class", "loader": "app", "from": {"loader": "app", "source": "shop.jar"},
                       "to": {"loader": "ext", "source": "shop.jar"}, "identical": True}, moved)

    def test_two_loaders_of_one_snapshot_are_compared_by_what_they_see(self):
        self.site.jar("plugin.jar", classes("1", "q.Plugin"))
        self.classd("publish", self.url("shop/plugin"), "plugin.jar")
        self.assertEqual(changes(self.diff(self.url("shop/app"), self.url("shop/plugin"))),
                         {"sources added": ["plugin.jar"], "classes added": ["q/Plugin.class"]})
