"""The soak's work: readers that check every answer, while one writer publishes, reloads and collects.

A jar's content follows from its name, so a reader needs only the answer's Classd-Source to know the right bytes.
"""
import functools
import http.client
import itertools
import random
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from benchmark import BenchError
from support.archives import DEFLATED, STORED, Entry, jar
from support.case import Site
from support.client import Client, Reply
from support.publishing import ADMIN, Publisher, description, sha256

PUBLISHED, CONFIGURED = NAMESPACES = ("published", "configured")
CACHE_MIB = 2
LIBRARIES = [f"lib-{number}.jar" for number in range(150)]  # more than the server holds open
ENTRIES = 20  # in each jar
STREAMED_BYTES = 1_200_000  # more than the server caches in one entry
CHANGE_SECONDS = 0.25
READS_PER_CONNECTION = 500


def _code(version: int) -> str:
    """The jar that changes. Each version has the same names, and other bytes."""
    return f"code-{version}.jar"


def _entry_name(source: str, number: int) -> str:
    return f"{'code' if source.startswith('code-') else source.removesuffix('.jar')}/Entry{number}.class"


@functools.lru_cache(maxsize=2 * len(LIBRARIES))
def _entries(source: str) -> dict[str, bytes]:
    chance = random.Random(source)
    sizes = [0, *(chance.randrange(1, 8000) for _ in range(ENTRIES - 1))]
    if source == LIBRARIES[0]:
        sizes[-1] = STREAMED_BYTES
    return {_entry_name(source, number): chance.randbytes(size).hex()[:size].encode()
            for number, size in enumerate(sizes)}


@functools.lru_cache(maxsize=2 * len(LIBRARIES))
def _jar(source: str) -> bytes:
    methods = itertools.cycle((DEFLATED, DEFLATED, STORED))
    return jar([Entry(name, data, next(methods)) for name, data in _entries(source).items()])


def working_set_bytes() -> int:
    return sum(len(data) for source in LIBRARIES for data in _entries(source).values())


class Churn:
    """A server in the site, with one namespace that is published to and one that is reloaded."""

    def __init__(self, site: Site) -> None:
        self._site, self._stopping, self._lock = site, threading.Event(), threading.Lock()
        self._counts: Counter[str] = Counter()
        for source in LIBRARIES:
            site.write(source, _jar(source))
        self.server = site.serve("--config", self._configure(0), "--data", "data", "--threads", 2, "--cache-size",
                                 f"{CACHE_MIB}M", "--retention-days", 0, env={"CLASSD_ADMIN_TOKEN": ADMIN})
        self.reading_port = self.server.port
        with self.server.connect() as client:
            for source in LIBRARIES:
                Publisher(client, PUBLISHED).put_blob(_jar(source))
            self._publish(client, 0)
        self._acknowledged = dict.fromkeys(NAMESPACES, 0)  # the version below which no reader may fall

    @property
    def counts(self) -> Counter[str]:
        with self._lock:
            return self._counts.copy()

    def _count(self, what: str, amount: int = 1) -> None:
        with self._lock:
            self._counts[what] += amount

    def _configure(self, version: int):
        self._site.write(_code(version), _jar(_code(version)))
        (self._site.folder / _code(version - 1)).unlink(missing_ok=True)
        return self._site.config({CONFIGURED: {"app": {"path": [_code(version), *LIBRARIES]}}})

    def _publish(self, client: Client, version: int) -> None:
        publisher = Publisher(client, PUBLISHED)
        publisher.put_blob(_jar(_code(version)))
        publisher.call("PUT", body=description({source: _jar(source) for source in (_code(version), *LIBRARIES)}))

    def _write(self) -> None:
        with self.server.connect() as client:
            for version in itertools.count(1):
                due = time.monotonic() + CHANGE_SECONDS
                self._publish(client, version)
                self._acknowledged[PUBLISHED] = version
                self._count("publishes")
                self._configure(version)
                self.server.reload()
                self._acknowledged[CONFIGURED] = version
                self._count("reloads")
                for namespace in NAMESPACES:
                    self._count("collected blobs", Publisher(client, namespace).call("POST", "/gc")["blobs"])
                if self._stopping.wait(due - time.monotonic()):
                    return

    def _get(self, client: Client, path: str, status: int = 200, body: bytes | None = None) -> Reply:
        try:
            reply = client.request("GET", path)
        except (OSError, http.client.HTTPException) as error:
            raise BenchError(f"failed request: {path}: {error!r}") from error
        if reply.status != status:
            raise BenchError(f"failed request: {path} answered {reply.status}: {reply.headers['Classd-Error']}")
        if body is not None and reply.body != body:
            raise BenchError(f"wrong bytes: {path} in snapshot {reply.headers['Classd-Snapshot']}")
        return reply

    def _read_entry(self, client: Client, at: str, source: str, chance: random.Random) -> None:
        name = _entry_name(source, chance.randrange(ENTRIES))
        self._get(client, f"/ns/{at}/app/{name}", body=_entries(source)[name])
        self._count("entries")

    def _read_jar(self, client: Client, at: str, source: str) -> None:
        self._get(client, f"/ns/{at}/_jars/{sha256(_jar(source))}/{source}", body=_jar(source))
        self._count("jars")

    def _read_code(self, client: Client, namespace: str, chance: random.Random) -> None:
        oldest, name = self._acknowledged[namespace], _entry_name(_code(0), chance.randrange(ENTRIES))
        reply = self._get(client, f"/ns/{namespace}/app/{name}")
        source = reply.headers["Classd-Source"]
        if source not in map(_code, range(oldest, self._acknowledged[namespace] + 2)):
            raise BenchError(f"wrong bytes: {name} of {namespace} came from {source}, after {_code(oldest)}")
        if reply.body != _entries(source)[name]:
            raise BenchError(f"wrong bytes: {name} of {namespace} is not that of {source}")
        self._count("entries")

    def _follow_current(self, client: Client, namespace: str, chance: random.Random) -> Iterator[None]:
        while True:
            draw = chance.random()
            if draw < 0.6:
                self._read_entry(client, namespace, chance.choice(LIBRARIES), chance)
            elif draw < 0.85:
                self._read_code(client, namespace, chance)
            elif draw < 0.98:
                self._get(client, f"/ns/{namespace}/app/absent/{chance.getrandbits(64)}.class", 404, b"")
                self._count("misses")
            else:
                self._read_jar(client, namespace, chance.choice(LIBRARIES))
            yield

    def _stay_pinned(self, client: Client, namespace: str, chance: random.Random) -> Iterator[None]:
        """As a running JVM does, keeps to one snapshot while others replace it. Moving the pin frees the last."""
        with self.server.connect() as writing:
            snapshot = Publisher(writing, namespace).call("PUT", "/pins/reader")["snapshot"]
        at = f"{namespace}@{snapshot}"
        reply = self._get(client, f"/ns/{at}/_snapshot")
        if sha256(reply.body) != snapshot:
            raise BenchError(f"wrong bytes: the description of {at}")
        code = reply.json()["loaders"][-1]["sources"][0]["name"]
        self._count("pins")
        while True:
            self._read_entry(client, at, chance.choice((code, chance.choice(LIBRARIES))), chance)
            if chance.random() < 0.05:
                self._read_jar(client, at, code)
            yield

    def _read(self, reader: Callable[..., Iterator[None]], namespace: str) -> None:
        chance = random.Random(f"{reader.__name__} {namespace}")
        while not self._stopping.is_set():
            with Client(self.reading_port) as client:
                for _ in itertools.islice(reader(client, namespace, chance), READS_PER_CONNECTION):
                    if self._stopping.is_set():
                        break

    @contextmanager
    def running(self) -> Iterator[threading.Event]:
        """Works while it is entered. The first fault sets the event, and is raised on leaving."""
        jobs = [self._write, *(functools.partial(self._read, reader, namespace)
                               for reader in (self._follow_current, self._stay_pinned) for namespace in NAMESPACES)]
        with ThreadPoolExecutor(len(jobs)) as pool:
            futures = [pool.submit(job) for job in jobs]
            for future in futures:
                future.add_done_callback(lambda _: self._stopping.set())
            try:
                yield self._stopping
            finally:
                self._stopping.set()
        for future in futures:
            future.result()
        self._check_afterwards()

    def _check_afterwards(self) -> None:
        with self.server.connect() as client:
            for namespace in NAMESPACES:
                publisher = Publisher(client, namespace)
                if not (report := publisher.call("POST", "/verify"))["ok"]:
                    raise BenchError(f"the store is damaged: {report['problems']}")
                activity = publisher.call("GET", "/activity")["now"]
                self._count("cache hits", activity["cache_hits"])
                self._count("cache misses", activity["cache_misses"])
        if errors := [line for line in self.server.stderr.splitlines() if "error: " in line]:
            raise BenchError(f"the server logged {len(errors)} errors, first: {errors[0]}")
