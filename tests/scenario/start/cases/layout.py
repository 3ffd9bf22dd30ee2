"""Jars keep their names, places and order, and no Class-Path reaches this machine's files."""

import json

from support.archives import archive
from support.classfile import classes

from .case import ASK, Case, app, library, signed

WHO = "every('who')"
LONG_NAMES = [f"{number:03}{'x' * 190}.jar" for number in range(520)]


def index(**packages):
    """An INDEX.LIST. Each keyword is a jar without ".jar", with the names that it is said to hold."""
    blocks = ["JarIndex-Version: 1.0\n", *("\n".join([f"{name}.jar", *held, ""]) for name, held in packages.items())]
    return {"META-INF/INDEX.LIST": "\n".join(blocks) + "\n"}


def loaders(**settings):
    return json.dumps({"namespaces": {"shop": {"loaders": settings}}})


PLACES = [
    Case("a_jar_lies_where_the_class_path_that_names_it_says",
         {"top/bin/app.jar": app(Class_Path="lib/dep.jar ../../common/b.jar ./c%20d.jar"),
          "top/bin/lib/dep.jar": library("a", Class_Path="more/e.jar"), "common/b.jar": library("b"),
          "top/bin/c d.jar": library("c"), "top/bin/lib/more/e.jar": library("e")},
         "-jar top/bin/app.jar", "top/bin/app.jar",
         answers={f"new java.io.File(jar({ASK}.class).getParent(), 'lib/dep.jar').isFile()": "true",
                  "place(a.Own.class)": "lib/dep.jar", "place(b.Own.class)": "../../common/b.jar",
                  "place(c.Own.class)": "c d.jar", "place(e.Own.class)": "lib/more/e.jar", WHO: "app a e b c"}),
    Case("jars_that_nothing_names_lie_together_under_their_own_names",
         {"lib/app.jar": app(), "lib/a-1.0+b_2.jar": library("a"), "lib/bé #%41.jar": library("b"),
          "lib/c.zip": library("c")},
         f"-cp 'lib/app.jar:lib/a-1.0+b_2.jar:lib/bé #%41.jar:lib/c.zip' {ASK}",
         "lib/app.jar lib/a-1.0+b_2.jar 'lib/bé #%41.jar' lib/c.zip",
         answers={"place(a.Own.class)": "a-1.0+b_2.jar", "place(b.Own.class)": "bé #%41.jar",
                  "place(c.Own.class)": "c.zip", WHO: "app a b c"}),
    Case("odd_names_survive_a_main_jar_with_headers",
         {"app.jar": app(Add_Opens="java.base/java.lang"), "bé #%41+.jar": library("b")},
         f"-cp 'app.jar:bé #%41+.jar' {ASK}", "app.jar 'bé #%41+.jar'",
         answers={"place(b.Own.class)": "bé #%41+.jar", WHO: "app b"}),
    Case("twins_of_one_name_both_keep_it",
         {"app.jar": app(), "a/util.jar": library("a"), "b/util.jar": library("b")},
         f"-cp app.jar:a/util.jar:b/util.jar {ASK}", "app.jar a/util.jar b/util.jar",
         answers={"jar(a.Own.class).getName()": "util.jar", "jar(b.Own.class).getName()": "util.jar", WHO: "app a b"}),
    Case("twins_that_one_class_path_names_keep_their_places",
         {"app.jar": app(Class_Path="b/util.jar a/util.jar"), "a/util.jar": library("a"), "b/util.jar": library("b")},
         answers={"place(a.Own.class)": "a/util.jar", "place(b.Own.class)": "b/util.jar", WHO: "app b a"}),
    Case("twins_that_two_jars_name_alike_stay_with_their_own",
         {"app.jar": app(), "x/x.jar": library("x", Class_Path="util.jar"), "x/util.jar": library("a"),
          "y/y.jar": library("y", Class_Path="util.jar"), "y/util.jar": library("b")},
         f"-cp app.jar:x/x.jar:y/y.jar {ASK}", "app.jar x/x.jar y/y.jar",
         answers={WHO: "app x a y b", "b.Own.MARK": "b"}),
]

ORDERS = [
    Case("class_paths_are_walked_depth_first_and_cycles_end",
         {"app.jar": app(Class_Path="b.jar c.jar app.jar absent.jar"),
          "b.jar": library("b", Class_Path="d.jar app.jar"), "c.jar": library("c", Class_Path="./b.jar"),
          "d.jar": library("d", Class_Path="b.jar"), "z.jar": library("z")},
         f"-cp app.jar:z.jar:d.jar {ASK}", "app.jar z.jar d.jar", answers={WHO: "app b d c z", "lib.Util.MARK": "b"},
         no_archive="signal 11"),
    Case("a_cycle_through_folders_ends",
         {"app.jar": app(Class_Path="lib/a.jar"), "lib/a.jar": library("a", Class_Path="../app.jar ../lib/a.jar")},
         answers={WHO: "app a", "place(a.Own.class)": "lib/a.jar"},
         no_archive="run failed"),
    Case("a_jar_that_two_others_name_is_there_once",
         {"app.jar": app(Class_Path="x/a.jar y/b.jar"), "x/a.jar": library("a", Class_Path="../z/c.jar"),
          "y/b.jar": library("b", Class_Path="../z/c.jar"), "z/c.jar": library("c")},
         answers={WHO: "app a c b", "place(c.Own.class)": "z/c.jar"}),
    Case("an_entry_that_found_nothing_does_not_pull_a_later_jar_forward",
         {"one/app.jar": app(Class_Path="b.jar"), "two/a.jar": library("a"), "two/b.jar": library("b")},
         f"-cp one/app.jar:two/a.jar:two/b.jar {ASK}", "one/app.jar two/a.jar two/b.jar",
         answers={WHO: "app a b", "lib.Util.MARK": "a"}),
    Case("a_malformed_entry_is_skipped_as_the_newest_jdk_skips_it",
         {"app.jar": app(Class_Path="%zz.jar a.jar"), "a.jar": library("a")}, since=25, answers={WHO: "app a"}),
    Case("a_jar_may_begin_with_a_script_or_lack_a_manifest",
         {"app.jar": b"#!/bin/sh\nexec java -jar $0\n" + app(Class_Path="a.jar /absent/b.jar"),
          "a.jar": archive({"who": "a"})}, answers={WHO: "app a"}),
    Case("a_directory_is_a_source_too", {"app.jar": app(), "classes/who": "classes"},
         f"-cp app.jar:classes {ASK}", "app.jar classes", answers={WHO: "app classes"}),
    Case("a_class_path_may_be_longer_than_one_argument",
         {"app.jar": app(Implementation_Version="7.1"),
          **{name: archive({"who": name[:3]}) for name in LONG_NAMES}},
         f"-cp app.jar:{':'.join(LONG_NAMES)} {ASK}", f"app.jar {' '.join(LONG_NAMES)}",
         answers={WHO: " ".join(["app", *(name[:3] for name in LONG_NAMES)]),
                  "header('Implementation-Version')": "7.1"}),
    Case("parents_come_first", {"app.jar": app(), "a.jar": library("a"), "b.jar": library("b"),
                                "classd.json": loaders(bootstrap={"path": "a.jar"}, ext={"path": "b.jar"},
                                                       app={"path": "app.jar"})},
         f"-cp a.jar:b.jar:app.jar {ASK}", "--config classd.json", answers={WHO: "a b app", "lib.Util.MARK": "a"}),
    Case("a_child_first_loader_beats_its_parent",
         {"app.jar": app(), "a.jar": library("a"),
          "classd.json": loaders(app={"path": "a.jar"}, plugin={"path": ["app.jar", "b.jar"],
                                                                "delegation": "child-first"}), "b.jar": library("b")},
         f"-cp app.jar:b.jar:a.jar {ASK}", "--config classd.json", loader="plugin",
         answers={WHO: "app b a", "lib.Util.MARK": "b", "a.Own.MARK": "a"}),
]

DECOY = library("decoy")
UNREACHED = {"decoy.Own.MARK": "ClassNotFoundException"}

CONFINEMENT = [
    Case("an_absolute_entry_gives_the_published_jar_and_not_this_machines",
         {"app.jar": lambda at: app(Class_Path=f"{at}/a.jar file:{at}/b.jar c.jar", Implementation_Version="7.1"),
          "a.jar": library("a"), "b.jar": library("b"), "c.jar": library("c")},
         decoys={"a.jar": DECOY, "b.jar": DECOY, "c.jar": DECOY},
         answers={WHO: "app a b c", **UNREACHED, f"jar({ASK}.class).getName()": "app.jar",
                  "place(c.Own.class)": "c.jar",
                  f"{ASK}.class.getPackage().getImplementationVersion()": "7.1"}),
    Case("no_entry_reaches_a_file_that_was_not_published",
         {"app.jar": app(Class_Path="a.jar"),
          "a.jar": lambda at: library("a", Class_Path=" ".join([
              f"{at}/1.jar", f"file:{at}/2.jar", f"file://{at}/3.jar", f"{'../' * 30}{at}/4.jar", f"{at}/classes/",
              f"{'%2e%2e/' * 30}{at}/5.jar", f"{'..%2f' * 30}{at}/6.jar", f"FILE:{at}/7.jar", "8.jar"]))},
         decoys={**{f"{number}.jar": DECOY for number in range(1, 9)}, "classes/who": "decoy"},
         answers={WHO: "app a", **UNREACHED}),
    Case("a_signed_jar_stays_signed_although_it_names_an_absent_file",
         {"app.jar": app(Class_Path="a.jar"), "a.jar": lambda _: signed(library("a", Class_Path="/absent/b.jar"))},
         answers={"Objects.nonNull(a.Own.class.getSigners())": "true", WHO: "app a"}),
    Case("an_index_reaches_no_file_that_was_not_published",
         {"app.jar": lambda at: app(index(app=["start", "who"], **{f"{at}/decoy": ["decoy"]}))},
         decoys={"decoy.jar": DECOY}, answers=UNREACHED),
    Case("an_index_beside_a_class_path_hides_nothing",
         {"app.jar": app(index(app=["start", "who"], a=["a", "lib", "who"]), Class_Path="a.jar"),
          "a.jar": library("a", classes("a", "a.Other"))}, answers={"a.Other.MARK": "a", "lib.Util.MARK": "a"}),
]

CASES = PLACES + ORDERS + CONFINEMENT
