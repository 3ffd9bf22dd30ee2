"""What every view has in common."""

from harness.shop import VIEWS, ShopTest, serve_shop
from harness.story import RELEASE_VIEWS, tell_story
from support.archives import jar
from support.classfile import classes
from support.publishing import ADMIN, Publisher

LONG = "x" * 63
TOP_OF = "return arguments[0].getBoundingClientRect().top"
OFF_SCREEN = """return [...document.querySelectorAll("main :is(button, .button, input, select), header a")]
    .filter((e) => e.getBoundingClientRect().left < 0 || e.getBoundingClientRect().right > innerWidth)
    .map((e) => e.outerHTML)"""


class Views(ShopTest):
    def test_namespaces_show_snapshot_and_findings(self):
        page = self.view("namespaces")
        self.assertCountEqual(page.texts(".namespace h2"), ["billing", "shop"])
        self.assertIn(self.server.snapshot("shop")[:12], page.text("[data-namespace=shop]"))
        self.assertIn("error", page.text("[data-namespace=billing]"))

    def test_releases_lead_to_a_difference(self):
        page = self.view("history")
        page.click("Changes")
        self.assertMentions(page.text(), "removed money.jar", "changed rates.txt", "New findings",
                            "changed com.acme:rates 1 (billing.jar) → 2 (billing.jar)")

    def test_every_view_and_each_of_its_controls_fits_a_phone(self):
        server = serve_shop(self.site)
        tell_story(server)
        for pin in "a-long-name-for-a-release-candidate", "another-long-name-for-the-same":
            Publisher(server, "billing").call("PUT", f"/pins/{pin}")
        for ns in LONG, f"{LONG}@{LONG}":
            Publisher(server, ns).publish(jar({"a.txt": ns}), f"{LONG}.jar")
        page = self.console(server)
        page.sign_in(ADMIN)
        page.browser.emulate(360, 700, "dark")
        long_names = [f"ns/{LONG}@{LONG}/{view}" for view in ("", "history", "publish", "diff")]
        for route in *VIEWS.values(), *RELEASE_VIEWS.values(), *long_names:
            page.open(route)
            self.assertLessEqual(page.browser.script("return document.documentElement.scrollWidth"), 360, route)
            self.assertEqual(page.browser.script(OFF_SCREEN), [], route)

    def test_back_returns_to_the_same_place_in_a_long_list(self):
        server = self.site.serve("--data", "data", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        Publisher(server).publish(jar({"a.txt": "a"}))
        Publisher(server).publish(jar(classes("a", *(f"p.C{number:03}" for number in range(190)))))
        page = self.console(server)
        for route, more, name in (("classes?path=p/", None, "C170.class"),
                                  ("diff", "Show more (90 left)", "p/C170.class")):
            page.open(f"ns/shop/{route}")
            if more:
                page.click(more)
            page.browser.script("arguments[0].scrollIntoView({block: 'center'})", page.find("main a", name))
            page.settle()
            before = page.browser.script(TOP_OF, page.find("main a", name))
            page.click(name)
            self.assertEqual(page.browser.script("return scrollY"), 0)
            page.navigate("back")
            page.wait(lambda: abs(page.browser.script(TOP_OF, page.find("main a", name)) - before) < 2, "the place")
            self.assertEqual(page.text(":focus"), name)

    def test_a_view_keeps_to_the_snapshot_that_it_began_with(self):
        server = self.site.serve("--data", "data", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        Publisher(server).publish(jar({"apple.txt": "a"}))
        page = self.console(server, "ns/shop/classes")
        Publisher(server).publish(jar({"apricot.txt": "a"}))
        page.type("q", "ap")
        self.assertEqual(page.texts(".row a"), ["apple.txt"])
        page.navigate("refresh")
        self.assertEqual(page.texts(".row a"), ["apricot.txt"])
