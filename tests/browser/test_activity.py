"""Traffic, what it misses, and what is refused."""

from harness.deployments import READER, Closed, DeployedTest, Replicated, in_every_deployment
from harness.shop import ShopTest
from support.archives import jar
from support.publishing import release


class Activity(ShopTest):
    def test_activity_follows_the_traffic(self):
        page = self.view("activity")
        for name in ("log.properties", "log.xml", "log.xml"):
            self.server.get(f"/ns/shop/app/{name}")
        page.wait_for_text("log.xml 2 times", ".misses")
        page.wait_for_text("log.properties", ".loaded")
        self.assertIn("Requests 3 Misses 2 Refused 0", page.text(".totals"))


class Tokens(DeployedTest):
    kind = Closed

    def test_jvms_that_fail_on_a_token_or_a_pin_are_shown(self):
        self.deployment.publisher().publish(release("1"))
        page = self.open("ns/shop/activity")
        self.assertIn("No requests yet", page.text())
        for token, ns in (("revoked-token", "shop"), ("revoked-token", "shop"), (READER, "shop@<b>stabel")):
            url = f"{self.deployment.url}/ns/{ns}"
            self.deployment.request("GET", f"/t/{token}/ns/{ns}/app.jar")
            self.assertEqual(self.site.run("run", "--cache", "cache", url.replace("<b>", ""),
                                           env={"CLASSD_TOKEN": token}).returncode, 1)
        page.wait_for_text("Requests 6 Misses 0 Refused 6", ".totals")
        self.assertMentions(page.text(".refusals"), "401 the server does not know this token 4 times",
                            '404 shop: no pin named "stabel" With the token reader 1 time', '"<b>stabel"')
        for words in ("No requests yet", "revoked-token", READER, "replica"):
            self.assertNotIn(words, page.text())


@in_every_deployment
class Deployed(DeployedTest):
    def test_a_publish_keeps_the_loaded_names_and_the_refusals(self):
        shop = self.deployment.publisher()
        shop.publish_all({"one.jar": jar({"kept.txt": "1"})})
        self.deployment.agree_on("shop")
        for server in self.deployment.servers:
            for path in ("shop/app/kept.txt", "shop@gone/app.jar"):
                server.get(f"/t/{READER}/ns/{path}")
        page = self.open("ns/shop/activity")
        self.assertEqual(page.texts(".loaded .row"), ["kept.txt one.jar app"])
        shop.publish_all({"two.jar": jar({"kept.txt": "2"})})
        page.wait_for_text("kept.txt two.jar app", ".loaded")
        self.assertIn('no pin named "gone"', page.text(".refusals"))


class Replicas(DeployedTest):
    kind = Replicated

    def test_the_page_keeps_to_one_replica_and_leads_to_the_other(self):
        self.deployment.publisher().publish(jar({"1": "", "7": ""}))
        self.deployment.agree_on("shop")
        counts = {}
        for server, count in zip(self.deployment.servers, (1, 7), strict=True):
            for _ in range(count):
                server.get(f"/ns/shop/app/{count}")
            counts[server.api("namespaces/shop/activity")["replica"]] = count
        self.assertEqual(len(counts), 2)

        page = self.open("ns/shop/activity")
        self.assertIn("These figures are one replica's", page.text())
        for replica, count in counts.items():
            page.browser.click(page.find(f"[aria-label=Replicas] [href$='{replica}']"))
            page.settle()
            drawn = page.browser.script("""return new Promise((resolve) => {
                const text = (selector) => document.querySelector(selector).textContent;
                const seen = [];
                new MutationObserver(() => {
                    seen.push([text("[aria-label=Replicas] [aria-current]").split(" ")[0], text(".totals dd"),
                               text(".loaded code")]);
                    if (seen.length === 2) resolve(seen);
                }).observe(document.querySelector(".rates"), {childList: true});
            })""")
            self.assertEqual(drawn, [[replica, str(count), str(count)]] * 2)
