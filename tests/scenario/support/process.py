"""A program that a test talks to through its streams, and how it ended."""

import subprocess
import threading
from collections import namedtuple

from . import jdks
from .server import SANITIZER_REPORT


def questions(*lines):
    """Input for Inspector, from tuples of words."""
    return "".join("\t".join(map(str, words)) + "\n" for words in lines)


class Outcome(namedtuple("Outcome", "status output stderr")):
    """A program that has ended. `output` is the bytes of its stdout."""

    @property
    def lines(self):
        return self.output.decode("utf-8", "replace").splitlines()

    @property
    def messages(self):
        """What the client itself said."""
        return "\n".join(line for line in self.stderr.splitlines() if line.startswith("classd: "))


class Process:
    """It has a home of its own, so that no default leads to the user's cache, and neither a proxy nor a display.

    A variable whose value is None is left out. streams replaces the pipes, by the names that Popen gives them.
    """

    def __init__(self, command, cwd, home, env=None, **streams):
        variables = {key: value for key, value in jdks.environment().items()
                     if not key.startswith(("CLASSD_", "XDG_")) and not key.lower().endswith(("_proxy", "display"))}
        variables.update({"HOME": home, **(env or {})})
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        self.process = subprocess.Popen(list(map(str, command)), cwd=cwd, bufsize=0, **{**pipes, **streams},
                                        env={key: str(value) for key, value in variables.items() if value is not None})
        self._watchdog = threading.Timer(jdks.TIMEOUT, self.process.kill)
        self._watchdog.daemon = True
        self._watchdog.start()

    def read_line(self):
        line = self.process.stdout.readline()
        if not line:
            raise AssertionError(f"the program ended early: {self.finish()}")
        return line.decode().removesuffix("\n")

    def ask(self, *words):
        self.process.stdin.write(questions(words).encode())
        return self.read_line()

    def finish(self, stdin=""):
        output, stderr = self.process.communicate(stdin.encode() if isinstance(stdin, str) else stdin,
                                                  timeout=jdks.TIMEOUT + 10)
        stderr = (stderr or b"").decode("utf-8", "replace")
        timed_out = self._watchdog.finished.is_set()
        self._watchdog.cancel()
        if timed_out:
            raise AssertionError(f"the program was still running after {jdks.TIMEOUT} s:\n{output}\n{stderr}")
        if SANITIZER_REPORT.search(stderr):
            raise AssertionError(f"classd printed a sanitizer report:\n{stderr}")
        return Outcome(self.process.returncode, output, stderr)

    def kill(self):
        self._watchdog.cancel()
        with self.process:
            self.process.kill()
