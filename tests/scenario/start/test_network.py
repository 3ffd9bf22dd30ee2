"""Each client against a server that is slow, gone or refuses; mirrors; and each fault of a link on its own."""

import time

from support.clients import ShopScenario, by_both_clients
from support.proxy import LINK_FAULTS, delay, flip, one_by_one, reset, spoil, stall, status

REFUSED = "refused|n.t connect|failed to connect"


class ReleasedScenario(ShopScenario):
    def setUp(self):
        super().setUp()
        self.snapshot = self.release("v1")


@by_both_clients
class Outages(ReleasedScenario):
    def test_a_warm_cache_starts_without_using_up_its_retries_and_says_so(self):
        self.fill()
        faults = {"503": status(503, "Retry-After: 600"), "502": status(502), "reset": reset(), "stall": stall(),
                  "an ingress's 404": status(404), "a gateway's 401": status(401), "a firewall's 403": status(403),
                  "a portal's empty page": status(200)}
        for name, fault in faults.items():
            with self.subTest(name):
                self.proxy.plan = lambda exchange: fault
                done = self.errands("--timeout", 1 if name == "stall" else 60, "--retries", "9")
                requests = len(self.fetched("snapshot"))
                self.assertRuns(done, "v1")
                self.assertMentions(done.messages, "cache", self.snapshot[:12])
                self.assertLessEqual(requests, 1 if name == "stall" else 3)

    def test_a_slow_server_is_waited_for_so_that_a_rollback_takes_effect(self):
        self.release("bad")
        self.fill("bad")
        self.classd("rollback", self.url())
        self.proxy.plan = spoil(snapshot=delay(3))
        self.assertEqual(self.errands("--timeout", "30"), (0, b"v1\nlib\n", ""))

    def test_fresh_starts_only_what_a_server_confirms(self):
        self.fill()
        self.assertRuns(self.errands("--fresh"), "v1")
        self.assertEqual(self.fetched("jars"), [])
        self.proxy.plan = spoil(snapshot=status(503))
        self.assertFailsInOneLine(self.errands("--fresh", "--retries", "0"), "503")
        self.proxy.go_down()
        self.assertFailsInOneLine(self.errands("--fresh", "--retries", "0"), REFUSED)
        self.assertRuns(self.errands("--fresh", "--mirror", self.server.url), "v1")

    def test_an_empty_cache_fails_with_the_address_and_the_cause(self):
        self.proxy.go_down()
        done = self.errands("--retries", "1")
        self.assertFailsInOneLine(done, REFUSED)
        self.assertIn(self.proxy.url.removeprefix("http://"), done.messages)

    def test_an_empty_cache_outlasts_a_rolling_restart_and_says_once_that_it_waits(self):
        """There are more refusals than the 4 usual retries, and the pauses are as long as the server asks."""
        times = []
        plan = one_by_one(status(503, "Retry-After: 1"), status(502), status(429), status(504), status(503))
        self.proxy.plan = lambda exchange: times.append(time.monotonic()) or plan(exchange)
        done = self.errands()
        self.assertRuns(done, "v1")
        self.assertRegex(done.stderr, r"^classd: .*(?i:wait).*\n$")
        self.assertGreaterEqual(times[1] - times[0], 1)

    def test_a_version_that_never_arrived_does_not_displace_the_last_good_one(self):
        self.fill()
        self.release("v2")
        self.proxy.plan = spoil(jars=status(503))
        self.assertIn("503", self.errands("--retries", "0").messages)
        self.proxy.go_down()
        self.assertRuns(self.errands("--retries", "0"), "v1")

    def test_a_version_without_its_main_class_does_not_displace_the_last_good_one(self):
        self.fill()
        self.release("v2", "--main", "Absent")
        self.assertFailsInOneLine(self.errands(), "Absent")
        self.proxy.go_down()
        self.assertRuns(self.errands("--retries", "0"), "v1")

    def test_another_namespace_or_server_never_starts_from_this_ones_cache(self):
        self.fill()
        other = self.new_proxy()
        self.proxy.go_down()
        other.go_down()
        for url in (f"{self.proxy.url}/ns/other", f"{other.url}/ns/shop"):
            self.assertFailsInOneLine(self.errands("--retries", "0", url=url), REFUSED)

    def test_a_deleted_namespace_is_an_answer_and_not_an_outage(self):
        self.fill()
        self.classd("delete", self.url())
        mirror = self.new_proxy()
        self.assertFailsInOneLine(self.errands("--mirror", mirror.url), "namespace")
        self.assertEqual((self.fetched("snapshot"), mirror.take()), (["_snapshot"], []))

    def test_an_unknown_loader_or_snapshot_is_named(self):
        self.fill()
        self.assertFailsInOneLine(self.errands(url=self.address + "/reports"), "reports")
        self.assertFailsInOneLine(self.errands(url=self.address + "@0123456789ab"), "0123456789ab")


@by_both_clients
class Faults(ReleasedScenario):
    def test_one_fault_in_every_kind_of_request_is_retried(self):
        for name, (fault, _) in LINK_FAULTS.items():
            with self.subTest(name):
                self.proxy.plan = spoil(times=1, snapshot=fault, jars=fault)
                self.assertRuns(self.errands("--timeout", 0.5 if name == "stall" else 60, cache=self.new_cache()), "v1")

    def test_a_lasting_fault_is_one_line_and_leaves_nothing_half_written(self):
        for name, (fault, cause) in LINK_FAULTS.items():
            for kind in ("snapshot", "jars"):
                with self.subTest(name, kind=kind):
                    self.cache, self.proxy.plan = self.new_cache(), spoil(**{kind: fault})
                    done = self.errands("--timeout", 0.5 if name == "stall" else 60, "--retries", "0")
                    self.assertFailsInOneLine(done, cause)
                    self.assertHoldsNoDraft()

    def test_a_jar_that_is_longer_than_described_is_refused(self):
        self.proxy.plan = spoil(jars=lambda exchange: exchange.send(exchange.reply.body + bytes(1_000_000)))
        self.assertFailsInOneLine(self.errands("--retries", "0"), "long|size|bytes|sha-?256|digest|damaged")
        self.assertHoldsNoDraft()

    def test_another_snapshot_is_never_taken_for_the_id_in_the_url(self):
        self.release("v2")
        other = self.server.get("/ns/shop/_snapshot")

        def swap(exchange):
            if exchange.kind == "snapshot":
                exchange.reply = other

        self.proxy.plan = swap
        for wanted in (self.snapshot, self.snapshot[:12]):
            self.assertFailsInOneLine(self.errands("--retries", "0", url=f"{self.address}@{wanted}"),
                                      rf"sha-?256|digest|\bid\b|{wanted[:12]}")

    def test_retries_are_counted(self):
        for code, flags, requests in ((503, ["--retries", "2"], 3), (500, [], 5)):
            self.proxy.plan = spoil(snapshot=status(code))
            self.assertFails(self.errands(*flags), str(code))
            self.assertEqual(len(self.fetched("snapshot")), requests)


@by_both_clients
class Mirrors(ReleasedScenario):
    def test_mirrors_are_tried_in_turn_past_a_server_that_is_gone_and_an_ingress_without_one(self):
        ingress = self.new_proxy(lambda exchange: status(404))
        self.proxy.go_down()
        self.assertRuns(self.errands("--retries", "0", "--mirror", ingress.url, "--mirror", self.url()), "v1")
        self.assertGreater(len(ingress.take()), 0)

    def test_a_mirror_beats_the_cache(self):
        self.fill()
        self.release("v2")
        self.proxy.plan = lambda exchange: status(404)
        self.assertRuns(self.errands("--mirror", self.server.url), "v2")

    def test_a_mirror_is_left_alone_while_the_server_answers(self):
        mirror = self.new_proxy()
        self.assertRuns(self.errands("--mirror", mirror.url + "/ns/shop"), "v1")
        self.assertEqual(mirror.take(), [])

    def test_a_mirror_that_is_ahead_supplies_the_version_that_the_start_began_with(self):
        self.proxy.upstream = self.serve_copy().port
        self.release("v2")
        self.proxy.plan = spoil(jars=flip(0.5))
        self.assertRuns(self.errands("--mirror", self.url()), "v1")

    def test_a_mirror_may_have_another_name_for_the_namespace(self):
        self.publish(*self.SOURCES, to="copy")
        self.classd("delete", self.url())
        self.proxy.go_down()
        self.assertRuns(self.errands("--mirror", self.url("copy")), "v1")
