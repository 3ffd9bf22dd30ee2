"""A server's /metrics, as promtool judges them and as a dictionary."""

import subprocess

from .publishing import bearer


def metrics(server, token=None):
    """{name with its labels: value}"""
    reply = server.get("/metrics", bearer(token))
    if reply.status != 200:
        raise AssertionError(f"/metrics answered {reply.status}")
    samples = (line.rsplit(" ", 1) for line in reply.text.splitlines() if not line.startswith("#"))
    return {name: float(value) for name, value in samples}


def promtool_complaints(text):
    done = subprocess.run(["promtool", "check", "metrics"], input=text, capture_output=True, timeout=60)
    return (done.stdout + done.stderr).decode() if done.returncode else ""
