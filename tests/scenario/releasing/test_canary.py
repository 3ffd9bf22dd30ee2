"""A share of the instances gets a pin's snapshot in place of the current one."""

from fleet.starts import hosts, start
from support.nginx import Nginx
from support.origins import InFolder
from support.publishing import Publisher, release, sha256

INSTANCES = hosts(100)


def in_share(percent):
    """By the rule that the manual states."""
    return {name for name in INSTANCES if int(sha256(f"shop\n{name}")[:8], 16) % 100 < percent}


class Canary(InFolder):
    def setUp(self):
        super().setUp()
        self.start()
        self.earlier, self.current = self.publish("v0", "v1")
        self.next = Publisher(self.server, "shop@next").publish(release("v2"))

    def on_trial(self, server=None, path="shop", **options):
        given = {name: sha256(start(server or self.server, name, path, **options).body) for name in INSTANCES}
        self.assertLessEqual(set(given.values()), {self.current, self.next})
        return {name for name, snapshot in given.items() if snapshot == self.next}

    def canary(self):
        return self.shop.call("GET", "/history")["canary"]

    def test_the_name_decides_across_restarts(self):
        for percent in (1, 30, "60%", 100, 30, 0):
            self.classd("canary", self.url(), "next", percent)
            self.restart()
            self.assertEqual(self.on_trial(), in_share(int(str(percent).rstrip("%"))))

    def test_a_client_without_a_name_or_with_a_selector_is_not_in_it(self):
        self.classd("pin", self.url(), "stable")
        self.classd("canary", self.url("shop@next"), "100")
        self.assertEqual((sha256(self.server.get("/ns/shop/_snapshot").body), self.version()), (self.current, "v1"))
        self.assertEqual(self.on_trial(path="shop@stable"), set())

    def test_a_warm_start_is_told_when_its_choice_has_changed(self):
        self.classd("canary", self.url(), "next", "100")
        tags = {each: f'"{each}"' for each in (self.current, self.next)}
        self.assertEqual([start(self.server, "web", If_None_Match=tag).status for tag in tags.values()], [200, 304])
        self.classd("canary", self.url(), "next", "0")
        self.assertEqual([start(self.server, "web", If_None_Match=tag).status for tag in tags.values()], [304, 200])

    def test_no_proxy_may_keep_the_choice(self):
        self.restart("--config", self.site.config({}, anonymous_read=["shop"]))
        nginx = Nginx([self.server.port] * 2, self.addCleanup)
        self.assertEqual(self.on_trial(nginx, token=None), set())
        self.classd("canary", self.url(), "next", "50")
        for _ in range(2):
            self.assertEqual(self.on_trial(nginx, token=None), in_share(50))
            self.assertEqual(sha256(nginx.get("/ns/shop/_snapshot").body), self.current)
        for name in INSTANCES[:10]:
            self.assertMentions(start(self.server, name, token=None).headers["Cache-Control"], "no-store")

    def test_a_rollback_ends_it_and_leaves_the_others_where_they_are(self):
        self.classd("canary", self.url(), "next", "50")
        done = self.attempt("rollback", self.url())
        self.assertEqual(done.stdout, self.current + "\n")
        self.assertMentions(done.stderr, "the canary of @next, at 50%, has ended", "still named by @next")
        self.assertEqual((self.on_trial(), self.canary()), (set(), None))
        self.assertEqual(self.classd("rollback", self.url()), self.earlier)

    def test_whatever_settles_the_trial_ends_it(self):
        self.site.write("shop.jar", release("v3"))
        for command in (("promote", self.url("shop@next"), self.url()), ("publish", self.url(), "shop.jar"),
                        ("rollback", self.url(), self.current), ("rollback", self.url("shop@next"), self.earlier),
                        ("unpin", self.url(), "next")):
            with self.subTest(command[:2]):
                self.classd("canary", self.url(), "next", "50")
                self.assertMentions(self.attempt(*command).stderr, "has ended")
                self.assertIsNone(self.canary())

    def test_a_rollback_with_an_id_as_its_condition_happens_once(self):
        self.classd("canary", self.url(), "next", "50")
        self.assertMentions(self.failure("rollback", self.url(), "--if-match", self.current), "canary", self.next)
        self.classd("rollback", self.url(), "--if-match", self.next)
        self.assertMentions(self.failure("rollback", self.url(), "--if-match", self.next), "412")
        self.assertEqual((self.version(), self.canary()), ("v1", None))

    def test_a_promotion_that_moves_nothing_leaves_it_running(self):
        self.classd("canary", self.url(), "next", "50")
        for path in ("shop", "shop@next"):
            self.classd("promote", self.url(path), self.url(path))
        self.assertMentions(self.failure("rollback", self.url("shop@next")), "a share of 0")
        self.assertEqual(self.on_trial(), in_share(50))

    def test_it_follows_its_pin_and_the_publisher_is_told(self):
        self.classd("canary", self.url(), "next", "50")
        self.site.write("shop.jar", release("v3"))
        done = self.attempt("publish", self.url("shop@next"), "shop.jar")
        self.assertMentions(done.stderr, "warning", "50% of the instances")
        self.next = done.stdout.strip()
        self.assertEqual(self.on_trial(), in_share(50))
        self.assertMentions(self.attempt("pin", self.url(), "next", self.earlier).stderr, "50% of the instances")

    def test_a_snapshot_that_cannot_be_served_gets_no_share(self):
        self.lose_blob(sha256(release("v2")))
        self.restart()
        self.assertMentions(self.failure("canary", self.url(), "next", "50"), "shop.jar")
        self.assertEqual(self.on_trial(), set())

    def test_bad_input_names_its_cause_and_changes_nothing(self):
        self.classd("pin", self.url(), "other")
        self.classd("canary", self.url(), "next", "10")
        before = self.record()
        for share in ("101", "0.5", "ten", "1e2", "10%%", "4294967306"):
            self.assertMentions(self.failure("canary", self.url(), "next", share, status=2), "0 to 100")
        for percent in (-1, 101, 0.5, "10", None):
            reply = self.shop.request("PUT", "/canary", {"pin": "next", "percent": percent})
            self.assertProblem(reply, 400, "0 to 100")
        self.assertMentions(self.failure("canary", self.url(), "nope", "10"), 'no pin named "nope"')
        self.assertMentions(self.failure("canary", self.url(), "other", "10"), "@next", "one at a time")
        self.assertMentions(self.failure("canary", self.url(), "next", "20", token=None), "401")
        self.assertEqual(self.record(), before)

        Publisher(self.server, "fresh@next").publish(release("v1"))
        self.assertMentions(self.failure("canary", self.url("fresh"), "next", "10"), "no current snapshot")
