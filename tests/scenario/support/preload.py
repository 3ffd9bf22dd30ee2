"""The small libraries in preload/, which change what classd finds in its own process."""

import os
import subprocess
from pathlib import Path

SOURCES = Path(__file__).parents[1] / "preload"


def preloading(name, folder):
    """Builds a library in the folder, and returns the variables that load it."""
    library = folder / f"{name}.so"
    subprocess.run(["cc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-o", library, SOURCES / f"{name}.c", "-ldl"],
                   check=True, timeout=60)
    return {"LD_PRELOAD": library, "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
