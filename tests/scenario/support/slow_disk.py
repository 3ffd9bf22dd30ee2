"""Holds a server at the point where it opens a chosen file."""

import contextlib
import fcntl
import signal

from .server import wait_until


@contextlib.contextmanager
def slow_to_open(path):
    """Whoever opens the file waits for the end of the block. Yields a function that waits until somebody does."""
    handler = signal.signal(signal.SIGIO, signal.SIG_IGN)
    try:
        with open(path) as file:
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            yield lambda: wait_until(lambda: fcntl.fcntl(file, fcntl.F_GETLEASE) != fcntl.F_WRLCK, "the file's opening")
    finally:
        signal.signal(signal.SIGIO, handler)
