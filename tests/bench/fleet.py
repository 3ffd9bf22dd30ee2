"""What one start of checkstyle costs the server, for each kind of client, against plain jars on nginx."""
import contextlib
import os
import shutil
import statistics
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import machine
import replay
import servers
from application import Application
from benchmark import BenchError, Comparison, Metric, Samples, Settings, interleave, markdown, pair
from replay import Recording
from support import workloads
from support.certificates import Authority
from support.server import wait_until

ROUNDS = 3
FLEET, WINDOW_SECONDS = 10_000, 60
PEER = "jars on nginx"
WARM, WARM_TLS = "classd run, restart", "classd run, restart, TLS"
FIRST, FIRST_TLS = "classd run, first start", "classd run, first start, TLS"
FIRST_BARE = "classd run, first start, no archive"  # The launcher asks for the same, unless it is lazy.
NEW, NEW_BARE = "classd run, new version", "classd run, new version, no archive"
LAZY = "launcher --lazy, first start"

CPU = Metric("server CPU per start", "us")
SENT = Metric("sent per start", "kB")
RATE = Metric("replayed", "starts/s")


def _start_and_fill(app: Application, sources: list[dict], port: int) -> None:
    """A cold, lazy start that lives until its cache has every jar, as a service does.

    checkstyle would exit before that, so it is told to read its properties from a pipe, which stays open until then.
    """
    jars = [app.folder / "lazy/v1/jars" / source["sha256"] / source["name"] for source in sources]
    reading, writing = os.pipe()
    with open(reading), ThreadPoolExecutor(1) as pool:
        with open(writing, "w"):
            jvm = pool.submit(app.timed, [*app.launcher("lazy", port, "--lazy"), "-p", "/dev/stdin"], stdin=reading)
            wait_until(lambda: jvm.done() or all(jar.exists() for jar in jars), "the launcher to fill its cache")
        jvm.result()


def _earlier_build(jar: str, folder: Path) -> Path:
    """The jar with another first class, and other times."""
    earlier = folder / Path(jar).name
    with zipfile.ZipFile(jar) as source, zipfile.ZipFile(earlier, "w") as out:
        changed = next(name for name in source.namelist() if name.endswith(".class"))
        for item in source.infolist():
            data = source.read(item)
            item.date_time = (2020, 2, 2, 2, 2, 2)
            out.writestr(item, data[::-1] if item.filename == changed else data)
    return earlier


def _check(recordings: dict[str, Recording], jar_count: int) -> None:
    """Each start must have fetched just what its name says."""
    expected = {FIRST: (jar_count, 0, 1), FIRST_BARE: (jar_count, 0, 0), NEW: (0, 1, 1), NEW_BARE: (0, 1, 0),
                WARM: (0, 0, 0)}
    for kind, counts in expected.items():
        paths = [step.path for steps in recordings[kind] for step in steps if step.status == 200]
        found = tuple(sum(route in path for path in paths) for route in ("/_jars/", "/_patches/", "/_blobs/"))
        if found != counts:
            raise BenchError(f"{kind} fetched {found} jars, patches and archives, not {counts}")
    if [step.status for steps in recordings[WARM] for step in steps] != [304]:
        raise BenchError("the warm start did more than ask whether the snapshot had changed")


def _record(app: Application, classd: servers.Server, startup: Path) -> dict[str, Recording]:
    *libraries, own_jar = app.workload.class_path
    earlier = _earlier_build(own_jar, app.folder)

    def publish(jar: str | Path) -> None:
        app.publish(classd.port, "--startup", startup, "--allow-folder", Path(own_jar).parent, *libraries, jar)

    def start(archive: str, port: int) -> None:
        app.timed(app.run("cache", port, "--archive", archive))

    def first_start(archive: str, port: int) -> None:
        shutil.rmtree(app.folder / "cache")
        start(archive, port)

    def fetch_earlier(port: int) -> None:
        shutil.rmtree(app.folder / "cache")
        publish(earlier)
        app.execute(app.run("cache", port, java="true"))
        publish(own_jar)

    def stock(view: str, port: int) -> None:
        app.timed(app.stock(f"{servers.url(port)}/ns/default/{view}"))

    publish(own_jar)
    app.train("cache", classd.port)
    sources = servers.sources(classd)
    # A cache knows a server by its URL, so one port must serve all of these.
    clients = [(FIRST, partial(first_start, "always")), (WARM, partial(start, "always")),
               (FIRST_BARE, partial(first_start, "never")),
               (None, fetch_earlier), (NEW, partial(start, "always")),
               (None, fetch_earlier), (NEW_BARE, partial(start, "never")),
               (LAZY, partial(_start_and_fill, app, sources)),
               ("stock, jar view", partial(stock, "app.jar")), ("stock, class view", partial(stock, "app/"))]
    kinds, starts = zip(*clients)
    recordings = {kind: recording for kind, recording in zip(kinds, replay.record(classd, *starts)) if kind}
    _check(recordings, len(sources))
    fetched = {step.path.rpartition("/")[2] for steps in recordings[LAZY] for step in steps if step.status == 200}
    if lacking := {"app", *(source["name"] for source in sources)} - fetched:
        raise BenchError(f"{LAZY} did not fetch {sorted(lacking)}")
    return recordings


def _trial(server: servers.Server, recording: Recording, seconds: int, cpu: int, tls=None) -> dict[Metric, float]:
    result = replay.replay(server, recording, seconds, cpu, tls)
    return {CPU: result.server_cpu_seconds * 1e6 / result.replays, SENT: result.received_bytes / 1e3 / result.replays,
            RATE: result.replays / result.seconds}


def _sizing(recordings: dict[str, Recording], samples: dict[str, Samples]) -> str:
    rows = [["Client", "Connections", "Requests", "Bytes", "Server CPU", "Replayed at", "Cores*", "Gbit/s*"]]
    rate = FLEET / WINDOW_SECONDS
    for kind, recording in recordings.items():
        cpu, sent, replayed = (statistics.median(samples[kind][metric]) for metric in (CPU, SENT, RATE))
        rows.append([kind, f"{len(recording):,}", f"{sum(map(len, recording)):,}", f"{sent * 1e3:,.0f}",
                     f"{cpu / 1e3:.2f} ms", f"{replayed:,.0f} starts/s", f"{rate * cpu / 1e6:.3f}",
                     f"{rate * sent * 8 / 1e6:.4f}"])
    return (f"{markdown(rows)}\n* Extrapolated from one start to {FLEET:,} spread evenly over {WINDOW_SECONDS} s. "
            "The replaying client limits the rate.")


def run(settings: Settings) -> list[Comparison]:
    server_cpu, client_cpu = machine.two_cpus()
    app = Application(workloads.load("checkstyle"), settings.scratch, settings.classd)
    startup, jars = app.prepare()
    authority = Authority()
    certificate, key = authority.issue("fleet")
    print(f"checkstyle, {replay.AT_ONCE} starts at a time, at least {settings.seconds} s a round; classd --threads 1, "
          f"and {servers.nginx_version()} with sendfile for a stock URLClassLoader with one URL per jar")
    with contextlib.ExitStack() as stack:
        def serve(data: str, *flags: str) -> servers.Server:
            return stack.enter_context(app.serve_published(data, "--threads", "1", *flags, cpu=server_cpu))

        classd = serve("data")
        recordings = _record(app, classd, startup)
        shutil.copytree(app.folder / "data", app.folder / "copy")
        secure = serve("copy", "--tls-cert", str(certificate), "--tls-key", str(key)), authority.context()
        nginx = stack.enter_context(servers.nginx(app.folder, server_cpu, sendfile=True))
        recordings |= {WARM_TLS: recordings[WARM], FIRST_TLS: recordings[FIRST]}
        recordings[PEER], = replay.record(
            nginx, lambda port: app.timed(app.stock(*(servers.url(port) + path for path in jars))))
        targets = {WARM_TLS: secure, FIRST_TLS: secure, PEER: (nginx, None)}
        trials = {}
        for kind, recording in recordings.items():
            server, tls = targets.get(kind, (classd, None))
            trials[kind] = partial(_trial, server, recording, settings.seconds, client_cpu, tls)
        samples = interleave(trials, settings.rounds)
    print(f"\n{_sizing(recordings, samples)}")
    peer = samples.pop(PEER)
    return [row for kind, ours in samples.items() for row in pair(kind, ours, PEER, peer) if row.metric != RATE]
