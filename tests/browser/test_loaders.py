"""The tree, and a loader's own view."""

from harness.shop import ShopTest


class Loaders(ShopTest):
    def test_the_tree_leads_to_a_loader_and_its_snippets(self):
        page = self.view("hierarchy")
        self.assertEqual(len(page.texts(".edge")), 5)
        self.assertIn("logging.jar Class-Path of shop.jar", page.text("[data-loader=app]"))
        self.assertEqual(page.texts("[data-loader=sale] .order li"), ["cache", "↑ JDK", "own sources", "↑ app"])
        page.click("app", ".tree")
        self.assertMentions(page.text("pre"), f"{self.server.url}/ns/shop/app/com/acme/Shop.class",
                            f'"{self.server.url}/ns/shop/app.jar"', "java -jar launcher.jar")
