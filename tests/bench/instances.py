"""A warm start by each of 10,000 named instances, against the same request without a name."""
import contextlib
import itertools
import os
import socket
import time
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import machine
from benchmark import BenchError, Comparison, Metric, Settings, against_limit, compare
from load import GRACE_SECONDS
from servers import HOST
from support.bucket import BucketScenario, Minio
from support.case import Site
from support.publishing import ADMIN, Publisher, release
from support.server import Server

ROUNDS = 9
INSTANCES = 10_000
SAVE_SECONDS = 2  # A round lasts a multiple of the time between a server's saves.
AT_ONCE = 16

CPU = Metric("server CPU per start", "us", at_most=1.2)
MEMORY = Metric("most growth of RSS", "MB", at_most=1)
MEMORY_LIMIT = 10


@dataclass
class Deployment:
    """The first server takes the starts. Any other is a replica that only merges them."""

    members: list[Server]
    snapshot: str
    idle_mb: list[float] = field(default_factory=list)
    growth_mb: float = 0

    def resident_mb(self) -> list[float]:
        return [machine.resident_mb(member.process.pid) for member in self.members]

    def cpu_seconds(self) -> float:
        return sum(machine.cpu_seconds(member.process.pid) for member in self.members)


def _deploy(cleanup: contextlib.ExitStack, binary: Path, minio: Minio | None, cpu: int) -> Deployment:
    site = Site(cleanup.callback)
    store = ["--store", f"s3://{minio.new_bucket()}/classd"] if minio else []
    variables = BucketScenario().variables(minio.port) if minio else {"CLASSD_ADMIN_TOKEN": ADMIN}
    serve = partial(site.serve, "--threads", 1, *store, "--data", env=variables, binary=binary)
    members = [serve("first")]
    snapshot = Publisher(members[0]).publish(release("v1"))
    members += [serve("second")] if minio else []
    for member in members:
        for thread in os.listdir(f"/proc/{member.process.pid}/task"):
            os.sched_setaffinity(int(thread), {cpu})
    return Deployment(members, snapshot)


def _requests(snapshot: str, named: bool) -> list[bytes]:
    """The names come in no order, as a fleet's do."""
    head = (f"GET /ns/shop/_snapshot HTTP/1.1\r\nHost: {HOST}\r\nUser-Agent: classd/0.1.0\r\nAccept: */*\r\n"
            f'If-None-Match: "{snapshot}"\r\n')
    identity = (f"Classd-Java: 17.0.12\r\nClassd-Client: run/0.1.0\r\nClassd-Archive: {snapshot}\r\n"
                "Classd-Instance: shop-7d9c6b5f4d-{:05}.prod.example.com\r\n") if named else ""
    return [f"{head}{identity.format(number * 7919 % INSTANCES)}\r\n".encode() for number in range(INSTANCES)]


def _load(deployment: Deployment, named: bool, seconds: int) -> int:
    """Starts each instance at least once, on a new connection, and returns the number of starts.

    wrk cannot do this, because it waits for the body of a 304 that has a Content-Length.
    """
    requests = itertools.cycle(_requests(deployment.snapshot, named))
    count, end = 0, time.monotonic() + seconds
    while count < INSTANCES or time.monotonic() < end:
        connections = [socket.socket() for _ in range(AT_ONCE)]
        for connection in connections:
            connection.settimeout(GRACE_SECONDS)
            connection.connect((HOST, deployment.members[0].port))
            connection.sendall(next(requests))
        for connection in connections:
            with connection:
                answer = connection.recv(4096)
            if not (answer.startswith(b"HTTP/1.1 304") and answer.endswith(b"\r\n\r\n")):
                raise BenchError(f"a warm start got {answer!r}")
        count += AT_ONCE
    return count


def _settle(deployment: Deployment) -> None:
    """Asking for the fleet makes each server finish its saving, merging and compacting."""
    for member in deployment.members:
        report = Publisher(member).call("GET", "/fleet?limit=0")
        if (report["total"], report["snapshots"][0]["with_archive"], report["fresh"]) != (INSTANCES, INSTANCES, True):
            raise BenchError(f"the fleet is not that of {INSTANCES} instances: {report}")


def _trial(deployment: Deployment, named: bool, seconds: int) -> dict[Metric, float]:
    before = deployment.cpu_seconds()
    starts = _load(deployment, named, seconds)
    if named:
        _settle(deployment)
    spent = deployment.cpu_seconds() - before
    growths = (now - idle for now, idle in zip(deployment.resident_mb(), deployment.idle_mb))
    deployment.growth_mb = max(deployment.growth_mb, *growths)
    return {CPU: spent * 1e6 / starts}


def _measure(case: str, settings: Settings, minio: Minio | None) -> list[Comparison]:
    baseline = settings.peer or settings.classd
    server_cpu, client_cpu = machine.two_cpus()
    seconds = SAVE_SECONDS * settings.seconds
    with contextlib.ExitStack() as cleanup:
        ours, theirs = (_deploy(cleanup, binary, minio, server_cpu) for binary in (settings.classd, baseline))
        cleanup.callback(os.sched_setaffinity, 0, os.sched_getaffinity(0))
        os.sched_setaffinity(0, {client_cpu})
        for deployment in (ours, theirs):
            _load(deployment, False, 0)
            deployment.idle_mb = deployment.resident_mb()
        times = compare(case, partial(_trial, ours, True, seconds), "unnamed", partial(_trial, theirs, False, seconds),
                        settings.rounds)
        return [*times, against_limit(case, MEMORY, [ours.growth_mb], MEMORY_LIMIT)]


def run(settings: Settings) -> list[Comparison]:
    print(f"{INSTANCES:,} instances, {AT_ONCE} starts at a time, {SAVE_SECONDS * settings.seconds} s a round; "
          f"classd --threads 1; the requests without a name go to {settings.peer or 'the same build'}")
    in_folder = _measure("a data folder", settings, None)
    minio = Minio()
    try:
        return in_folder + _measure("two replicas", settings, minio)
    finally:
        minio.stop()
