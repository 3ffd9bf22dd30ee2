"""Trains start-up archives, and sees whether a JVM then takes its classes from one."""

import functools
import re
import sys

from . import jdks
from .archives import jar
from .classfile import classes
from .clients import StartScenario
from .paths import ROOT, scratch_dir

ARCHIVE_OPTIONS = r"-XX:(SharedArchiveFile|AOTCache)=\S+ '-Xlog:cds"
DEBUGGER = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0"


def archiving_jdks():
    return [jdk for jdk in jdks.all_jdks() if jdk.major >= 11]


@functools.cache
def _compiled():
    sources = sorted((ROOT / "tests/scenario/java/archives").glob("*.java"))
    return jdks.compile_java(sources, scratch_dir(), strict=True)


def program_jar(*names):
    """It starts the first of these classes."""
    return jar({f"{name}.class": (_compiled() / f"{name}.class").read_bytes() for name in names},
               {"Main-Class": names[0]})


def on_each_jdk(case):
    """Replaces a TestCase by one for each JDK that makes archives, which it finds in self.jdk."""
    for jdk in filter(case.suits, archiving_jdks()):
        name = f"{case.__name__}OnJdk{jdk.major}"
        setattr(sys.modules[case.__module__], name, type(name, (case,), {"jdk": jdk, "__module__": case.__module__}))


class ArchiveScenario(StartScenario):
    jdk = jdks.default()

    @classmethod
    def suits(cls, jdk):
        return True

    def archives(self, path="shop"):
        return self.server.api(f"namespaces/{path}")["archives"]

    def cached_archives(self):
        return sorted(path for path in self.cache.glob("v1/trees/*/*/archives/*") if path.suffix != ".crc")

    def trained(self, *args, **more):
        done = self.train(*args, **{"jdk": self.jdk, **more})
        self.assertEqual(done.status, 0, done.stderr)
        return done

    def watch(self, *args, options=(), **more):
        """Starts with --verbose. Sets self.shared to the classes that the JVM took from any archive."""
        log = self.site.folder / "loaded.log"
        log.unlink(missing_ok=True)
        done = self.launch("--verbose", *args, options=[*options, f"-Xlog:class+load:file={log}:none"],
                           **{"jdk": self.jdk, **more})
        self.shared = set(re.findall(r"^(\S+) source: shared objects file", log.read_text(), re.MULTILINE))
        return done


class SubjectScenario(ArchiveScenario):
    """The application is Subject, with lib.jar."""

    def release(self, mark="v1", *flags, program=("Subject",), library="lib.jar", entries=None, to="shop"):
        self.site.write("subject.jar", program_jar(*program))
        self.site.jar(library, {**classes(mark, "lib.Util"), **(entries or {})})
        return self.publish(*flags, "subject.jar", library, to=to)

    def assertStarts(self, done, mark="v1"):
        self.assertEqual((done.status, done.lines[:1], len(done.lines)), (0, [mark], 2), done)
        self.assertRegex(done.lines[1], r"^file:/.*/run-1/jars/lib/[^/]*\.jar$")

    def assertArchived(self, done, mark="v1"):
        self.assertStarts(done, mark)
        self.assertRegex(done.messages, ARCHIVE_OPTIONS)
        self.assertIn("lib.Util", self.shared, done.stderr)

    def assertUnarchived(self, done, cause, mark="v1"):
        """The cause is a regular expression."""
        self.assertStarts(done, mark)
        self.assertRegex(done.messages, f"no archive: .*{cause}")
        self.assertNotRegex(done.messages, ARCHIVE_OPTIONS)
        self.assertNotIn("lib.Util", self.shared)
