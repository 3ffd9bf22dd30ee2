"""The tree, and a loader's own view."""

import json

from harness.console import ConsoleTest
from harness.deployments import DeployedTest, in_every_deployment
from harness.depot import SECRET, write_depot
from harness.shop import ShopTest
from support import jdks
from support.classfile import classes


class Tree(ShopTest):
    def test_the_tree_leads_to_a_loader(self):
        page = self.view("hierarchy")
        self.assertEqual(len(page.texts(".edge")), 5)
        self.assertIn("logging.jar Class-Path of shop.jar", page.text("[data-loader=app]"))
        self.assertEqual(page.texts("[data-loader=sale] .order li"), ["cache", "↑ JDK", "own sources", "↑ app"])
        page.click("app", ".tree")
        self.assertMentions(page.text(), "Loader app", "Main class com.acme.Shop", "logging.jar")


class Depot(ConsoleTest):
    @classmethod
    def setUpClass(cls):
        cls.depot = cls.shared_site()
        cls.config = write_depot(cls.depot)
        cls.server = cls.depot.serve("--config", cls.config)

    def loader(self, name):
        return self.console(self.server, f"ns/depot/loader?name={name}")

    def test_the_cards_hint_at_a_loaders_own_settings(self):
        page = self.console(self.server, "ns/depot")
        hints = {name: page.texts(f"[data-loader={name}] .hints .tag") for name in ("ext", "app", "tuned", "modular")}
        self.assertEqual(hints, {"ext": [], "app": ["main class", "start-up list"],
                                 "tuned": ["3 JVM options", "1 agent"],
                                 "modular": ["main module", "2 JVM options", "1 module"]})

    def test_settings_come_in_the_order_of_the_command_and_say_whose_they_are(self):
        page = self.loader("modular")
        self.assertEqual(page.texts("[aria-label='JVM options'] .row"), [
            "-Ddb.password=*** from tuned", "-Xmx64m from tuned",
            "--add-opens=java.base/java.lang=ALL-UNNAMED from tuned", "-Dempty=", "-XX:MaxRAMPercentage=***"])
        self.assertEqual(page.texts("[aria-label=Agents] .row"), ["agent.jar=*** from tuned"])
        self.assertEqual(page.texts("[aria-label='Module path'] .row"), ["modular.jar"])
        self.assertEqual(page.text("[aria-label='Main module'] p"), "modular starts modular.Main")

    def test_values_are_masked_as_by_the_commands_until_the_reader_asks(self):
        page = self.loader("modular")
        verbose = self.depot.run("run", "--verbose", "--cache", "cache", "--java", jdks.default().tool("java"),
                                 f"{self.server.url}/ns/depot/modular").stderr.replace("'", "")
        self.assertIn(" ".join(page.texts("[aria-label='JVM options'] code")), verbose)
        self.assertNotIn(SECRET, page.browser.script("return document.documentElement.outerHTML"))
        page.click("Show values")
        self.assertMentions(page.text(), f"-Ddb.password={SECRET}", f"agent.jar=key={SECRET}")
        page.click("Hide values")
        self.assertNotIn(SECRET, page.text())

    def test_libraries_are_marked_and_lead_to_the_search(self):
        page = self.loader("app")
        self.assertEqual(page.texts(".libraries .row"), [
            "org.json:json ext/json-2.9.jar 2 versions 2.9", "org.json:json app/all.jar embedded 2 versions 2.10",
            "io.net:http app/all.jar embedded 4.1"])
        self.assertMentions(page.text(".notice.warn"), "1 thing could not be searched", "app/all.jar!/lib/broken.jar")
        page.browser.click(page.find(".unknown summary"))
        page.wait_for_text("bootstrap/boot.jar app/depot.jar app/all.jar", ".unknown")
        page.click("2.9", ".libraries")
        self.assertEqual((page.route, page.texts(".sighting h2")), ("find?q=org.json:json:2.9", ["depot"]))

    def test_two_jars_of_one_name_are_told_apart(self):
        self.assertMentions(self.loader("library").text(), "1 util.jar #1", "2 util.jar #2")

    def test_a_jdk_is_not_counted_among_the_jars_without_coordinates(self):
        self.site.jar("a.jar", classes("a", "p.A"))
        namespace = {"jdk": str(jdks.default().home), "loaders": {"app": {"path": "a.jar"}}}
        config = self.site.write("classd.json", json.dumps({"namespaces": {"shop": namespace}}))
        page = self.console(self.site.serve("--config", config), "ns/shop/loader?name=app")
        self.assertEqual(page.text(".unknown"), "1 jar without coordinates app/a.jar")


@in_every_deployment
class Deployed(DeployedTest):
    def test_the_start_up_list_is_shown_and_the_bill_of_materials_is_saved(self):
        url = f"{self.deployment.url}/ns/depot"
        self.deployment.classd("publish", url, "--config", write_depot(self.deployment.site))
        self.deployment.agree_on("depot")
        page = self.open("ns/depot/loader?name=app")
        page.browser.click(page.find("[aria-label='Start-up list'] summary"))
        page.wait_for_text("depot/Main.class json/Parser.class", "[aria-label='Start-up list']")

        page.click("Save the bill of materials")
        saved = page.browser.downloads / f"depot-app-{self.deployment.snapshot('depot')[:12]}.cdx.json"
        page.wait(lambda: saved.exists() and saved.stat().st_size, "the download")
        self.addCleanup(saved.unlink)
        self.assertEqual(saved.read_bytes(), self.deployment.get("/api/v1/namespaces/depot/loaders/app/sbom").body)
