"""Disk, memory and time to ready of 1,000 namespaces that share 48 MB of jars, against 100."""
import contextlib
import json
import os
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

import debian_jars
import machine
import servers
from benchmark import BenchError, Comparison, Metric, Settings, against_limit, interleave
from debian_jars import Jar
from support.archives import MANIFEST
from support.client import Client
from support.publishing import ADMIN, Publisher, release

ROUNDS = 5
MANY, FEW = 1000, 100
UPLOADERS = 20
SHARED_BYTES = 48_000_000
DISK_LIMIT_MB, MEMORY_LIMIT_MB = 150, 400

READY = Metric("time to ready", "ms")
CPU = Metric("CPU until ready", "ms")
DISK = Metric("disk", "MB", at_most=1)
MEMORY = Metric("RSS after reading", "MB", at_most=1)


def _classes(jar: Jar) -> list[str]:
    return [name for name in jar.entries
            if name.endswith(".class") and "/" in name and not name.startswith(("META-INF/", "java/"))]


def _stands_alone(jar: Jar) -> bool:
    """A Class-Path would bring more jars than are counted."""
    with zipfile.ZipFile(jar.path) as archive:
        return MANIFEST not in jar.entries or b"class-path:" not in archive.read(MANIFEST).lower()


def shared_jars() -> list[Jar]:
    chosen, room = [], SHARED_BYTES
    for jar in debian_jars.installed():
        if jar.size <= room and _classes(jar) and _stands_alone(jar):
            chosen.append(jar)
            room -= jar.size
    if room > SHARED_BYTES / 100:
        raise BenchError(f"only {debian_jars.summary(chosen)} have no Class-Path")
    return chosen


def disk_mb(folder: Path) -> float:
    """The blocks of every file and folder, each inode once."""
    blocks = {}
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            with contextlib.suppress(FileNotFoundError):
                node = os.lstat(os.path.join(parent, name))
                blocks[node.st_ino] = node.st_blocks
    return sum(blocks.values()) * 512 / 1e6


class Tenants:
    """So many namespaces, each with the shared jars behind a small one of its own."""

    def __init__(self, count: int, jars: list[Jar], settings: Settings) -> None:
        self.jars, self.classd, self.folder = jars, settings.classd, settings.scratch / str(count)
        self.names = [f"n{number:04}" for number in range(count)]
        self.data, self.published = self.folder / "data", self.folder / "published"
        for part in ("lib", "own", "tmp"):
            (self.folder / part).mkdir(parents=True)
        for jar in jars:
            shutil.copy(jar.path, self.folder / "lib")
        for name in self.names:
            (self.folder / "own" / f"{name}.jar").write_bytes(release(name))
        self.config = self._write_config("classd.json", self.names)

    def _write_config(self, file: str, names: list[str]) -> Path:
        namespaces = {name: {"loaders": {"app": {"path": [f"own/{name}.jar", "lib/*"]}}} for name in names}
        (self.folder / file).write_text(json.dumps({"namespaces": namespaces}))
        return self.folder / file

    @contextlib.contextmanager
    def serve(self, *arguments: str | Path) -> Iterator[servers.Server]:
        os.environ.update(CLASSD_ADMIN_TOKEN=ADMIN, TMPDIR=str(self.folder / "tmp"))
        with servers.classd(self.classd, list(map(str, arguments)), self.folder) as server:
            yield server

    def ready(self, *arguments: str | Path) -> dict[Metric, float]:
        """From the start of the process until its last namespace has answered."""
        os.sync()  # This start shall not wait for the writes of an earlier one.
        began, last = time.perf_counter(), self.names[-1]
        with self.serve(*arguments) as server:
            if servers.get(server.port, f"/ns/{last}/app/version.txt") != last.encode():
                raise BenchError(f"{last} serves another namespace's jar")
            return {READY: (time.perf_counter() - began) * 1e3, CPU: machine.cpu_seconds(server.pid) * 1e3}

    def first_start(self) -> dict[Metric, float]:
        # The earlier folder stays, since ext4 without a journal searches past each inode that was just freed.
        self.data = Path(tempfile.mkdtemp(dir=self.folder)) / "data"
        return self.ready("--config", self.config, "--data", self.data)

    def publish(self) -> None:
        """Uploading would move 48 GB, so these leave a configuration, and a rollback makes each a published one."""
        self.ready("--config", self.config, "--data", self.published)
        with self.serve("--config", self._write_config("empty.json", []), "--data", self.published) as server:
            with Client(server.port) as client:
                for name in self.names:
                    Publisher(client, name).call("POST", "/rollback")
                if Publisher(client, self.names[0]).call("GET")["configured"]:
                    raise BenchError("a rollback has left the namespace to the configuration")

    def upload_more(self) -> float:
        """The megabytes that each further namespace takes, whose publisher uploads every jar."""
        shared, before = {jar.path.name: jar.path.read_bytes() for jar in self.jars}, disk_mb(self.published)
        with self.serve("--data", self.published) as server, Client(server.port) as client:
            for name in (f"u{number}" for number in range(UPLOADERS)):
                Publisher(client, name).publish_all({"own.jar": release(name), **shared})
        return (disk_mb(self.published) - before) / UPLOADERS

    def footprint(self, store: Path, *arguments: str | Path) -> dict[Metric, float]:
        """After each namespace has served its own jar, and a class of each shared one."""
        classes = [_classes(jar) for jar in self.jars]
        with self.serve(*arguments) as server, Client(server.port) as client:
            for number, name in enumerate(self.names):
                for resource in ("version.txt", *(each[number % len(each)] for each in classes)):
                    if (status := client.request("GET", f"/ns/{name}/app/{quote(resource)}").status) != 200:
                        raise BenchError(f"{name} answered {status} for {resource}")
            return {MEMORY: machine.resident_mb(server.pid), DISK: disk_mb(store)}


def run(settings: Settings) -> list[Comparison]:
    jars = shared_jars()
    print(f"{MANY:,} and {FEW} namespaces, each with one small jar and the same {debian_jars.summary(jars)}")
    many, few = Tenants(MANY, jars, settings), Tenants(FEW, jars, settings)
    starts = {
        "published": lambda each: each.ready("--data", each.published),
        "configured": lambda each: each.ready("--config", each.config),
        "configured, first start with --data": Tenants.first_start,
        "configured, restart with --data": lambda each: each.ready("--config", each.config, "--data", each.data),
    }
    many.publish()
    few.publish()
    comparisons = []
    for case, start in starts.items():
        ours, theirs = interleave({"many": partial(start, many), "few": partial(start, few)}, settings.rounds).values()
        comparisons += [Comparison(case, replace(metric, at_most=bound), f"{FEW}", ours[metric], theirs[metric])
                        for metric, bound in ((READY, MANY / FEW), (CPU, None))]

    footprints = {
        "published": many.footprint(many.published, "--data", many.published),
        "configured": many.footprint(many.folder / "tmp", "--config", many.config),
        "configured, with --data": many.footprint(many.data, "--config", many.config, "--data", many.data),
    }
    for case, footprint in footprints.items():
        comparisons += [against_limit(case, DISK, [footprint[DISK]], DISK_LIMIT_MB),
                        against_limit(case, MEMORY, [footprint[MEMORY]], MEMORY_LIMIT_MB)]
    share = (DISK_LIMIT_MB - SHARED_BYTES / 1e6) / MANY
    return [*comparisons, against_limit(f"each of {UPLOADERS} more, uploaded", replace(DISK, unit="kB"),
                                        [many.upload_more() * 1e3], share * 1e3)]
