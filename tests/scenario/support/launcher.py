"""Runs the launcher under test, and builds the applications in java/launcher for it to start."""

import functools
import itertools
import subprocess
import threading
from collections import namedtuple

from . import jdks
from .archives import jar
from .paths import ROOT, classd_binary, scratch_dir
from .proxy import Proxy
from .publishing import StoreScenario

SOURCES = ROOT / "tests/scenario/java/launcher"
DISGUISES = ("ClassNotFoundException", "NoClassDefFoundError")


def launcher_jar():
    path = classd_binary().with_name("classd-launcher.jar")
    if not path.is_file():
        raise FileNotFoundError(f"{path} does not exist; build it")
    return path


@functools.cache
def _programs():
    sources = [SOURCES / f"{name}.java" for name in ("Inspector", "PathCutter", "Errand")]
    return jdks.compile_java(sources, scratch_dir(), strict=True)


@functools.cache
def embedder_class_path():
    classes = jdks.compile_java([SOURCES / "Embedder.java"], scratch_dir(), [_programs(), launcher_jar()], strict=True)
    return f"{classes}:{_programs()}:{launcher_jar()}"


def programs_jar(headers=None):
    """A jar of Errand, Inspector and the small main classes. By default its manifest starts Errand."""
    entries = {path.name: path.read_bytes() for path in sorted(_programs().iterdir())}
    return jar(entries, {"Main-Class": "Errand"} if headers is None else headers)


def questions(*lines):
    """Input for Inspector, from tuples of words."""
    return "".join("\t".join(map(str, words)) + "\n" for words in lines)


class Outcome(namedtuple("Outcome", "status output stderr")):
    """A JVM that has ended. `output` is the bytes of its stdout."""

    @property
    def lines(self):
        return self.output.decode("utf-8", "replace").splitlines()

    @property
    def messages(self):
        """What the launcher itself said."""
        return "\n".join(line for line in self.stderr.splitlines() if line.startswith("classd: "))


class Jvm:
    """A running `java ARGS`. It has a home of its own, so that no default leads to the user's cache."""

    def __init__(self, jdk, *args, cwd, home, env=None):
        variables = {key: value for key, value in jdks.environment().items()
                     if not key.startswith(("CLASSD_", "XDG_"))}
        variables.update({"HOME": home, **(env or {})})
        self.process = subprocess.Popen(jdk.command("java", f"-Duser.home={home}", *args), cwd=cwd, bufsize=0,
                                        env={key: str(value) for key, value in variables.items()},
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self._watchdog = threading.Timer(jdks.TIMEOUT, self.process.kill)
        self._watchdog.daemon = True
        self._watchdog.start()

    def read_line(self):
        line = self.process.stdout.readline()
        if not line:
            raise AssertionError(f"the JVM ended early: {self.finish()}")
        return line.decode().removesuffix("\n")

    def ask(self, *words):
        self.process.stdin.write(questions(words).encode())
        return self.read_line()

    def finish(self, stdin=""):
        output, stderr = self.process.communicate(stdin.encode() if isinstance(stdin, str) else stdin)
        timed_out = self._watchdog.finished.is_set()
        self._watchdog.cancel()
        if timed_out:
            raise AssertionError(f"the JVM was still running after {jdks.TIMEOUT} s:\n{output}\n{stderr}")
        return Outcome(self.process.returncode, output, stderr.decode("utf-8", "replace"))

    def kill(self):
        self._watchdog.cancel()
        with self.process:
            self.process.kill()


class LauncherScenario(StoreScenario):
    """Each test gets a server with a data folder, self.proxy in front of it, and self.cache.

    self.address is the namespace `shop` as seen through the proxy.
    """

    flags = ()  # for each start

    def setUp(self):
        super().setUp()
        self.start()
        self.proxy = self.new_proxy()
        self.address = f"{self.proxy.url}/ns/shop"
        self._caches = itertools.count()
        self.cache = self.new_cache()
        self.home = self.site.directory("home", {})

    def new_proxy(self, plan=None, server=None):
        return self.enterContext(Proxy((server or self.server).port, plan))

    def new_cache(self):
        return self.site.folder / f"cache-{next(self._caches)}"

    def programs(self, headers=None):
        return self.site.write("programs.jar", programs_jar(headers))

    def publish(self, *args, startup=None, to="shop"):
        """Publishes sources, with these names as the start-up list if any are given."""
        listed = ["--startup", self.site.write("startup.txt", "\n".join(startup))] if startup else []
        return self.classd("publish", self.url(to), *listed, *args)

    def spawn_java(self, *args, jdk=None, cwd=None, env=None):
        jvm = Jvm(jdk or jdks.default(), *args, cwd=cwd or self.site.folder, home=self.home, env=env)
        self.addCleanup(jvm.kill)
        return jvm

    def java(self, *args, stdin="", **options):
        return self.spawn_java(*args, **options).finish(stdin)

    def spawn(self, *args, cache=None, jvm_options=(), launcher=None, flags=None, **options):
        """Starts the launcher. cache=False leaves --cache out. launcher is another jar than the one under test."""
        place = [] if cache is False else ["--cache", cache or self.cache]
        return self.spawn_java(*jvm_options, "-jar", launcher or launcher_jar(), *place,
                               *(self.flags if flags is None else flags), *args, **options)

    def launch(self, *args, stdin="", **options):
        return self.spawn(*args, **options).finish(stdin)

    def fill(self, *args, **options):
        """Brings everything into the cache, as a run that ends early need not."""
        done = self.launch("--argfile", self.site.folder / "filled.args", *args, self.address, flags=(), **options)
        self.assertEqual(done.status, 0, done.stderr)

    def fetched(self, kind, proxy=None):
        """The last part of the path of each request of this kind, since the last call."""
        return sorted(exchange.file for exchange in (proxy or self.proxy).take() if exchange.kind == kind)

    def assertPrints(self, outcome, *lines):
        self.assertEqual((outcome.status, outcome.lines), (0, [str(line) for line in lines]), outcome.stderr)

    def assertFailsLoudly(self, outcome, cause, status=1):
        """The launcher names the cause, a regular expression, and nothing passes for a missing class."""
        self.assertEqual(outcome.status, status, outcome)
        self.assertRegex(outcome.messages, f"(?i){cause}", outcome)
        self.assertNotIn("absent", outcome.lines, outcome)
        for disguise in DISGUISES:
            self.assertNotIn(disguise, outcome.stderr)
