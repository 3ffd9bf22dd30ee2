"""Starts without an archive, by classd run and by the launcher, over two links, against java -cp."""
import contextlib
import re
import shutil
import statistics
import time
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import machine
import servers
from application import TIME, Application, Command
from benchmark import BenchError, Comparison, Metric, Settings, geometric_mean, interleave
from slow_link import FAST, SLOW, SlowLink, Traffic
from support import jdks, workloads

ROUNDS = 11
WORKLOADS = ("h2", "clojure", "checkstyle")
BASELINE = "java -cp"

RUN_WARM = "classd run, warm, fast link"
RUN_ALONE = "classd run, warm, fast link, without java"  # Its share is far smaller than a JVM's own scatter.
RUN_COLD = "classd run, cold, fast link"
LAUNCHER_WARM = "launcher, warm, slow link"
LAZY_COLD = "launcher --lazy, cold, slow link"

# Each bound is on the geometric mean over the workloads.
TARGETS = {RUN_WARM: 1.03, RUN_ALONE: 0.03, RUN_COLD: 1.15, LAUNCHER_WARM: 1.2, LAZY_COLD: 1.35}
MOST_REQUESTS_BEFORE_MAIN = 2
MOST_WARM_BYTES = 1024  # the head of a 304


@dataclass(frozen=True)
class Case:
    link: SlowLink
    command: Command


def _cases(app: Application, fast: SlowLink, slow: SlowLink, nginx: SlowLink, jars: list[str]) -> dict[str, Case]:
    """The cache called "empty" is removed before each run."""
    return {
        RUN_WARM: Case(fast, app.run("full", fast.port)),
        RUN_ALONE: Case(fast, app.run("full", fast.port, java=machine.program("true"))),
        RUN_COLD: Case(fast, app.run("empty", fast.port)),
        "classd run, cold, slow link": Case(slow, app.run("empty", slow.port)),
        LAUNCHER_WARM: Case(slow, app.launcher("full", slow.port)),
        "launcher, cold, fast link": Case(fast, app.launcher("empty", fast.port)),
        LAZY_COLD: Case(slow, app.launcher("empty", slow.port, "--lazy")),
        "stock loader on nginx, slow link": Case(nginx, app.stock(*(servers.url(nginx.port) + path for path in jars))),
    }


def _requests_before_main(app: Application, link: SlowLink) -> int:
    """From a cold, lazy run that is not timed, in which the JVM logs when the main class is initialised."""
    log = app.folder / "init.log"
    traffic = link.reset()
    app.timed(app.launcher("logged", link.port, "--lazy", options=(f"-Xlog:class+init=info:file={log}:timenanos",)))
    main = re.escape(app.workload.main.replace(".", "/"))
    began = int(re.search(rf"^\[(\d+)ns\].* Initializing '{main}'", log.read_text(), re.MULTILINE)[1]) / 1e9
    return sum(sent < began for sent in traffic.requests)


def _carried_mbit(link: SlowLink, path: str) -> float:
    """The simulation takes processor time, so a busy machine may not reach the fast link's rate."""
    began = time.perf_counter()
    return len(servers.get(link.port, path)) * 8 / 1e6 / (time.perf_counter() - began)


def _measure(app: Application, settings: Settings) -> dict[str, Comparison]:
    name, (startup, jars) = app.workload.name, app.prepare()
    with contextlib.ExitStack() as stack:
        classd = stack.enter_context(app.serve("--startup", str(startup)))
        nginx = stack.enter_context(servers.nginx(app.folder))
        fast, slow, to_nginx = (stack.enter_context(SlowLink(server.port, *speed))
                                for server, speed in ((classd, FAST), (classd, SLOW), (nginx, SLOW)))
        largest = max(servers.sources(classd), key=lambda source: source["size"])
        mbit = _carried_mbit(fast, f"/ns/default/_jars/{largest['sha256']}/{largest['name']}")
        print(f"{name}: a pack of {len(servers.get(classd.port, '/ns/default/_packs/app')):,} bytes; "
              f"the fast link carried the largest jar at {mbit:,.0f} Mbit/s")
        cases = _cases(app, fast, slow, to_nginx, jars)
        for case in (RUN_WARM, LAUNCHER_WARM):
            app.timed(cases[case].command)
        traffic: dict[str, list[Traffic]] = defaultdict(list)

        def trial(case: str) -> dict[Metric, float]:
            link, command = cases[case].link, cases[case].command
            shutil.rmtree(app.folder / "empty", ignore_errors=True)
            traffic[case].append(link.reset())
            sample = {TIME: app.execute(command)[1]} if case == RUN_ALONE else app.timed(command)
            link.reset()
            return sample

        # The baseline runs next to the case with the tightest target.
        trials = {BASELINE: partial(app.timed, app.local()), **{case: partial(trial, case) for case in cases}}
        samples = interleave(trials, settings.rounds)
        _report_traffic(name, traffic, _requests_before_main(app, slow))
    return {case: Comparison(f"{name}: {case}", TIME, BASELINE, samples[case][TIME], samples[BASELINE][TIME])
            for case in cases}


def _report_traffic(name: str, traffic: dict[str, list[Traffic]], before_main: int) -> None:
    for case, runs in traffic.items():
        requests = statistics.median_high(len(each.requests) for each in runs)
        size = statistics.median_high(each.received_bytes for each in runs)
        note = f", {before_main} of them before main" if case == LAZY_COLD else ""
        print(f"{name}: {case}: {size:,} bytes until the exit, in {requests} requests{note}", flush=True)
    if before_main > MOST_REQUESTS_BEFORE_MAIN:
        raise BenchError(f"a lazy start of {name} made {before_main} requests before main")
    if any(len(each.requests) != 1 or each.received_bytes > MOST_WARM_BYTES
           for each in traffic[RUN_WARM] + traffic[LAUNCHER_WARM]):
        raise BenchError(f"a warm start of {name} did more than ask whether the snapshot had changed")


def _bounds(case: str) -> Metric:
    return replace(TIME, at_most=TARGETS.get(case))


def run(settings: Settings) -> list[Comparison]:
    print(f"JDK {jdks.default().major}; the fast link has {FAST[0]} ms and {FAST[1]} Mbit/s, the slow one {SLOW[0]} ms "
          f"and {SLOW[1]} Mbit/s; a stock URLClassLoader with one URL per jar on {servers.nginx_version()}")
    results = []
    for name in WORKLOADS:
        (settings.scratch / name).mkdir()
        app = Application(workloads.load(name), settings.scratch / name, settings.classd)
        results.append(_measure(app, settings))
    by_case = {case: [result[case] for result in results] for case in results[0]}
    return [row for case, rows in by_case.items()
            for row in (*rows, geometric_mean(f"geometric mean: {case}", _bounds(case), rows))]
