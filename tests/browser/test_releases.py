"""The picture of a namespace's releases, and the changes that are made from it."""

from harness.console import ConsoleTest
from harness.story import jars_of, publish, tell_story
from harness.webdriver import ENTER, SELECT_ALL
from fleet.starts import start, started
from support.publishing import ADMIN, Publisher, release, sha256
from support.signing import pair, public_der

RAILS = """return [...document.querySelectorAll(".event")].map((event) => [...event.querySelectorAll(".rail")]
    .map((rail) => rail.querySelector(".stop-mark") ? "o" : rail.querySelector(".below.canary") ? "#"
        : rail.querySelector(".below") ? "|" : " ").join("") + (event.querySelector(".bridge") ? "-" : ""))"""

WARNINGS_IN_SIGHT = """const end = document.querySelector("dialog .end").getBoundingClientRect().top;
return [...document.querySelectorAll("dialog .notice")].map((notice) => notice.getBoundingClientRect().bottom < end)"""

LOSE_ONE_ANSWER = """const real = window.fetch;
window.fetch = async (url, options) => {
    const answer = await real(url, options);
    if (options.method === "GET") return answer;
    window.fetch = real;
    throw new TypeError("Failed to fetch");
}"""


class Story(ConsoleTest):
    def setUp(self):
        super().setUp()
        self.server = self.site.serve("--data", "data", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        self.till = Publisher(self.server, "till")
        self.ids = tell_story(self.server)
        self.short = [snapshot[:12] for snapshot in self.ids]

    def releases(self, refusals=()):
        page = self.console(self.server, "ns/till/history", refusals)
        page.sign_in(ADMIN)
        return page

    def confirm(self, page, verb, words):
        page.click(verb, "dialog")
        page.wait_for_text(words, "#outcome")
        page.settle()

    def record(self):
        return self.till.call("GET", "/history?all=true")


class Picture(Story):
    def test_each_row_says_what_moved_and_what_changed(self):
        first, second, third, fourth = self.short
        page = self.releases()
        self.assertEqual(page.texts(".deed"), [
            "Gave @next to 25% of the instances", f"Staged {fourth} as @next", f"Rolled back to {second}",
            f"Published {third}", f"Moved @stable from {first} to {second}",
            f"Promoted {second} from @next",
            "Ended the canary of @next", "Gave @next to 10% of the instances", f"Added a start-up archive to {second}",
            f"Added a signature to {second}", f"Staged {second} as @next", f"Pinned {first} as @stable",
            f"Published {first}"])
        self.assertEqual(page.texts(f".event[data-snapshot='{self.ids[3]}'] .edit"), [
            "replace till.jar in app", "replace guava-31.1.jar → guava-33.0.jar in app", "add coupons.jar in app"])
        self.assertEqual(page.texts(f".event[data-snapshot='{self.ids[2]}'] .edit"),
                         ["remove receipts.jar in app", "replace till.jar in app"])
        self.assertMentions(page.text("[data-action=rollback]"), "current", "by admin", "Receipts are missing")

    def test_the_lanes_follow_the_refs_and_the_canary(self):
        self.assertEqual(self.releases().browser.script(RAILS), [
            "|o|", "|o|", "o||", "o||", "||o-", "o||-", "|o|", "|o|", "|||", "|||", "|o|", "| o-", "o  "])

    def test_it_shows_shares_signatures_archives_and_the_fleet(self):
        page = self.releases()
        self.assertMentions(page.text("[data-ref=current]"), self.short[1], "75%", "signed", "1 archive")
        self.assertIn("25% canary", page.text("[data-ref='@next']"))
        self.assertNotIn("signed", page.text("[data-ref='@next']"))
        fleet = started(self.server, "till")
        for snapshot in self.ids[0], self.ids[1], self.ids[3]:
            names = sorted(name for name in fleet if fleet[name] == snapshot)
            version = f".cohort[data-snapshot='{snapshot}']"
            self.assertIn(f"{len(names)} instance", page.text(version))
            page.browser.click(page.find(f"{version} button"))
            page.wait(lambda: page.texts("dialog .row code") == names, "its instances")
            page.click("Close", "dialog")

    def test_it_follows_what_others_do(self):
        page = self.releases()
        newest = self.till.publish(release("5"), "till.jar")
        start(self.server, "batch-1", "till")
        page.wait_for_text(newest[:12], "[data-ref=current]")
        page.wait_for_text("1 instance", f".cohort[data-snapshot='{newest}']")

    def test_rows_do_not_move_under_a_reader_who_is_among_them(self):
        page = self.releases()
        page.browser.script("scrollTo(0, 500)")
        newest = self.till.publish(release("5"), "till.jar")
        page.find(".fresh:not([hidden])")
        self.assertNotIn(newest[:12], page.text())
        page.click("till has changed: show it")
        page.wait_for_text(newest[:12], "[data-ref=current]")

    def test_the_timeline_narrows_to_the_current_version(self):
        page = self.releases()
        page.browser.click(page.find("[name=current]"))
        page.wait(lambda: len(page.texts(".deed")) == 4, "four moves")
        page.navigate("refresh")
        self.assertEqual([deed.split()[0] for deed in page.texts(".deed")],
                         ["Rolled", "Published", "Promoted", "Published"])

    def test_a_namespace_without_a_current_version_leads_to_its_releases(self):
        staged = Publisher(self.server, "fresh@next").publish(release("1"))
        page = self.console(self.server, "ns/fresh", refusals=[404])
        self.assertIn("It has only pins", page.text())
        page.click("See its releases")
        self.assertIn(staged[:12], page.text("[data-ref='@next']"))

    def test_a_change_of_order_or_of_a_setting_is_named_but_no_options_value(self):
        publish(self.till, dict(reversed(jars_of("2", "31.1", receipts="a").items())))
        self.till.call("PATCH", "/loaders/app", {"jvm_options": ["-Dpassword=secret"]})
        page = self.releases()
        self.assertEqual(page.texts(".event .edit")[:2], ["change jvm_options in app", "change search order in app"])
        self.assertNotIn("secret", page.text())
        page.click("Changes")
        self.assertIn("jvm_options: none → -Dpassword=***", page.text())

    def test_of_two_jars_of_one_name_it_says_which_was_replaced(self):
        for text in "one", "two":
            paths = [self.site.jar(f"{folder}/util.jar", {f"{folder}.txt": mark})
                     for folder, mark in (("a", "same"), ("b", text))]
            done = self.site.run("publish", f"{self.server.url}/ns/till", *paths, env={"CLASSD_TOKEN": ADMIN})
            self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(self.releases().texts(".event:first-child .edit"), ["replace util.jar #2 in app"])

    def test_older_entries_come_on_request_and_a_message_is_text(self):
        for number in range(15):
            self.till.call("PUT", f"/pins/p{number}?message=%3Cimg+src=x%3E")
        page = self.releases()
        self.assertEqual((len(page.texts(".event")), page.texts("main img")), (25, []))
        self.assertIn("<img src=x>", page.text(".event"))
        page.click("Show older (3 left)")
        page.wait_for_text("The first version")


class Changes(Story):
    def test_promoting_says_what_it_will_do_and_does_it(self):
        page = self.releases()
        page.click("Promote", "[data-ref='@next']")
        self.assertMentions(page.text("dialog"), f"till moves from {self.short[1]} to {self.short[3]}",
                            "add coupons.jar", "It is not signed", "no start-up archive",
                            "This ends the canary of @next", "A check finds no new error")
        page.type("message", "It has run for a day")
        self.confirm(page, "Promote", "Promoted @next")
        record = self.record()
        self.assertEqual((record["snapshot"], record["canary"]), (self.ids[3], None))
        self.assertEqual([record["history"][0][key] for key in ("action", "message")],
                         ["promote", "It has run for a day"])

    def test_the_canary_is_raised_ended_and_started(self):
        page = self.releases()
        page.click("Change share")
        page.type("percent", SELECT_ALL + "50")
        self.confirm(page, "Change the share", "50%")
        self.assertEqual(self.record()["canary"], {"pin": "next", "percent": 50})
        page.click("End canary")
        self.confirm(page, "End the canary", "Ended")
        self.assertEqual((self.record()["canary"], self.record()["snapshot"]), (None, self.ids[1]))
        page.click("Canary", "[data-ref='@next']")
        self.confirm(page, "Start the canary", "10%")
        self.assertEqual(self.record()["canary"], {"pin": "next", "percent": 10})

    def test_a_rollback_goes_where_it_says_and_names_who_stays(self):
        page = self.releases()
        page.click("Roll back", "[data-ref=current]")
        self.confirm(page, "End the canary", "Ended")
        self.assertEqual((self.record()["snapshot"], self.record()["canary"]), (self.ids[1], None))
        page.click("Roll back", "[data-ref=current]")
        self.assertMentions(page.text("dialog"), f"to {self.short[0]}", "remove receipts.jar", "The first version",
                            f"till@stable will stay at {self.short[1]}")
        self.confirm(page, "Roll back", "Rolled till back")
        self.assertEqual(self.record()["snapshot"], self.ids[0])
        page.click("Roll back to this", f".event[data-snapshot='{self.ids[2]}']")
        self.confirm(page, "Roll back", self.short[2])
        page.click("Roll back", "[data-ref='@stable']")
        self.confirm(page, "Roll back", "Rolled till@stable back")
        self.assertEqual((self.record()["snapshot"], self.record()["pins"]["stable"]), (self.ids[2], self.ids[0]))

    def test_a_pin_is_moved_removed_and_brought_back(self):
        page = self.releases()
        page.click("Pin", f".event[data-snapshot='{self.ids[2]}']")
        page.type("pin", "next")
        self.assertMentions(page.text("dialog"), f"till@next moves from {self.short[3]}", "25% of the instances get")
        page.type("pin", "2")
        self.assertIn(f"till@next2 will stand for {self.short[2]}", page.text("dialog"))
        self.confirm(page, "Pin", "as @next2")
        page.click("Remove", "[data-ref='@next2']")
        self.confirm(page, "Remove", "Removed @next2")
        self.assertNotIn("next2", self.record()["pins"])
        page.click("Bring back", "[data-action=unpin]")
        self.confirm(page, "Bring back", "till@next2")
        self.assertEqual(self.record()["pins"]["next2"], self.ids[2])

    def test_deleting_bringing_back_and_destroying(self):
        page = self.releases(refusals=[404])
        self.assertEqual(page.texts("main button:disabled"), ["Delete the namespace"])
        for pin in "next", "stable":
            page.click("Remove", f"[data-ref='@{pin}']")
            self.confirm(page, "Remove", f"Removed @{pin}")
        for then in "Bring it back", "Destroy for good":
            page.click("Delete the namespace")
            self.confirm(page, "Delete", "Deleted till")
            self.assertEqual(self.server.get("/ns/till/app/version.txt").status, 404)
            page.open("")
            page.click("till")
            page.click(then)
            if then == "Bring it back":
                self.confirm(page, "Bring back", self.short[1])
                self.assertServes(self.server.get("/ns/till/app/version.txt"), "2")
        page.click("Destroy", "dialog")
        self.assertEqual(self.till.request("GET", "/history").status, 200)
        page.type("confirmation", "till")
        self.confirm(page, "Destroy", "Destroyed till")
        self.assertEqual(self.till.request("GET", "/history").status, 404)

    def test_an_unsigned_version_is_marked_where_signatures_are_required(self):
        self.till.call("PUT", "/trust", {"trusted_keys": [sha256(public_der(pair("release")))]})
        page = self.releases(refusals=[409])
        self.assertIn("no trusted signature", page.text("[data-ref='@next']"))
        page.click("Promote")
        self.assertIn("the server will refuse this", page.text("dialog"))
        page.click("Promote", "dialog")
        page.wait_for_text("Nothing was changed", "dialog")
        page.click("Cancel", "dialog")
        page.click("Pin", f".event[data-snapshot='{self.ids[2]}']")
        page.type("pin", "fresh")
        self.assertIn("the server will refuse this", page.text("dialog"))

    def test_every_warning_is_in_sight_beside_the_button_on_a_phone(self):
        publish(Publisher(self.server, "till@next"), jars_of("5", "33.0", **{f"library-{n}": "x" for n in "abcdefgh"}))
        page = self.releases()
        page.browser.emulate(375, 667)
        page.click("Promote")
        self.assertEqual(page.browser.script(WARNINGS_IN_SIGHT), [True, True])


class Once(Story):
    def test_no_change_of_a_stale_tab_is_made(self):
        page = self.releases()
        changes = (("Roll back to this", "main", "Roll back"), ("Promote", "[data-ref='@next']", "Promote"),
                   ("Remove", "[data-ref='@stable']", "Remove"), ("Roll back", "[data-ref='@stable']", "Roll back"),
                   ("End canary", "main", "End the canary"), ("Change share", "main", "Change the share"),
                   ("Pin", f".event[data-snapshot='{self.ids[0]}']", "Pin"))
        for number, (label, place, verb) in enumerate(changes):
            with self.subTest(label=label, place=place):
                page.click(label, place)
                if verb == "Pin":
                    page.type("pin", "stable")
                with page.other_tab("ns/till/history", ADMIN):
                    page.click("Pin", "[data-action=rollback]")
                    page.type("pin", f"theirs{number}" + ENTER)
                    page.wait_for_text("Pinned", "#outcome")
                before = self.record()
                self.confirm(page, verb, f"Pinned {self.short[1]} as @theirs{number} by admin")
                self.assertNotIn("If-Match", page.text("body"))
                self.assertIn(f"@theirs{number}", page.text(".timeline"))
                self.assertEqual(self.record(), before)

    def test_a_publish_that_was_rolled_back_meanwhile_refuses_too(self):
        page = self.releases()
        page.click("Remove", "[data-ref='@stable']")
        self.till.call("PUT", "/pins/stable", {"snapshot": self.ids[0]})
        self.till.call("PUT", "/pins/stable", {"snapshot": self.ids[1]})
        self.confirm(page, "Remove", "till has changed")
        self.assertIn("stable", self.record()["pins"])

    def test_the_servers_own_upkeep_refuses_nothing(self):
        page = self.releases()
        page.click("End canary")
        revision = self.record()["revision"]
        self.till.call("PUT", "/retention", {"retention_days": 60})
        self.assertGreater(self.record()["revision"], revision)
        self.confirm(page, "End the canary", "Ended")

    def test_a_double_click_rolls_back_one_step(self):
        self.till.publish(release("5"), "till.jar")
        page = self.releases()
        page.click("Roll back", "[data-ref=current]")
        page.browser.double_click(page.find("dialog button", "Roll back"), 40)
        page.wait_for_text("Rolled till back", "#outcome")
        self.assertEqual([entry["action"] for entry in self.record()["history"][:2]], ["rollback", "publish"])

    def test_enter_pressed_twice_confirms_nothing(self):
        page = self.releases()
        before = self.record()
        page.browser.send_keys(page.find("[data-ref=current] button"), ENTER + ENTER)
        page.wait(lambda: not page.texts("dialog"), "the second to cancel")
        self.assertEqual((page.text("#outcome"), self.record()), ("", before))

    def test_a_change_whose_answer_was_lost_is_not_made_twice(self):
        page = self.releases()
        page.click("Roll back to this", f".event[data-snapshot='{self.ids[0]}']")
        self.assertMentions(page.text("dialog"), "This moves the other 75% too", "ends the canary")
        page.browser.script(LOSE_ONE_ANSWER)
        page.click("Roll back", "dialog")
        page.wait_for_text("It may have been made", "dialog")
        before = self.record()
        self.confirm(page, "Roll back", f"Rolled back to {self.short[0]} by admin")
        self.assertEqual(self.record(), before)

    def test_cancel_works_while_the_server_is_paused(self):
        page = self.releases()
        before = self.record()
        page.click("Promote")
        with self.server.paused():
            page.click("Promote", "dialog")
            page.wait_for_text("The server is not answering", "#silence:popover-open")
            page.click("Cancel", "dialog")
            self.assertEqual(page.texts("dialog"), [])
        page.wait(lambda: not page.texts(":popover-open"), "the notice to go")
        self.assertEqual(self.record(), before)
