"""Signing in, and what a token that may not publish is told."""

from harness.console import ConsoleTest
from harness.shop import READER, serve_shop
from harness.webdriver import ENTER
from support.publishing import ADMIN, Publisher, release, token_entry

OWNER = "token-of-another-team"


class Access(ConsoleTest):
    @classmethod
    def setUpClass(cls):
        cls.server = serve_shop(cls.shared_site())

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

    def test_a_read_only_token_is_told_so_and_offered_no_change(self):
        page = self.console(self.server, "ns/billing/publish", refusals=[403])
        self.assertIn("Sign in to make changes", page.text())
        page.sign_in(READER)
        self.assertIn("This token is read-only", page.text())
        page.click("Releases")
        self.assertIn("This token is read-only", page.text(".heading"))
        self.assertEqual(page.texts("main button:not([hidden])"), [])

    def test_a_token_for_another_namespace_is_told_which(self):
        config = self.site.config({}, data="data", anonymous_read=["*"],
                                  tokens=[token_entry("bank-ci", OWNER, publish=["bank"])])
        server = self.site.serve("--config", config, env={"CLASSD_ADMIN_TOKEN": ADMIN})
        Publisher(server).publish(release("1"))
        page = self.console(server, "ns/shop/publish")
        page.sign_in(OWNER)
        self.assertMentions(page.text(), "read-only here", "bank-ci may publish only to bank")

    def test_releases_notices_that_the_token_was_revoked(self):
        def configure(*tokens):
            return self.site.config({}, data="data", anonymous_read=["*"], tokens=list(tokens))
        server = self.site.serve("--config", configure(token_entry("ci", OWNER, publish=["shop"])),
                                 env={"CLASSD_ADMIN_TOKEN": ADMIN})
        Publisher(server).publish(release("1"))
        page = self.console(server, "ns/shop/history", refusals=[401])
        page.sign_in(OWNER)
        configure()
        server.reload()
        page.wait_for_text("Your token is no longer valid")
