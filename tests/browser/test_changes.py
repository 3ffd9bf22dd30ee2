"""Signing in, uploading, pinning and rolling back."""

from harness.console import ConsoleTest
from harness.shop import READER, serve_shop
from harness.webdriver import ENTER
from support.publishing import ADMIN, Publisher, bearer, release


class Changes(ConsoleTest):
    def setUp(self):
        super().setUp()
        self.server = serve_shop(self.site)
        self.billing = Publisher(self.server, "billing")

    def signed_in(self, route, refusals=()):
        page = self.console(self.server, route, refusals)
        page.sign_in(ADMIN)
        return page

    def test_signing_in_and_out(self):
        page = self.console(self.server, "ns/vault", refusals=[401])
        self.assertIn("Sign in to see this", page.text())
        page.click("Sign in", "main")
        page.type("token", "wrong" + ENTER)
        page.wait_for_text("does not know this token")
        page.press(READER + ENTER)
        page.wait_for_text("admin.jar")
        self.assertEqual(page.route, "ns/vault")
        page.click("Sign out")
        self.assertIn("Sign in to see this", page.text())

    def test_an_upload_is_refused_or_served(self):
        page = self.signed_in("ns/billing/publish", refusals=[415])
        for data, words in (("not a jar at all, but only some text", "Nothing was published"),
                            (release("3"), "See what changed")):
            page.type("file", self.site.write(f"new {len(data)}.jar", data))
            page.click("Upload and publish")
            page.wait_for_text(words)
        self.assertEqual(len(self.billing.history()), 3)
        self.assertServes(self.server.get("/ns/billing/app/version.txt", bearer(ADMIN)), "3")

    def test_pinning_and_rolling_back(self):
        page = self.signed_in("ns/billing/history")
        page.click("Pin", ".current")
        page.type("pin", "v2.0" + ENTER)
        page.wait_for_text("@v2.0", ".current")
        page.click("Roll back", "main")
        page.click("Roll back", "dialog")
        page.wait_for_text("@stable", ".current")
        self.assertServes(self.server.get("/ns/billing/app/rates.txt"), "1")
        self.assertServes(self.server.get("/ns/billing@v2.0/app/rates.txt"), "2")

    def test_unpinning(self):
        page = self.signed_in("ns/billing/history")
        page.browser.click(page.find("[aria-label='Unpin stable']"))
        page.click("Unpin", "dialog")
        page.wait(lambda: "@stable" not in page.text(), "the pin to go")
        self.assertEqual(self.billing.call("GET", "/history")["pins"], {})

    def test_a_first_upload_makes_a_namespace(self):
        page = self.signed_in("publish")
        page.type("namespace", "fresh")
        page.type("file", self.site.write("fresh.jar", release("1")))
        page.click("Upload and publish")
        page.click("Open fresh")
        page.wait_for_text("fresh.jar")

    def test_an_upload_can_take_another_sources_place(self):
        page = self.signed_in("ns/billing/publish")
        page.type("file", self.site.write("money-3.jar", release("3")))
        page.click("money-1.4.jar", "select")
        page.click("Upload and publish")
        page.wait_for_text("See what changed")
        self.assertEqual(self.server.source_names(namespace="billing"), ["billing.jar", "money-3.jar"])

    def test_a_checked_upload_shows_the_errors_that_refused_it(self):
        page = self.signed_in("ns/billing/publish", refusals=[422])
        page.type("file", self.site.write("extra.jar", release("3")))
        page.browser.click(page.find("[name=check]"))
        page.click("Upload and publish")
        page.wait_for_text("Nothing was published")
        self.assertIn("Money", page.text(".outcome"))
        self.assertEqual(len(self.billing.history()), 2)

    def test_a_rollback_does_not_undo_a_publish_that_the_reader_has_not_seen(self):
        page = self.signed_in("ns/billing/history", refusals=[412])
        newest = self.billing.publish(release("3"))
        page.click("Roll back", "main")
        page.click("Roll back", "dialog")
        page.wait_for_text("That did not work", "dialog")
        self.assertEqual(self.server.snapshot("billing"), newest)
