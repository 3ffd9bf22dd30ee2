"""A running JVM that builds class loaders and answers questions about them; java/Probe.java is its other end."""

import base64
import functools
import os
import select
import subprocess
from collections import namedtuple
from pathlib import Path
from urllib.parse import quote

from . import jdks
from .paths import ROOT, scratch_dir

LoadedClass = namedtuple("LoadedClass", "mark loader version sealed signers")


class JavaError(Exception):
    """What the JVM threw, as its toString()."""


@functools.cache
def _helper_classes():
    return jdks.compile_java(sorted((ROOT / "tests/scenario/java").glob("*.java")), scratch_dir(), strict=True)


def file_url(path):
    """The URL that `java -cp` makes of a path. The spelling matters: the JVM finds duplicates by comparing text."""
    parts = quote(os.fspath(path), safe="/+").split("%")
    text = "%".join([parts[0], *(part[:2].lower() + part[2:] for part in parts[1:])])
    return "file:" + text + ("/" if Path(path).is_dir() else "")


class Probe:
    def __init__(self, jdk=None, *options):
        self.jdk = jdk or jdks.default()
        command = self.jdk.command("java", *options, "-cp", _helper_classes(), "Probe")
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8",
                                         env=jdks.environment())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # The end of its input ends the JVM, which then deletes the jars that it downloaded.
        try:
            self._process.communicate(timeout=jdks.TIMEOUT)
        finally:
            self._process.kill()

    def _ask(self, *words):
        self._process.stdin.write("\t".join(words) + "\n")
        self._process.stdin.flush()
        if not select.select([self._process.stdout], [], [], jdks.TIMEOUT)[0]:
            self._process.kill()  # It would wait for a silent server for ever.
        line = self._process.stdout.readline()
        if not line:
            raise AssertionError(f"JDK {self.jdk.major} ended without answering {words}")
        outcome, *fields = line.rstrip("\n").split("\t")
        if outcome == "error":
            raise JavaError(fields[0])
        return fields if outcome == "found" else None

    def loader(self, name, *places, parent="", child_first=False, parent_first=()):
        """Makes a loader of URLs and Paths, and returns its name. Without a parent it sits under the JDK's."""
        urls = [file_url(place) if isinstance(place, Path) else place for place in places]
        self._ask("loader", name, parent, str(child_first), ",".join(parent_first), *urls)
        return name

    def authenticate(self, user, password):
        """Sets the JVM's default Authenticator."""
        self._ask("authenticate", user, password)

    def close_loaders(self):
        self._ask("close")

    def close(self, loader):
        self._ask("close-one", loader)

    def stop_caching_jars(self):
        """Makes each later loader download its own copy of a remote jar."""
        self._ask("uncache")

    def load(self, loader, binary_name):
        """A LoadedClass, or None on a miss. The class must come from classfile.marked_class."""
        fields = self._ask("class", loader, binary_name)
        if fields is None:
            return None
        mark, defined_by, version, sealed, *signers = fields
        return LoadedClass(mark, defined_by, version or None, sealed == "true", signers)

    def mark(self, loader, binary_name):
        loaded = self.load(loader, binary_name)
        return loaded and loaded.mark

    def resource(self, loader, name):
        """The bytes behind getResource, or None."""
        fields = self._ask("resource", loader, name)
        return None if fields is None else base64.b64decode(fields[0])

    def resources(self, loader, name):
        """The bytes behind each of getResources."""
        return [base64.b64decode(field) for field in self._ask("resources", loader, name)]
