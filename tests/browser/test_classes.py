"""Searching, browsing and resolving."""

from harness.console import ConsoleTest
from harness.shop import ShopTest
from harness.webdriver import DOWN, ENTER, LEFT
from support import failures
from support.classfile import classes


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

    def test_a_name_with_slashes_resolves_as_its_class(self):
        page = self.console(self.server, "ns/shop/classes?q=com/acme/Cart")
        page.click("See where app looks for com/acme/Cart")
        self.assertMentions(page.text(), "com.acme.Cart", "Found by app, in shop.jar")

    def test_on_a_phone_play_is_in_sight_with_its_picture(self):
        page = self.view("resolve")
        page.browser.emulate(width=360, height=640)
        page.settle()
        bottom = page.browser.script("""document.querySelector(".chain").scrollIntoView();
            return document.querySelector(".player .primary").getBoundingClientRect().bottom""")
        self.assertTrue(0 < bottom <= 640, bottom)


class Copies(ConsoleTest):
    """Names that are there more than once."""

    FACTORY = "org.apache.commons.logging.LogFactory"

    @classmethod
    def setUpClass(cls):
        site = cls.shared_site()
        _, good, bad = failures.entries()
        site.jar("bridge.jar", {f"META-INF/services/{cls.FACTORY}": "x.Y", **classes("bridge", cls.FACTORY)})
        site.jar("logging.jar", classes("real", cls.FACTORY, "org.w3c.dom.Document"))
        site.jar("many.jar", classes("", *(f"many.Item{number:03}" for number in range(120))))
        site.jar("a/util.jar", classes("a", "util.Text"))
        site.jar("b/util.jar", classes("b", "util.Text", "util.Only"))
        site.jar("money.jar", {"lib/Money.class": good["lib/Money.class"],
                               "META-INF/versions/11/lib/Money.class": bad["lib/Money.class"]},
                 {"Multi-Release": "true"})
        cls.server = site.serve_loaders(
            ext={"path": "bridge.jar"}, plugin={"path": "bridge.jar"},
            app={"path": ["logging.jar", "many.jar", "a/util.jar", "b/util.jar", "money.jar"],
                 "delegation": "child-first"})

    def test_a_full_name_and_enter_give_the_class_from_the_jar_that_wins(self):
        page = self.console(self.server, "ns/default/classes")
        page.type("q", self.FACTORY)
        rows = page.texts(".row")
        self.assertEqual([("shadowed" in row, "logging.jar in app wins" in row) for row in rows[:3]],
                         [(False, False), (True, True), (True, True)])
        self.assertIn("logging.jar app", rows[0])
        self.assertIn("META-INF/services", rows[3])
        page.press(ENTER)
        self.assertIn("Found by app, in logging.jar", page.text())

    def test_a_class_that_the_jdk_has_too_is_marked(self):
        page = self.console(self.server, "ns/default/classes?q=dom.Document")
        self.assertMentions(page.text(".row"), "The JDK's java.xml wins", "shadowed")

    def test_results_go_on_past_a_page_and_a_new_search_starts_at_the_first(self):
        page = self.console(self.server, "ns/default/classes?q=Item")
        page.click("Next")
        page.click("Next")
        self.assertEqual(page.texts(".row a"), [f"many.Item{number}" for number in range(100, 120)])
        page.type("q", "00")
        self.assertEqual(len(page.texts(".row a")), 10)

    def test_two_jars_of_one_name_are_told_apart(self):
        page = self.console(self.server, "ns/default/classes?q=util.Text")
        self.assertMentions(page.text(".row"), "util.jar #1 app", "Also in util.jar #2")
        page.click("util.Text")
        self.assertEqual(page.texts(".stop.hit code, .stop.shadowed code"), ["util.jar #1", "util.jar #2"])
        page.open("ns/default/resolve?name=util.Only")
        self.assertIn("logging.jar and 2 more not here", page.text("[data-loader=app]"))
        self.assertEqual(page.texts(".stop.hit code"), ["util.jar #2"])

    def test_the_members_are_those_of_the_copy_described(self):
        page = self.console(self.server, "ns/default/resolve?name=lib.Money")
        for java, is_versioned in (("unknown", False), ("17", True), ("8", False)):
            page.click(java, "[name=java]")
            self.assertEqual(("versions/11" in page.text("main .notice"), "cents(" not in page.text(".columns")),
                             (is_versioned, is_versioned))
