"""The launcher rebuilds the server's hierarchy out of real loaders, for its command line and for its public API."""

from urllib.parse import quote

from support import jdks
from support.classfile import class_path, classes
from support.clients import DISGUISES
from support.errands import embedder_class_path
from support.hierarchies import CLASSES, NAMES, RESOURCES, Hierarchy, config_of, mark_of, source_of
from support.launcher import LauncherScenario
from support.process import questions
from support.proxy import spoil, stall, status
from support.publishing import ADMIN, sha256, token_entry

SEEDS = range(6)


class EmbeddingScenario(LauncherScenario):
    def embedder(self, **options):
        return self.spawn_java("-cp", embedder_class_path(), "Embedder", **options)

    def open(self, embedder, url, *settings):
        self.assertEqual(embedder.ask("open", url, self.cache, *settings), "opened")


class RandomHierarchies(EmbeddingScenario):
    def check(self, settings):
        hierarchies = [Hierarchy(self.site, seed) for seed in SEEDS]
        namespaces = {each.name: {name: {**loader, **settings} for name, loader in each.loaders.items()}
                      for each in hierarchies}
        self.server = self.site.serve("--config", config_of(self.site, namespaces))
        self.proxy.upstream = self.server.port
        for jdk in jdks.all_jdks():
            embedder = self.embedder(jdk=jdk)
            self.cache = self.new_cache()
            for hierarchy in hierarchies:
                for loader in hierarchy.loaders:
                    with self.subTest(jdk=jdk.major, namespace=hierarchy.name, loader=loader):
                        self.open(embedder, f"{self.proxy.url}/ns/{hierarchy.name}/{loader}", "lazy", bool(settings))
                        self.compare(embedder, hierarchy, loader, f"{loader};java={jdk.major}")
                        self.assertEqual(embedder.ask("close"), "closed")
            self.assertPrints(embedder.finish())

    def compare(self, embedder, hierarchy, loader, view):
        chain = [loader]
        while parent := hierarchy.parent_of(chain[-1]):
            chain.append(parent)
        self.assertEqual(embedder.ask("loaders").split("\t"), ["true"] * len(chain))
        for name in CLASSES:
            reply = self.server.get(f"/ns/{hierarchy.name}/{view}/{quote(class_path(name))}")
            if reply.status == 200:
                self.assertEqual((embedder.ask("class", name), chain[int(embedder.ask("definer", name))]),
                                 (mark_of(reply.body), reply.headers["Classd-Loader"]))
            else:
                self.assertEqual(embedder.ask("class", name), "threw java.lang.ClassNotFoundException: " + name)
        for name in RESOURCES:
            reply = self.server.get(f"/ns/{hierarchy.name}/{view}/{quote(name)}")
            winner = reply.text if reply.status == 200 else "null"
            self.assertEqual((embedder.ask("resource", name), embedder.ask("stream", name)), (winner, winner))
            report = self.server.explain(view, hierarchy.name, resource=name)
            holders = dict.fromkeys((copy["loader"], copy["source"]) for copy in (report, *report["shadowed"]))
            self.assertEqual([source_of(mark) for mark in embedder.ask("each", "read", name).split("\t") if mark],
                             [source for _, source in holders if source], name)

    def test_the_command_gives_the_servers_winners(self):
        """Loaders up to app share the system loader, so only the winners are compared."""
        hierarchies = [Hierarchy(self.site, seed) for seed in SEEDS]
        for each in hierarchies:
            top = each.loaders.setdefault("bootstrap", {})
            top["path"] = [self.programs().name, *top.get("path", [])]
        config = config_of(self.site, {each.name: each.loaders for each in hierarchies})
        self.server = self.site.serve("--config", config)
        jdk = jdks.default()
        for hierarchy in hierarchies:
            for loader in hierarchy.loaders:
                with self.subTest(namespace=hierarchy.name, loader=loader):
                    view = f"/ns/{hierarchy.name}/{loader};java={jdk.major}/"
                    expected = []
                    for name in CLASSES:
                        reply = self.server.get(view + quote(class_path(name)))
                        expected.append(mark_of(reply.body) if reply.status == 200
                                        else "threw java.lang.ClassNotFoundException: " + name)
                    for name in RESOURCES:
                        reply = self.server.get(view + quote(name))
                        expected.append(reply.text if reply.status == 200 else "null")
                    asked = questions(*(("class", name) for name in CLASSES), *(("stream", name) for name in RESOURCES))
                    self.assertPrints(self.launch("--main", "Inspector",
                                                  f"{self.server.url}/ns/{hierarchy.name}/{loader}",
                                                  stdin=asked), *expected)

    def test_whole_jars_give_the_servers_winners_defining_loaders_and_order(self):
        self.check({})

    def test_packs_alone_give_the_servers_winners_defining_loaders_and_order(self):
        self.proxy.plan = spoil(jars=stall())
        self.check({"startup": self.site.write("startup.txt", "\n".join(NAMES)).name})

    def test_packs_of_half_the_names_give_the_servers_winners_defining_loaders_and_order(self):
        self.check({"startup": self.site.write("startup.txt", "\n".join(NAMES[::2])).name})


class Plugins(LauncherScenario):
    def setUp(self):
        super().setUp()
        self.programs({"Main-Class": "Inspector"})
        self.site.jar("shop.jar", classes("shop", "api.Hook", "lib.Util"))
        self.site.jar("one.jar", classes("one", "api.Hook", "lib.Util", "one.Only", "javax.sql.DataSource"))
        self.site.jar("two.jar", classes("two", "two.Only"))
        self.publish("--config", self.site.config({"shop": {
            "app": {"path": ["programs.jar", "shop.jar"]},
            "one": {"path": "one.jar", "delegation": "child-first", "parent_first": "api", "main": "Inspector"},
            "two": {"path": "two.jar"}}}))

    def test_a_plugin_shares_its_parents_classes_and_nothing_of_its_sibling(self):
        asked = [(how, name) for name in ("api.Hook", "lib.Util") for how in ("class", "definer")]
        done = self.launch(self.address + "/one", stdin=questions(*asked, ("class", "two.Only"), ("own",)))
        self.assertPrints(done, "shop", 1, "one", 0, "threw java.lang.ClassNotFoundException: two.Only", "false")
        self.assertNotIn("two.jar", self.fetched("jars"))

    def test_a_plugin_is_a_child_of_the_system_loader_and_with_lazy_every_level_is_a_loader(self):
        asked = questions(("loaders",), ("definer", "javax.sql.DataSource"), ("class", "classd.launcher.Classd"),
                          ("stream", "classd/launcher/Main.class"))
        for jdk in jdks.all_jdks():
            for flags, loaders in (([], "true\t" + str(jdk.major == 8).lower()),
                                   (["--lazy"], "true\ttrue\ttrue\ttrue")):
                self.assertPrints(self.launch(*flags, self.address + "/one", stdin=asked, jdk=jdk), loaders, -1,
                                  "threw java.lang.ClassNotFoundException: classd.launcher.Classd", "null")

    def test_a_loaders_urls_are_its_own_jars_on_disk(self):
        done = self.launch("--main", "Inspector", self.address + "/two", stdin=questions(("urls",)))
        self.assertPrints(done, "META-INF/MANIFEST.MF\ttwo/Only.class")


class Api(EmbeddingScenario):
    def setUp(self):
        super().setUp()
        self.publish(self.site.jar("shop.jar", classes("v1", "shop.Cart", "shop.Late")))

    def test_a_loader_keeps_its_version_and_a_new_one_gets_the_next(self):
        embedder = self.embedder()
        self.open(embedder, self.address)
        self.assertEqual(embedder.ask("class", "shop.Cart"), "v1")
        self.publish(self.site.jar("shop.jar", classes("v2", "shop.Cart", "shop.Late")))
        self.assertEqual(embedder.ask("class", "shop.Late"), "v1")
        self.open(embedder, self.address)
        self.assertEqual(embedder.ask("class", "shop.Late"), "v2")

    def test_a_closed_loader_loads_nothing_new(self):
        embedder = self.embedder()
        self.open(embedder, self.address)
        done = embedder.finish(questions(("class", "shop.Cart"), ("close",), ("class", "shop.Cart"),
                                         ("class", "shop.Late"), ("resource", "shop/Late.class")))
        self.assertPrints(done, "v1", "closed", "v1", "threw java.lang.ClassNotFoundException: shop.Late", "null")

    def test_a_token_and_a_mirror_are_used(self):
        config = self.site.config({"shop": {"app": {"path": "shop.jar"}}},
                                  tokens=[token_entry("fleet", "reader", read=["shop"])])
        mirror = self.site.serve("--config", config).url + "/ns/shop"
        self.proxy.go_down()
        embedder = self.embedder()
        self.assertRegex(embedder.ask("open", mirror, self.cache), "^threw .*401")
        self.open(embedder, self.address, "mirror", mirror, "token", "reader")
        self.assertEqual(embedder.ask("class", "shop.Cart"), "v1")

    def test_open_throws_the_cause_after_its_retries_and_leaves_the_jvm_running(self):
        embedder = self.embedder()
        self.proxy.plan = spoil(snapshot=status(503))
        self.assertRegex(embedder.ask("open", self.address, self.cache, "retries", 1, "token", ADMIN), "^threw .*503")
        self.assertEqual(len(self.fetched("snapshot")), 2)
        self.proxy.plan = spoil(snapshot=stall())
        failure = embedder.ask("open", self.address, self.cache, "retries", 0, "timeout", 200)
        self.assertRegex(failure, "(?i)^threw .*timed? ?out")
        self.assertPrints(embedder.finish())

    def test_every_jar_is_there_when_open_returns_unless_it_is_lazy(self):
        self.publish("shop.jar", startup=["shop/Cart.class"])
        embedder = self.embedder()
        self.open(embedder, self.address)
        self.assertEqual(self.proxy.count("packs"), 0)
        self.proxy.go_down()
        self.assertEqual(embedder.ask("class", "shop.Late"), "v1")
        self.open(embedder, self.address)
        self.assertRegex(embedder.ask("open", self.address, self.cache, "fresh", True, "retries", 0), "^threw .*fresh")

    def test_a_snapshot_that_needs_a_new_jvm_is_refused(self):
        self.publish("--jvm-option", "-ea", "shop.jar")
        self.assertRegex(self.embedder().ask("open", self.address, self.cache), "^threw .*JVM options.*classd run")

    def test_jars_stay_in_the_cache_until_the_last_of_their_loaders_is_closed(self):
        jar = sha256((self.site.folder / "shop.jar").read_bytes())

        def survives_eviction(mark):
            self.publish(self.site.jar("other.jar", classes(mark, "other.Main")), "--main", "other.Main", to="other")
            self.assertPrints(self.launch("--cache-size", "1", "--argfile", "other.args", self.url("other")))
            return (self.cache / "v1/jars" / jar).exists()

        embedders = [self.embedder(), self.embedder()]
        for embedder in (*embedders, embedders[0]):
            self.open(embedder, self.address)
        for embedder in embedders:
            self.assertEqual(embedder.ask("close"), "closed")
        self.assertTrue(survives_eviction("one"))
        self.assertPrints(embedders[0].finish())
        self.assertFalse(survives_eviction("two"))

    def test_a_class_that_an_outage_withheld_loads_once_the_server_is_back(self):
        self.publish("shop.jar", startup=["shop/Cart.class"])
        self.proxy.plan = spoil(jars=status(503))
        embedder = self.embedder()
        self.open(embedder, self.address, "retries", 0, "lazy", True)
        failure = embedder.ask("class", "shop.Late")
        self.assertRegex(failure, r"^threw .*503")
        self.assertFalse(any(disguise in failure for disguise in DISGUISES), failure)
        self.proxy.plan = None
        self.assertEqual(embedder.ask("class", "shop.Late"), "v1")
