"""Starts and stops the servers under measurement, each on a free loopback port and perhaps pinned to a CPU."""
import contextlib
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import machine
from benchmark import BenchError
from support.client import Client, free_port
from support.publishing import sha256

HOST = "127.0.0.1"
START_SECONDS = 180
STOP_SECONDS = 10


@dataclass(frozen=True)
class Server:
    name: str
    pid: int
    port: int


@contextlib.contextmanager
def _running(name: str, command: Sequence[str], log: Path, ready_port: Callable[[], int | None]) -> Iterator[Server]:
    with log.open("wb") as output:
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + START_SECONDS
        while (port := ready_port()) is None:
            if process.poll() is not None or time.monotonic() > deadline:
                raise BenchError(f"{name} did not start:\n{log.read_text(errors='replace')}")
            time.sleep(0.001)
        yield Server(name, process.pid, port)
    finally:
        process.terminate()
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def classd(
    binary: Path, arguments: Sequence[str], folder: Path, cpu: int | None = None
) -> contextlib.AbstractContextManager[Server]:
    """`classd serve` with the arguments, logging into the folder."""
    with tempfile.NamedTemporaryFile(dir=folder, prefix="classd-", suffix=".log", delete=False) as file:
        log = Path(file.name)

    def announced_port() -> int | None:
        match = re.search(rb"^Listening on https?://[\d.]+:(\d+)\s", log.read_bytes(), re.MULTILINE)
        return int(match[1]) if match else None

    command = machine.pinned(cpu, binary, "serve", "--listen", f"{HOST}:0", *arguments)
    return _running("classd", command, log, announced_port)


def lay_out(folder: Path, bodies: Mapping[str, bytes]) -> None:
    """Writes the files with which nginx(folder) answers these paths."""
    for path, body in bodies.items():
        file = folder / "www" / path.lstrip("/")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(body)


def nginx(folder: Path, cpu: int | None = None, sendfile: bool = False) -> contextlib.AbstractContextManager[Server]:
    """nginx over the folder's www/, as one process."""
    port = free_port()
    template = Path(__file__).with_name("nginx.conf").read_text()
    (folder / "nginx.conf").write_text(
        template.replace("PORT", str(port)).replace("SENDFILE", "on" if sendfile else "off"))

    def bound_port() -> int | None:
        # nginx writes this file once it listens, so the port cannot be someone else's.
        return port if (folder / "nginx.pid").exists() else None

    command = machine.pinned(cpu, machine.program("nginx"), "-p", folder, "-e", "error.log", "-c", "nginx.conf")
    return _running("nginx", command, folder / "nginx.log", bound_port)


def url(port: int) -> str:
    return f"http://{HOST}:{port}"


def get(port: int, path: str) -> bytes:
    with Client(port) as client:
        reply = client.request("GET", path)
    if reply.status != 200:
        raise BenchError(f"{path} answered {reply.status}")
    return reply.body


def sources(server: Server) -> list[dict]:
    """The sources of classd's default namespace, parents first, with their Class-Path entries expanded."""
    description = json.loads(get(server.port, "/ns/default/_snapshot"))
    return [source for loader in description["loaders"] for source in loader["sources"]]


def jars(server: Server) -> dict[str, bytes]:
    """The bytes of each of those, by its path on the server."""
    found = {}
    for source in sources(server):
        path = f"/ns/default/_jars/{source['sha256']}/{source['name']}"
        found[path] = get(server.port, path)
        if sha256(found[path]) != source["sha256"]:
            raise BenchError(f"classd sent the wrong bytes for {path}")
    return found


def megabytes(server: Server) -> str:
    """Of the default namespace's jars, and of its newest archive as it is sent."""
    archive = json.loads(get(server.port, "/api/v1/namespaces/default"))["archives"][0]
    return (f"{sum(source['size'] for source in sources(server)) / 1e6:.1f} MB of jars, "
            f"and an archive of {archive['size'] / 1e6:.1f} MB")


def nginx_version() -> str:
    banner = subprocess.run([machine.program("nginx"), "-v"], capture_output=True, text=True, check=True).stderr
    return banner.removeprefix("nginx version: ").strip()
