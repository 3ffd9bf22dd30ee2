"""The JDKs on this machine, one per major version.

They come from $TEST_JDKS (separated by colons), $JAVA_HOME, build/jdk-* and /usr/lib/jvm, the first of each version
winning. TEST_REQUIRE_JDKS="8 17 25" turns the absence of those versions into a failure. TEST_ONE_JDK=1 leaves only
the default one.
"""

import functools
import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from .paths import ROOT

TIMEOUT = 120
COMPILED = ROOT / "build/compiled-java"

# The runs are short, so the optimising compiler and a parallel collector only cost time.
QUICK_START = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData")

# Each of these changes what a JVM loads or prints.
JVM_VARIABLES = ("CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")


def environment():
    """The variables for a JVM. It needs a UTF-8 locale to open files with non-ASCII names."""
    return {**{key: value for key, value in os.environ.items() if key not in JVM_VARIABLES}, "LC_ALL": "C.UTF-8"}


@dataclass(frozen=True, order=True)
class Jdk:
    major: int
    home: Path

    def command(self, tool, *args):
        options = [option if tool == "java" else "-J" + option for option in QUICK_START]
        return [str(word) for word in (self.tool(tool), *options, *args)]

    def tool(self, name):
        return self.home / "bin" / name

    def run(self, tool, *args, check=True, cwd=None):
        """Runs java, javac, keytool or another of the JDK's tools, and returns the finished process."""
        command = self.command(tool, *args)
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8",
                              errors="replace", cwd=cwd, env=environment(), timeout=TIMEOUT)
        if check and done.returncode != 0:
            raise AssertionError(f"{' '.join(command)} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done


def _identify(folder):
    # A conda environment keeps the JDK itself in lib/jvm, and only links to its programs in bin.
    for home in (folder / "lib/jvm", folder):
        if not (home / "bin/javac").is_file():
            continue
        if (home / "release").is_file():
            text = (home / "release").read_text()
        else:
            text = subprocess.run([home / "bin/java", "-version"], capture_output=True, text=True,
                                  timeout=TIMEOUT).stderr
        version = re.search(r'(?:\bJAVA_VERSION=|version )"(?:1\.)?(\d+)', text)
        if version:
            return Jdk(int(version[1]), home.resolve())
    return None


@functools.cache
def _installed():
    named = [Path(word) for word in os.environ.get("TEST_JDKS", "").split(":") if word]
    usual = [Path(os.environ["JAVA_HOME"])] if os.environ.get("JAVA_HOME") else []
    usual += [*sorted(ROOT.glob("build/jdk-*")), *sorted(Path("/usr/lib/jvm").glob("*"))]
    found = {}
    for folder in named + usual:
        jdk = _identify(folder)
        if jdk is None and folder in named:
            raise RuntimeError(f"TEST_JDKS names {folder}, which is not a JDK")
        if jdk is not None and jdk.major >= 8:
            found.setdefault(jdk.major, jdk)
    missing = [word for word in os.environ.get("TEST_REQUIRE_JDKS", "").split() if int(word) not in found]
    if missing:
        raise RuntimeError(f"TEST_REQUIRE_JDKS asks for JDK {', '.join(missing)}; name its folder in TEST_JDKS")
    if not found:
        raise RuntimeError("no JDK found; install default-jdk-headless, or name a JDK in TEST_JDKS")
    return tuple(sorted(found.values()))


def all_jdks():
    """Every JDK from 8 on, oldest first. Never empty."""
    return (default(),) if os.environ.get("TEST_ONE_JDK") == "1" else _installed()


def newest():
    return all_jdks()[-1]


def default():
    """The JDK for compiling and for tests that need only one: 17, which Debian 12 builds its jars with."""
    return next((jdk for jdk in _installed() if jdk.major >= 17), _installed()[-1])


def _fingerprint(words, paths):
    """Covers the names and the bytes of the files at or under the paths, wherever those lie."""
    digest = hashlib.sha256(repr(words).encode())
    for top in map(Path, paths):
        for file in filter(Path.is_file, (top, *sorted(top.rglob("*")))):
            name = file.name if file == top else str(file.relative_to(top))
            digest.update(repr((name, hashlib.sha256(file.read_bytes()).digest())).encode())
    return digest.hexdigest()


def compile_java(sources, into, class_path=(), strict=False):
    """Compiles for Java 8, so that every JDK can run the result.

    Many test files of every suite ask for the same classes, so each result is kept under the digest of its inputs.
    """
    jdk = default()
    options = ["--release", "8"] if jdk.major > 8 else []
    options += ["-Xlint:all", "-Xlint:-options", "-Werror"] if strict else ["-nowarn"]
    options += ["-encoding", "UTF-8", "-proc:none"]
    into.mkdir(parents=True, exist_ok=True)
    sources, class_path = list(sources), [into, *class_path]
    kept = COMPILED / _fingerprint([jdk, options, len(sources)], [jdk.home / "release", *sources, *class_path])
    if not kept.is_dir():
        COMPILED.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=COMPILED) as work:
            classes = Path(work, "classes")
            classes.mkdir()
            jdk.run("javac", *options, "-d", classes, "-cp", ":".join(map(str, class_path)), *sources)
            try:
                classes.rename(kept)
            except OSError:
                if not kept.is_dir():  # Or else another test was quicker.
                    raise
    shutil.copytree(kept, into, dirs_exist_ok=True, copy_function=shutil.copyfile)
    return into
