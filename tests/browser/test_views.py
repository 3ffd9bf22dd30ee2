"""What every view has in common."""

from harness.shop import VIEWS, ShopTest


class Views(ShopTest):
    def test_namespaces_show_snapshot_and_findings(self):
        page = self.view("namespaces")
        self.assertCountEqual(page.texts(".namespace h2"), ["billing", "shop"])
        self.assertIn(self.server.snapshot("shop")[:12], page.text("[data-namespace=shop]"))
        self.assertIn("error", page.text("[data-namespace=billing]"))

    def test_history_leads_to_a_difference(self):
        page = self.view("history")
        self.assertEqual(page.texts(".change button"), [])
        page.click("Changes")
        self.assertMentions(page.text(), "removed money.jar", "changed rates.txt", "New findings",
                            "changed com.acme:rates 1 (billing.jar) → 2 (billing.jar)")

    def test_every_view_fits_a_phone(self):
        page = self.view("namespaces")
        page.browser.emulate(360, 700, "dark")
        for route in VIEWS.values():
            page.open(route)
            self.assertLessEqual(page.browser.script("return document.documentElement.scrollWidth"), 360, route)
