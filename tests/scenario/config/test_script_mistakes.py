"""Mistakes in scripts: empty variables, and line ends from Windows."""

from support.classfile import marked_class
from support.publishing import StoreScenario, release


class ScriptMistakes(StoreScenario):
    def test_a_variable_may_end_in_blanks(self):
        self.start()
        self.shop.publish(release("v1"))
        self.server.stop()
        self.server = self.site.serve("--public", env={"CLASSD_DATA": "data \r", "CLASSD_THREADS": "1\r",
                                                       "CLASSD_CONFIG": f"{self.site.config({})}\r"})
        self.assertEqual(self.version(), "v1")

    def test_a_url_may_too(self):
        self.start()
        self.classd("publish", self.url() + " \r", self.site.write("shop.jar", release("v1")))
        self.assertEqual(self.version(), "v1")

    def test_an_option_without_its_value_does_not_take_the_next_word(self):
        self.start()
        self.site.write("shop.jar", release("v1"))
        self.site.write("lib.jar", release("lib"))
        self.assertIn("--main needs a value", self.failure("publish", self.url(), "--main", "--check", "shop.jar",
                                                           status=2))
        for main in ("shop.jar", "com.acme.Shop\r"):
            self.assertIn("cannot be the main class", self.failure("publish", self.url(), "--main", main, "lib.jar"))
        self.assertEqual(self.version(), 404)

    def test_a_misspelt_main_class_is_warned_of(self):
        self.start()
        jar = self.site.jar("shop.jar", {"com/acme/Shop.class": marked_class("com.acme.Shop", "v1")})
        for main, warnings in (("com.acme.Shop", 0), ("com.acme.Shp", 1)):
            done = self.attempt("publish", self.url(), "--main", main, jar)
            self.assertEqual((done.returncode, done.stderr.count("no source has its main class")), (0, warnings))

    def test_a_server_without_tokens_says_so(self):
        self.server = self.site.serve("--data", self.data)
        self.assertIn("CLASSD_ADMIN_TOKEN", self.failure("publish", self.url(), self.site.write("a.jar", release("a"))))
