"""A namespace with a loader of each kind that is started, or cannot be, in its own way."""

import functools

from support import jdks
from support.archives import jar, poms
from support.classfile import classes, module_info
from support.paths import scratch_dir

SECRET = "hunter2"
ODD_JAR = "-it's $HOME & [ü] #1 (*).jar"

PROGRAM = """package %s;
class %s {
    public static void premain(String options) { System.setProperty("agent", options); }
    public static void main(String[] args) {
        System.out.println("%s " + System.getProperty("db.password") + " " + System.getProperty("agent"));
    }
}"""
PROGRAMS = ("depot.Main", "tool.Tool", "odd.Caf$\u00e9", "modular.Main", "spy.Agent")


@functools.cache
def _compiled():
    folder = scratch_dir()
    for name in PROGRAMS:
        package, simple = name.split(".")
        (folder / f"{package}.java").write_text(PROGRAM % (package, simple, package))
    return jdks.compile_java(sorted(folder.glob("*.java")), scratch_dir())


def program(package):
    """The entry of the class that prints its package, the property db.password and the agent's options."""
    return {f"{package}/{path.name}": path.read_bytes() for path in (_compiled() / package).iterdir()}


def write_depot(site, namespace="depot"):
    """Writes the jars, and returns the configuration's file."""
    site.jar("boot.jar", classes("boot", "boot.Shim"))
    site.jar("json-2.9.jar", {**classes("ext", "json.Parser"), **poms("org.json:json:2.9")})
    site.jar("depot.jar", program("depot"))
    site.jar("all.jar", {**classes("all", "fat.Client"), **poms("org.json:json:2.10", "io.net:http:4.1"),
                         "lib/broken.jar": "no archive"})
    site.jar("tool.jar", program("tool"), {"Main-Class": "tool.Tool"})
    site.jar(f"odd/{ODD_JAR}", {**program("odd"), **classes("odd", "odd.Plain")})
    site.jar("agent.jar", program("spy"), {"Premain-Class": "spy.Agent"})
    site.jar("modular.jar", {**program("modular"), **module_info("modular", main="modular.Main")})
    site.jar("bare.jar", {**classes("bare", "bare.Part"), **module_info("bare")})
    site.jar("a/util.jar", classes("a", "util.A"))
    site.jar("b/util.jar", classes("b", "util.B"))
    site.jar("theirs.jar", classes("theirs", "first.A", "second.B"))
    site.jar("mine.jar", {**classes("mine", "first.A", "second.B"), **program("tool")})
    site.write("startup.txt", "depot/Main.class\njson/Parser.class\n")
    tangled = {"parent": "host", "path": ["mine.jar"], "delegation": "child-first", "parent_first": ["first"],
               "main": "tool.Tool"}
    return site.config({namespace: {
        "bootstrap": {"path": ["boot.jar"]},
        "ext": {"path": ["json-2.9.jar"]},
        "app": {"path": ["depot.jar", "all.jar"], "main": "depot.Main", "startup": "startup.txt"},
        "library": {"path": ["a/util.jar", "b/util.jar"]},
        "manifest": {"path": ["tool.jar"]},
        "missing": {"main": "depot.Gone"},
        "odd-main": {"path": ["odd/*"], "main": PROGRAMS[2]},
        "odd-jar": {"path": ["odd/*"]},
        "tuned": {"jvm_options": [f"-Ddb.password={SECRET}", "-Xmx64m", "--add-opens=java.base/java.lang=ALL-UNNAMED"],
                  "agents": [f"agent.jar=key={SECRET}"]},
        "modular": {"parent": "tuned", "module_path": ["modular.jar"], "module": "modular",
                    "jvm_options": ["-Dempty=", "-XX:MaxRAMPercentage=50"]},
        "no-class": {"module_path": ["bare.jar"], "module": "bare"},
        "host": {"path": ["theirs.jar"]},
        "tangled": tangled,
        "tangled-tuned": {**tangled, "jvm_options": ["-Xmx64m"]},
    }}, name=f"{namespace}.json")


def library_jar(coordinates, *names):
    return jar({**poms(coordinates), **classes(coordinates, *names)})
