"""Start-up of real applications through the launcher over a slow link, against java -cp."""
import contextlib
import re
import shutil
import statistics
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import servers
from application import TIME, Application
from benchmark import BenchError, Comparison, Metric, Settings, compare
from slow_link import SlowLink, Traffic
from support import jdks, workloads

ROUNDS = 7
WORKLOADS = ("h2", "clojure", "checkstyle")
ROUND_TRIP_MS = 20
MBIT = 100

# Each bound is on the geometric mean over the workloads.
CASES = {"cold": 1.35, "cold, nginx": None, "warm": 1.2, "argfile": 0.75}
MOST_REQUESTS_BEFORE_MAIN = 2
MOST_WARM_BYTES = 1024  # the head of a 304


@contextlib.contextmanager
def _distant(server: contextlib.AbstractContextManager[servers.Server]) -> Iterator[SlowLink]:
    with server as running, SlowLink(running.port, ROUND_TRIP_MS, MBIT) as link:
        yield link


def _requests_before_main(app: Application, link: SlowLink) -> int:
    """From a cold run that is not timed, in which the JVM logs when the main class is initialised."""
    log = app.folder / "init.log"
    traffic = link.reset()
    app.timed(f"-Xlog:class+init=info:file={log}:timenanos", *app.launch("logged", link.port))
    main = re.escape(app.workload.main.replace(".", "/"))
    began = int(re.search(rf"^\[(\d+)ns\].* Initializing '{main}'", log.read_text(), re.MULTILINE)[1]) / 1e9
    return sum(sent < began for sent in traffic.requests)


def _measure(app: Application, settings: Settings) -> dict[str, Comparison]:
    startup, jars = app.prepare()
    with (
        _distant(app.serve("--startup", str(startup))) as classd,
        _distant(servers.nginx(app.folder)) as nginx,
    ):
        pack = servers.get(classd.port, "/ns/default/_packs/app")
        print(f"{app.workload.name}: a pack of {len(pack):,} bytes")
        arguments = app.folder / "arguments"
        app.java(*app.launch("full", classd.port, "--argfile", arguments))
        commands = {
            "cold": app.launch("empty", classd.port),
            "cold, nginx": app.stock(*(servers.url(nginx.port) + path for path in jars)),
            "warm": app.launch("full", classd.port),
            "argfile": [f"@{arguments}"],
        }
        traffic: dict[str, list[Traffic]] = {case: [] for case in CASES}

        def trial(case: str) -> dict[Metric, float]:
            shutil.rmtree(app.folder / "empty", ignore_errors=True)
            link = nginx if "nginx" in case else classd
            traffic[case].append(link.reset())
            sample = app.timed(*commands[case])
            link.reset()
            return sample

        name = app.workload.name
        results = {case: compare(f"{name}, {case}", partial(trial, case), "java -cp", app.local, settings.rounds)[0]
                   for case in CASES}
        _report_traffic(name, traffic, _requests_before_main(app, classd))
    return results


def _report_traffic(name: str, traffic: dict[str, list[Traffic]], before_main: int) -> None:
    for case, runs in traffic.items():
        requests = statistics.median_high(len(each.requests) for each in runs)
        size = statistics.median_high(each.received_bytes for each in runs)
        note = f", {before_main} of them before main" if case == "cold" else ""
        print(f"{name}, {case}: {size:,} bytes until the exit, in {requests} requests{note}", flush=True)
    if before_main > MOST_REQUESTS_BEFORE_MAIN:
        raise BenchError(f"{name} made {before_main} requests before main")
    if any(len(each.requests) != 1 or each.received_bytes > MOST_WARM_BYTES for each in traffic["warm"]):
        raise BenchError(f"a warm start of {name} did more than ask whether the snapshot had changed")


def _mean(case: str, comparisons: list[Comparison]) -> Comparison:
    """Round by round, the geometric mean over the workloads."""
    ours = [statistics.geometric_mean(times) for times in zip(*(each.subject for each in comparisons))]
    theirs = [statistics.geometric_mean(times) for times in zip(*(each.baseline for each in comparisons))]
    return Comparison(f"geometric mean, {case}", replace(TIME, at_most=CASES[case]), "java -cp", ours, theirs)


def run(settings: Settings) -> list[Comparison]:
    print(f"JDK {jdks.default().major}, {ROUND_TRIP_MS} ms and {MBIT} Mbit/s; "
          f"a stock URLClassLoader with one URL per jar on {servers.nginx_version()}")
    results = []
    for name in WORKLOADS:
        (settings.scratch / name).mkdir()
        app = Application(workloads.load(name), settings.scratch / name, settings.classd)
        results.append(_measure(app, settings))
    by_case = {case: [result[case] for result in results] for case in CASES}
    return [row for case, rows in by_case.items() for row in (*rows, _mean(case, rows))]
