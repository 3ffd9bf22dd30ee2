"""Builds the small C programs in tests/deploy/programs."""

import functools
from pathlib import Path

from support.paths import scratch_dir

from .tools import run


@functools.cache
def build(name, compiler, *options):
    program = scratch_dir() / name
    run(compiler, "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", *options, "-o", program,
        Path(__file__).parents[1] / f"programs/{name}.c")
    program.chmod(0o755)
    return program
