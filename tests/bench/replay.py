"""Records what a client asks of a server, and asks it again many times over, on new connections."""
import contextlib
import http.client
import os
import socket
import ssl
import struct
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from urllib.parse import urlsplit

import machine
from benchmark import BenchError
from servers import Server
from support.client import Client
from support.proxy import Proxy

AT_ONCE = 16
TCPI_BYTES_RECEIVED = 128  # its offset in Linux's struct tcp_info


@dataclass(frozen=True)
class Step:
    """A request, and the status and body that it got."""

    method: str
    path: str
    headers: dict[str, str]
    status: int
    body: bytes


Recording = list[list[Step]]  # the steps of each connection


@dataclass(frozen=True)
class Result:
    replays: int
    seconds: float
    received_bytes: int  # all that TCP carried: heads, bodies and TLS
    server_cpu_seconds: float


def record(server: Server, *clients: Callable[[int], object]) -> list[Recording]:
    """Runs each client(port) in turn, where the port leads to the server."""
    recordings = []
    with Proxy(server.port) as proxy:
        for client in clients:
            client(urlsplit(proxy.url).port)
            connections: dict[socket.socket, list[Step]] = {}
            for each in proxy.take():
                step = Step(each.method, each.path, each.headers, each.reply.status, each.reply.body)
                connections.setdefault(each.client, []).append(step)
            if not connections:
                raise BenchError(f"the client asked nothing of {server.name}")
            recordings.append(list(connections.values()))
    return recordings


def _converse(server: Server, steps: list[Step], tls: ssl.SSLContext | None) -> int:
    """Returns the bytes received."""
    with Client(server.port, tls) as client, contextlib.ExitStack() as cleanup:
        client.connection.connect()
        client.connection.auto_open = False  # A dropped connection shall fail, and not be replaced uncounted.
        opened = client.connection.sock
        counter = cleanup.enter_context(socket.fromfd(opened.fileno(), opened.family, opened.type))
        for step in steps:
            try:
                reply = client.request(step.method, step.path, step.headers)
            except (OSError, http.client.HTTPException) as error:
                raise BenchError(f"{server.name} failed on {step.path}: {error!r}") from error
            if (reply.status, reply.body) != (step.status, step.body):
                raise BenchError(f"{server.name} answered {step.path} with {reply.status} and {len(reply.body)} "
                                 f"bytes, which are not the recorded {step.status} and {len(step.body)}")
        return struct.unpack_from("Q", counter.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 256),
                                  TCPI_BYTES_RECEIVED)[0]


def replay(server: Server, recording: Recording, seconds: int, cpu: int, tls: ssl.SSLContext | None = None) -> Result:
    """Keeps several replays going from the given CPU. Each opens its connections in turn, and runs to its end."""
    def repeat(_: int) -> list[int]:
        os.sched_setaffinity(0, {cpu})  # of this thread alone
        received = []
        while not received or time.perf_counter() < began + seconds:
            received.append(sum(_converse(server, steps, tls) for steps in recording))
        return received

    before, began = machine.cpu_seconds(server.pid), time.perf_counter()
    with ThreadPoolExecutor(AT_ONCE) as pool:
        received = [size for sizes in pool.map(repeat, range(AT_ONCE)) for size in sizes]
    return Result(len(received), time.perf_counter() - began, sum(received), machine.cpu_seconds(server.pid) - before)
