"""Starts applications by `classd run` and by the launcher, so that one test can drive both.

TEST_CLIENTS=run or TEST_CLIENTS=launcher leaves only that client. TEST_EVERY_START=1 tries every combination of way,
JDK and state of the cache where the usual run takes them in turn.
"""

import itertools
import os
import random
import subprocess
import sys
from dataclasses import dataclass

from . import jdks
from .archives import STORED, Entry
from .classfile import classes
from .errands import programs_jar
from .paths import classd_binary, launcher_jar
from .process import Process
from .proxy import Proxy
from .publishing import ADMIN, StoreScenario

EVERY_START = os.environ.get("TEST_EVERY_START") == "1"
DISGUISES = ("ClassNotFoundException", "NoClassDefFoundError")


@dataclass(frozen=True)
class Way:
    """A way to start. With argfile, the client writes a file and java then reads it."""

    name: str
    client: str
    argfile: bool = False
    flags: tuple = ()


RUN = Way("run", "run")
RUN_ARGFILE = Way("run_argfile", "run", argfile=True)
LAUNCHER = Way("launcher", "launcher")
LAUNCHER_ARGFILE = Way("launcher_argfile", "launcher", argfile=True)
LAZY = Way("lazy", "launcher", flags=("--lazy",))


def chosen(*ways):
    return [way for way in ways if way.client in os.environ.get("TEST_CLIENTS", "run launcher").split()]


def by(*ways):
    """Replaces a TestCase by one for each of these ways: Outages becomes OutagesByRun and OutagesByLauncher."""
    def replace(case):
        for way in chosen(*ways):
            name = f"{case.__name__}By{way.name.title().replace('_', '')}"
            variant = type(name, (case,), {"way": way, "__module__": case.__module__})
            setattr(sys.modules[case.__module__], name, variant)
    return replace


by_both_clients = by(RUN, LAUNCHER)


def in_turn(items, turn, count=1):
    """`count` of the items, beginning elsewhere for each turn; or all of them."""
    return list(items) if EVERY_START else [items[(turn + step) % len(items)] for step in range(count)]


def noise(size, seed=0):
    """Bytes that do not compress."""
    return random.Random(seed).randbytes(size)


class ClientScenario(StoreScenario):
    """Each test gets a server with a data folder, self.proxy in front of it, and self.cache.

    self.address is the namespace `shop` as seen through the proxy.
    """

    def setUp(self):
        super().setUp()
        self.start()
        self.proxy = self.new_proxy()
        self.address = f"{self.proxy.url}/ns/shop"
        self._numbers = itertools.count()
        self.cache = self.new_cache()
        self.home = self.site.directory("home", {})
        self.tmpdir = self.site.directory("tmp", {})

    def new_proxy(self, plan=None, server=None):
        return self.enterContext(Proxy((server or self.server).port, plan))

    def new_cache(self):
        return self.site.folder / f"cache-{next(self._numbers)}"

    def spawn_command(self, command, cwd=None, env=None, **streams):
        process = Process(command, cwd or self.site.folder, self.home, {"TMPDIR": self.tmpdir, **(env or {})},
                          **streams)
        self.addCleanup(process.kill)
        return process

    def own_folders(self):
        """A JVM reads neither HOME nor TMPDIR."""
        return [f"-Duser.home={self.home}", f"-Djava.io.tmpdir={self.tmpdir}"]

    def spawn_java(self, *args, jdk=None, **more):
        return self.spawn_command((jdk or jdks.default()).command("java", *self.own_folders(), *args), **more)

    def java(self, *args, stdin="", **more):
        return self.spawn_java(*args, **more).finish(stdin)

    def fetched(self, kind, proxy=None):
        """The last part of the path of each request of this kind, since the last call."""
        return sorted(exchange.file for exchange in (proxy or self.proxy).take() if exchange.kind == kind)

    def assertPrints(self, outcome, *lines):
        self.assertEqual((outcome.status, outcome.lines), (0, [str(line) for line in lines]), outcome.stderr)


class StartScenario(ClientScenario):
    """Starts applications in self.way, or in the way that a call names."""

    way = RUN
    binaries = classd_binary().parent

    def new_argfile(self):
        return self.site.folder / f"{next(self._numbers)}.args"

    def publish(self, *args, to="shop"):
        return self.classd("publish", self.url(to), *args)

    def spawn(self, *args, way=None, jdk=None, cache=None, options=(), under=(), command="run", **more):
        """Starts a client. options are the user's for the JVM, and cache=False leaves --cache out.

        under is a command that runs the rest of its arguments.
        """
        way, jdk = way or self.way, jdk or jdks.default()
        if way.client == "run":
            client = [self.binaries / classd_binary().name, command, "--java", jdk.tool("java"),
                      *(f"-J{option}" for option in (*jdks.QUICK_START, *options))]
        else:
            client = jdk.command("java", *self.own_folders(), *options, "-jar", self.binaries / launcher_jar().name)
        place = [] if cache is False else ["--cache", cache or self.cache]
        return self.spawn_command([*under, *client, *way.flags, *place, *args], **more)

    def spawn_training(self, *args, env=None, **more):
        return self.spawn(*args, way=RUN, command="train", env={"CLASSD_TOKEN": ADMIN, **(env or {})}, **more)

    def train(self, *args, stdin="", **more):
        return self.spawn_training(*args, **more).finish(stdin)

    def spawn_argfile(self, file, *args, jdk=None, options=(), **more):
        jdk, words = jdk or jdks.default(), [f"@{file}"]
        if jdk.major == 8:  # It reads no @FILE, so the manual gives the file to xargs.
            split = subprocess.run(["xargs", "-a", file, "printf", "%s\\0"], capture_output=True, text=True, check=True)
            words = split.stdout.split("\0")[:-1]
        return self.spawn_java(*options, *words, *args, jdk=jdk, **more)

    def launch(self, *args, way=None, cache=None, stdin="", **more):
        """Runs an application to its end. The outcome of a way with two steps has the stderr of both."""
        way = way or self.way
        if not way.argfile:
            return self.spawn(*args, way=way, cache=cache, **more).finish(stdin)
        file = self.new_argfile()
        options = more.pop("options", ())
        # The launcher's own JVM needs the trust store.
        own = [option for option in options if way.client == "launcher" and option.startswith("-Djavax.net.ssl.")]
        written = self.spawn("--argfile", file, *args, way=way, cache=cache, options=own, **more).finish()
        self.assertEqual((written.output, file.exists()), (b"", written.status == 0), written.stderr)
        if written.status != 0:
            return written
        done = self.spawn_argfile(file, options=options, **more).finish(stdin)
        return done._replace(stderr=written.stderr + done.stderr)

    def assertFails(self, outcome, cause, status=1):
        """Nothing ran, and the client's last line names the cause, which is a regular expression."""
        self.assertEqual((outcome.status, outcome.output), (status, b""), outcome.stderr)
        self.assertEqual(outcome.messages, outcome.stderr.rstrip("\n"))
        self.assertRegex(outcome.messages.rpartition("\n")[2], f"(?i){cause}")
        for disguise in DISGUISES:
            self.assertNotIn(disguise, outcome.stderr)

    def assertFailsInOneLine(self, outcome, cause, status=1):
        self.assertFails(outcome, cause, status)
        self.assertEqual(outcome.stderr.count("\n"), 1, outcome.stderr)


class ShopScenario(StartScenario):
    """The application is Errand, with a shop.jar that changes from one release to the next and a lib.jar that stays."""

    SOURCES = ("programs.jar", "shop.jar", "lib.jar")
    LIBRARY = classes("lib", "lib.Util")
    ERRANDS = ("mark=shop.Cart", "mark=lib.Util")

    def setUp(self):
        super().setUp()
        self.site.write("programs.jar", programs_jar())
        self.site.jar("lib.jar", self.LIBRARY)

    def release(self, mark, *flags, size=0):
        """Publishes a shop.jar whose classes have this mark, and which holds `size` bytes more. Nothing is deflated."""
        entries = {**classes(mark, "shop.Cart", "shop.Late"), "note": "the right words", "filling": noise(size, mark)}
        self.site.jar("shop.jar", [Entry(name, data, STORED) for name, data in entries.items()])
        return self.publish(*flags, *self.SOURCES)

    def serve_copy(self, *args, tls=None, **settings):
        """Another server, with the release that is on disk."""
        config = self.site.config({"shop": {"app": {"path": self.SOURCES}}}, **settings)
        return self.site.serve("--config", config, *args, tls=tls)

    def errands(self, *flags, url=None, **more):
        return self.launch(*flags, url or self.address, *self.ERRANDS, **more)

    def assertRuns(self, outcome, mark):
        self.assertPrints(outcome, mark, "lib")

    def fill(self, mark="v1", **more):
        """Starts the current release, which leaves it in the cache, and forgets the requests for it."""
        self.assertEqual(self.errands(**more), (0, f"{mark}\nlib\n".encode(), ""))
        self.proxy.take()

    def files(self, cache=None):
        """The cache's files that have any content, each under one of its names."""
        found = {}
        for path in sorted((cache or self.cache).rglob("*")):
            try:
                if path.is_file() and path.stat().st_size:
                    found.setdefault(path.stat().st_ino, path)
            except FileNotFoundError:
                pass  # A client is at work.
        return list(found.values())

    def assertHoldsNoDraft(self, cache=None):
        """Whatever begins like one of the jars is all of it."""
        jars = [(self.site.folder / name).read_bytes() for name in self.SOURCES]
        for path in self.files(cache):
            content = path.read_bytes()
            self.assertTrue(content in jars or not content.startswith(b"PK"), f"{path} is half written")
