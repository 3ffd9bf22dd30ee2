"""Traffic, and what it misses."""

from harness.shop import ShopTest


class Activity(ShopTest):
    def test_activity_follows_the_traffic(self):
        page = self.view("activity")
        for name in ("log.properties", "log.xml", "log.xml"):
            self.server.get(f"/ns/shop/app/{name}")
        page.wait_for_text("log.xml 2 times", ".misses")
        page.wait_for_text("log.properties", ".loaded")
        self.assertIn("Requests 3 Misses 2", page.text(".totals"))
