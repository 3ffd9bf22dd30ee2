"""With their archives, real applications print what `java -cp` prints, and their classes keep their code sources.

TEST_EVERY_START=1 tries every workload on every JDK in every circumstance. Otherwise these take turns.
"""

import functools
import re
import shutil
import zipfile

from start.cases.case import agent
from support import workloads
from support.classfile import class_path as class_file
from support.clients import in_turn
from support.proxy import flip, flipped, spoil
from support.training import DEBUGGER, ArchiveScenario, archiving_jdks, program_jar

# Ant can install a security manager, so where that is allowed its archive has only the JDK's classes.
GUARDED = ("ant-task",)

OPTIONS = {"ZGC": ["-XX:-UseSerialGC", "-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC"], "a debugger": [DEBUGGER],
           "an agent": ["-javaagent:{folder}/agent.jar"], "-Xshare:off": ["-Xshare:off"],
           "-Xshare:auto": ["-Xshare:auto"]}
CIRCUMSTANCES = (*OPTIONS, "another JDK", "another cache", "damage")


@functools.cache
def entries_of(jar):
    with zipfile.ZipFile(jar) as archive:
        return set(archive.namelist())


class Workloads(ArchiveScenario):
    """Gets its tests from add_tests."""

    def prepare(self, name):
        """Also learns which classes a run loads from jars."""
        self.workload, log = workloads.load(name), self.site.folder / "local.log"
        self.site.write("agent.jar", agent())
        self.site.write("sources.jar", program_jar("Sources"))
        class_path = [*self.workload.class_path, str(self.site.folder / "sources.jar")]
        self.publish("--main", "Sources", *class_path)
        self.workload.clean_work()
        self.local = self.java(*self.workload.options(), f"-Xlog:class+load:file={log}:none", "-cp",
                               ":".join(class_path), self.workload.main, *self.workload.args, jdk=self.jdk,
                               cwd=self.workload.work)
        self.assertEqual((self.local.status, bool(self.local.output)), (0, True), self.local.stderr)
        loaded = re.findall(r"^(\S+) source: file:(\S+\.jar)$", log.read_text(), re.MULTILINE)
        self.names = [name for name, jar in loaded if class_file(name) in entries_of(jar)]  # Others are generated.
        self.report = self.site.folder / "report.txt"
        self.words = [self.address, self.site.write("names.txt", "\n".join(self.names)), self.report,
                      self.workload.main, *self.workload.args]

    def sources(self, *flags, options=(), cache=None, **more):
        """Checks the output, and returns where the classes are from, without the cache's path."""
        self.workload.clean_work()
        self.report.unlink(missing_ok=True)
        done = self.watch(*flags, *self.words, options=[*self.workload.options(), *options], cache=cache,
                          cwd=self.workload.work, **more)
        self.assertEqual((done.status, done.output), (0, self.local.output), done.stderr)
        return self.report.read_text().replace(f"file:{cache or self.cache}/", "")

    def sources_with(self, circumstance):
        if circumstance in OPTIONS:
            return self.sources(options=[option.format(folder=self.site.folder) for option in OPTIONS[circumstance]])
        if circumstance == "another cache":
            return self.sources(cache=self.new_cache())
        if circumstance == "another JDK":
            return self.sources(jdk=next(jdk for jdk in archiving_jdks()[::-1] if jdk != self.jdk))
        archive, = self.cached_archives()
        archive.write_bytes(flipped(archive.read_bytes(), 0.4))
        self.proxy.plan = spoil(blobs=flip(0.4))
        return self.sources()

    def check(self, name, turn):
        self.prepare(name)
        expected = self.sources("--archive", "never")
        self.assertEqual(expected.count(" v1/trees/"), len(self.names))
        self.workload.clean_work()
        self.trained(self.url(), *self.words[1:], options=self.workload.options(), cwd=self.workload.work)
        shutil.rmtree(self.cache)

        self.assertEqual(self.sources("--archive", "always"), expected)
        share = len(self.shared.intersection(self.names)) / len(self.names)
        self.assertTrue(share == 0 if name in GUARDED and self.jdk.major <= 17 else share > 0.8, share)
        for circumstance in sorted(in_turn(CIRCUMSTANCES, turn * 2, 2), key=CIRCUMSTANCES.index):
            with self.subTest(circumstance):
                if circumstance == "another JDK" and len(archiving_jdks()) == 1:
                    self.skipTest("there is no second JDK")
                self.assertEqual(self.sources_with(circumstance), expected)


def add_tests():
    def add(name, jdk, turn):
        def test(self):
            self.jdk = jdk
            self.check(name, turn)
        setattr(Workloads, f"test_{name.replace('-', '_')}_on_jdk_{jdk.major}", test)

    for turn, name in enumerate(workloads.names()):
        for jdk in in_turn(archiving_jdks(), turn):
            add(name, jdk, turn // 2)


add_tests()
