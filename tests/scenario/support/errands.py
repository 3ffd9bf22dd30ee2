"""Builds the small applications in java/launcher, which do what their arguments or their input say."""

import functools

from . import jdks
from .archives import jar
from .paths import ROOT, launcher_jar, scratch_dir

SOURCES = ROOT / "tests/scenario/java/launcher"


@functools.cache
def _programs():
    sources = [SOURCES / f"{name}.java" for name in ("Inspector", "PathCutter", "Errand")]
    return jdks.compile_java(sources, scratch_dir(), strict=True)


@functools.cache
def embedder_class_path():
    classes = jdks.compile_java([SOURCES / "Embedder.java"], scratch_dir(), [_programs(), launcher_jar()], strict=True)
    return f"{classes}:{_programs()}:{launcher_jar()}"


def programs_jar(headers=None):
    """A jar of Errand, Inspector and the small main classes. By default its manifest starts Errand."""
    entries = {path.name: path.read_bytes() for path in sorted(_programs().iterdir())}
    return jar(entries, {"Main-Class": "Errand"} if headers is None else headers)
