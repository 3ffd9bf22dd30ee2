"""Findings, and their filters."""

from harness.shop import ShopTest


class Findings(ShopTest):
    def test_findings_are_grouped_and_filtered(self):
        page = self.view("findings")
        self.assertIn("billing.jar", page.text(".group summary"))
        self.assertIn("NoSuchMethodError", page.text(".finding"))
        page.type("q", "nothing-such")
        page.navigate("refresh")
        self.assertIn("No finding matches", page.text())
