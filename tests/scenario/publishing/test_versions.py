"""History, rollback, pins and deletion, and what a running JVM sees of them."""

import json

from support import jdks
from support.archives import jar
from support.classfile import classes
from support.probe import Probe
from support.publishing import API, Publisher, StoreScenario, release, sha256


class RunningJvm(StoreScenario):
    def deploy(self, mark):
        """Publishes three jars. A JVM opens the later ones only when it needs them."""
        names = ("Cart", "Order", "Invoice")
        jars = [self.site.jar(f"{name}.jar", {**classes(mark, f"shop.{name}"), f"{name}.txt": mark}) for name in names]
        return self.classd("publish", self.url(), *jars)

    def test_a_jvm_keeps_its_version_across_a_publish_and_a_restart_while_new_jvms_follow_the_namespace(self):
        probes = [self.enterContext(Probe(jdk)) for jdk in jdks.all_jdks()]
        self.start()
        first = self.deploy("v1")
        self.classd("pin", self.url(), "stable")
        views = ("shop/app.jar", f"shop@{first}/app/", f"shop@{first[:12]}/app/", "shop@stable/app/")
        running = [(probe, probe.loader(view, self.url(view))) for probe in probes for view in views]

        def assertLoads(loaders, name, mark):
            for probe, loader in loaders:
                with self.subTest(jdk=probe.jdk.major, loader=loader, name=name):
                    self.assertEqual((probe.mark(loader, f"shop.{name}"), probe.resource(loader, f"{name}.txt")),
                                     (mark, mark.encode()))

        def assertNewJvmsLoad(mark):
            for jdk in jdks.all_jdks():
                with Probe(jdk) as probe:
                    assertLoads([(probe, probe.loader(view, self.url(view))) for view in ("shop/app.jar", "shop/app/")],
                                "Order", mark)

        assertLoads(running, "Cart", "v1")
        self.deploy("v2")
        assertLoads(running, "Order", "v1")
        self.restart()
        assertLoads(running, "Invoice", "v1")
        assertNewJvmsLoad("v2")
        self.assertEqual(self.classd("rollback", self.url()), first)
        assertNewJvmsLoad("v1")


class ThreeVersions(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start()
        self.v1, self.v2, self.v3 = (self.shop.publish(release(mark)) for mark in ("v1", "v2", "v3"))

    def test_the_history_says_who_did_what_and_when_and_survives_a_restart(self):
        self.classd("rollback", self.url())
        self.classd("pin", self.url(), "old", self.v1)
        report = json.loads(self.classd("history", "--json", self.url()))
        self.assertEqual([(each["snapshot"], each["action"], each["current"]) for each in report["history"]],
                         [(self.v2, "rollback", True), (self.v3, "publish", False), (self.v2, "publish", False),
                          (self.v1, "publish", False)])
        self.assertEqual(report["pins"], {"old": self.v1})
        for change in report["history"]:
            self.assertEqual(change["actor"], "admin")
            self.assertRegex(change["time"], r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$")
        self.assertMentions(self.classd("history", self.url()), self.v1[:12], self.v3[:12], "rollback", "admin", "old")
        self.restart()
        self.assertEqual(self.shop.call("GET", "/history"), report)

    def test_each_rollback_steps_further_back_even_across_a_restart_until_nothing_is_left(self):
        self.assertEqual((self.classd("rollback", self.url()), self.version()), (self.v2, "v2"))
        self.restart()
        self.assertEqual((self.classd("rollback", self.url()), self.version()), (self.v1, "v1"))
        self.assertMentions(self.failure("rollback", self.url()), "no earlier snapshot")
        self.assertEqual(self.version(), "v1")

    def test_a_rollback_after_a_new_publish_passes_over_the_version_that_was_rolled_back(self):
        self.classd("rollback", self.url())
        self.shop.publish(release("v4"))
        self.assertEqual([self.classd("rollback", self.url()) for _ in range(2)], [self.v2, self.v1])

    def test_a_rollback_goes_to_an_id_a_prefix_or_a_pin(self):
        self.classd("pin", self.url(), "newest")
        for selector, mark in ((self.v1, "v1"), (self.v2[:12], "v2"), ("newest", "v3")):
            self.classd("rollback", self.url(), selector)
            self.assertEqual(self.version(), mark)

    def test_a_rollback_to_an_unknown_snapshot_or_with_a_stale_if_match_moves_nothing(self):
        self.assertMentions(self.failure("rollback", self.url(), "0" * 64), "no snapshot")
        self.assertMentions(self.failure("rollback", "--if-match", self.v2, self.url()), self.v3)
        self.assertEqual(self.shop.history(), [self.v3, self.v2, self.v1])
        self.assertEqual(self.classd("rollback", "--if-match", self.v3, self.url()), self.v2)

    def test_a_pin_stays_until_it_is_moved_or_removed(self):
        self.classd("pin", self.url(), "release-1.0")
        self.shop.publish(release("v4"))
        self.assertEqual(self.version("shop@release-1.0"), "v3")
        self.classd("pin", self.url(), "release-1.0", self.v1[:12])
        self.assertEqual(self.version("shop@release-1.0"), "v1")
        self.classd("unpin", self.url(), "release-1.0")
        self.assertEqual(self.version("shop@release-1.0"), 404)
        self.assertMentions(self.failure("unpin", self.url(), "release-1.0"), "release-1.0")

    def test_a_pin_cannot_look_like_an_id(self):
        self.assertProblem(self.shop.request("PUT", "/pins/abcdef012345"), 400, "abcdef012345")

    def test_only_an_answer_under_a_full_id_is_immutable(self):
        self.shop.call("PUT", "/pins/stable")
        for selector, immutable in ((self.v1, True), (self.v1[:12], False), ("stable", False)):
            reply = self.server.get(f"/ns/shop@{selector}/app/version.txt")
            self.assertEqual((reply.status, "immutable" in reply.headers["Cache-Control"]), (200, immutable), selector)

    def test_an_unknown_snapshot_never_falls_back_to_the_current_one(self):
        for selector in ("0" * 64, "0" * 12, "absent"):
            reply = self.server.get(f"/ns/shop@{selector}/app/version.txt")
            self.assertMisses(reply)
            self.assertMentions(reply.headers["Classd-Error"], selector)

    def test_an_old_source_is_served_by_digest_and_name_after_a_restart(self):
        self.restart()
        self.assertServes(self.server.get(f"/ns/shop/_jars/{sha256(release('v1'))}/shop.jar"), release("v1"))
        self.assertMisses(self.server.get(f"/ns/shop/_jars/{sha256(release('v1'))}/neighbour.jar"))

    def test_a_write_to_an_old_snapshot_is_refused(self):
        self.assertProblem(Publisher(self.server, f"shop@{self.v1}").upload(release("v4")), 400)
        self.assertEqual(self.version(), "v3")

    def test_deleting_a_source_or_a_loader_is_a_publish_that_can_be_rolled_back(self):
        self.classd("publish", self.url("shop/reports"), self.site.write("reports.jar", jar({"r.txt": "r"})))
        self.classd("delete", self.url("shop/app"), "shop.jar")
        self.classd("delete", self.url("shop/reports"))
        self.assertEqual((self.version(), list(self.server.loaders("shop"))), (404, ["bootstrap", "ext", "app"]))
        self.classd("rollback", self.url())
        self.assertServes(self.server.get("/ns/shop/reports/r.txt"), "r")
        self.classd("rollback", self.url())
        self.assertEqual(self.version(), "v3")

    def test_deleting_an_unknown_an_unnamed_or_more_than_one_source_deletes_nothing(self):
        self.assertMentions(self.failure("delete", self.url("shop/app"), "typo.jar"), "typo.jar")
        self.failure("delete", self.url("shop/app"), "shop.jar", "typo.jar", status=2)
        self.assertNotEqual(self.attempt("delete", self.url("shop/app"), "").returncode, 0)
        self.assertEqual(self.shop.history(), [self.v3, self.v2, self.v1])

    def test_a_loader_with_a_child_cannot_be_deleted(self):
        self.shop.call("PATCH", "/loaders/base", {})
        self.shop.call("PATCH", "/loaders/plugin", {"parent": "base"})
        self.assertMentions(self.failure("delete", self.url("shop/base")), "base", "parent")
        self.assertIn("base", self.server.loaders("shop"))

    def test_a_namespace_is_purged_only_without_pins_and_then_leaves_nothing(self):
        self.classd("pin", self.url(), "stable", self.v1)
        for options in ((), ("--purge",)):
            self.assertMentions(self.failure("delete", *options, self.url()), "stable")
        self.assertEqual(self.version("shop@stable"), "v1")
        self.classd("unpin", self.url(), "stable")
        self.classd("delete", "--purge", self.url())
        self.assertEqual((self.version(), self.version(f"shop@{self.v1}")), (404, 404))
        self.assertMisses(self.server.get(f"/ns/shop/_jars/{sha256(release('v1'))}/shop.jar"))
        self.assertNotIn("shop", self.server.get(API).text)
        self.assertEqual(list((self.data / "namespaces").iterdir()), [])
        self.assertEqual(self.shop.upload(release("v1")).status, 201)
        self.assertEqual(self.shop.history(), [self.v1])
