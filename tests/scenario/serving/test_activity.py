"""What a namespace's activity tells of refused requests, and what it keeps across a change."""

import json
from concurrent.futures import ThreadPoolExecutor

from support.archives import jar
from support.publishing import ADMIN, Publisher, StoreScenario, bearer, release, token_entry

READER, OTHER, WRONG = "token-of-a-reader", "token-of-another-team", "token-that-was-revoked"


class Refusals(StoreScenario):
    def setUp(self):
        super().setUp()
        self.tokens = [token_entry("fleet", READER, read=["shop"]), token_entry("bankers", OTHER, read=["bank"])]
        self.start("--threads", 2, "--config", self.site.config({}, tokens=self.tokens))
        self.shop.publish(release("1"))

    def ask(self, path, token=READER):
        return self.server.get(path, bearer(token))

    def activity(self):
        return self.ask("/api/v1/namespaces/shop/activity").json()

    def test_each_cause_is_counted_as_the_client_was_told_it(self):
        attempts = [("/ns/shop/app.jar", None), ("/ns/shop/_snapshot", WRONG), ("/ns/shop/app/x", OTHER),
                    (f"/t/{ADMIN}/ns/shop/app.jar", None), ("/ns/shop@stabel/_snapshot", READER),
                    (f"/ns/shop@{'0' * 12}/app.jar", READER), ("/ns/shop/ap.jar", READER)]
        expected = []
        for count, (path, token) in enumerate(attempts, 1):
            reply = [self.ask(path, token) for _ in range(count)][0]
            expected.insert(0, (reply.status, reply.headers["Classd-Error"], count))
        self.assertEqual([status for status, _, _ in expected], [404, 404, 404, 403, 403, 401, 401])
        activity = self.activity()
        self.assertEqual([(each["status"], each["cause"], each["count"]) for each in activity["refusals"]], expected)
        self.assertEqual([each.get("token") for each in activity["refusals"]],
                         ["fleet", "fleet", "fleet", "admin", None, None, None])
        self.assertEqual([activity["now"][key] for key in ("requests", "refused", "misses", "bytes")], [28, 28, 0, 0])
        self.assertIsNone(activity["replica"])

    def test_misses_and_the_api_are_not_refusals(self):
        self.assertMisses(self.ask("/ns/shop/app/absent.txt"))
        self.assertEqual(self.ask(f"/ns/shop/_jars/{'0' * 64}/beside.jar").status, 404)
        self.assertEqual(self.ask("/api/v1/namespaces/shop", WRONG).status, 401)
        activity = self.activity()
        self.assertEqual((activity["refusals"], activity["now"]["refused"], activity["now"]["misses"]), ([], 0, 2))

    def test_no_token_is_kept(self):
        for token in (WRONG, OTHER, ADMIN):
            for path in (f"/t/{token}/ns/shop/app.jar", f"/ns/shop/app;token={token}/x", f"/ns/shop/app.jar?t={token}",
                         f"/ns/shop/t/{token}/app.jar"):
                self.assertGreaterEqual(self.ask(path, None).status, 400)
            self.assertGreaterEqual(self.ask(f"/ns/shop/t/{token}/app.jar", token).status, 400)
        activity = self.activity()
        self.assertEqual(activity["now"]["refused"], 15)
        self.assertEqual([token for token in (WRONG, OTHER, ADMIN) if token in json.dumps(activity)], [])

    def test_nor_is_one_in_the_place_of_a_pin_or_a_loader(self):
        for token in (READER, OTHER, ADMIN):
            for path in (f"/ns/shop@{token}/app.jar", f"/ns/shop/{token}.jar", f"/ns/shop/{token}/app.jar"):
                self.assertEqual(self.ask(path).status, 404)
        self.assertEqual([(each["cause"], each["count"]) for each in self.activity()["refusals"]], [("Not Found", 9)])

    def test_a_reader_without_a_token_learns_no_name_of_one(self):
        self.ask("/ns/shop@stabel/app.jar")
        self.site.config({}, tokens=self.tokens, anonymous_read=["shop"])
        self.server.reload()
        for route in ("activity", "loaders/app/activity"):
            names = [self.ask(f"/api/v1/namespaces/shop/{route}", token).json()["refusals"][0].get("token")
                     for token in (None, OTHER, READER)]
            self.assertEqual(names, [None, None, "fleet"])

    def test_no_reader_learns_the_id_of_a_deleted_snapshot(self):
        deleted = self.shop.publish(release("2"))
        self.shop.call("DELETE")
        self.shop.publish(release("anew"))
        self.assertEqual(self.ask(f"/ns/shop@{deleted}/app.jar").status, 404)
        (refusal,) = self.activity()["refusals"]
        self.assertIn("was deleted", refusal["cause"])
        self.assertNotIn(deleted[:12], refusal["cause"])

    def test_new_causes_that_take_turns_find_room_among_old_ones(self):
        for path in [f"/ns/shop@old-{number}/app.jar" for number in range(32)] * 2:
            self.ask(path)
        for _ in range(10):
            self.ask("/ns/shop/app.jar", WRONG)
            self.ask("/ns/shop/app.jar", OTHER)
        self.assertCountEqual([(each["status"], each["count"]) for each in self.activity()["refusals"][:2]],
                              [(401, 10), (403, 10)])

    def test_only_readers_hear_of_them_and_only_of_their_own(self):
        Publisher(self.server, "bank").publish(release("1"))
        self.ask("/ns/shop@secret-plan/app.jar")
        self.assertEqual(self.ask("/ns/nowhere/app.jar", None).status, 401)
        for route in ("activity", "loaders/app/activity"):
            statuses = [self.ask(f"/api/v1/namespaces/shop/{route}", token).status for token in (None, OTHER, READER)]
            self.assertEqual(statuses, [401, 403, 200])
            self.assertEqual(self.ask(f"/api/v1/namespaces/bank/{route}", OTHER).json()["refusals"], [])

    def test_a_frequent_cause_outlasts_a_flood_of_rare_ones_and_none_is_miscounted(self):
        def flood(thread):
            with self.server.connect() as client:
                for number in range(200):
                    client.request("GET", "/ns/shop/app.jar", bearer(WRONG))
                    client.request("GET", f"/ns/shop@pin-{thread}-{number}-{'%C3%A9' * 500}/app.jar", bearer(READER))
                    if number % 20 == 0:
                        client.request("GET", "/api/v1/namespaces/shop/activity", bearer(READER))

        for _ in range(2):
            self.ask("/ns/shop/app.jar", WRONG)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(flood, range(4)))
        activity = self.activity()
        self.assertEqual(activity["now"]["refused"], 1602)
        self.assertEqual([(each["status"], each["count"]) for each in activity["refusals"]],
                         [(401, 802)] + [(404, 1)] * 31)


class Loaded(StoreScenario):
    def loaded(self, loader="app"):
        report = self.server.api(f"namespaces/shop/loaders/{loader}/activity")
        self.assertEqual(report["loaded"], self.server.api(f"namespaces/shop/loaders/{loader}/loaded"))
        self.assertEqual(report["loaded_counts"][loader], report["loaded"]["total"])
        return [(item["name"], item["source"]) for item in report["loaded"]["items"]]

    def test_a_change_keeps_the_names_that_are_still_there_and_says_where_they_are_now(self):
        self.start()
        first = self.shop.publish_all({"one.jar": jar({"kept": "1", "dropped": "1", "unasked": "1"})})
        for name in ("kept", "dropped"):
            self.assertServes(self.server.get(f"/ns/shop/app/{name}"), "1")
        self.shop.publish_all({"two.jar": jar({"added": "2", "unasked": "2", "kept": "2"})})
        self.assertEqual(self.loaded(), [("kept", "two.jar")])
        self.assertServes(self.server.get("/ns/shop/app/kept"), "2")
        self.assertMisses(self.server.get("/ns/shop/app/dropped"))
        self.shop.call("POST", "/rollback", {})
        self.assertEqual((self.server.snapshot("shop"), self.loaded()), (first, [("kept", "one.jar")]))

    def test_a_kept_name_still_gives_each_java_its_own_copy(self):
        self.start()
        self.shop.publish(jar({"p/name": "base"}))
        self.assertServes(self.server.get("/ns/shop/app;java=17/p/name"), "base")
        self.shop.publish(jar({"p/name": "base", "META-INF/versions/11/p/name": "11"}, {"Multi-Release": "true"}))
        for java, expected in ((17, "11"), (8, "base")):
            self.assertServes(self.server.get(f"/ns/shop/app;java={java}/p/name"), expected)

    def test_a_reload_keeps_them_for_each_loader_that_remains(self):
        self.site.jar("a.jar", {"a": "1"})
        loaders = {"app": {"path": ["a.jar"]}, "first": {}, "second": {}}
        self.start("--config", self.site.config({"shop": loaders}))
        for loader in ("first", "second"):
            self.server.get(f"/ns/shop/{loader}/a")
        del loaders["first"]
        self.site.config({"shop": {**loaders, "third": {}}})
        self.server.reload()
        self.assertEqual([self.loaded("second"), self.loaded("third")], [[("a", "a.jar")], []])
