"""Start-up of real applications through the launcher over a slow link, against java -cp."""
import contextlib
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import servers
from harness import BenchError, Comparison, Metric, Settings, compare
from slow_link import SlowLink, Traffic

sys.path.append(str(Path(__file__).resolve().parents[1] / "scenario"))
from support import jdks, workloads  # noqa: E402

WORKLOADS = ("h2", "clojure", "checkstyle")
ROUND_TRIP_MS = 20
MBIT = 100
TIME = Metric("time to exit", "ms")

# Each bound is on the geometric mean over the workloads.
CASES = {"cold": 1.35, "cold, nginx": None, "warm": 1.2, "argfile": 0.75}
MOST_REQUESTS_BEFORE_MAIN = 2
MOST_WARM_BYTES = 1024  # the head of a 304


@dataclass
class Application:
    """A workload, and the ways to start it. The JVM runs with its defaults, as a user's does."""

    workload: workloads.Workload
    folder: Path
    launcher: Path
    expected: str | None = None

    def java(self, *how: str | Path) -> str:
        done = subprocess.run([jdks.default().tool("java"), *self.workload.options(), *how], cwd=self.workload.folder,
                              env=jdks.environment(), stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=jdks.TIMEOUT)
        if done.returncode != 0 or "classd: " in done.stderr:
            raise BenchError(f"{self.workload.name} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def timed(self, *how: str | Path) -> dict[Metric, float]:
        began = time.perf_counter()
        output = self.java(*how, *self.workload.args)
        elapsed = time.perf_counter() - began
        self.expected = output if self.expected is None else self.expected
        if output != self.expected:
            raise BenchError(f"{self.workload.name} printed {output!r}, not {self.expected!r}")
        return {TIME: elapsed * 1e3}

    def local(self) -> dict[Metric, float]:
        return self.timed("-cp", ":".join(self.workload.class_path), self.workload.main)

    def launch(self, cache: str, port: int, *flags: str | Path) -> list[str | Path]:
        return ["-jar", self.launcher, "--cache", self.folder / cache, *flags, f"{_url(port)}/ns/default"]

    def serve(self, classd: Path, *flags: str) -> contextlib.AbstractContextManager[servers.Server]:
        return servers.classd(classd, ["--main", self.workload.main, *flags, *self.workload.class_path], self.folder)


def _url(port: int) -> str:
    return f"http://{servers.HOST}:{port}"


@contextlib.contextmanager
def _distant(server: contextlib.AbstractContextManager[servers.Server]) -> Iterator[SlowLink]:
    with server as running, SlowLink(running.port, ROUND_TRIP_MS, MBIT) as link:
        yield link


def _get(port: int, path: str) -> bytes:
    with urllib.request.urlopen(f"{_url(port)}/ns/default/{path}", timeout=jdks.TIMEOUT) as response:
        return response.read()


def _copy_jars(port: int, www: Path) -> list[str]:
    """Copies the class path, with its Class-Path entries expanded, and returns the names in search order."""
    www.mkdir()
    sources = [source for loader in json.loads(_get(port, "_snapshot"))["loaders"] for source in loader["sources"]]
    for source in sources:
        (www / source["name"]).write_bytes(_get(port, f"_jars/{source['sha256']}/{source['name']}"))
    return [source["name"] for source in sources]


def _requests_before_main(app: Application, link: SlowLink) -> int:
    """From a cold run that is not timed, in which the JVM logs when the main class is initialised."""
    log = app.folder / "init.log"
    traffic = link.reset()
    app.timed(f"-Xlog:class+init=info:file={log}:timenanos", *app.launch("logged", link.port))
    main = re.escape(app.workload.main.replace(".", "/"))
    began = int(re.search(rf"^\[(\d+)ns\].* Initializing '{main}'", log.read_text(), re.MULTILINE)[1]) / 1e9
    return sum(sent < began for sent in traffic.requests)


def _measure(app: Application, settings: Settings) -> dict[str, Comparison]:
    app.local()
    startup = app.folder / "startup.txt"
    with app.serve(settings.classd) as server:
        app.timed(*app.launch("recording", server.port, "--record", startup))
        jars = _copy_jars(server.port, app.folder / "www")
    with (
        _distant(app.serve(settings.classd, "--startup", str(startup))) as classd,
        _distant(servers.nginx(app.folder)) as nginx,
    ):
        print(f"{app.workload.name}: a pack of {len(_get(classd.port, '_packs/app')):,} bytes")
        jar_urls = ",".join(f"{_url(nginx.port)}/{name}" for name in jars)
        arguments = app.folder / "arguments"
        app.java(*app.launch("full", classd.port, "--argfile", arguments))
        commands = {
            "cold": app.launch("empty", classd.port),
            "cold, nginx": ["-cp", workloads.launch_classes(), "Launch", jar_urls, app.workload.main],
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
        app = Application(workloads.load(name), settings.scratch / name,
                          settings.classd.with_name("classd-launcher.jar"))
        results.append(_measure(app, settings))
    by_case = {case: [result[case] for result in results] for case in CASES}
    return [row for case, rows in by_case.items() for row in (*rows, _mean(case, rows))]
