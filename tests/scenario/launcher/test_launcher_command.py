"""What only the launcher's command has: its own flags, and the process under --lazy and --record."""

from start.cases.case import app
from support import jdks
from support.classfile import classes
from support.errands import programs_jar
from support.launcher import LauncherScenario
from support.paths import launcher_jar


class Delivery(LauncherScenario):
    def test_the_server_hands_out_the_launcher_under_test(self):
        self.assertServes(self.server.get("/launcher.jar"), launcher_jar().read_bytes())

    def test_wrong_use_exits_with_2_and_asks_the_server_nothing(self):
        cases = {"--main needs a value": ["--main", "--record", "file", self.address],
                 "--lazy takes no value": ["--lazy=yes", self.address],
                 "--lazy": ["--lazy", "--argfile", "file", self.address],
                 "--record": ["--record", "file", "--argfile", "file", self.address]}
        for word, args in cases.items():
            with self.subTest(args=args):
                done = self.launch(*args)
                self.assertFailsLoudly(done, word, status=2)
                self.assertEqual((done.output, self.proxy.take()), (b"", []))

    def test_help_names_the_options_that_only_the_launcher_takes(self):
        done = self.launch("--help")
        self.assertEqual(done.status, 0)
        self.assertMentions(done.output.decode(), "--lazy", "--record")


class LazyMainClass(LauncherScenario):
    flags = ["--lazy"]

    def test_the_flag_beats_the_loaders_main_which_beats_the_manifest(self):
        self.publish("--main", "First", self.programs({"Main-Class": "Errand"}))
        self.assertPrints(self.launch(self.address), "first")
        self.assertPrints(self.launch("--main", "Second", self.address), "second")

    def test_start_class_counts_only_in_place_of_spring_boots_launcher(self):
        self.publish(self.programs({"Main-Class": "First", "Start-Class": "Second"}), startup=["First.class"])
        self.assertPrints(self.launch(self.address), "first")
        headers = {"Main-Class": "org.springframework.boot.loader.JarLauncher", "Start-Class": "Second"}
        self.publish(self.site.jar("boot.jar", {"BOOT-INF/lib/programs.jar": programs_jar({})}, headers))
        self.assertPrints(self.launch(self.address, cache=self.new_cache()), "second")

    def test_a_main_class_that_cannot_start_is_named(self):
        self.publish(self.site.jar("shop.jar", classes("v1", "shop.Cart")), self.programs())
        self.assertFailsLoudly(self.launch(self.address), "no main class.*--main")
        for name in ("shop.Nowhere", "shop.Cart"):
            self.assertFailsLoudly(self.launch("--main", name, self.address), name)

    def test_the_method_is_the_one_that_java_calls(self):
        self.publish(self.site.write("app.jar", app()))
        for jdk in dict.fromkeys([jdks.default(), jdks.newest()]):
            for name in ("Inherits", "IntBesideVoid", "InstanceBesideStatic", "PrivateBesideStatic", "InheritsDefault",
                         "PrivateConstructor", "Abstract", "Inner"):
                with self.subTest(name, jdk=jdk.major):
                    main = f"start.Mains${name}"
                    self.assertEqual(self.launch("--main", main, self.address, jdk=jdk)[:2],
                                     self.java("-cp", "app.jar", main, jdk=jdk)[:2])

    def test_the_manifest_opens_packages_and_the_application_knows_its_snapshot(self):
        snapshot = self.publish(self.site.write("app.jar", app(Add_Opens="java.base/java.util")))
        done = self.launch(self.address, "granted('isOpen')", "System.getProperty('classd.snapshot')",
                           jdk=jdks.newest())
        self.assertPrints(done, "java.util", snapshot)

    def test_nothing_runs_without_its_options_or_its_agent(self):
        self.publish(self.site.write("app.jar", app(Launcher_Agent_Class="p.Agent")))
        self.assertFailsLoudly(self.launch(self.address), "Launcher-Agent-Class.*without --lazy")
        self.publish("--jvm-option", "-ea", self.programs())
        self.assertFailsLoudly(self.launch(self.address), "JVM options.*without --lazy")


class LazyProcess(LauncherScenario):
    flags = ["--lazy"]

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
        running = self.spawn("--record", "names.txt", self.address, "mark=shop.Cart", "wait", flags=())
        self.assertEqual(running.read_line(), "v1")
        running.process.terminate()
        self.assertEqual(running.process.wait(), 143)
        self.assertEqual(self.recorded(), ["Errand.class", "shop/Cart.class"])

    def test_a_record_that_cannot_be_written_is_reported(self):
        self.assertIn("shop.jar/names.txt", self.launch("--record", "shop.jar/names.txt", self.address).messages)
