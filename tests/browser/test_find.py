"""The search across namespaces."""

from harness.console import ConsoleTest
from harness.deployments import DeployedTest, in_every_deployment
from harness.depot import library_jar
from harness.webdriver import ENTER
from support.archives import jar, poms
from support.classfile import classes
from support.publishing import ADMIN, Publisher, bearer, token_entry
from support.server import wait_until

LOG = "org.log:log-core"
LOOKUP = "org.log.core.Lookup"
MARKUP = "<img src=x onerror=alert(1)>"


@in_every_deployment
class Deployed(DeployedTest):
    def test_each_hit_has_its_refs_instances_place_and_version(self):
        shop, reports = self.deployment.publisher("shop"), self.deployment.publisher("reports")
        old = shop.publish_all({"log-core-1.jar": library_jar(f"{LOG}:1", LOOKUP)})
        shop.call("PUT", "/pins/stable")
        self.deployment.agree_on("shop")
        self.deployment.request("GET", "/ns/shop/_snapshot", {**bearer(ADMIN), "Classd-Instance": "web-1"})
        new = shop.publish_all({"log-core-2.jar": library_jar(f"{LOG}:2", LOOKUP)})
        fat = reports.publish_all({"all.jar": jar({**poms(f"{LOG}:1"), **classes("1", f"shaded.{LOOKUP}")})})
        for server in self.deployment.servers:
            self.await_fleet(server)

        page = self.open(token=ADMIN)
        page.click("Find", "header")
        page.press(LOG + ENTER)
        self.assertEqual(page.route, f"find?q={LOG}")
        self.assertIn(f"Found. {LOG}:* is in 3 of the 3 snapshots searched. The search covered 2 namespaces",
                      page.text(".verdict"))
        self.assertCountEqual(page.texts(".sighting"), [
            f"reports {fat[:12]} current app/all.jar embedded {LOG}:1 Last started by 0 instances",
            f"shop {new[:12]} current app/log-core-2.jar {LOG}:2 Last started by 0 instances",
            f"shop {old[:12]} @stable app/log-core-1.jar {LOG}:1 Last started by 1 instance web-1"])
        page.click("app/log-core-1.jar")
        self.assertEqual(page.route, "ns/shop@stable/loader?name=app")

        page.open(f"find?q={LOOKUP}")
        self.assertIn(f"app/all.jar shaded.{LOOKUP} relocated", page.text(".sighting"))
        page.click(f"shaded.{LOOKUP}")
        page.wait_for_text("all.jar")
        self.assertEqual(page.route, f"ns/reports/resolve?loader=app&name=shaded.{LOOKUP}")

    def await_fleet(self, server):
        wait_until(lambda: "web-1" in server.get(f"/api/v1/find?q={LOG}", bearer(ADMIN)).text, "the start to be known")


class Verdicts(ConsoleTest):
    def setUp(self):
        super().setUp()
        self.server = self.site.serve("--data", "data", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        self.shop = Publisher(self.server)
        self.shop.publish(library_jar(f"{LOG}:2", LOOKUP), "log-core-2.jar")

    def find(self, query, status, refusals=()):
        """The command must end with this status for the same query."""
        self.assertEqual(self.site.run("find", self.server.url, query).returncode, status)
        return self.console(self.server, f"find?q={query}", refusals)

    def test_not_found_is_said_when_all_was_read(self):
        self.assertIn("Not found. org.other.Thing is in none of", self.find("org.other.Thing", 0).text(".verdict"))

    def test_a_near_miss_is_no_all_clear_and_leads_to_its_own_search(self):
        page = self.find("org.log:log", 4)
        self.assertIn("No exact match", page.text(".verdict"))
        page.click(f"{LOG}:2")
        self.assertIn("Found.", page.text(".verdict"))

    def test_nor_is_a_jar_without_coordinates(self):
        self.shop.publish(jar(classes("1", "org.xml.Parser")), "Xml-Parser-3.jar")
        page = self.find("org.xml:xml-*", 4)
        self.assertIn("No exact match", page.text(".verdict"))
        self.assertMentions(page.text(".notice.warn"), "1 jar had no coordinates", "may be it: Xml-Parser-3.jar")

    def test_nor_is_what_could_not_be_searched(self):
        self.shop.publish(jar({f"{MARKUP}.jar": "no archive"}), "outer.jar")
        page = self.find("org.other.Thing", 3)
        self.assertIn("The search is incomplete", page.text(".verdict"))
        self.assertMentions(page.text(".gaps"), "1 thing could not be searched", f"app/outer.jar!/{MARKUP}.jar")

    def test_older_snapshots_are_counted_and_searched_on_request(self):
        [old] = self.shop.history()
        self.shop.publish_all({"other-1.jar": library_jar("org.other:other:1")})
        page = self.find(LOOKUP, 0)
        self.assertMentions(page.text(), "Not found in what was searched", "1 older snapshot went unsearched")
        page.click("Search older snapshots too")
        self.assertIn(f"shop {old[:12]} older", page.text(".sighting"))
        self.assertTrue(page.browser.script("return document.querySelector('[name=older]').checked"))
        page.click("shop", ".sighting")
        self.assertEqual(page.route, f"ns/shop@{old[:12]}")

    def test_a_query_that_is_no_class_or_library_is_explained(self):
        page = self.find("org.log", 2, refusals=[400])
        self.assertIn("Nothing was searched", page.text())
        self.assertEqual(page.texts(".verdict"), [])


class Reach(ConsoleTest):
    def test_a_reader_is_told_that_the_search_was_narrow(self):
        self.site.write("log-core-1.jar", library_jar(f"{LOG}:1", LOOKUP))
        config = self.site.config({"demo": {}, "vault": {"app": {"path": "log-core-1.jar"}}}, anonymous_read=["demo"],
                                  tokens=[token_entry("all", "reads-all", read=["*"]),
                                          token_entry("some", "reads-some", read=["demo"])])
        page = self.console(self.site.serve("--config", config), f"find?q={LOOKUP}")
        self.assertMentions(page.text(), "The search is incomplete", "Only the namespaces that anyone may read")
        self.assertNotIn("vault", page.text())
        page.sign_in("reads-some")
        self.assertMentions(page.text(), "Not found in what was searched", "Only the namespaces that your token")
        page.click("Sign out")
        page.sign_in("reads-all")
        page.wait_for_text("vault", ".sighting")
        self.assertNotIn("Only the namespaces", page.text())

    def test_every_page_is_asked_for_and_one_that_fails_is_a_gap(self):
        self.site.write("log-core-1.jar", library_jar(f"{LOG}:1", LOOKUP))
        namespaces = {f"n{number:03}": {} for number in range(201)}
        namespaces["n000"] = namespaces["n200"] = {"app": {"path": "log-core-1.jar"}}
        page = self.console(self.site.serve("--config", self.site.config(namespaces)), f"find?q={LOOKUP}",
                            refusals=["net::ERR_"])
        self.assertEqual(page.texts(".sighting h2"), ["n000", "n200"])
        self.assertIn("2 of the 201 snapshots searched. The search covered 201 namespaces", page.text(".verdict"))

        page.browser.devtools("Network.setBlockedURLs", urls=["*&after=*"])
        self.addCleanup(page.browser.devtools, "Network.setBlockedURLs", urls=[])
        page.click("Find", "main")
        page.wait_for_text("the namespaces after n199", ".gaps")
        self.assertIn("Found, and there may be more", page.text(".verdict"))
        self.assertEqual(page.texts(".sighting h2"), ["n000"])
