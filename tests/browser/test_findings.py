"""Findings, and their filters."""

from harness.clipboard import paste
from harness.console import ConsoleTest
from harness.shop import ShopTest
from support import failures, jdks


class Findings(ShopTest):
    def test_findings_are_grouped_and_filtered(self):
        page = self.view("findings")
        self.assertIn("billing.jar", page.text(".group summary"))
        self.assertIn("NoSuchMethodError", page.text(".finding"))
        page.type("q", "nothing-such")
        page.navigate("refresh")
        self.assertIn("No finding matches", page.text())


class Filters(ConsoleTest):
    @classmethod
    def setUpClass(cls):
        site = cls.shared_site()
        app, good, bad = failures.entries()
        # So many jars have errors that the last ones are folded.
        heirs = [site.jar(f"{name}.jar", failures.orphans(name, 1)) for name in "xyz"]
        crowd = failures.orphans("q", 600)
        site.jar("plugin.jar", {"lib/Job.class": good["lib/Job.class"]})
        app_path = [*heirs, site.jar("crowd.jar", crowd), site.jar("shop.jar", app), site.jar("a/util.jar", bad),
                    site.jar("b/util.jar", {"lib/Money.class": good["lib/Money.class"]})]
        cls.server = site.serve_loaders(app={"path": [path.relative_to(site.folder).as_posix() for path in app_path]},
                                        plugin={"path": "plugin.jar", "delegation": "child-first"})

    def setUp(self):
        self.page = self.console(self.server)

    def filtered(self, text):
        page = self.page
        page.open("ns/default/findings")
        page.browser.script("document.querySelector('[name=q]').focus()")
        paste(page, text)
        return page

    def test_any_caller_finds_the_finding_which_links_to_its_classes(self):
        for text, name in (("app.Till", "app.Till.open"), ("app/Cart.tax", "app.Cart.tax")):
            page = self.filtered(text)
            self.assertEqual((len(page.texts(".finding")), page.texts("mark")), (1, [name]))
        page.click("app.Cart.tax")
        self.assertEqual(page.route, "ns/default/resolve?loader=app&name=app.Cart")
        page.navigate("back")
        page.click("lib.Money")
        self.assertEqual(page.route, "ns/default/resolve?loader=app&name=lib.Money")

    def test_a_kind_may_be_typed_and_its_rows_are_unfolded(self):
        page = self.filtered("missing-class")
        self.assertEqual((len(page.texts(".group")), len(page.texts(".finding"))), (5, 5))

    def test_the_jvms_own_message_finds_its_finding(self):
        for jdk in jdks.all_jdks():
            trace = failures.stack_traces(jdk)["method"]
            line = next(line for line in trace.splitlines() if "NoSuchMethodError" in line)
            for text, count in ((failures.as_logged(trace), 1), (line, 1), (line.split("Error: ")[1], 2)):
                with self.subTest(text[:200], jdk=jdk.major):
                    page = self.filtered(text)
                    self.assertEqual(len(page.texts(".finding")), count)
                    self.assertIn("cents(int, java.lang.String) is missing", page.text(".finding"))

    def test_a_caller_deep_in_a_long_list_comes_first_and_the_limit_is_stated(self):
        page = self.filtered("q.C345")
        self.assertEqual(page.texts(".callers li")[0], "In q.C345")
        self.assertIn("more than these 1,000", page.text(".callers"))

    def test_duplicates_tell_their_jars_apart_and_have_cures_that_fit(self):
        self.assertMentions(self.filtered("duplicate").text(), "util.jar #2 app", "also in util.jar #1, which wins",
                            "none, if plugin is meant to have its own version")
