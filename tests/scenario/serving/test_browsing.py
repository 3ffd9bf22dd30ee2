"""The routes with which the console looks around: search, browse, activity and the session."""

import random

from support.case import Scenario
from support.classfile import classes
from support.publishing import bearer, token_entry
from support.server import wait_until


class Browsing(Scenario):
    def setUp(self):
        super().setUp()
        self.site.jar("a.jar", classes("a", "com.acme.Cart", "com.acme.CartItem", "com.acme.GoCart", "cart.Wheel",
                                       "com.acme.util.Cart$Line"))
        self.site.jar("b.jar", {**classes("b", "com.acme.Cart"), "com/acme/cart.txt": "text"})
        self.site.jar("p.jar", classes("p", "com.acme.Cart", "plugin.Only"))
        self.server = self.site.serve_loaders(app={"path": ["a.jar", "b.jar"]}, plugin={"path": ["p.jar"]})

    def ask(self, path):
        return self.server.api("namespaces/default/" + path)

    def found(self, path, key="matches"):
        return [(item["name"], item.get("source", item.get("count"))) for item in self.ask(path)[key]]

    def test_search_puts_the_closest_name_first_with_the_winning_source_of_each_loader(self):
        self.assertEqual(self.found("search?q=CART"), [
            ("com/acme/Cart.class", "a.jar"), ("com/acme/Cart.class", "p.jar"), ("com/acme/cart.txt", "b.jar"),
            ("com/acme/CartItem.class", "a.jar"), ("com/acme/util/Cart$Line.class", "a.jar"),
            ("com/acme/GoCart.class", "a.jar"), ("cart/Wheel.class", "a.jar")])

    def test_of_equal_names_the_winner_comes_first_on_any_page_and_the_others_name_it(self):
        self.server = self.site.serve_loaders(app={"path": ["a.jar", "b.jar"]},
                                              plugin={"path": ["p.jar"], "delegation": "child-first"})
        path = "loaders/plugin/search?q=com.acme.Cart"
        self.assertEqual(self.found(f"{path}&limit=1"), [("com/acme/Cart.class", "p.jar")])
        winner, loser = self.ask(path)["matches"][:2]
        self.assertNotIn("shadowed_by", winner)
        self.assertEqual((loser["source"], loser["shadowed_by"]["source"], loser["also_in"][0]["source"]),
                         ("a.jar", "p.jar", "b.jar"))

    def test_a_loader_says_what_it_would_start_or_why_it_cannot(self):
        mains = {"sound": "com.acme.Cart", "gone": "com.acme.Gone", "jdk": "jdk.tools.Main"}
        self.server = self.site.serve_loaders(app={"path": ["a.jar"]},
                                              **{name: {"main": main} for name, main in mains.items()})
        starts = {name: self.ask(f"loaders/{name}")["start"] for name in (*mains, "app")}
        self.assertEqual((starts["sound"], starts["jdk"]), ({"class": "com.acme.Cart", "in_class_view": True},
                                                            {"class": "jdk.tools.Main", "in_class_view": False}))
        self.assertIn("no main class com.acme.Gone", starts["gone"]["error"])
        self.assertIn("loader app has no main class", starts["app"]["error"])

    def test_search_takes_a_name_as_source_code_writes_it(self):
        self.assertEqual(self.found("search?q=util.Cart.Line"), [("com/acme/util/Cart$Line.class", "a.jar")])

    def test_a_loader_searches_only_what_it_sees(self):
        self.assertEqual(self.found("loaders/app/search?q=only"), [])
        self.assertEqual(self.found("loaders/plugin/search?q=only"), [("plugin/Only.class", "p.jar")])

    def test_a_page_is_a_slice_and_the_total_is_of_all(self):
        whole, page = self.ask("search?q=cart"), self.ask("search?q=cart&offset=2&limit=3")
        self.assertEqual((page["total"], page["matches"]), (7, whole["matches"][2:5]))
        self.assertEqual(self.server.get("/api/v1/namespaces/default/search?limit=1001").status, 400)

    def test_every_page_of_many_matches_is_its_slice_of_the_whole(self):
        names = [f"p{number % 7}/{('Item', 'AnItem')[number % 2]}{number}.txt" for number in range(900)]
        random.Random(1).shuffle(names)
        self.site.jar("many.jar", dict.fromkeys(names, "text"))
        self.server = self.site.serve("many.jar")
        expected = sorted(names, key=lambda name: ("AnItem" in name, name))
        for offset, limit in (0, 0), (0, 1), (0, 50), (64, 64), (400, 50), (449, 2), (880, 50), (900, 1):
            with self.subTest(offset=offset, limit=limit):
                page = self.ask(f"search?q=item&offset={offset}&limit={limit}")
                self.assertEqual((page["total"], [match["name"] for match in page["matches"]]),
                                 (900, expected[offset:offset + limit]))

    def test_browsing_gives_directories_with_their_counts_and_then_files(self):
        self.assertEqual(self.found("loaders/app/browse?path=com/acme", "items"), [
            ("util/", 1), ("Cart.class", "a.jar"), ("CartItem.class", "a.jar"), ("GoCart.class", "a.jar"),
            ("cart.txt", "b.jar")])

    def test_activity_counts_what_jvms_ask_and_not_what_the_api_is_asked(self):
        size = len(self.server.get("/ns/default/plugin/com/acme/Cart.class").body)
        self.server.get("/ns/default/plugin/com/acme/Cart.class")
        for name in "x", "y", "x":
            self.server.get(f"/ns/default/app/{name}")
        self.ask("loaders/app/explain?name=com.acme.GoCart")

        activity = self.ask("activity")
        del activity["now"]["time"]
        self.assertEqual(activity["now"], {"requests": 5, "misses": 3, "errors": 0, "refused": 0, "bytes": 2 * size,
                                           "cache_hits": 1, "cache_misses": 1})
        self.assertEqual(activity["loaders"][2], {
            "name": "app", "loaded": 1, "misses": [{"name": "x", "count": 2}, {"name": "y", "count": 1}]})
        self.assertEqual(self.found("loaders/plugin/loaded", "items"), [("com/acme/Cart.class", "a.jar")])
        wait_until(lambda: any(sample["requests"] == 5 for sample in self.ask("activity")["samples"]), "a sample")

    def test_a_frequent_miss_outlasts_a_flood_of_rare_ones(self):
        for number in range(5000):
            self.server.get(f"/ns/default/app/{'often' if number % 20 == 0 else number}")
        misses = self.ask("activity")["loaders"][2]["misses"]
        self.assertEqual((misses[0]["name"], len(misses)), ("often", 20))


class Session(Scenario):
    def test_it_tells_a_caller_its_own_grants_and_refuses_an_unknown_token(self):
        tokens = [token_entry("ci", "secret-1", publish=["shop"]), token_entry("other", "secret-2", read=["bank"])]
        server = self.site.serve("--config", self.site.config({}, tokens=tokens, anonymous_read=["*"]))
        session = server.get("/api/v1/session", bearer("secret-1")).json()
        self.assertEqual((session["token"], session["read"], session["publish"], session["writable"]),
                         ("ci", [], ["shop"], False))
        self.assertIsNone(server.api("session")["token"])
        self.assertEqual(server.get("/api/v1/session", bearer("wrong")).status, 401)
