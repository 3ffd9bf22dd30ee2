"""Small programs whose library changes under them: compiled in batches, run by real JVMs, and checked."""

import functools
import itertools
import json
import re
from collections import namedtuple

from . import jdks
from .archives import jar
from .case import Scenario
from .paths import ROOT, scratch_dir

Thrown = namedtuple("Thrown", "error message")


class Program:
    """app.Main runs `main`, and is compiled with `app` against `lib`. `changed` holds later versions of lib's types.

    Each source is one type, in the package app or lib unless it begins with a package of its own. So that many
    programs compile at once, each puts its own prefix before its packages; plain() takes it out of a text again.
    """

    _numbers = itertools.count()

    def __init__(self, main, lib=(), changed=(), app=(), release=8):
        self.prefix = f"program{next(self._numbers)}"
        self.main_class = self.prefix + ".app.Main"
        self.release = release
        main = f"public class Main {{ public static void main(String[] args) throws Throwable {{ {main} }} }}"
        self.sources = {"app": [main, *_listed(app)], "lib": _listed(lib), "changed": _listed(changed)}
        # Jar entries, once compile_programs has run. `new` has only what `changed` gave.
        self.app, self.old, self.new = {}, {}, {}

    def path(self, name):
        """The entry for a name like lib.Money."""
        return f"{self.prefix}/{name.replace('.', '/')}.class"

    def plain(self, text):
        return re.sub(self.prefix + r"[./]", "", text)

    def write_sources(self, part, folder):
        for source in self.sources[part]:
            own = re.match(r"package (\w+);", source)
            package = own[1] if own else "app" if part == "app" else "lib"
            source = re.sub(r"\b(app|lib|extra)\.(?=[A-Z])", self.prefix + r".\1.", source[own.end() if own else 0:])
            source = re.sub(r'("/?)extra/', rf"\1{self.prefix}/extra/", source)
            imports = f"import {self.prefix}.lib.*;" if part == "app" and self.sources["lib"] else ""
            name = re.search(r"\b(?:class|interface|enum|record) (\w+)", source)[1]
            path = folder / self.prefix / package / f"{name}.java"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"package {self.prefix}.{package}; import java.util.*; {imports}\n{source}", "utf-8")
            yield path, self.path(f"{package}.{name}").removesuffix(".class")


def _listed(sources):
    return [sources] if isinstance(sources, str) else list(sources)


def _compile(programs, parts, release, into, against):
    """Compiles these parts of each program in one run of javac, and files the classes in it."""
    sources = scratch_dir()
    written = [(getattr(program, parts[part]), *place)
               for program in programs for part in parts for place in program.write_sources(part, sources)]
    if not written:
        return
    jdk = jdks.default()
    jdk.run("javac", *(["--release", release] if jdk.major > 8 else []), "-nowarn", "-proc:none", "-encoding", "UTF-8",
            "-d", into, "-cp", against, *(path for _, path, _ in written))
    for entries, _, stem in written:
        folder, name = (into / stem).parent, (into / stem).name
        for path in [folder / f"{name}.class", *sorted(folder.glob(f"{name}$*.class"))]:
            entries[str(path.relative_to(into))] = path.read_bytes()


def compile_programs(programs):
    """Leaves out the programs that are too new for every JDK here."""
    for release in sorted({program.release for program in programs if program.release <= jdks.default().major}):
        batch = [program for program in programs if program.release == release]
        old, new = scratch_dir(), scratch_dir()
        _compile(batch, {"app": "app", "lib": "old"}, release, old, old)
        _compile(batch, {"changed": "new"}, release, new, old)


@functools.cache
def tool_classes():
    """The class path that holds Trials and Modules."""
    folder = ROOT / "tests/scenario/java"
    sources = [folder / "ChildFirstLoader.java", *sorted(folder.glob("check/*.java"))]
    return jdks.compile_java(sources, scratch_dir(), strict=True)


def loader(*jars, child_first=False, parent_first=""):
    """One loader of a trial."""
    return ";".join([str(child_first), parent_first, *map(str, jars)])


def run_trials(jdk, trials):
    """Runs each (main class, loader, its child...) in one JVM, and gives for each a Thrown or None."""
    listing = scratch_dir() / "trials"
    listing.write_text("".join("\t".join(trial) + "\n" for trial in trials))
    lines = jdk.run("java", "-cp", tool_classes(), "Trials", listing).stdout.splitlines()
    if len(lines) != len(trials):
        raise AssertionError(f"{len(trials)} trials gave these lines: {lines}")
    return [None if line == "ran" else Thrown(*line.split("\t", 1)) for line in lines]


def write_jar(path, entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(jar(entries))
    return path


def summary(report):
    """(severity, kind, target) of each finding."""
    return [(finding["severity"], finding["kind"], finding["target"]) for finding in report["findings"]]


def errors(report):
    return [finding for finding in report["findings"] if finding["severity"] == "error"]


class CheckScenario(Scenario):
    def check(self, *args, program=None, jdk=None, **variables):
        """The report of `classd check ARGS`, whose exit status must agree with it."""
        env = {"JAVA_HOME": (jdk or jdks.default()).home, **variables}
        done = self.site.run("check", "--json", *args, env=env)
        self.assertTrue(done.stdout, done.stderr)
        report = json.loads(program.plain(done.stdout) if program else done.stdout)
        self.assertEqual((done.returncode, report["errors"]), (int(bool(errors(report))), len(errors(report))))
        return report

    def assertHas(self, found, /, **fields):
        """`referrer` stands for the field "from"."""
        fields = {"from" if key == "referrer" else key: value for key, value in fields.items()}
        self.assertEqual({key: found.get(key) for key in fields}, fields, found)

    def only(self, items):
        self.assertEqual(len(items), 1, items)
        return items[0]
