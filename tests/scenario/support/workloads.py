"""The real applications in tests/workloads: their class paths, and runs from disk or from a URL."""

import functools
import json
import shutil
import subprocess
import zipfile

from . import jdks
from .paths import ROOT, scratch_dir

FOLDER = ROOT / "tests/workloads"

# One lists a package and the other reads a package version. A directory URL carries neither.
NEED_JAR_VIEW = ("jackson", "spring-scan")

# These read java.class.path, or look for their own jars by the system loader. So no loader of a client's can run them.
NEED_SYSTEM_CLASS_PATH = ("ant-task", "scala-script", "tomcat-jsp")

# These do not run on JDK 8 even from disk. Ant's javac task needs that JDK's tools.jar on the class path, and Debian
# compiles the others' libraries for a later Java.
NOT_ON_JDK_8 = ("ant-task", "h2", "jackson", "jdbc", "tomcat-jsp")


def names():
    return sorted(path.parent.name for path in FOLDER.glob("*/workload.json"))


def for_stock_loaders():
    return [name for name in names() if name not in NEED_SYSTEM_CLASS_PATH]


def runs_on(name, jdk):
    return jdk.major > 8 or name not in NOT_ON_JDK_8


@functools.cache
def load(name):
    return Workload(name)


@functools.cache
def _package_files(package):
    listing = subprocess.run(["dpkg", "-L", package], capture_output=True, text=True, timeout=60)
    if listing.returncode != 0:
        raise RuntimeError(f"the workloads need Debian's package {package}; ./dev test installs it")
    return listing.stdout.splitlines()


def debian_jar(spec):
    """The path of PACKAGE:FILE."""
    package, name = spec.split(":")
    paths = [path for path in _package_files(package) if path.endswith("/" + name)]
    if not paths:
        raise RuntimeError(f"Debian's package {package} has no {name}")
    return min(paths, key=lambda path: not path.startswith("/usr/share/java/"))


@functools.cache
def launch_classes():
    """The class path that holds Launch."""
    return jdks.compile_java([FOLDER / "Launch.java"], scratch_dir())


@functools.cache
def _offline_options():
    """Keeps Spring from fetching a schema that the class path lacks: no host name resolves."""
    hosts = scratch_dir() / "hosts"
    hosts.touch()
    # JDK 8 has no hosts file, but a proxy with an impossible port fails before any look-up. Loopback bypasses it.
    return [f"-Djdk.net.hosts.file={hosts}", "-Dhttp.proxyHost=127.0.0.1", "-Dhttp.proxyPort=65536"]


class Workload:
    def __init__(self, name):
        self.name = name
        self.folder = FOLDER / name
        settings = json.loads((self.folder / "workload.json").read_text())
        self.jars = settings["jars"]
        self.main = settings["main"]
        self.args = settings.get("args", [])
        self.properties = settings.get("properties", {})
        # The working directory is a copy, since some workloads write there, and always the same, since some print it.
        self.work = shutil.copytree(self.folder, scratch_dir() / name)

    @functools.cached_property
    def class_path(self):
        """Paths in order: the workload's own jar, built on first use, then Debian's."""
        libraries = [debian_jar(spec) for spec in self.jars]
        if not (self.folder / "src").is_dir():
            return libraries
        return [str(self._build_jar(libraries)), *libraries]

    def _build_jar(self, libraries):
        source, work = self.folder / "src", scratch_dir()
        classes = jdks.compile_java(sorted(source.rglob("*.java")), work / "classes", libraries)
        entries = {path.relative_to(top): path for top in (source, classes) for path in top.rglob("*")}
        jar = work / f"{self.name}-main.jar"
        with zipfile.ZipFile(jar, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, path in sorted(entries.items()):
                if path.suffix != ".java":
                    archive.write(path, name)
        return jar

    def clean_work(self):
        shutil.rmtree(self.work)
        shutil.copytree(self.folder, self.work)

    def options(self):
        """The JVM options of every run."""
        return [*_offline_options(), *(f"-D{key}={value}" for key, value in self.properties.items())]

    def run_local(self, jdk):
        return self._run(jdk, "-cp", ":".join(self.class_path))

    def run_from(self, jdk, url):
        """Runs from a stock URLClassLoader on one URL, or on several separated by commas."""
        return self._run(jdk, "-cp", launch_classes(), "Launch", url)

    def _run(self, jdk, *how):
        return jdk.run("java", *self.options(), *how, self.main, *self.args, cwd=self.work, check=False)


def checked_on_every_jdk(case):
    """Gives a TestCase a test that calls its check(workload, jdk), for each JDK and workload for stock loaders."""
    def make_test(name, jdk):
        return lambda self: self.check(load(name), jdk)

    for name in for_stock_loaders():
        for jdk in jdks.all_jdks():
            title = f"test_{name.replace('-', '_')}_prints_what_it_prints_from_disk_on_jdk_{jdk.major}"
            setattr(case, title, make_test(name, jdk))
    return case


def require_success(test, workload, local, jdk):
    """A run from disk must work before another is compared with it."""
    if not runs_on(workload.name, jdk):
        test.assertNotEqual(local.returncode, 0, f"{workload.name} runs on JDK 8; take it out of NOT_ON_JDK_8")
        test.skipTest("this workload does not run on JDK 8, even from disk")
    test.assertEqual(local.returncode, 0, local.stderr)
    test.assertNotEqual(local.stdout, "")
