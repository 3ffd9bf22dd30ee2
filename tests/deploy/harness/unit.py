"""Reads a systemd unit."""

from .tools import run


def settings(path, key):
    """Each value of the key, in order."""
    pairs = (line.partition("=") for line in path.read_text().splitlines())
    return [value for name, _, value in pairs if name == key]


def _expand(name):
    if not name.startswith("@"):
        return {name}
    lines = [line.strip() for line in run("systemd-analyze", "syscall-filter", name).stdout.splitlines()[1:]]
    return set().union(*(_expand(line) for line in lines if line and not line.startswith("#")))


def allowed_system_calls(path):
    allowed = set()
    for value in settings(path, "SystemCallFilter"):
        named = set().union(*map(_expand, value.lstrip("~").split()))
        allowed = allowed - named if value.startswith("~") else allowed | named
    return allowed
