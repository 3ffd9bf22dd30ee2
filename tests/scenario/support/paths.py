"""Where the project and the binary under test are, and scratch space."""

import atexit
import functools
import os
import shutil
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def classd_binary():
    binary = Path(os.environ.get("CLASSD_BIN") or ROOT / "build/release/classd").resolve()
    if not binary.is_file():
        raise FileNotFoundError(f"{binary} does not exist; build it, or name the binary in CLASSD_BIN")
    return binary


def launcher_jar():
    path = classd_binary().with_name("classd-launcher.jar")
    if not path.is_file():
        raise FileNotFoundError(f"{path} does not exist; build it")
    return path


@functools.cache
def is_sanitized():
    """Whether the binary has a sanitizer, whose own memory makes nonsense of a cap or a measurement."""
    binary = classd_binary().read_bytes()
    return b"__asan_init" in binary or b"__tsan_init" in binary


def scratch_dir():
    """A new folder that lasts until this process ends."""
    folder = Path(tempfile.mkdtemp(prefix="scenario-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
