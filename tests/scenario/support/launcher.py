"""Runs the launcher alone, for the tests of what only it does."""

import functools

from . import jdks
from .clients import DISGUISES, ClientScenario
from .errands import programs_jar
from .paths import launcher_jar, scratch_dir

HOST = """
import classd.launcher.Classd;
import java.io.IOException;
import java.nio.file.Paths;
import java.util.Arrays;

public final class Host {
    public static void main(String[] args) throws ReflectiveOperationException {
        Classd classd = Classd.at(args[0]).cache(Paths.get(args[1]));
        for (String word : Arrays.copyOfRange(args, 2, args.length)) {
            classd = word.equals("lazy") ? classd.lazy() : classd.trust(Paths.get(word));
        }
        try {
            System.out.println(classd.open().loadClass("shop.Cart").getField("MARK").get(null));
        } catch (IOException e) {
            System.err.println("classd: " + e.getMessage());
            System.exit(1);
        }
    }
}
"""


@functools.cache
def _host_class_path():
    source = scratch_dir() / "Host.java"
    source.write_text(HOST)
    return f"{jdks.compile_java([source], scratch_dir(), [launcher_jar()], strict=True)}:{launcher_jar()}"


class LauncherScenario(ClientScenario):
    flags = ()  # for each start

    def programs(self, headers=None):
        return self.site.write("programs.jar", programs_jar(headers))

    def publish(self, *args, startup=None, to="shop"):
        """Publishes sources, with these names as the start-up list if any are given."""
        listed = ["--startup", self.site.write("startup.txt", "\n".join(startup))] if startup else []
        return self.classd("publish", self.url(to), *listed, *args)

    def spawn(self, *args, cache=None, jvm_options=(), launcher=None, flags=None, **options):
        """Starts the launcher. cache=False leaves --cache out. launcher is another jar than the one under test."""
        place = [] if cache is False else ["--cache", cache or self.cache]
        return self.spawn_java(*jvm_options, "-jar", launcher or launcher_jar(), *place,
                               *(self.flags if flags is None else flags), *args, **options)

    def launch(self, *args, stdin="", **options):
        return self.spawn(*args, **options).finish(stdin)

    def embed(self, *settings, **options):
        """Runs a program that opens the loader and prints shop.Cart's mark. A setting is "lazy", or a file to trust."""
        return self.java("-cp", _host_class_path(), "Host", self.address, self.cache, *settings, **options)

    def fill(self, *args, **options):
        """Brings everything into the cache, as a run that ends early need not."""
        done = self.launch("--argfile", self.site.folder / "filled.args", *args, self.address, flags=(), **options)
        self.assertEqual(done.status, 0, done.stderr)

    def assertFailsLoudly(self, outcome, cause, status=1):
        """The launcher names the cause, a regular expression, and nothing passes for a missing class."""
        self.assertEqual(outcome.status, status, outcome)
        self.assertRegex(outcome.messages, f"(?i){cause}", outcome)
        self.assertNotIn("absent", outcome.lines, outcome)
        for disguise in DISGUISES:
            self.assertNotIn(disguise, outcome.stderr)
