"""A network with nothing but loopback, in which the deployment files can keep their real addresses and ports."""

import ctypes
import os

from .tools import run

CLONE_NEWNET = 0x40000000
_libc = ctypes.CDLL(None, use_errno=True)


def _check(result):
    if result != 0:
        raise OSError(ctypes.get_errno(), "cannot change the network namespace: " + os.strerror(ctypes.get_errno()))


def enter_private_network(add_cleanup):
    """Moves this thread, and so whatever it starts, until the cleanup."""
    outside = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    add_cleanup(os.close, outside)
    _check(_libc.unshare(CLONE_NEWNET))
    add_cleanup(lambda: _check(_libc.setns(outside, CLONE_NEWNET)))
    run("ip", "link", "set", "lo", "up")
