"""The launcher's command line: which main class runs, what the process does, --record and --argfile."""

import itertools
import shutil

from support import jdks
from support.classfile import classes
from support.launcher import LauncherScenario, launcher_jar, programs_jar
from support.proxy import spoil, status


class Delivery(LauncherScenario):
    def test_the_server_hands_out_the_launcher_under_test(self):
        self.assertServes(self.server.get("/launcher.jar"), launcher_jar().read_bytes())

    def test_wrong_use_exits_with_2_and_asks_the_server_nothing(self):
        cases = {"URL": [], "--colour": ["--colour", self.address], "--main": ["--main"],
                 "--main needs a value": ["--main", "--record", "file", self.address],
                 "--cache-size": ["--cache-size", "lots", self.address], "not a URL": ["shop.jar"],
                 "--timeout": ["--timeout", "soon", self.address], "/ns/": [self.proxy.url],
                 "--retries": ["--retries", "-1", self.address]}
        for word, args in cases.items():
            with self.subTest(args=args):
                done = self.launch(*args)
                self.assertFailsLoudly(done, word, status=2)
                self.assertEqual((done.output, self.proxy.take()), (b"", []))

    def test_help_names_every_option(self):
        done = self.launch("--help")
        self.assertEqual(done.status, 0)
        self.assertMentions(done.output.decode(), "--cache ", "--cache-size", "--main", "--record", "--argfile",
                            "--mirror", "--timeout", "--retries")


class MainClass(LauncherScenario):
    def test_the_flag_beats_the_loaders_main_which_beats_the_manifest(self):
        self.publish("--main", "First", self.programs({"Main-Class": "Errand"}))
        self.assertPrints(self.launch(self.address), "first")
        self.assertPrints(self.launch("--main", "Second", self.address), "second")

    def test_start_class_beats_main_class_with_or_without_a_pack(self):
        for startup in (None, ["unrelated"]):
            self.publish(self.programs({"Main-Class": "First", "Start-Class": "Second"}), startup=startup)
            self.assertPrints(self.launch(self.address, cache=self.new_cache()), "second")

    def test_a_spring_boot_jar_starts_its_start_class(self):
        headers = {"Main-Class": "org.springframework.boot.loader.JarLauncher", "Start-Class": "Errand"}
        self.publish(self.site.jar("boot.jar", {"BOOT-INF/lib/programs.jar": programs_jar({}),
                                                "BOOT-INF/classes/shop/Cart.class":
                                                classes("boot", "shop.Cart")["shop/Cart.class"]}, headers))
        self.assertPrints(self.launch(self.address, "mark=shop.Cart"), "boot")

    def test_a_librarys_main_class_is_not_started_by_accident(self):
        self.publish(self.site.jar("shop.jar", {}), self.programs({"Main-Class": "First"}))
        self.assertFailsLoudly(self.launch(self.address), "--main")

    def test_a_main_class_that_cannot_start_is_named(self):
        self.publish(self.programs(), self.site.jar("shop.jar", classes("v1", "shop.Cart")))
        for name in ("shop.Nowhere", "shop.Cart"):
            self.assertFailsLoudly(self.launch("--main", name, self.address), name)


class Process(LauncherScenario):
    def setUp(self):
        super().setUp()
        self.site.jar("shop.jar", {**classes("v1", "shop.Cart", "shop.Late"), "note": "text", "unused": ""})
        self.publish(self.programs(), "shop.jar")

    def assertActsAsOnDisk(self, *args, main="Errand", stdin=""):
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major, args=args):
                local = self.java("-cp", "programs.jar:shop.jar", main, *args, stdin=stdin, jdk=jdk)
                served = self.launch("--main", main, self.address, *args, stdin=stdin, jdk=jdk, cache=self.new_cache())
                self.assertEqual(self.without_frames(served), self.without_frames(local))
        return local

    @staticmethod
    def without_frames(outcome):
        return outcome.status, outcome.output, [line for line in outcome.stderr.splitlines() if line[:1] != "\t"]

    def test_everything_after_the_url_belongs_to_the_application(self):
        self.assertPrints(self.assertActsAsOnDisk("echo", "--cache", "", "two words", "--", "--help"),
                          "[echo, --cache, , two words, --, --help]")

    def test_stdin_stdout_stderr_and_the_exit_status_are_the_applications(self):
        data = bytes(range(256)) * 500
        self.assertEqual(self.assertActsAsOnDisk("copy", "complain=oh", "exit=42", stdin=data), (42, data, "oh\n"))

    def test_an_uncaught_exception_is_reported_as_the_jvm_reports_it(self):
        self.assertIn("IOException: sold out", self.assertActsAsOnDisk("throw=sold out").stderr)
        self.assertIn("NumberFormatException", self.assertActsAsOnDisk(main="FailsToInitialize").stderr)

    def test_other_threads_and_shutdown_hooks_can_still_download(self):
        self.publish("programs.jar", "shop.jar", startup=["Errand.class"])
        self.assertPrints(self.assertActsAsOnDisk("later=shop.Late"), "v1")
        self.assertEqual(self.assertActsAsOnDisk("hook=shop.Late", "exit=3"), (3, b"v1\n", ""))

    def test_an_interrupted_thread_still_loads_and_stays_interrupted(self):
        for startup in (["Errand.class"], ["Errand.class", "shop/Cart.class", "note"]):
            self.publish("programs.jar", "shop.jar", startup=startup)
            self.assertEqual(self.assertActsAsOnDisk("interrupt", "mark=shop.Cart", "sum=note", "interrupt").lines[-1],
                             "true")

    def recorded(self):
        return [line for line in (self.site.folder / "names.txt").read_text().splitlines() if line[:1] != "#"]

    def test_record_lists_each_name_used_once_in_order_however_the_run_ends(self):
        errands = ["sum=note", "mark=shop.Late", "mark=shop.Absent", "sum=note", "mark=shop.Cart"]
        for ending, expected in (("mark=shop.Late", 0), ("exit=3", 3), ("throw=sold out", 1)):
            with self.subTest(ending):
                self.site.write("names.txt", "from an earlier run\n")
                self.assertEqual(self.launch("--record", "names.txt", self.address, *errands, ending).status, expected)
                self.assertEqual(self.recorded(), ["Errand.class", "note", "shop/Late.class", "shop/Cart.class"])

    def test_record_keeps_what_a_run_used_before_sigterm(self):
        running = self.spawn("--record", "names.txt", self.address, "mark=shop.Cart", "wait")
        self.assertEqual(running.read_line(), "v1")
        running.process.terminate()
        self.assertEqual(running.process.wait(), 143)
        self.assertEqual(self.recorded(), ["Errand.class", "shop/Cart.class"])

    def test_a_record_that_cannot_be_written_is_reported(self):
        self.assertIn("shop.jar/names.txt", self.launch("--record", "shop.jar/names.txt", self.address).messages)


class Argfile(LauncherScenario):
    def setUp(self):
        super().setUp()
        self.jdks = [jdk for jdk in jdks.all_jdks() if jdk.major > 8]
        if not self.jdks:
            self.skipTest("java reads @FILE from JDK 9 on")
        self.site.jar("shop.jar", classes("v1", "shop.Cart"))
        self.site.jar("old.jar", classes("old", "shop.Cart", "shop.Old"))
        self.publish(self.programs(), "shop.jar", "old.jar", startup=["Errand.class", "shop/Cart.class"])
        self.argfile = self.site.folder / "shop.args"

    def write_argfile(self, *args, **options):
        self.assertPrints(self.launch("--argfile", self.argfile, *args or [self.address], **options))

    def run_argfile(self, *args, jvm_options=(), jdk=None):
        return self.java(*jvm_options, f"@{self.argfile}", *args, jdk=jdk, cwd=self.home)

    def test_the_file_starts_the_application_from_a_plain_class_path_with_no_server(self):
        self.write_argfile(cache='a "cache" #1', jdk=jdks.all_jdks()[0])
        self.proxy.go_down()
        jars = [(self.site.folder / name).read_bytes() for name in ("programs.jar", "shop.jar", "old.jar")]
        for jdk in self.jdks:
            done = self.run_argfile("mark=shop.Cart", "mark=shop.Old", "property=java.class.path", jdk=jdk)
            self.assertEqual((done.status, done.lines[:2]), (0, ["v1", "old"]), done.stderr)
            self.assertEqual([(self.home / path).read_bytes() for path in done.lines[2].split(":")], jars)

    def test_each_jdk_and_snapshot_gets_a_class_data_archive_that_it_uses(self):
        for mark in ("v1", "v2"):
            self.publish("programs.jar", self.site.jar("shop.jar", classes(mark, "shop.Cart")))
            for jdk in self.jdks:
                with self.subTest(jdk=jdk.major, mark=mark):
                    self.write_argfile(jdk=jdk)
                    self.assertPrints(self.run_argfile("mark=shop.Cart", jdk=jdk), mark)
                    # A later use of the cache must not spoil the archive, which depends on the jars' times.
                    self.assertPrints(self.launch(self.address, "mark=shop.Cart"), mark)
                    log = self.run_argfile("mark=shop.Cart", jdk=jdk, jvm_options=["-Xlog:class+load"]).output.decode()
                    self.assertTrue("shop.Cart source: shared objects file" in log, self.argfile.read_text())

    def test_a_file_still_works_on_another_jdk(self):
        if len(self.jdks) < 2:
            self.skipTest("it needs two JDKs later than 8")
        for writer, reader in itertools.permutations(self.jdks, 2):
            with self.subTest(writer=writer.major, reader=reader.major):
                self.write_argfile(jdk=writer)
                self.assertIn("SharedArchiveFile", self.argfile.read_text())
                done = self.run_argfile("mark=shop.Cart", "property=java.specification.version", jdk=reader)
                self.assertPrints(done, "v1", reader.major)

    def test_a_file_still_works_without_sharing(self):
        self.write_argfile()
        self.assertPrints(self.run_argfile("mark=shop.Cart", jvm_options=["-Xshare:off"]), "v1")

    def test_parents_come_first_and_a_child_first_loader_before_its_parent(self):
        self.publish("--config", self.site.config({"shop": {
            "ext": {"path": "old.jar"}, "app": {"path": ["programs.jar", "shop.jar"]},
            "plugin": {"path": self.site.jar("plugin.jar", classes("plugin", "shop.Cart")).name, "main": "Errand",
                       "delegation": "child-first"}}}))
        for loader, winner in (("app", "old"), ("plugin", "plugin")):
            self.write_argfile(f"{self.address}/{loader}")
            self.assertPrints(self.run_argfile("mark=shop.Cart"), winner)

    def test_a_hierarchy_that_no_class_path_can_imitate_is_refused(self):
        self.publish("--config", self.site.config({"shop": {
            "app": {"path": ["programs.jar", self.site.jar("a.jar", classes("app", "api.Hook", "lib.Util")).name]},
            "plugin": {"path": self.site.jar("b.jar", classes("plugin", "api.Hook", "lib.Util")).name, "main": "Errand",
                       "delegation": "child-first", "parent_first": "api"}}}))
        self.assertFailsLoudly(self.launch("--argfile", self.argfile, self.address + "/plugin"), "parent.first")
        self.assertFalse(self.argfile.exists())

    def test_a_failure_leaves_the_earlier_file_as_it_was(self):
        self.write_argfile()
        before = self.argfile.read_bytes()
        shutil.rmtree(self.cache)
        self.proxy.plan = spoil(jars=status(503))
        self.assertFailsLoudly(self.launch("--retries", "0", "--argfile", self.argfile, self.address), "503")
        self.assertEqual(self.argfile.read_bytes(), before)
