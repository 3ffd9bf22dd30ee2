"""Puts a server under load with wrk, and checks that its answers are right."""
import contextlib
import http.client
import re
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import machine
from harness import BenchError
from servers import HOST, Server

CONNECTIONS = 64
GRACE_SECONDS = 30


@dataclass(frozen=True)
class Requests:
    """Paths that all have one status, each with its body, or None where any body will do."""

    status: int
    bodies: Mapping[str, bytes | None]


@dataclass(frozen=True)
class Result:
    requests: int
    server_cpu_seconds: float
    p99_microseconds: int


def verify(server: Server, requests: Requests) -> None:
    """Asks for every path once, and compares the status and the body."""
    with contextlib.closing(http.client.HTTPConnection(HOST, server.port, timeout=GRACE_SECONDS)) as connection:
        for path, expected in requests.bodies.items():
            try:
                connection.request("GET", path)
                response = connection.getresponse()
                body = response.read()
            except (OSError, http.client.HTTPException) as error:
                raise BenchError(f"{server.name} failed on {path}: {error!r}") from error
            if response.status != requests.status:
                raise BenchError(f"{server.name} answered {response.status}, not {requests.status}, for {path}")
            if expected is not None and body != expected:
                raise BenchError(f"{server.name} sent the wrong bytes for {path}")


def cycle(server: Server, requests: Requests, seconds: int, cpu: int, exact_status: bool = False) -> Result:
    """Asks for the paths round and round, from the given CPU.

    A socket error, or a status on the wrong side of 400, is an error. With exact_status so is any status but the
    expected one, at a cost to wrk that spoils the timing.
    """
    with tempfile.NamedTemporaryFile("w") as paths:
        paths.writelines(f"{path}\n" for path in requests.bodies)
        paths.flush()
        command = machine.pinned(
            cpu, machine.program("wrk"), "-t1", f"-c{CONNECTIONS}", f"-d{seconds}s",
            "-s", Path(__file__).with_name("cycle.lua"), f"http://{HOST}:{server.port}", "--", paths.name,
        )
        if exact_status:
            command.append(str(requests.status))
        before = machine.cpu_seconds(server.pid)
        wrk = subprocess.run(command, capture_output=True, text=True, timeout=seconds + GRACE_SECONDS)
        spent = machine.cpu_seconds(server.pid) - before

    summary = re.search(r"^requests=.*$", wrk.stdout, re.MULTILINE)
    if wrk.returncode or not summary:
        raise BenchError(f"wrk failed against {server.name}:\n{wrk.stdout}{wrk.stderr}")
    counts = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", summary[0])}
    expected_errors = counts["requests"] if requests.status >= 400 else 0
    if counts["error_status"] != expected_errors or counts["wrong_status"] or counts["socket_errors"]:
        raise BenchError(f"{server.name} should have answered {requests.status} every time: {summary[0]}")
    if counts["requests"] < len(requests.bodies):
        raise BenchError(f"{server.name} did not get through the paths once: {summary[0]}")
    return Result(counts["requests"], spent, counts["p99_us"])
