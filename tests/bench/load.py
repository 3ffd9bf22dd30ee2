"""Puts a server under load with wrk, and checks that its answers are right."""
import contextlib
import http.client
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import machine
from benchmark import BenchError
from servers import HOST, Server, url

CONNECTIONS = 64
GRACE_SECONDS = 30
LONGEST_PASS_SECONDS = 300


@dataclass(frozen=True)
class Requests:
    """Paths that all have one status, each with its body, or None where any body will do."""

    status: int
    bodies: Mapping[str, bytes | None]


@dataclass(frozen=True)
class Result:
    requests: int
    received_bytes: int
    seconds: float
    server_cpu_seconds: float
    p99_microseconds: int | None = None

    @property
    def rate(self) -> float:
        return self.requests / self.seconds

    @property
    def cpu_microseconds(self) -> float:
        """The server's, for each request."""
        return self.server_cpu_seconds * 1e6 / self.requests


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


def _wrk(server: Server, script: str, paths: Iterable[str], seconds: int, cpu: int, connections: int,
         *arguments: str) -> tuple[dict[str, int], float]:
    """The counts that the script printed, and the CPU time that the server spent."""
    with tempfile.NamedTemporaryFile("w") as listing:
        listing.writelines(f"{path}\n" for path in paths)
        listing.flush()
        command = machine.pinned(
            cpu, machine.program("wrk"), "-t1", f"-c{connections}", f"-d{seconds}s",
            "-s", Path(__file__).with_name(script), url(server.port), "--", listing.name, *arguments,
        )
        before = machine.cpu_seconds(server.pid)
        wrk = subprocess.run(command, capture_output=True, text=True, timeout=seconds + GRACE_SECONDS)
        spent = machine.cpu_seconds(server.pid) - before
    summary = re.search(r"^requests=.*$", wrk.stdout, re.MULTILINE)
    if wrk.returncode or not summary:
        raise BenchError(f"wrk failed against {server.name}:\n{wrk.stdout}{wrk.stderr}")
    return {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", summary[0])}, spent


def cycle(server: Server, requests: Requests, seconds: int, cpu: int, exact_status: bool = False,
          connections: int = CONNECTIONS) -> Result:
    """Asks for the paths round and round, from the given CPU.

    A socket error, too few bytes, or a status on the wrong side of 400, is an error. With exact_status so is any
    status but the expected one, at a cost to wrk that spoils the timing.
    """
    counts, spent = _wrk(server, "cycle.lua", requests.bodies, seconds, cpu, connections,
                         *[str(requests.status)] * exact_status)
    expected_errors = counts["requests"] if requests.status >= 400 else 0
    if counts["error_status"] != expected_errors or counts["wrong_status"] or counts["socket_errors"]:
        raise BenchError(f"{server.name} should have answered {requests.status} every time: {counts}")
    laps = counts["requests"] // len(requests.bodies)
    if not laps:
        raise BenchError(f"{server.name} did not get through the paths once: {counts}")
    sizes = [len(body or b"") for body in requests.bodies.values()]
    if counts["bytes"] < laps * sum(sizes) - connections * max(sizes):  # The last answers are still on their way.
        raise BenchError(f"{server.name} sent too few bytes: {counts}")
    return Result(counts["requests"], counts["bytes"], counts["us"] / 1e6, spent, counts["p99_us"])


def once(server: Server, sizes: Mapping[str, int], cpu: int) -> Result:
    """Asks for each path exactly once. Every answer must be a 200, and the bodies must add up to the sizes."""
    counts, spent = _wrk(server, "once.lua", sizes, LONGEST_PASS_SECONDS, cpu, CONNECTIONS)
    if counts["wrong_status"] or counts["bytes"] != sum(sizes.values()):
        raise BenchError(f"{server.name} should have sent {sum(sizes.values())} bytes, all with 200: {counts}")
    return Result(counts["requests"], counts["bytes"], counts["us"] / 1e6, spent)


@contextlib.contextmanager
def checked(requests: Requests, cpu: int, *servers: Server) -> Iterator[None]:
    """Checks the servers' answers before and after a measurement. The first check is also their warm-up."""
    for server in servers:
        verify(server, requests)
        cycle(server, requests, 1, cpu, exact_status=True)
    yield
    for server in servers:
        verify(server, requests)
