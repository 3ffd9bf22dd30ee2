"""Small and read-only file systems, in a mount namespace that only the test's own commands enter."""

import contextlib
import subprocess
import unittest
from pathlib import Path

from .server import TIMEOUT


class Mounts:
    """Put `under` before a command to run it inside. The test skips where this user may not make such a namespace."""

    def __init__(self, holder):
        self._root = Path(f"/proc/{holder}/root")
        self.under = ["nsenter", f"--target={holder}", "--mount", "--wd"]

    def mount(self, *args):
        subprocess.run([*self.under, "mount", *map(str, args)], check=True, timeout=TIMEOUT)

    def tmpfs(self, folder, size):
        folder.mkdir()
        self.mount("-t", "tmpfs", "-o", f"size={size}", "none", folder)
        return folder

    def make_read_only(self, folder):
        self.mount("-o", "bind,ro", folder, folder)

    def seen(self, path):
        """The path by which the test sees what is at `path` inside."""
        return self._root / path.relative_to("/")


@contextlib.contextmanager
def private_mounts(cwd):
    command = ["unshare", "--mount", "--propagation", "private", "sh", "-c", "echo ready && exec cat"]
    with subprocess.Popen(command, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          text=True) as holder:
        if holder.stdout.readline() != "ready\n":
            raise unittest.SkipTest(f"it needs a mount namespace: {holder.stderr.read().strip()}")
        yield Mounts(holder.pid)
