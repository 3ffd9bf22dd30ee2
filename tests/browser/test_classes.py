"""Searching, browsing and resolving."""

from harness.shop import ShopTest
from harness.webdriver import DOWN, ENTER, LEFT


class Classes(ShopTest):
    def test_search_by_keyboard_and_back(self):
        page = self.view("hierarchy")
        page.press("/")
        page.press("acme.cart")
        self.assertEqual(page.texts(".row a"), ["com.acme.Cart"])
        page.press(DOWN + ENTER)
        self.assertEqual(page.route, "ns/shop/resolve?loader=app&name=com.acme.Cart")
        page.navigate("back")
        page.navigate("refresh")
        self.assertEqual((page.route, page.texts(".row a")), ("ns/shop/classes?q=acme.cart", ["com.acme.Cart"]))

    def test_a_pasted_error_leads_to_its_class_and_the_jdk_comes_first(self):
        page = self.view("hierarchy")
        for text, words in (("java.lang.NoClassDefFoundError: com/acme/Cart", "Found by app"),
                            ("at java.base/java.lang.String.trim(String.java:1)", "in the JDK's java.base")):
            page.open("ns/shop/classes")
            page.type("q", text)
            page.press(ENTER)
            page.wait_for_text(words)

    def test_browsing_by_package(self):
        page = self.view("browse")
        page.click("sale/")
        self.assertEqual(page.texts(".row a"), ["Coupon.class"])

    def test_a_resolution_shows_winner_and_shadowed_copy_step_by_step(self):
        page = self.view("resolve")
        self.assertIn("money-2.1.jar", page.text("[data-loader=ext] .hit"))
        self.assertEqual(page.texts("[data-loader=app] .shadowed"), ["money-1.4.jar shadowed, differs"])
        self.assertEqual((len(page.texts(".hop.asks")), len(page.texts(".hop.returns"))), (3, 1))
        page.click("Back")
        page.press(LEFT)
        self.assertEqual((page.text(".player h2"), len(page.texts(".steps .ahead"))), ("Step 7 of 9", 2))

    def test_a_class_shows_members_and_references(self):
        page = self.console(self.server, "ns/shop/resolve?loader=sale&name=com.acme.Shop")
        self.assertMentions(page.text(".columns"), "main(", "com.acme.money.Money money-2.1.jar ext")

    def test_a_miss_leads_to_its_near_match(self):
        page = self.view("miss")
        self.assertIn("shop.jar and 2 more not here", page.text("[data-loader=app]"))
        page.click("com/acme/sale/Coupon.class")
        self.assertIn("Found by sale, in sale.jar", page.text())
