"""The last release, which ./dev test builds from the commit that tools/released.sh names.

Pass classd() as `binary` to whatever runs a server or a command. TEST_REQUIRE_RELEASED=1 turns its absence from a
skip into a failure.
"""

import os
import subprocess
import unittest

from .paths import ROOT

FOLDER = ROOT / "build/released"


def _built(name):
    if not (FOLDER / name).is_file():
        problem = f"there is no build/released/{name}; ./dev test builds it, in a clone that has the whole history"
        raise AssertionError(problem) if os.environ.get("TEST_REQUIRE_RELEASED") == "1" else unittest.SkipTest(problem)
    return FOLDER / name


def needs_its_replica(case):
    """Skips a TestCase where the release cannot be a replica. With libcurl 8.14, a refused upload ruins its handle."""
    is_new = subprocess.run(["pkg-config", "--atleast-version=8", "libcurl"], timeout=60).returncode == 0
    return unittest.skipIf(is_new, "as a replica, the last release is known to work only with libcurl 7")(case)


def classd():
    return _built("classd")


def launcher_jar():
    return _built("classd-launcher.jar")
