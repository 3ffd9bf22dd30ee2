"""Runs the launcher alone, for the tests of what only it does."""

from .clients import DISGUISES, ClientScenario
from .errands import programs_jar
from .paths import launcher_jar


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
