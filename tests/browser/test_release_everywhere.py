"""A release from its first jar to its rollback, in each way that classd is deployed."""

from harness.deployments import DeployedTest, in_every_deployment
from harness.webdriver import ENTER
from fleet.starts import start
from support.publishing import ADMIN, release


@in_every_deployment
class Release(DeployedTest):
    def step(self, page, label, within, words):
        page.click(label, within)
        page.wait_for_text(words, "#outcome")
        page.settle()

    def test_publish_stage_canary_promote_roll_back_and_a_stale_tab(self):
        shop = self.deployment.publisher()
        page = self.open("ns/shop/publish", ADMIN, refusals=[404])
        page.type("file", self.site.write("1/shop.jar", release("1")))
        self.step(page, "Publish", "form", "Published")
        page.click("Releases")
        page.click("Stage a jar")
        page.type("file", self.site.write("2/shop.jar", release("2")))
        self.step(page, "Stage", "form", "Staged")
        first, second = (shop.call("GET", "/history")[key] for key in ("snapshot", "pins"))

        page.click("Go on to release it")
        page.click("Canary")
        self.assertMentions(page.text("dialog"), "replace shop.jar", "no new error")
        self.step(page, "Start the canary", "dialog", "10%")
        start(self.deployment, "web-1", "shop@next")
        page.wait_for_text("1 instance", f".cohort[data-snapshot='{second['next']}']")
        page.click("Promote")
        self.step(page, "Promote", "dialog", "Promoted")
        self.assertEqual(self.deployment.snapshot("shop"), second["next"])

        page.click("Remove", "[data-ref='@next']")
        with page.other_tab("ns/shop/history", ADMIN):
            page.click("Roll back", "[data-ref=current]")
            page.type("message", "Too slow" + ENTER)
            page.wait_for_text("Rolled shop back", "#outcome")
        self.step(page, "Remove", "dialog", "Too slow")
        record = shop.call("GET", "/history")
        self.assertEqual((record["snapshot"], record["pins"]), (first, second))
