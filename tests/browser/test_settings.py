"""The console in less usual settings: in each deployment, with a JDK, on an old snapshot, over long lists."""

import random

from harness.console import ConsoleTest
from harness.deployments import DeployedTest, in_every_deployment
from harness.shop import serve_shop
from support import jdks
from support.classfile import classes
from support.publishing import ADMIN, bearer, release


@in_every_deployment
class Deployed(DeployedTest):
    def test_it_shows_what_a_command_and_an_upload_have_published(self):
        # This is more than nginx takes by default.
        first = self.site.jar("first.jar", {"noise": random.Random(1).randbytes(2 << 20)})
        self.deployment.classd("publish", f"{self.deployment.url}/ns/shop", first)
        snapshot = self.deployment.publisher().publish(release("2"), "second.jar")
        self.deployment.agree_on("shop")
        self.assertEqual({server.get("/ns/shop/app/version.txt", bearer(ADMIN)).text
                          for server in self.deployment.servers}, {"2"})
        self.assertMentions(self.open("ns/shop").text(), snapshot[:12], "first.jar", "second.jar")


class Settings(ConsoleTest):
    def test_a_pin_shows_its_own_snapshot(self):
        page = self.console(serve_shop(self.site), "ns/billing@stable")
        page.wait_for_text("money.jar")
        self.assertNotIn("money-1.4.jar", page.text())

    def test_a_class_of_the_jdk_is_found_in_its_module(self):
        self.site.jar("a.jar", classes("a", "p.A"))
        config = self.site.write("classd.json", '{"namespaces": {"shop": {"jdk": "%s", "loaders": '
                                                '{"app": {"path": "a.jar"}}}}}' % jdks.default().home)
        page = self.console(self.site.serve("--config", config), "ns/shop/resolve?loader=app&name=java.sql.Date")
        page.wait_for_text("Found by ext, in the JDK's java.sql")
        page.wait_for_text("public class java.sql.Date extends java.util.Date")
        page.open("ns/shop/resolve?loader=app&name=p.A")
        page.wait_for_text("Found by app, in a.jar")

    def test_a_long_package_comes_in_pages(self):
        self.site.jar("a.jar", classes("a", *(f"p.C{number:03}" for number in range(250))))
        page = self.console(self.site.serve("a.jar"), "ns/default/classes?path=p/")
        self.assertIn("C000", page.text())
        page.click("Next", ".pager")
        page.wait_for_text("C200")
        self.assertNotIn("C000", page.text())
