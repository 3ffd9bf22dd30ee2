"""Which faults are errors, the findings beyond one class path's linkage, and how the command reports them."""

import json

from support import jdks
from support.archives import Entry
from support.classfile import classes
from support.linkage import CheckScenario, Program, compile_programs, errors, loader, run_trials, summary

MONEY = "public class Money { public static void rate() {} }"
BARE_MONEY = "public class Money {}"
EXTRA = "package extra; public class Extra { public static void help() {} }"
JOB = "public interface Job { void work(); }"

CALLS = Program("Money.rate();", MONEY, BARE_MONEY)
IDLE = Program("Job job = () -> {}; job.work(); new Cart();", [MONEY, JOB], BARE_MONEY,
               ["class Cart { void idle() { Money.rate(); } }",
                "class Unmade implements Job { public void work() { Money.rate(); } }"])
GUARDS = {caught: Program(f"try {{ Cart.total(); }} catch ({caught} e) {{}}", MONEY, BARE_MONEY,
                          "class Cart { static void total() { Money.rate(); } }")
          for caught in ("NoSuchMethodError", "LinkageError", "Throwable")}
GUARDS_NEW = Program("try { new Money(); } catch (InstantiationError e) {}", MONEY, "public abstract class Money {}")
GUARDS_ONCE = Program("try { Money.rate(); } catch (LinkageError e) {} Money.rate();", MONEY, BARE_MONEY)
OPTIONAL = Program("Money.rate(false);",
                   [EXTRA, "package extra; public class More {}",
                    "public class Money { public static void rate(boolean b) {"
                    "if (b) { extra.Extra.help(); new extra.More(); } } }"])
NEEDED = Program("extra.Extra.help();", [EXTRA, MONEY])
SERVED = Program("for (Job job : ServiceLoader.load(Job.class)) job.work();",
                 [JOB, MONEY, "public interface Unasked {}",
                  "public class Worker implements Job { public void work() { Money.rate(); } }"], BARE_MONEY)
PASSES = Program("Bank.take(new extra.Extra());",
                 [EXTRA, "public class Bank { public static void take(extra.Extra e) { extra.Extra.help(); } }"])
OVERRIDES = Program("extra.Extra.help(); new Cart().open();",
                    [EXTRA, "public class Bank { public void open() { take(new extra.Extra()); }"
                            "public void take(extra.Extra e) {} }"],
                    app="class Cart extends Bank { public void take(extra.Extra e) {} }")
SPLIT = Program("Friend.call();", "public class Money { static void rate() {} }",
                app="package lib; public class Friend { public static void call() { Money.rate(); } }")
UPWARDS = Program("Money.rate();", [EXTRA, "public class Money { public static void rate() { extra.Extra.help(); } }"])
NEWER_API = Program('"".isBlank();', release=17)

PROGRAMS = [CALLS, IDLE, *GUARDS.values(), GUARDS_NEW, GUARDS_ONCE, OPTIONAL, NEEDED, SERVED, PASSES, OVERRIDES, SPLIT,
            UPWARDS, NEWER_API]
RATE_IS_MISSING = [("error", "missing-method", "lib.Money.rate")]
RATE_MAY_BE_MISSING = [("warning", "missing-method", "lib.Money.rate")]


def setUpModule():
    compile_programs(PROGRAMS)


def in_package(program, package):
    return {path: data for path, data in program.old.items() if f"/{package}/" in path}


class Rules(CheckScenario):
    def jars(self, program, lib=None):
        """app.jar, and lib.jar as it is after the change."""
        return [self.site.jar("app.jar", program.app), self.site.jar("lib.jar", lib or {**program.old, **program.new})]

    def thrown(self, program, *loaders, jdk=None):
        """The name of what a JVM throws, or None."""
        outcome = self.only(run_trials(jdk or jdks.default(), [(program.main_class, *loaders)]))
        return outcome and outcome.error

    def judge(self, program, *jars):
        """What a JVM throws with these jars, and their report."""
        jars = jars or self.jars(program)
        return self.thrown(program, loader(*jars)), self.check("--main", program.main_class, *jars, program=program)


class Reach(Rules):
    def test_a_fault_that_main_cannot_reach_is_a_warning(self):
        thrown, report = self.judge(IDLE)
        self.assertEqual((thrown, summary(report)), (None, RATE_MAY_BE_MISSING))
        self.assertHas(report["findings"][0], reach="unreached", count=2)

    def test_without_a_main_class_everything_is_reachable(self):
        report = self.check(*self.jars(IDLE), program=IDLE)
        self.assertEqual((summary(report), report["mains"]), (RATE_IS_MISSING, {}))

    def test_the_first_manifest_names_the_main_class_unless_the_option_is_empty(self):
        jars = self.jars(IDLE)
        self.site.jar("app.jar", IDLE.app, {"Main-Class": IDLE.main_class})
        report = self.check(*jars, program=IDLE)
        self.assertEqual((summary(report), report["mains"]), (RATE_MAY_BE_MISSING, {"app": "app.Main"}))
        self.assertEqual(summary(self.check("--main", "", *jars, program=IDLE)), RATE_IS_MISSING)

    def test_a_main_class_that_is_missing_or_has_no_main_is_an_error(self):
        jar = self.site.jar("a.jar", classes("a", "p.A"))
        self.assertEqual(summary(self.check("--main", "p.B", jar)), [("error", "missing-class", "p.B")])
        self.assertEqual(summary(self.check("--main", "p.A", jar)), [("error", "missing-method", "p.A")])

    def test_code_that_catches_a_linkage_error_gives_warnings(self):
        for program in GUARDS["NoSuchMethodError"], GUARDS["LinkageError"], GUARDS_NEW:
            thrown, report = self.judge(program)
            self.assertIsNone(thrown)
            self.assertHas(self.only(report["findings"]), severity="warning", reach="guarded")

    def test_catching_throwable_is_no_guard(self):
        program = GUARDS["Throwable"]
        report = self.check("--main", program.main_class, *self.jars(program), program=program)
        self.assertEqual(summary(report), RATE_IS_MISSING)

    def test_a_guard_ends_with_its_try_block(self):
        thrown, report = self.judge(GUARDS_ONCE)
        self.assertEqual((thrown, summary(report)), ("NoSuchMethodError", RATE_IS_MISSING))

    def test_an_absent_package_that_a_library_uses_is_one_warning(self):
        thrown, report = self.judge(OPTIONAL, *self.jars(OPTIONAL, in_package(OPTIONAL, "lib")))
        self.assertEqual((thrown, summary(report)), (None, [("warning", "missing-package", "extra")]))
        self.assertHas(report["findings"][0], source="lib.jar", referrer="lib.Money.rate")

    def test_an_absent_package_that_the_main_jar_needs_is_an_error(self):
        thrown, report = self.judge(NEEDED, *self.jars(NEEDED, in_package(NEEDED, "lib")))
        self.assertHas(self.only(report["findings"]), severity="error", kind="missing-class", error=thrown,
                       target="extra.Extra", cure="add the jar that has it")

    def test_a_pattern_ignores_by_kind_target_referrer_or_jar(self):
        jars = self.jars(CALLS)
        for pattern in "missing-*", "*.lib.Money.rate", "*.app.Main", "app.jar", "nothing,app.jar":
            with self.subTest(pattern):
                self.assertHas(self.check("--ignore", "other", "--ignore", pattern, *jars), findings=[], ignored=1)
        self.assertHas(self.check("--ignore", "lib.jar", "--ignore", "access", *jars), errors=1, ignored=0)


class Services(Rules):
    def judge_listing(self, providers, service="Job", changed=None):
        package = SERVED.prefix + ".lib."
        listing = {f"META-INF/services/{package}{service}": providers.replace("lib.", package)}
        return self.judge(SERVED, *self.jars(SERVED, {**SERVED.old, **listing, **(changed or {})}))

    def test_a_provider_that_is_missing_or_of_another_type_is_an_error(self):
        for provider, words in ("lib.Gone", "is missing"), ("lib.Money", "is not of that type"):
            thrown, report = self.judge_listing(f"lib.Worker\n{provider}\n")
            finding = self.only(report["findings"])
            self.assertHas(finding, severity="error", kind="missing-provider", error=thrown, target=provider,
                           source="lib.jar")
            self.assertMentions(finding["message"] + finding["cure"], "lib.Job", words, "META-INF/services/ of lib.jar")

    def test_a_sound_listing_may_have_comments_and_blanks(self):
        thrown, report = self.judge_listing("# lib.Gone\r\n\r\n \tlib.Worker # the one\t\r\n")
        self.assertEqual((thrown, report["findings"]), (None, []))

    def test_a_missing_provider_of_a_service_that_nobody_asks_for_is_a_warning(self):
        thrown, report = self.judge_listing("lib.Gone", "Unasked")
        self.assertEqual((thrown, summary(report)), (None, [("warning", "missing-provider", "lib.Gone")]))

    def test_reach_goes_through_providers(self):
        thrown, report = self.judge_listing("lib.Worker", changed=SERVED.new)
        self.assertHas(self.only(errors(report)), error=thrown, referrer="lib.Worker.work")


class Hierarchies(Rules):
    def judge_plugin(self, program, parent, plugin, **settings):
        """The main class is in a plugin, below app."""
        parent, plugin = self.site.jar("host.jar", parent), self.site.jar("plugin.jar", plugin)
        loaders = {"app": {"path": "host.jar"}, "plugin": {"path": "plugin.jar", "main": program.main_class}}
        loaders["plugin"] |= settings
        self.config = self.site.config({"shop": loaders})
        below = loader(plugin, child_first="delegation" in settings, parent_first=settings.get("parent_first", ""))
        return self.thrown(program, loader(parent), below), self.check("--config", self.config, program=program)

    def test_a_type_that_two_loaders_define_and_pass_is_an_error_that_parent_first_cures(self):
        for program, referrer in (PASSES, "app.Main.main"), (OVERRIDES, "app.Cart.take"):
            jars = program.old, {**program.app, **in_package(program, "extra")}
            thrown, report = self.judge_plugin(program, *jars, delegation="child-first")
            self.assertHas(self.only(errors(report)), kind="loader-constraint", error=thrown, target="extra.Extra",
                           referrer=referrer, loader="plugin", source="plugin.jar",
                           cure="add extra to parent_first of plugin, or remove its copy from plugin.jar")
            thrown, report = self.judge_plugin(program, *jars, delegation="child-first",
                                               parent_first=program.prefix + ".extra")
            self.assertEqual((thrown, summary(report)), (None, [("warning", "identical-duplicate", "extra.Extra")]))

    def test_a_package_that_is_split_between_loaders_is_an_access_error(self):
        thrown, report = self.judge_plugin(SPLIT, SPLIT.old, SPLIT.app)
        self.assertHas(self.only(report["findings"]), severity="error", kind="access", error=thrown,
                       cure="the package is split between two loaders; put plugin.jar and host.jar into one")
        thrown, report = self.judge_plugin(SPLIT, {}, {**SPLIT.old, **SPLIT.app})
        self.assertEqual((thrown, report["findings"]), (None, []))

    def test_a_reference_resolves_from_the_loader_that_defines_its_class(self):
        thrown, report = self.judge_plugin(UPWARDS, in_package(UPWARDS, "lib"),
                                           {**UPWARDS.app, **in_package(UPWARDS, "extra")})
        self.assertHas(self.only(report["findings"]), severity="error", kind="missing-class", error=thrown,
                       loader="app",
                       cure="plugin.jar in plugin has it, but app cannot see plugin; move one of the two jars")
        thrown, report = self.judge_plugin(UPWARDS, UPWARDS.old, UPWARDS.app)
        self.assertEqual((thrown, report["findings"]), (None, []))

    def test_the_order_of_delegation_decides_which_version_is_linked(self):
        jars = CALLS.new, {**CALLS.app, **CALLS.old}
        thrown, report = self.judge_plugin(CALLS, *jars)
        self.assertHas(self.only(errors(report)), error=thrown,
                       cure="the copy in plugin.jar has this method, but host.jar wins")
        thrown, report = self.judge_plugin(CALLS, *jars, delegation="child-first")
        self.assertEqual((thrown, errors(report)), (None, []))
        self.assertHas(self.only(report["findings"]), kind="duplicate", source="host.jar", winner="plugin.jar (plugin)")

    def test_a_named_loader_is_checked_with_its_parents_alone(self):
        self.judge_plugin(CALLS, CALLS.new, CALLS.app)
        self.assertHas(self.check("--config", self.config, "--loader", "plugin"), errors=1, classes=2)
        self.assertHas(self.check("--config", self.config, "--loader", "app"), findings=[], classes=1)


class Conflicts(Rules):
    def test_the_cure_names_the_copy_that_has_the_method(self):
        app, new = self.jars(CALLS)
        old = self.site.jar("lib-old.jar", CALLS.old)
        thrown, report = self.judge(CALLS, app, new, old)
        self.assertHas(self.only(errors(report)), error=thrown,
                       cure="the copy in lib-old.jar has this method, but lib.jar wins")
        thrown, report = self.judge(CALLS, app, old, new)
        self.assertEqual((thrown, summary(report)), (None, [("warning", "duplicate", "lib.Money")]))

    def test_duplicates_are_counted_by_pair_of_jars_and_name_the_winner(self):
        report = self.check(self.site.jar("a.jar", classes("a", "p.A", "p.B", "p.C")),
                            self.site.jar("b.jar", {**classes("b", "p.A", "p.B"), **classes("a", "p.C")}))
        different, identical = report["findings"]
        self.assertHas(different, kind="duplicate", source="b.jar", winner="a.jar", count=2, error=None, reach=None)
        self.assertHas(identical, kind="identical-duplicate", source="b.jar", winner="a.jar", count=1, target="p.C")

    def test_only_a_resource_whose_other_bytes_would_be_lost_is_reported(self):
        names = "app.conf", "META-INF/LICENSE.txt", "META-INF/spring.handlers", "module-info.class"
        jars = [self.site.jar(f"{mark}.jar", {"same.txt": "", **dict.fromkeys(names, mark)}) for mark in "ab"]
        self.assertHas(self.only(self.check(*jars)["findings"]), kind="lost-resource", target="app.conf", count=1,
                       source="b.jar", winner="a.jar")
        merged = self.site.config({"shop": {"app": {"path": ["a.jar", "b.jar"], "merge": "app.conf"}}})
        self.assertEqual(self.check("--config", merged)["findings"], [])

    def test_a_jars_copy_of_a_jdk_class_loses(self):
        finding = self.only(self.check(self.site.jar("a.jar", classes("a", "org.w3c.dom.Node")))["findings"])
        self.assertHas(finding, kind="duplicate", target="org.w3c.dom.Node", source="a.jar")
        self.assertIn("the JDK", finding["winner"])

    def test_a_class_in_a_java_package_is_prohibited(self):
        jar = self.site.jar("a.jar", classes("a", "java.shop.Cart"))
        thrown = self.only(run_trials(jdks.default(), [("java.shop.Cart", loader(jar))]))
        self.assertHas(self.only(self.check(jar)["findings"]), severity="warning", kind="prohibited",
                       error=thrown.error, target="java.shop.Cart", source="a.jar")


class Damage(Rules):
    def test_a_class_that_is_cut_short_anywhere_is_malformed(self):
        whole = IDLE.app[IDLE.path("app.Main")]
        report = self.check(self.site.jar("a.jar", {f"p/C{size}.class": whole[:size] for size in range(len(whole))}))
        self.assertHas(self.only(report["findings"]), kind="malformed", count=len(whole))

    def test_a_class_with_any_byte_changed_gives_a_finding_and_no_crash(self):
        whole = IDLE.app[IDLE.path("app.Main")]
        damaged = {f"p/C{at}_{value}.class": whole[:at] + bytes([value]) + whole[at + 1:]
                   for at in range(len(whole)) for value in (0, 1, 255)}
        report = self.check(self.site.jar("a.jar", damaged))
        self.assertEqual({finding["kind"] for finding in report["findings"]}, {"malformed", "wrong-path", "too-new"})
        self.assertEqual(sum(finding["count"] for finding in report["findings"]), len(damaged))

    def test_an_entry_that_cannot_be_inflated_is_a_malformed_class(self):
        jar = self.site.jar("a.jar", [Entry("p/A.class", "class", raw=b"\xff\xff\xff")])
        self.assertEqual(summary(self.check(jar)), [("error", "malformed", "p.A")])


class Targets(Rules):
    def setUp(self):
        super().setUp()
        if jdks.default().major < 17:
            self.skipTest("it needs JDK 17")

    def test_bytecode_and_members_are_judged_by_the_jdk_at_hand(self):
        jar = self.site.jar("app.jar", NEWER_API.app)
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major):
                report = self.check(jar, program=NEWER_API, jdk=jdk)
                self.assertHas(report, java=jdk.major, jdk={"java": jdk.major, "home": str(jdk.home)})
                expected = [("error", "too-new", "app.Main")] * (jdk.major < 17)
                expected[:0] = [("error", "missing-method", "java.lang.String.isBlank")] * (jdk.major < 11)
                self.assertEqual(summary(report), expected)
                self.assertEqual(self.thrown(NEWER_API, loader(jar), jdk=jdk) is None, not expected)

    def test_the_java_option_sets_the_target_for_bytecode(self):
        report = self.check("--java", 11, self.site.jar("app.jar", NEWER_API.app), program=NEWER_API)
        self.assertHas(self.only(report["findings"]), kind="too-new",
                       message="app.Main is compiled for Java 17, and the target is 11")

    def test_the_java_option_picks_the_entries_of_a_multi_release_jar(self):
        versioned = {f"META-INF/versions/11/{path}": data for path, data in CALLS.new.items()}
        jars = self.jars(CALLS)
        self.site.jar("lib.jar", {**CALLS.old, **versioned}, {"Multi-Release": "true"})
        self.assertEqual(self.check("--java", 9, *jars)["findings"], [])
        self.assertEqual(summary(self.check("--java", 11, *jars, program=CALLS)), RATE_IS_MISSING)

    def test_a_package_that_its_module_keeps_is_a_warning_from_java_16_on(self):
        for package, name in ("sun.security.x509", "X500Name"), ("java.awt.peer", "FontPeer"):
            module = "java.base" if name == "X500Name" else "java.desktop"
            source = self.site.write("Main.java", "public class Main { public static void main(String[] args) {"
                                     f"{package}.{name}.class.getName(); sun.misc.Unsafe.class.getName(); }} }}")
            jdk, export = jdks.default(), f"{module}/{package}=ALL-UNNAMED"
            jdk.run("javac", "--add-exports", export, "-d", self.site.folder / "classes", source)
            self.assertHas(self.only(self.check("classes")["findings"]), severity="warning", kind="jdk-internal",
                           error="IllegalAccessError", cure=f"run with --add-exports {export}")
            run = ("-cp", self.site.folder / "classes", "Main")
            self.assertIn("IllegalAccessError", jdk.run("java", *run, check=False).stderr)
            jdk.run("java", "--add-exports", export, *run)
        self.assertNotIn("jdk-internal", json.dumps(self.check("--java", 15, "classes")))


class Command(Rules):
    def test_without_a_jdk_it_says_so_and_checks_the_rest(self):
        nowhere = {"JAVA_HOME": "", "PATH": self.site.folder}
        report = self.check(*self.jars(IDLE), program=IDLE, **nowhere)
        self.assertEqual((summary(report), report["jdk"], report["java"]), (RATE_IS_MISSING, None, None))
        done = self.site.run("check", *self.jars(SERVED, SERVED.old), env=nowhere)
        self.assertEqual((done.returncode, done.stdout), (0, "0 errors and 0 warnings in 5 classes\n"))
        self.assertMentions(done.stderr, "there is no JDK", "JAVA_HOME")

    def test_without_java_home_the_java_on_the_path_is_used(self):
        jdk = jdks.newest()
        (self.site.folder / "java").symlink_to(jdk.tool("java"))
        report = self.check(*self.jars(CALLS), JAVA_HOME="", PATH=self.site.folder)
        self.assertEqual(report["jdk"], {"java": jdk.major, "home": str(jdk.home)})

    def test_a_java_home_that_is_no_jdk_is_refused(self):
        done = self.site.run("check", *self.jars(CALLS), env={"JAVA_HOME": self.site.folder})
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertMentions(done.stderr, "JAVA_HOME", "lib/modules")

    def test_text_gives_an_error_its_place_and_its_cure(self):
        done = self.site.run("check", *self.jars(CALLS))
        self.assertEqual((done.returncode, CALLS.plain(done.stdout).splitlines()[:3]), (1, [
            "error: NoSuchMethodError: void lib.Money.rate() is missing from lib.jar [missing-method]",
            "  in app.Main.main, from app.jar (app)",
            "  cure: app.jar was built against another version of lib.jar; use versions that match"]))

    def test_text_shows_ten_warnings_unless_asked_for_all(self):
        jars = [self.site.jar(f"{number}.jar", classes(str(number), "p.A")) for number in range(13)]
        brief, full = self.site.run("check", *jars), self.site.run("check", "--all", *jars)
        self.assertEqual((brief.returncode, brief.stdout.count("warning: "), brief.stdout.count("cure: ")), (0, 10, 0))
        self.assertIn("2 more warnings", brief.stdout)
        self.assertEqual((full.stdout.count("warning: "), full.stdout.count("cure: ")), (12, 12))

    def test_wrong_use_has_its_own_exit_status(self):
        for args in [], ["--java", "new", "a.jar"], ["--namespace", "shop", "a.jar"], ["--config", "c.json", "a.jar"]:
            self.assertEqual(self.site.run("check", *args).returncode, 2, args)
