"""Which class and which method start, and how the run ends."""

from support.archives import jar
from support.classfile import classes, subclass

from .case import ASK, Case, app, library, programs

BOOT_LAUNCHER = "org.springframework.boot.loader.JarLauncher"
PLAIN = "start.Mains$Plain"
LONG_NAME = f"café.{'Very' * 40}Long"


def starting(main, name, **more):
    return Case(name, {"app.jar": app(Main_Class=f"start.Mains${main}")}, **more)


METHODS = [
    starting("Inherits", "a_class_that_inherits_main_is_initialised_first",
             prints=["Base is initialised", "set by the subclass"]),
    starting("Interface", "an_interface_may_have_main", prints=["interface"]),
    starting("IntBesideVoid", "a_main_that_returns_int_is_passed_over", since=25, prints=["void"]),
    starting("InstanceBesideStatic", "a_main_with_arguments_beats_a_static_one_without", since=25,
             prints=["constructed", "instance, with arguments"]),
    starting("PrivateBesideStatic", "a_private_main_is_passed_over", since=25, prints=["static, without arguments"]),
    starting("InheritsDefault", "main_may_be_a_default_method", since=25, prints=["default, of InheritsDefault"]),
    starting("IntBesideVoid", "an_instance_main_is_refused_before_25", until=20, refused="IntBesideVoid"),
    starting("NoMain", "a_class_without_main_is_refused_uninitialised", refused="NoMain"),
    starting("ReturnsInt", "a_main_that_returns_int_is_refused", refused="ReturnsInt"),
    starting("PrivateConstructor", "an_instance_main_needs_a_constructor", since=25, refused="PrivateConstructor"),
    starting("Abstract", "an_instance_main_needs_a_concrete_class", since=25, refused="Abstract"),
    starting("Inner", "an_instance_main_needs_no_outer_instance", since=25, refused="Inner"),
    Case("a_main_class_whose_superclass_is_missing_is_refused",
         {"app.jar": app(subclass("p.Orphan", "p.Gone"), Main_Class="p.Orphan")}, refused="Orphan|Gone"),
    Case("a_javafx_application_needs_javafx",
         {"app.jar": app({**subclass("javafx.application.Application"),
                          **subclass("p.Window", "javafx.application.Application")}, Main_Class="p.Window")},
         since=9, refused="JavaFX runtime"),
]

ENDINGS = [
    starting("Throws", "an_uncaught_exception_gives_1_after_the_other_threads_and_the_hooks", status=1,
             prints=["another thread goes on", "the hook runs"],
             complains='(?s)^Exception in thread "main" java.io.IOException: sold out\n.*Caused by: .*no stock'),
    starting("HandlesItsOwn", "the_applications_handler_gets_the_exception_itself", status=1,
             prints=["main threw java.lang.IllegalStateException: sold out"]),
    starting("Returns", "other_threads_outlive_main_and_do_not_set_the_status", prints=["main has ended"],
             complains='^Exception in thread "other"'),
    starting("FailsToInitialise", "a_failed_initialiser_is_reported", status=1,
             complains="(?s)ExceptionInInitializerError.*NumberFormatException"),
    starting("Copies", "the_streams_and_the_status_are_the_applications", stdin="één\ntwee\n".encode() * 20_000,
             prints=["één", "twee"] * 20_000, status=42, complains="^copied\n$"),
    starting("Plain", "everything_after_the_url_is_an_argument",
             args=["--cache", "", "two words", "--", "--help", "-J-x", "@absent", "#", "*", "it's", "é", "$HOME"],
             prints=["plain --cache||two words|--|--help|-J-x|@absent|#|*|it's|é|$HOME"]),
    starting("Plain", "an_argument_may_hold_quotes_backslashes_and_line_ends", since=9,
             args=['"a"', "b\\n\\", "c\nd\te"], prints=['plain "a"|b\\n\\|c', "d\te"]),
]

CHOICES = [
    Case("the_loaders_main_beats_the_manifest", {"app.jar": app()}, f"-cp app.jar {PLAIN}", f"--main {PLAIN} app.jar",
         prints=["plain "]),
    Case("the_flag_beats_the_loaders_main", {"app.jar": app()}, f"-cp app.jar {PLAIN}", f"--main {ASK} app.jar",
         flags=f"--main {PLAIN}", prints=["plain "]),
    Case("main_class_may_have_slashes_and_spaces", {"app.jar": app(Main_Class="start/Mains$Plain  ")},
         prints=["plain "]),
    Case("main_class_may_have_slashes_and_spaces_beside_other_jars",
         {"app.jar": app(Main_Class="start/Mains$Plain  "), "a.jar": library("a")}, publish="app.jar a.jar",
         prints=["plain "]),
    Case("main_class_may_have_any_letters_and_a_name_that_fills_several_lines",
         {"app.jar": app(subclass(LONG_NAME, PLAIN), Main_Class=LONG_NAME)}, prints=["plain "]),
    Case("main_class_may_lie_in_another_jar",
         {"app.jar": library("a", Main_Class=PLAIN, Class_Path="lib/code.jar"), "lib/code.jar": app()},
         prints=["plain "]),
    Case("a_jar_that_unpacks_its_own_start_class_runs_its_main_class",
         {"app.jar": app({"payload/inner.jar": library("inner")}, Start_Class="inner.Own")},
         answers={"header('Start-Class')": "inner.Own", "inner.Own.MARK": "ClassNotFoundException",
                  "loader().getResource('payload/inner.jar').getProtocol()": "jar"}),
    Case("a_jar_with_its_own_launcher_for_boot_inf_is_left_whole",
         {"app.jar": app({"BOOT-INF/lib/inner.jar": library("inner"), "BOOT-INF/classes/note": "inside"},
                         Start_Class="inner.Own")},
         answers={"every('BOOT-INF/classes/note')": "inside", "every('who')": "app"}),
    Case("a_war_with_its_main_class_at_the_root_runs",
         {"app.war": app({"WEB-INF/classes/note": "inside", "WEB-INF/lib/inner.jar": library("inner"),
                          "WEB-INF/web.xml": "<web-app/>", "index.html": "welcome"})}, "-jar app.war", "app.war",
         answers={"every('WEB-INF/classes/note')": "inside", "every('index.html')": "welcome", "every('who')": "app",
                  f"jar({ASK}.class).getName()": "app.war"}),
    Case("a_spring_boot_jar_starts_its_start_class",
         {"boot.jar": jar({**programs("BOOT-INF/classes/"), "BOOT-INF/classes/who": "app",
                           "BOOT-INF/lib/a.jar": library("a"), **classes("boot", BOOT_LAUNCHER)},
                          {"Main-Class": BOOT_LAUNCHER, "Start-Class": ASK}),
          "unpacked.jar": app(), "a.jar": library("a")}, f"-cp unpacked.jar:a.jar {ASK}", "boot.jar",
         answers={"every('who')": "app a", "a.Own.MARK": "a"}),
]

CASES = METHODS + ENDINGS + CHOICES
