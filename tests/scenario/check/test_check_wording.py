"""A finding names every caller, tells jars of one name apart, and gives a cure that fits."""

from support import failures
from support.classfile import classes, subclass
from support.linkage import CheckScenario


class Callers(CheckScenario):
    def test_each_method_that_calls_a_missing_one_is_listed_once(self):
        app, _, bad = failures.entries()
        jars = [self.site.jar("app.jar", app), self.site.jar("lib.jar", bad)]
        finding = self.only([each for each in self.check("--main", "app.Main", *jars)["findings"]
                             if "cents(int, java.lang.String)" in each["message"]])
        self.assertHas(finding, member="cents", more_callers=None, **{"class": "lib.Money"})
        self.assertCountEqual(finding["callers"], ["app.Cart#total", "app.Cart#tax", "app.Till#open"])
        text = self.site.run("check", *jars).stdout
        self.assertEqual([text.count(f" in app.{name}") for name in ("Cart.total", "Cart.tax", "Till.open")], [1, 1, 1])

    def test_past_the_limit_a_finding_says_that_there_are_more(self):
        for count, is_cut in ((500, None), (1001, True)):
            path = self.site.jar("heirs.jar", failures.orphans("p", count))
            finding = self.only(self.check(path)["findings"])
            # Each is listed with its constructor.
            self.assertEqual((len(set(finding["callers"])), finding.get("more_callers")), (1000, is_cut))
        self.assertMentions(self.site.run("check", path).stdout, "and in 989 more, which --all shows", "past the limit")


class Namesakes(CheckScenario):
    def setUp(self):
        super().setUp()
        app, good, bad = failures.entries()
        self.jars = [self.site.jar("app.jar", app), self.site.jar("a/util.jar", bad), self.site.jar("b/util.jar", good)]

    def test_in_one_loader_they_are_numbered(self):
        duplicate = next(each for each in self.check(*self.jars)["findings"] if each["kind"] == "duplicate")
        self.assertHas(duplicate, source="util.jar", source_label="util.jar #2", winner="util.jar #1")
        self.assertIn("the copy in util.jar #2 has this method, but util.jar #1 wins",
                      self.site.run("check", *self.jars).stdout)
        self.assertMentions(self.site.run("explain", "lib.Money", *self.jars).stdout, "comes from util.jar #1 in app",
                            "found in util.jar #1", "util.jar #2 in app: different bytes")

    def test_a_diff_says_which_of_them_now_wins(self):
        app, first, second = self.jars
        self.assertIn("lib/Money.class: util.jar (app) -> util.jar #1 (app)",
                      self.site.run("diff", f"{app}:{second}", f"{app}:{first}:{second}").stdout)

    def test_a_target_stays_the_name_of_the_jar(self):
        """A diff pairs findings by it, so a number would make an old fault look new."""
        config = self.site.config({"shop": {"app": {"path": "a/util.jar", "module_path": ["m/util.jar"]}}})
        self.site.jar("m/util.jar", classes("one", "Unpackaged"))
        finding = self.only([each for each in self.check("--config", config)["findings"]
                             if each["kind"] == "invalid-module"])
        self.assertHas(finding, target="util.jar", source_label="util.jar #1")

    def test_in_two_loaders_each_has_its_loader(self):
        config = self.site.config({"shop": {"ext": {"path": "a/util.jar"}, "app": {"path": ["app.jar", "b/util.jar"]}}})
        self.assertIn("the copy in util.jar (app) has this method, but util.jar (ext) wins",
                      self.site.run("check", "--config", config).stdout)


class Cures(CheckScenario):
    def cure(self, **loaders):
        for mark in ("one", "two"):
            self.site.jar(f"{mark}.jar", classes(mark, "lib.Money"))
        self.site.jar("same.jar", classes("one", "lib.Money"))
        self.site.jar("xml.jar", classes("old", "org.w3c.dom.Document"))
        return self.only(self.check("--config", self.site.config({"shop": loaders}))["findings"])["cure"]

    def test_the_cure_for_a_duplicate_fits_how_the_copies_lie(self):
        app, plugin = {"path": "one.jar"}, {"path": "two.jar", "delegation": "child-first"}
        for loaders, words in (
                ({"app": {"path": ["one.jar", "two.jar"]}}, "keep only the version to use"),
                ({"app": {"path": ["one.jar", "same.jar"]}}, "none is needed while the bytes are the same"),
                ({"app": {"path": "xml.jar"}}, "the JDK's copy always wins; leave out xml.jar"),
                ({"app": app, "plugin": plugin}, "none, if plugin is meant to have its own version"),
                ({"app": app, "plugin": {**plugin, "parent_first": ["lib"]}}, "take lib out of its parent_first"),
                ({"app": app, "plugin": {"path": "two.jar"}}, "make plugin child-first"),
                ({"bootstrap": app, "plugin": plugin}, "bootstrap always comes first")):
            with self.subTest(words):
                self.assertIn(words, self.cure(**loaders))

    def test_no_jar_is_asked_for_a_class_that_only_a_jdk_can_have(self):
        self.site.jar("app.jar", subclass("p.Heir", "java.future.Base"))
        self.assertEqual(self.cure(app={"path": "app.jar"}), "app.jar was built for another version of Java")
