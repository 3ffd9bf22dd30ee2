"""What a client cannot start gets one line with the cure, and leaves nothing half written in the cache."""

import json
import struct

from start.cases.case import app, library, signed
from support import jdks
from support.archives import jar
from support.classfile import classes
from support.clients import LAUNCHER_ARGFILE, RUN_ARGFILE, ShopScenario, by, by_both_clients
from support.errands import programs_jar
from support.proxy import flip, spoil, status
from support.publishing import sha256


@by_both_clients
class BadInput(ShopScenario):
    def assertRefuses(self, outcome, *words):
        for word in words:
            self.assertFailsInOneLine(outcome, word)
        self.assertHoldsNoDraft()

    def test_wrong_use_exits_with_2_and_asks_the_server_nothing(self):
        cases = {"URL": [], "--colour": ["--colour", self.address], "--main": ["--main"],
                 "--cache-size": ["--cache-size", "lots", self.address], "shop.jar|URL": ["shop.jar"],
                 "--timeout": ["--timeout", "soon", self.address], "/ns/": [self.proxy.url],
                 "--retries": ["--retries", "-1", self.address], "mirror|URL": ["--mirror", "nowhere", self.address]}
        for word, args in cases.items():
            with self.subTest(args=args):
                done = self.launch(*args)
                self.assertEqual((done.status, done.output, self.proxy.take()), (2, b"", []), done.stderr)
                self.assertRegex(done.messages, word)

    def test_help_names_the_options_that_both_clients_take(self):
        done = self.launch("--help")
        self.assertEqual(done.status, 0)
        self.assertMentions(done.output.decode(), "--main", "--argfile", "--mirror", "--cache ", "--cache-size",
                            "--timeout", "--retries", "--fresh", "--verbose")

    def test_no_main_class_and_a_librarys_is_not_started_by_accident(self):
        self.release("v1")
        self.publish("shop.jar", "programs.jar")
        self.assertRefuses(self.errands(), "main class", "--main")

    def test_a_main_class_that_no_jar_has(self):
        self.release("v1")
        self.assertRefuses(self.errands("--main", "shop.Nowhere"), "shop.Nowhere", "--main")

    def test_a_java_that_is_too_old_for_the_main_class(self):
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major):
                self.cache = self.new_cache()
                [(name, data)] = classes("new", "shop.Main").items()
                self.site.jar("shop.jar", {name: data[:6] + struct.pack(">H", jdk.major + 45) + data[8:]})
                self.publish("--main", "shop.Main", *self.SOURCES)
                self.assertRefuses(self.errands(jdk=jdk), rf"Java {jdk.major + 1}\b", rf"\b{jdk.major}\b")

    def test_a_feature_or_a_format_that_the_client_lacks_is_not_answered_from_the_cache(self):
        self.release("v1")
        self.fill()
        reply = self.server.get("/ns/shop/_snapshot")
        for change, word in (({"format": 2, "requires": ["teleports"]}, "teleports"), ({"format": 3}, "format")):
            body = json.dumps({**reply.json(), **change}, separators=(",", ":"), sort_keys=True).encode()

            def newer(exchange):
                old = sha256(reply.body)
                exchange.reply = type(reply)(200, {key: value.replace(old, sha256(body))
                                                   for key, value in reply.headers.items()}, body)

            self.proxy.plan = newer
            self.assertRefuses(self.errands(), word, "upgrade|newer")

    def test_a_wrong_digest(self):
        self.release("v1")
        self.proxy.plan = lambda exchange: flip(0.5) if exchange.file == "shop.jar" else None
        self.assertRefuses(self.errands("--retries", "1"), "shop.jar", "sha-?256|digest", "verify|mirror|proxy")

    def test_a_signed_jar_whose_class_path_would_reach_this_machine(self):
        outside = self.site.folder / "outside.jar"
        self.site.write("programs.jar", app())
        self.site.write("shop.jar", signed(library("shop", Class_Path=outside)))
        self.publish(*self.SOURCES)
        self.assertPrints(self.launch(self.address, "every('who')"), "app shop")
        outside.write_bytes(library("outside"))
        for flags in ([], ["--argfile", "shop.args"]):
            self.assertRefuses(self.launch(*flags, self.address, "every('who')"), "shop.jar", "signed", "outside.jar")

    def test_verbose_says_the_snapshot_and_what_was_fetched_but_no_secret_or_argument(self):
        self.release("v1")
        self.fill()
        snapshot = self.release("v2", "--jvm-option", "-Dshop.pwd=hunter2", "--jvm-option",
                                "-Dshop.db=jdbc:x://clerk:hunter2@127.0.0.1")
        done = self.errands("--verbose")
        self.assertRuns(done, "v2")
        self.assertEqual(done.messages, done.stderr.rstrip("\n"))
        self.assertMentions(done.messages, snapshot[:12], "shop.jar", "Errand", "-Dshop.pwd=", "-Dshop.db=")
        for secret in ("hunter2", *self.ERRANDS):
            self.assertNotIn(secret, done.messages)


@by(RUN_ARGFILE, LAUNCHER_ARGFILE)
class Argfile(ShopScenario):
    def write(self, *flags, url=None, **more):
        return self.spawn("--argfile", "shop.args", *flags, url or self.address, **more).finish()

    def test_a_file_starts_on_any_jdk_from_any_folder_with_no_server(self):
        self.site.write("programs.jar", programs_jar({"Main-Class": "Errand", "Add-Opens": "java.base/java.lang"}))
        self.release("v1")
        self.assertEqual(self.write(cache='a "cache" #1'), (0, b"", ""))
        self.proxy.go_down()
        file = self.site.folder / "shop.args"
        self.assertNotRegex(file.read_text(), "SharedArchiveFile|AOTCache")
        for jdk in jdks.all_jdks():
            if jdk.major > 8:
                self.assertRuns(self.spawn_argfile(file, *self.ERRANDS, jdk=jdk, cwd=self.home).finish(), "v1")

    def test_a_failure_leaves_the_earlier_file_as_it_was(self):
        self.release("v1")
        self.assertPrints(self.write())
        before = (self.site.folder / "shop.args").read_bytes()
        self.release("v2")
        self.proxy.plan = spoil(jars=status(503))
        self.assertFailsInOneLine(self.write("--retries", "0", "--fresh"), "503")
        self.assertEqual((self.site.folder / "shop.args").read_bytes(), before)

    def test_a_file_that_cannot_be_written_is_named(self):
        self.release("v1")
        for folder in ("absent", "shop.jar"):
            self.assertFailsInOneLine(self.spawn("--argfile", f"{folder}/shop.args", self.address).finish(), folder)

    def test_a_hierarchy_that_no_class_path_can_imitate_is_refused(self):
        for name in ("a", "b"):
            self.site.write(f"{name}.jar", jar(classes(name, "api.Hook", "lib.Util")))
        self.publish("--config", self.site.config({"shop": {
            "app": {"path": ["programs.jar", "a.jar"]},
            "plugin": {"path": "b.jar", "main": "Errand", "delegation": "child-first", "parent_first": "api"}}}))
        self.assertFailsInOneLine(self.write(url=self.address + "/plugin"), "parent.first|no flat order")
        self.assertFalse((self.site.folder / "shop.args").exists())
