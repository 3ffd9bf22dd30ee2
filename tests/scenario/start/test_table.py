"""Each application of the table in cases/ does by every client what it does by java on the same jars.

A case also states what that is, so it cannot pass because both fail. A case whose answers differ between JDKs runs
on each. For the others the JDKs take turns, as the two ways to write an argfile do for all. TEST_EVERY_START=1 tries
every way on every JDK. Every other case also starts with a trained archive, and with that variable each does.
"""

import re
import shlex

from start.cases import CASES
from support import jdks
from support.certificates import authority
from support.clients import EVERY_START, LAUNCHER, LAUNCHER_ARGFILE, RUN, RUN_ARGFILE, StartScenario, chosen, in_turn
from support.paths import is_sanitized
from support.publishing import ADMIN
from support.server import run_classd


def without_frames(stderr):
    return [line for line in stderr.splitlines() if not line.startswith("\t")]


class Table(StartScenario):
    """Gets a test for each case from add_tests."""

    def check(self, case, turn):
        suited = [jdk for jdk in jdks.all_jdks() if case.since <= jdk.major <= case.until]
        if not suited:
            self.skipTest("none of the JDKs is one that this case is for")
        few = in_turn(suited, turn)
        suited = suited if case.differs_by_jdk else few
        argfiles = in_turn(chosen(RUN_ARGFILE, LAUNCHER_ARGFILE), turn // 3) if case.argfile else []
        self.case, self.folder = case, self.site.directory("work", case.inputs)
        self.write(case.files)
        self.snapshot = self.publish_case()
        self.oracles = {jdk: self.ask_java(jdk) for jdk in suited}

        for name in case.files:
            (self.folder / name).unlink()
        self.write(case.decoys)
        # An argfile takes the same C, and the client then exits, so that its leaks are found too.
        direct = [] if is_sanitized() and argfiles else chosen(RUN, LAUNCHER)
        for jdk in suited:
            for way in direct + (argfiles if jdk in few else []):
                self.check_way(way, jdk, self.server.url)
        if chosen(RUN) and not is_sanitized() and not case.refused and not case.status:
            for jdk in few:
                if jdk.major >= 11 and (EVERY_START or turn % 2):
                    self.check_with_archive(jdk)
        if case.every_origin and chosen(LAUNCHER):
            self.check_other_origins(suited)

    def check_other_origins(self, suited):
        """A launcher that resolves a name, or speaks TLS, has started much more of the JDK before main."""
        for jdk in suited:
            self.check_way(LAUNCHER, jdk, f"http://localhost:{self.server.port}")
        certificate, key = authority().issue("classd")
        self.server.stop()
        self.start("--tls-cert", certificate, "--tls-key", key, tls=authority().context())
        for jdk in suited:
            self.check_way(LAUNCHER, jdk, self.server.url, *authority().jvm_options)

    def check_way(self, way, jdk, origin, *options):
        """A client's first start from an origin is cold, so the argfile after it comes from a plan in the cache."""
        case, cache = self.case, self.site.folder / "-".join([way.client, str(jdk.major), *re.findall(r"\w+", origin)])
        with self.subTest(way.name, jdk=jdk.major, origin=origin):
            done = self.launch(*shlex.split(case.flags), f"{origin}/ns/shop/{case.loader}".removesuffix("/"),
                               *self.arguments(jdk), way=way, jdk=jdk, options=[*shlex.split(case.options), *options],
                               cache=cache, cwd=self.folder, stdin=case.stdin)
            self.assertAsStated(done, jdk)
            if not case.refused:
                self.assertEqual(without_frames(done.stderr), without_frames(self.oracles[jdk].stderr))

    def check_with_archive(self, jdk):
        case, cache = self.case, self.site.folder / f"trained-{jdk.major}"
        words = [*shlex.split(case.flags), self.url(f"shop/{case.loader}").removesuffix("/"), *self.arguments(jdk)]
        more = {"jdk": jdk, "options": shlex.split(case.options), "cache": cache, "cwd": self.folder}
        with self.subTest("archive", jdk=jdk.major):
            trained = self.train(*words, stdin=case.stdin, **more)
            if case.no_archive and trained.status == 1:
                self.assertRegex(trained.messages, case.no_archive)
                return
            self.assertEqual(trained.status, 0, trained.stderr)
            done = self.launch(*words, way=RUN, stdin=case.stdin, **more)
            self.assertEqual(len(list(cache.glob("v1/trees/*/*/archives/*.crc"))), 1)
            self.assertAsStated(done, jdk)
            self.assertEqual(without_frames(done.stderr), without_frames(self.oracles[jdk].stderr))

    def write(self, files):
        self.site.directory("work", {name: data(self.folder) if callable(data) else data
                                     for name, data in files.items()})

    def publish_case(self):
        done = run_classd("publish", self.url(), *shlex.split(self.case.publish), cwd=self.folder,
                          env={"CLASSD_TOKEN": ADMIN})
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.strip()

    def arguments(self, jdk):
        return [*self.case.args, *self.case.questions(jdk)]

    def ask_java(self, jdk):
        command = shlex.split(f"{self.case.options} {self.case.java}".replace("{id}", self.snapshot))
        done = self.java(*command, *self.arguments(jdk), jdk=jdk, cwd=self.folder, stdin=self.case.stdin)
        if self.case.needs and done.status == 0 and done.lines != list(self.case.questions(jdk).values()):
            self.skipTest(f"it needs {self.case.needs}")
        with self.subTest("java", jdk=jdk.major):
            self.assertAsStated(done, jdk)
        return done

    def assertAsStated(self, done, jdk):
        case, questions = self.case, self.case.questions(jdk)
        if case.refused:
            self.assertEqual((done.status, done.lines), (1, []), done.stderr)
            self.assertRegex(done.stderr, case.refused)
            return
        self.assertEqual(done.status, case.status, done.stderr)
        if questions:
            self.assertEqual(len(done.lines), len(questions), done)
            wrong = [f"{question} is {got!r}, not {answer!r}" for (question, answer), got
                     in zip(questions.items(), done.lines) if got != answer.replace("{id}", self.snapshot)]
            if wrong:
                self.fail("\n".join([*wrong, done.stderr]))
        else:
            self.assertEqual(done.lines, list(case.prints), done.stderr)
        self.assertTrue(re.search(case.complains, done.stderr), done.stderr)


def add_tests():
    def make_test(case, turn):
        return lambda self: self.check(case, turn)

    for turn, case in enumerate(CASES):
        assert not hasattr(Table, f"test_{case.name}"), f"two cases are called {case.name}"
        setattr(Table, f"test_{case.name}", make_test(case, turn))


add_tests()
