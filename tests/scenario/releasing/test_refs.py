"""A URL with a pin addresses that pin, and every move is logged and can be made conditional."""

import json

from support.origins import InBucket, InFolder
from support.publishing import ADMIN, Publisher, audit_lines, bearer, release


class Refs:
    def setUp(self):
        super().setUp()
        self.start()

    def stage(self, mark, to="shop", *flags):
        self.site.write("shop.jar", release(mark))
        return self.classd("publish", self.url(to), "shop.jar", *flags)

    def log(self, path="shop", *flags):
        return json.loads(self.classd("history", self.url(path), "--json", *flags))

    def test_a_publish_to_a_pin_leaves_the_current_snapshot_alone(self):
        first = self.stage("v1")
        second = self.stage("v2", "shop@next")
        self.assertEqual((self.version(), self.version("shop@next")), ("v1", "v2"))
        self.assertEqual(self.shop.history(), [first])
        self.assertEqual(self.log()["pins"], {"next": second})
        self.assertEqual([audit_lines(self.server)[-1][key] for key in ("action", "pin")], ["publish", "next"])
        self.restart()
        self.assertEqual((self.version(), self.version("shop@next")), ("v1", "v2"))

    def test_an_edit_starts_from_the_pin_or_for_a_new_pin_from_the_current_snapshot(self):
        self.shop.publish(release("v1"))
        candidate = Publisher(self.server, "shop@next")
        candidate.publish(release("one"), "one.jar")
        self.shop.publish(release("other"), "other.jar")
        candidate.publish(release("two"), "two.jar")
        names = [source["name"] for source in candidate.call("GET")["loaders"][2]["sources"]]
        self.assertEqual(names, ["shop.jar", "one.jar", "two.jar"])
        undo = self.attempt("delete", self.url("shop@next/app"), "one.jar").stderr
        self.assertMentions(undo, f"classd rollback {self.url('shop@next')} ")

    def test_a_pin_that_would_undo_a_hotfix_is_pointed_out(self):
        def warnings(*flags):
            self.stage("hotfix" + "".join(flags), "shop", *flags)
            self.site.write("shop.jar", release("next" + "".join(flags)))
            return self.attempt("publish", self.url("shop@next"), "shop.jar").stderr

        self.stage("v1")
        self.stage("v2", "shop@next")
        self.assertNotIn("warning", warnings())
        self.assertMentions(warnings("--jvm-option", "-Dmended=true"), "warning", "@next, which is older")

    def test_a_namespace_can_begin_with_a_pin(self):
        self.site.write("shop.jar", release("v1"))
        done = self.attempt("publish", self.url("shop@next"), "shop.jar")
        self.assertMentions(done.stderr, "this created the namespace shop")
        staged = done.stdout.strip()
        self.assertEqual((self.version(), self.version("shop@next")), (404, "v1"))
        self.assertEqual(self.server.get("/api/v1/namespaces", bearer(ADMIN)).json()["staged"], ["shop"])
        self.assertMentions(self.classd("gc", self.server.url), "shop")
        self.assertEqual(self.classd("promote", self.url("shop@next"), self.url()), staged)
        self.assertEqual(self.version(), "v1")

    def test_a_rollback_of_a_pin_steps_that_pin_back(self):
        self.stage("current")
        ids = [self.stage(mark, "shop@stable") for mark in ("v1", "v2", "v3")]
        self.assertEqual(self.classd("rollback", self.url("shop@stable")), ids[1])
        self.assertEqual(self.classd("rollback", self.url("shop@stable")), ids[0])
        self.assertMentions(self.failure("rollback", self.url("shop@stable")), "no earlier snapshot", "@stable")
        self.assertEqual((self.version(), self.version("shop@stable")), ("current", "v1"))
        self.assertEqual(self.classd("rollback", self.url("shop@stable"), ids[2][:12]), ids[2])
        self.assertEqual([(each["action"], each["snapshot"]) for each in self.log("shop@stable")["history"]],
                         [("rollback", ids[2]), ("rollback", ids[0]), ("rollback", ids[1])]
                         + [("publish", each) for each in reversed(ids)])

    def test_a_rollback_says_what_still_names_the_version_that_it_left(self):
        self.stage("good")
        self.classd("pin", self.url(), "stable")
        bad = self.stage("bad")
        for pin in ("stable", "eu"):
            self.classd("pin", self.url(), pin)
        self.assertMentions(self.attempt("rollback", self.url("shop@stable")).stderr,
                            f"{bad[:12]}, which this left, is still the current snapshot", "named by @eu\n")
        report = json.loads(self.classd("rollback", self.url(), "--json"))
        self.assertEqual((report["left"], report["still_pinned"], report["still_current"]), (bad, ["eu"], False))

    def test_every_move_is_logged_with_who_when_and_why(self):
        said = 'Zo\u00eb\'s "fix" & more?\nforged line'
        self.stage("v1", "shop", "--message", said)
        self.stage("v2", "shop@next", "--message", "try")
        for number, (command, *words) in enumerate((
                ("canary", self.url(), "next", "5"), ("promote", self.url("shop@next"), self.url()),
                ("pin", self.url(), "stable"), ("rollback", self.url()), ("unpin", self.url(), "stable"))):
            self.classd(command, *words, "--message", f"step {number}")
        entries = self.log("shop", "--all")["history"][::-1]
        self.assertEqual([(each["action"], each.get("pin"), each["message"]) for each in entries], [
            ("publish", None, said), ("publish", "next", "try"), ("canary", "next", "step 0"),
            ("canary", "next", "step 1"), ("promote", None, "step 1"), ("pin", "stable", "step 2"),
            ("rollback", None, "step 3"), ("unpin", "stable", "step 4")])
        for each in entries:
            self.assertEqual(each["actor"], "admin")
            self.assertRegex(each["time"], r"^\d{4}-\d\d-\d\dT[\d:]{8}Z$")
        self.assertEqual(len(self.classd("history", self.url(), "--all").split("\n")), len(entries))

    def test_a_revision_notices_a_change_that_was_undone(self):
        first = self.stage("v1")
        seen = str(self.log()["revision"])
        self.stage("v2")
        self.classd("rollback", self.url())
        self.classd("pin", self.url(), "next")
        before = self.record()
        for command in (("publish", self.url(), "shop.jar"), ("publish", self.url("shop@next"), "shop.jar"),
                        ("rollback", self.url(), first), ("pin", self.url(), "stable"), ("unpin", self.url(), "next"),
                        ("canary", self.url(), "next", "5"), ("promote", self.url("shop@next"), self.url())):
            with self.subTest(command[0]):
                self.assertMentions(self.failure(*command, "--if-match", seen), "412", "revision")
        self.assertEqual(self.record(), before)
        self.stage("v3", "shop", "--if-match", first)
        self.stage("v4", "shop", "--if-match", str(self.log()["revision"]))

    def test_an_id_as_the_condition_is_held_against_the_urls_pin(self):
        current, pinned = self.stage("v1"), self.stage("v2", "shop@next")
        self.site.write("shop.jar", release("v3"))
        self.assertMentions(self.failure("publish", self.url("shop@next"), "shop.jar", "--if-match", current),
                            "412", pinned[:12])
        self.stage("v3", "shop@next", "--if-match", pinned)

    def test_bad_input_names_its_cause_and_changes_nothing(self):
        first = self.stage("v1")
        before = self.record()
        for command, cause in ((("rollback", self.url("shop@nope")), 'no pin named "nope"'),
                               (("rollback", self.url("shop@nope"), first), 'no pin named "nope"'),
                               (("history", self.url("shop@nope")), 'no pin named "nope"'),
                               (("publish", self.url(f"shop@{first}"), "shop.jar"), "never changes"),
                               (("publish", self.url("shop@a%20b"), "shop.jar"), "pin"),
                               (("rollback", self.url(), "--if-match", "abc1234"), "12 or more digits"),
                               (("pin", self.url(), "next", "--message", "x" * 1025), "1024 bytes")):
            with self.subTest(command[:2]):
                self.assertMentions(self.failure(*command), cause)
        self.assertEqual(self.record(), before)

    def test_a_reader_learns_no_id_from_before_a_delete(self):
        hidden, _ = self.publish("v1", "v2")
        self.classd("delete", self.url())
        self.publish("v2")
        self.assertIn(hidden, self.shop.request("GET", "/history?all=true").text)
        self.assertNotIn(hidden, json.dumps(self.server.api("namespaces/shop/history?all=true")))

    def test_a_collection_keeps_a_staged_version(self):
        self.stage("v1")
        self.stage("v2", "shop@next")
        self.classd("retention", self.url(), "0", "--purge")
        self.classd("gc", self.url())
        self.restart()
        self.assertEqual(self.version("shop@next"), "v2")


class RefsInFolder(Refs, InFolder):
    pass


class RefsInBucket(Refs, InBucket):
    pass
