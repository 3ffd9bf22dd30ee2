"""Adding, replacing and removing jars: what the form says beforehand, and that just this happens, once."""

import os
import random

from harness.console import ConsoleTest
from harness.story import jars_of, publish
from harness.webdriver import ENTER
from support.archives import jar
from support.classfile import classes
from support.publishing import ADMIN, Publisher, description, release, sha256
from support.signing import pair, public_der, signed_by_openssl

LARGE = jar({"version.txt": "large", "noise": random.Random(1).randbytes(600_000)})


class Publishing(ConsoleTest):
    def setUp(self):
        super().setUp()
        self.server = self.site.serve("--data", "data", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        self.shop = Publisher(self.server)
        self.first = publish(self.shop, jars_of("1", "31"))

    def form(self, route="ns/shop/publish", refusals=()):
        page = self.console(self.server, route, refusals)
        page.sign_in(ADMIN)
        return page

    def choose(self, page, name, data):
        path = self.site.write(name, data)
        page.type("file", path)
        return path

    def send(self, page, words="Published", verb="Publish"):
        page.click(verb, "form")
        page.wait_for_text(words, "#outcome")
        page.settle()

    def names(self, namespace="shop"):
        return self.server.source_names(namespace=namespace)

    def test_a_choice_of_what_to_replace_is_not_left_over_for_the_next_jar(self):
        page = self.form()
        self.choose(page, "till-2.jar", release("2"))
        self.assertMentions(page.text(".preview"), "add till-2.jar", "till.jar stays, and comes first")
        page.click("till.jar", "select")
        self.assertEqual(page.texts(".edit"), ["replace till.jar → till-2.jar in app"])
        self.send(page)
        self.assertEqual(page.texts("[name=replaces] option")[1:], ["till-2.jar", "guava-31.jar"])
        self.choose(page, "extra.jar", jar({"extra.txt": "x"}))
        self.assertEqual(page.texts(".edit"), ["add extra.jar in app, last on its class path"])
        self.send(page)
        self.assertEqual(self.names(), ["till-2.jar", "guava-31.jar", "extra.jar"])

    def test_nor_when_another_file_is_chosen_after_a_refusal(self):
        page = self.form(refusals=[415])
        self.choose(page, "till-2.jar", "not a jar at all, but only some text")
        page.click("till.jar", "select")
        self.send(page, "Nothing was changed")
        self.choose(page, "extra.jar", jar({"extra.txt": "x"}))
        self.send(page)
        self.assertEqual(self.names(), ["till.jar", "guava-31.jar", "extra.jar"])

    def test_a_double_click_publishes_once_and_says_so(self):
        page = self.form()
        for number, gap in enumerate((0, 60, 250), 2):
            self.choose(page, "till.jar", release(str(number)))
            page.browser.double_click(page.find("form button", "Publish"), gap)
            page.wait(lambda: len(self.shop.history()) == number, "the publish")
            page.wait_for_text(f"Published {self.shop.history()[0][:12]}", "#outcome")
            page.settle()
        self.assertEqual(len(self.shop.history()), 4)

    def test_a_stale_tab_does_not_undo_a_rollback(self):
        page = self.form()
        bad = self.choose(page, "till.jar", release("bad"))
        self.send(page)
        with page.other_tab("ns/shop/history", ADMIN):
            page.click("Roll back", "[data-ref=current]")
            page.type("message", "It loses orders" + ENTER)
            page.wait_for_text("Rolled shop back", "#outcome")
        page.type("file", bad)
        self.send(page, "shop has changed since this page showed it")
        self.assertMentions(page.text("#outcome"), f"Rolled back to {self.first[:12]}", "by admin", "It loses orders")
        self.assertIn(f"What shop holds {self.first[:12]}", page.text())
        self.assertEqual(self.server.snapshot("shop"), self.first)

    def test_an_upload_goes_on_in_another_view(self):
        page = self.form()
        self.choose(page, "till.jar", LARGE)
        with page.browser.slow_uploads(20_000):
            page.click("Publish", "form")
            page.wait_for_text("KiB of", "#progress")
            page.click("Hierarchy")
            self.assertIn("till.jar to shop", page.text("#progress"))
            self.assertTrue(page.browser.script(
                "return !dispatchEvent(new Event('beforeunload', {cancelable: true}))"), "leaving must be questioned")
        page.wait_for_text("Published", "#outcome")
        page.wait_for_text(self.server.snapshot("shop")[:12], ".heading")
        self.assertServes(self.server.get("/ns/shop/app/version.txt"), "large")

    def test_a_publish_during_the_upload_refuses_it(self):
        page = self.form(refusals=[412])
        self.choose(page, "till.jar", LARGE)
        with page.browser.slow_uploads(20_000):
            page.click("Publish", "form")
            page.wait_for_text("KiB of", "#progress")
            theirs = self.shop.publish(release("theirs"), "till.jar")
        page.wait_for_text(f"Published {theirs[:12]} by admin", "#outcome")
        self.assertEqual(self.server.snapshot("shop"), theirs)

    def test_a_file_that_was_rebuilt_is_named_as_the_cause(self):
        page = self.form(refusals=["ERR_UPLOAD_FILE_CHANGED"])
        path = self.choose(page, "till.jar", release("2"))
        path.write_bytes(release("rebuilt"))
        os.utime(path, (0, path.stat().st_mtime + 10))
        self.send(page, "The file has changed")
        page.type("file", path)
        self.send(page)
        self.assertServes(self.server.get("/ns/shop/app/version.txt"), "rebuilt")

    def test_cancel_works_while_the_server_is_paused_and_during_an_upload(self):
        page = self.form()
        self.choose(page, "till.jar", LARGE)
        with self.server.paused():
            page.click("Publish", "form")
            page.wait_for_text("The server is not answering", "#silence:popover-open")
            page.click("Cancel", "#progress")
            self.assertIn("Cancelled. Nothing was changed.", page.text("#outcome"))
        with page.browser.slow_uploads(20_000):
            page.click("Publish", "form")
            page.wait_for_text("KiB of", "#progress")
            page.click("Cancel", "#progress")
        self.assertIn("Cancelled.", page.text("#outcome"))
        self.assertEqual(self.shop.history(), [self.first])

    def test_a_source_that_is_in_the_way_can_be_removed(self):
        page = self.form()
        self.choose(page, "guava-31.jar", release("2"))
        page.click("till.jar", "select")
        self.assertIn("app already has guava-31.jar. Remove that or till.jar first.", page.text(".preview"))
        self.assertEqual(page.texts("form button:disabled"), ["Publish"])
        page.browser.click(page.find("[aria-label='Remove guava-31.jar']"))
        self.assertEqual(page.texts("dialog .edit"), ["remove guava-31.jar in app"])
        page.click("Remove", "dialog")
        page.wait_for_text("Removed guava-31.jar", "#outcome")
        self.assertEqual(self.names(), ["till.jar"])

    def test_a_new_loader_is_announced_and_can_be_removed(self):
        page = self.form()
        page.type("loader", "lets")
        self.choose(page, "a.jar", release("a"))
        self.assertEqual(page.texts(".edit"), ["add the loader in applets, below app", "add a.jar in applets"])
        self.send(page)
        page.browser.click(page.find("[aria-label='Remove the loader applets']"))
        page.click("Remove", "dialog")
        page.wait_for_text("Removed the loader", "#outcome")
        self.assertEqual(self.server.snapshot("shop"), self.first)

    def test_it_names_all_that_goes_with_a_war_or_an_agent(self):
        self.shop.publish(jar({"WEB-INF/classes/a.txt": "a", "WEB-INF/lib/inner.jar": release("inner")}), "site.war")
        stored = description(jars_of("1", "31"))["loaders"][0]["sources"][0]
        self.shop.call("PATCH", "/loaders/app", {"agents": [
            {**stored, "name": "agent.jar"}, {**stored, "name": "its.jar", "via": "agent.jar"},
            {**stored, "name": "other.jar"}]})
        page = self.form()

        def held():
            app = self.server.loaders("shop")["app"]
            return {source["name"] for source in app["sources"] + app["agents"]}
        for name, along in ("site.war", "inner.jar"), ("agent.jar", "its.jar"):
            before = held()
            page.browser.click(page.find(f"[aria-label='Remove {name}']"))
            foretold = page.texts("dialog .edit code")
            page.click("Remove", "dialog")
            page.wait_for_text(f"Removed {name}", "#outcome")
            page.settle()
            self.assertEqual((foretold, set(foretold)), ([name, along], before - held()))

    def test_staging_builds_on_the_pin_and_leaves_the_current_version(self):
        page = self.form("ns/shop/history")
        page.click("Stage a jar")
        for name in "one.jar", "two.jar":
            self.choose(page, name, jar({f"{name}.txt": name}))
            self.assertEqual("This builds on what @next holds" in page.text("form"), name == "two.jar")
            self.send(page, "as @next", "Stage")
        self.assertEqual(self.server.snapshot("shop"), self.first)
        self.assertEqual(self.names("shop@next"), ["till.jar", "guava-31.jar", "one.jar", "two.jar"])

    def test_staging_does_not_bring_back_what_was_rolled_back(self):
        bad = Publisher(self.server, "shop@next").publish(release("bad"), "till.jar")
        self.shop.call("POST", "/rollback", {"snapshot": bad})
        self.shop.call("POST", "/rollback")
        page = self.form("ns/shop/publish?pin=next")
        self.assertMentions(page.text("form .warn.notice"), "older than the current version", "replace till.jar")
        page.click("Releases")
        page.click("Stage a jar")
        self.choose(page, "extra.jar", jar({"extra.txt": "x"}))
        self.send(page, "as @next-2", "Stage")
        self.assertServes(self.server.get("/ns/shop@next-2/app/version.txt"), "1")

    def test_it_says_beforehand_that_the_signature_goes(self):
        self.shop.call("POST", f"/snapshots/{self.first}/signatures",
                       {"signatures": [signed_by_openssl(pair("release"), "shop", self.first)]})
        page = self.form()
        self.choose(page, "till.jar", release("2"))
        self.assertIn("It is not signed", page.text(".preview"))
        page.browser.click(page.find("[aria-label='Remove till.jar']"))
        page.wait_for_text("It is not signed", "dialog")

    def test_it_names_the_older_version_that_would_win(self):
        self.shop.publish(jar({"WEB-INF/classes/a.txt": "a", "WEB-INF/lib/log4j-core-2.14.jar": release("a"),
                               "WEB-INF/lib/log4j-1.2-api-2.19.jar": release("b")}), "site.war")
        page = self.form()
        for name, rival in (("till (1).jar", "till.jar"), ("guava-33.0-jre.jar", "guava-31.jar"),
                            ("log4j-2.0.jar", ""), ("log4j-core-2.17.jar", "log4j-core-2.14.jar")):
            self.choose(page, name, release(name))
            self.assertEqual(page.text(".preview .notice").partition(" stays")[0], rival)
        page.click("log4j-core-2.14.jar, from inside site.war", "select")
        self.send(page)
        self.assertEqual([name for name in self.names() if "core" in name], ["log4j-core-2.17.jar"])

    def test_a_first_upload_makes_a_namespace(self):
        page = self.form("publish", refusals=[404])
        page.type("namespace", "fresh" + ENTER)
        self.choose(page, "fresh.jar", release("1"))
        self.assertIn("This creates the namespace fresh", page.text(".preview"))
        self.send(page)
        page.click("Open fresh")
        page.wait_for_text("fresh.jar", ".tree")

    def test_a_namespace_that_appeared_meanwhile_is_not_taken_for_new(self):
        page = self.form("ns/fresh/publish", refusals=[404])
        self.choose(page, "shop.jar", release("mine"))
        theirs = Publisher(self.server, "fresh").publish(release("theirs"))
        self.send(page, "fresh has changed")
        self.assertEqual(self.server.snapshot("fresh"), theirs)

    def test_a_checked_upload_shows_the_errors_that_refused_it(self):
        page = self.form(refusals=[422])
        self.choose(page, "bad.jar", jar({"p/Wrong.class": classes("a", "p.Other")["p/Other.class"]}))
        page.browser.click(page.find("[name=check]"))
        self.send(page, "Nothing was changed")
        self.assertIn("Wrong", page.text("#outcome .finding"))
        self.assertEqual(self.shop.history(), [self.first])

    def test_a_namespace_that_wants_signatures_says_how_to_publish(self):
        self.shop.call("PUT", "/trust", {"trusted_keys": [sha256(public_der(pair("release")))]})
        self.assertMentions(self.form().text(), "only signed versions", "classd publish --sign")
