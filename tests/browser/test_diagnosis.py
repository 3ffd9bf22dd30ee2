"""From what a real JVM printed to its cause."""

import itertools

from harness.clipboard import paste
from harness.console import ConsoleTest
from harness.deployments import DeployedTest, in_every_deployment
from harness.webdriver import ENTER
from fleet.starts import start
from support import failures, jdks
from support.archives import jar
from support.publishing import ADMIN, Publisher

WHAT_IS_WRONG = {
    "gone": "no source that app can see has lib.Gone",
    "reflection": "no source that app can see has lib.Driver",
    "method": "long lib.Money.cents(int, java.lang.String) is missing from lib.jar",
    "overload": "long lib.Money.cents(int) is missing from lib.jar",
    "field": "int lib.Money.rate is missing from lib.jar",
    "abstract": "app.Worker does not implement void lib.Job.rest()",
    "static": "void lib.Money.round() in lib.jar is not static",
    "new": "lib.Modern is compiled for Java 100",
}


def trace(way):
    return failures.stack_traces(jdks.default())[way]


class Diagnosis(ConsoleTest):
    @classmethod
    def setUpClass(cls):
        cls.server = cls.shared_site().serve("--data", "data", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        cls.app, cls.good, cls.bad = failures.entries()

    def publish(self, namespace, *libraries, app=None):
        """One version for each lib.jar. Gives their short ids."""
        publisher = Publisher(self.server, namespace)
        return [publisher.publish_all({"app.jar": jar({**(app or self.app), "build.txt": f"{namespace} {number}"}),
                                       "lib.jar": jar(library)})[:12] for number, library in enumerate(libraries)]

    def diagnose(self, route, text):
        page = self.console(self.server, route)
        paste(page, text)
        return page

    def test_each_error_of_each_jvm_leads_to_its_cause_in_one_paste(self):
        self.publish("each", self.good)
        bad = Publisher(self.server, "each").call(
            "PUT", "/loaders/app/sources/lib.jar?message=Upgrade%20lib", jar(self.bad))["snapshot"][:12]
        self.publish("each", self.bad)
        page = self.console(self.server, "ns/each")
        for jdk in jdks.all_jdks():
            for way, printed in failures.stack_traces(jdk).items():
                with self.subTest(way, jdk=jdk.major):
                    page.open("ns/each/classes")
                    paste(page, failures.as_logged(printed))
                    self.assertIn(f"What is wrong: {WHAT_IS_WRONG[way]}", page.texts("main .notice")[0])
                    self.assertEqual(len(page.texts(".causes .finding")), int(way != "reflection"))
                    self.assertMentions(page.text(".origin-of"), bad, "by admin", "Upgrade lib", "this version")
                    self.assertIn("lib.jar", page.text(".chain"))

    def test_the_page_has_every_caller_and_leads_to_the_diff_and_the_rollback(self):
        good, bad, _ = self.publish("links", self.good, self.bad, self.bad)
        page = self.diagnose("ns/links", failures.as_logged(trace("method")))
        self.assertEqual(page.texts(".causes .callers a"), ["app.Till.open", "app.Cart.total", "app.Cart.tax"])
        self.assertEqual(page.texts(".causes mark"), ["app.Till.open"])
        page.click("What it changed")
        self.assertEqual(page.route, f"ns/links/diff?from={good}&to={bad}")
        page.navigate("back")
        page.click(f"Roll back to {good}")
        page.sign_in(ADMIN)
        page.click("Roll back", "dialog")
        page.wait_for_text("Rolled links back", "#outcome")
        self.assertEqual((self.server.snapshot("links")[:12], page.texts("dialog")), (good, []))

    def test_a_trace_is_read_in_every_form_that_a_log_has(self):
        self.publish("forms", self.bad)
        page = self.console(self.server)
        for (name, form), way in itertools.product(failures.FORMS.items(), ("gone", "method")):
            with self.subTest(name, way=way):
                page.open("ns/forms")
                paste(page, form(trace(way)))
                self.assertIn(f"What is wrong: {WHAT_IS_WRONG[way]}", page.text())

    def test_an_ordinary_exception_is_not_taken_for_a_missing_class(self):
        self.publish("plain", self.good)
        page = self.console(self.server)
        for text in ('java.lang.NullPointerException: Cannot invoke "String.length()" because "name" is null',
                     "java.net.UnknownHostException: db.internal.example"):
            page.open("ns/plain")
            paste(page, text + "\n\tat app.Main.main(Main.java:3)")
            self.assertIn("no failure to load or link a class", page.text())
            self.assertEqual(("What is wrong" in page.text(), page.texts(".origin-of")), (False, []))

    def test_a_canary_that_needs_a_class_which_no_version_has_is_named(self):
        [current] = self.publish("needy", self.bad, app={"empty.txt": ""})
        [staged] = self.publish("needy@next", self.bad)
        Publisher(self.server, "needy").call("PUT", "/canary", {"pin": "next", "percent": 50})
        page = self.diagnose("ns/needy", trace("gone"))
        self.assertEqual(page.texts(".elsewhere li"), ["needy@next, the canary, with 50% of the instances"])
        page.click("needy@next")
        self.assertMentions(page.text(".origin-of"), "came with", staged)
        page.click("What it changed")
        self.assertEqual(page.route, f"ns/needy/diff?from={current}&to={staged}")

    def test_a_pin_that_inherited_the_fault_is_not_blamed(self):
        _, bad = self.publish("heir", self.good, self.bad)
        [staged] = self.publish("heir@next", self.bad)
        Publisher(self.server, "heir").publish(jar(self.good), "lib.jar")
        Publisher(self.server, "heir").call("PUT", "/pins/old", {"snapshot": bad})
        page = self.console(self.server)
        for ns in "heir@next", f"heir@{staged}", "heir@old":
            page.open(f"ns/{ns}")
            paste(page, trace("method"))
            self.assertIn(f"Published {bad}", page.text(".version"), ns)

    def test_an_old_version_that_an_instance_still_runs_is_looked_at(self):
        [old] = self.publish("laggard", self.bad)
        start(self.server, "web-1", "laggard")
        self.publish("laggard", *[self.good] * 5)
        page = self.console(self.server, "ns/laggard")
        page.sign_in(ADMIN)
        paste(page, trace("method"))
        self.assertEqual(page.texts(".elsewhere li"), [f"laggard@{old}, which 1 instance last started"])

    def test_a_typed_line_and_the_form_lead_there_too(self):
        self.publish("typed", self.bad)
        line = next(line for line in trace("overload").splitlines() if "NoSuchMethodError" in line)
        page = self.console(self.server, "ns/typed/classes")
        page.type("q", line + ENTER)
        page.wait_for_text(WHAT_IS_WRONG["overload"])
        for text, words in (("it broke again", "This text names no class"), (line, WHAT_IS_WRONG["overload"])):
            page.click("Diagnose", "header")
            page.type("error", text)
            page.click("Find the cause")
            self.assertIn(words, page.text())

    def test_only_the_unbroken_run_counts(self):
        versions = self.publish("twice", self.bad, self.good, self.bad, self.bad)
        self.assertIn(versions[2], self.diagnose("ns/twice", trace("method")).text(".version"))

    def test_a_new_caller_brings_the_fault_of_a_method_that_was_always_missing(self):
        self.publish("caller", self.bad, app={name: data for name, data in self.app.items() if "Till" not in name})
        [second] = self.publish("caller", self.bad)
        self.assertMentions(self.diagnose("ns/caller", trace("method")).text(".origin-of"), "came with", second)

    def test_the_search_says_where_it_stopped_and_why(self):
        versions = self.publish("old", *[self.bad] * 13)
        page = self.diagnose("ns/old", trace("method"))
        self.assertMentions(page.text(".origin-of"), "last 11 versions, where the search stopped", versions[2])
        page.click("Look further back")
        self.assertMentions(page.text(".origin-of"), "as far back as the history of old is retained", versions[0])
        self.assertNotIn("What it changed", page.text())

    def test_a_fault_that_only_the_canary_or_an_earlier_version_has_is_linked(self):
        earlier, _, _ = self.publish("canary", self.bad, self.good, self.good)
        [staged] = self.publish("canary@next", self.bad)
        Publisher(self.server, "canary").call("PUT", "/canary", {"pin": "next", "percent": 10})
        page = self.console(self.server)
        for way in ("reflection", "method"):
            page.open("ns/canary")
            paste(page, trace(way))
            self.assertIn("does not find this fault in this snapshot", page.text())
            self.assertNotIn("Roll back", page.text())
            self.assertEqual(page.texts(".elsewhere li"), ["canary@next, the canary, with 10% of the instances",
                                                           f"canary@{earlier}, an earlier version"])
            page.click("canary@next")
            self.assertMentions(page.text(), WHAT_IS_WRONG[way], staged)

    def test_the_loader_of_the_caller_is_asked(self):
        plugins = Publisher(self.server, "plugins")
        plugins.publish(jar(self.bad), "lib.jar")
        plugins.call("PUT", "/loaders/plugin/sources/app.jar", jar(self.app))
        page = self.diagnose("ns/plugins", failures.as_logged(trace("reflection")))
        self.assertIn("no source that plugin can see has lib.Driver", page.text())

    def test_a_fault_of_another_loader_is_said_to_be_that_loaders(self):
        apart = Publisher(self.server, "apart")
        apart.publish(jar(self.good), "lib.jar")
        apart.call("PATCH", "/loaders/admin", {"parent": "ext"})
        apart.call("PUT", "/loaders/admin/sources/app.jar", jar(self.app))
        page = self.diagnose("ns/apart", "java.lang.NoClassDefFoundError: lib/Gone")
        self.assertIn("lib.Gone is missing, for the loader admin", page.text())
        page.click("admin", "main .notice")
        self.assertMentions(page.text(), "no source that admin can see", "admin cannot see app")

    def test_the_way_does_not_wait_for_the_check(self):
        self.publish("slow", self.bad)
        page = self.console(self.server, "ns/slow")
        self.addCleanup(page.browser.devtools, "Fetch.disable")
        page.browser.devtools("Fetch.enable", patterns=[{"urlPattern": "*/check"}])
        paste(page, trace("gone"), settles=False)
        page.wait_for_text("not here", ".chain")
        self.assertMentions(page.text(), WHAT_IS_WRONG["gone"], "takes some seconds")


@in_every_deployment
class Deployed(DeployedTest):
    def test_a_pasted_log_leads_to_the_fault_its_findings_and_the_rollback(self):
        app, *libraries = failures.entries()
        shop = self.deployment.publisher()
        good, bad = (shop.publish_all({"app.jar": jar(app), "lib.jar": jar(library)}) for library in libraries)
        page = self.open("ns/shop/findings?q=app.Cart.tax", ADMIN)
        self.assertIn(WHAT_IS_WRONG["method"], page.text(".finding"))
        page.click("Hierarchy")
        paste(page, failures.as_logged(trace("method")))
        self.assertMentions(page.text(), f"What is wrong: {WHAT_IS_WRONG['method']}", f"Published {bad[:12]}")
        page.click(f"Roll back to {good[:12]}")
        page.click("Roll back", "dialog")
        page.wait_for_text("Rolled shop back", "#outcome")
        self.assertEqual(self.deployment.snapshot("shop"), good)
