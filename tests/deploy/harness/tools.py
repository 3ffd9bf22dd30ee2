"""Running other programs, and saying what a test lacks."""

import os
import subprocess
import unittest
from pathlib import Path

from support.paths import ROOT

needs_root = unittest.skipUnless(os.geteuid() == 0, "only root can build and run containers")


def run(*command, check=True, timeout=120, **options):
    command = [str(word) for word in command]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace",
                          timeout=timeout, **options)
    if check and done.returncode != 0:
        raise AssertionError(f"{' '.join(command)} exited with {done.returncode}:\n"
                             f"{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done


def orchestrator(name):
    """A program of Compose or Kubernetes."""
    path = ROOT / "build/orchestrators/bin" / name
    if os.access(path, os.X_OK):
        return path
    if os.environ.get("TEST_REQUIRE_ORCHESTRATORS") == "1":
        raise RuntimeError(f"TEST_REQUIRE_ORCHESTRATORS asks for {name}, and there is none")
    raise unittest.SkipTest(f"there is no {name}; ./dev test deploy takes it from conda-forge")


def deb():
    if not os.environ.get("CLASSD_DEB"):
        raise RuntimeError("name the .deb in CLASSD_DEB; ./dev package builds it")
    return Path(os.environ["CLASSD_DEB"]).resolve(strict=True)


class Daemon:
    """A program that runs until the test ends, with its output in a file."""

    def __init__(self, add_cleanup, log, *command, **options):
        self._log = log
        with open(log, "wb") as output:
            self.process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL, stdout=output,
                                            stderr=subprocess.STDOUT, **options)
        add_cleanup(self.kill)

    @property
    def output(self):
        return self._log.read_text("utf-8", "replace")

    def is_running(self):
        """True, or else a failure that shows the output."""
        if self.process.poll() is not None:
            raise AssertionError(f"{self.process.args} exited with {self.process.returncode}:\n{self.output[-4000:]}")
        return True

    def kill(self):
        self.process.kill()
        self.process.wait()
