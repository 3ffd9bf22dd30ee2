"""What one start of checkstyle costs the server, for each kind of client, against plain jars on nginx."""
import os
import statistics
from concurrent.futures import ThreadPoolExecutor
from functools import partial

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
# The launcher asks for what classd run asks for, unless it is lazy.
WARM, WARM_TLS, COLD = "classd run, warm", "classd run, warm, TLS", "classd run, cold"
LAZY = "launcher --lazy, cold"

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


def _record(app: Application, classd: servers.Server) -> dict[str, Recording]:
    sources = servers.sources(classd)

    def start(port: int) -> None:
        app.timed(app.run("cache", port))

    def stock(view: str, port: int) -> None:
        app.timed(app.stock(f"{servers.url(port)}/ns/default/{view}"))

    # A cache knows a server by its URL, so one port must serve the cold start and the warm one.
    cold, warm, lazy = replay.record(classd, start, start, partial(_start_and_fill, app, sources))
    for kind, recording, pack in ((COLD, cold, []), (LAZY, lazy, ["app"])):
        fetched = {step.path.rpartition("/")[2] for steps in recording for step in steps if step.status == 200}
        if lacking := {*pack, *(source["name"] for source in sources)} - fetched:
            raise BenchError(f"{kind} did not fetch {sorted(lacking)}")
    if [step.status for steps in warm for step in steps] != [304]:
        raise BenchError("the warm start did more than ask whether the snapshot had changed")
    jar_view, class_view = replay.record(classd, partial(stock, "app.jar"), partial(stock, "app/"))
    return {WARM: warm, COLD: cold, LAZY: lazy, "stock, jar view": jar_view, "stock, class view": class_view}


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
    serve = partial(app.serve, "--threads", "1", "--startup", str(startup), cpu=server_cpu)
    print(f"checkstyle, {replay.AT_ONCE} starts at a time, at least {settings.seconds} s a round; classd --threads 1, "
          f"and {servers.nginx_version()} with sendfile for a stock URLClassLoader with one URL per jar")
    with (
        serve() as classd,
        serve("--tls-cert", str(certificate), "--tls-key", str(key)) as secure,
        servers.nginx(app.folder, server_cpu, sendfile=True) as nginx,
    ):
        recordings = _record(app, classd)
        recordings[WARM_TLS] = recordings[WARM]
        recordings[PEER], = replay.record(
            nginx, lambda port: app.timed(app.stock(*(servers.url(port) + path for path in jars))))
        targets = {WARM_TLS: (secure, authority.context()), PEER: (nginx, None)}
        trials = {}
        for kind, recording in recordings.items():
            server, tls = targets.get(kind, (classd, None))
            trials[kind] = partial(_trial, server, recording, settings.seconds, client_cpu, tls)
        samples = interleave(trials, settings.rounds)
    print(f"\n{_sizing(recordings, samples)}")
    peer = samples.pop(PEER)
    return [row for kind, ours in samples.items() for row in pair(kind, ours, PEER, peer) if row.metric != RATE]
