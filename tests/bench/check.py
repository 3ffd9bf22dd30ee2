"""classd check on checkstyle, against jdeps --missing-deps; and a server's peak under a crowd of checks."""
import contextlib
import json
import os
import re
import subprocess
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import debian_jars
import machine
from benchmark import BenchError, Comparison, Metric, Settings, against_limit, compare
from support import jdks, workloads
from support.case import Site
from support.publishing import ADMIN

ROUNDS = 7

TIME = Metric("wall time", "ms", at_most=1 / 5)
CPU = Metric("CPU time", "ms")
MEMORY = Metric("peak RSS", "MB")
WORST_MEMORY = Metric("peak RSS, against the limit", "MB", at_most=1)
MEMORY_LIMIT_MB = 200
SERVER_LIMIT_MB = 400
FEWEST_JARS = 400
PUBLISHERS = 4  # as many as a server has workers


def measure(command: list[str | Path], output: Path, env: dict[str, str]) -> dict[Metric, float]:
    log = output.with_suffix(".log")
    with open(output, "wb") as stdout, open(log, "wb") as stderr:
        began = time.perf_counter()
        process = subprocess.Popen([machine.program("timeout"), str(jdks.TIMEOUT), *command], env=env,
                                   stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - began
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise BenchError(f"{command[0]} exited with {process.returncode}:\n{log.read_text()[-2000:]}")
    return {TIME: elapsed * 1e3, CPU: (usage.ru_utime + usage.ru_stime) * 1e3, MEMORY: usage.ru_maxrss * 1024 / 1e6}


def with_class_paths(paths: list[str]) -> list[Path]:
    """These jars and those that their manifests bring. classd follows Class-Path as a JVM does, and jdeps does not."""
    jars, waiting = [], [Path(path) for path in paths]
    while waiting:
        path = waiting.pop(0)
        if path.is_file() and path.resolve() not in jars:
            jars.append(path.resolve())
            with zipfile.ZipFile(path) as archive:
                manifest = re.sub(r"\r?\n ", "", archive.read("META-INF/MANIFEST.MF").decode())
            for line in re.findall(r"^Class-Path: (.*)", manifest, re.MULTILINE):
                waiting[:0] = [path.parent / name for name in line.split()]
    return jars


def class_names(jars: list[Path]) -> set[str]:
    names = set()
    for path in jars:
        with zipfile.ZipFile(path) as archive:
            names |= {name for name in archive.namelist() if name.endswith(".class")}
    return names


def server_peak(settings: Settings) -> Comparison:
    """Checks, diffs and checked publishes of all of Debian's jars, asked for at once and with different arguments."""
    jars = [jar.path for jar in debian_jars.installed()]
    if len(jars) < FEWEST_JARS:
        raise BenchError(f"{debian_jars.FOLDER} has only {len(jars)} jars; ./dev bench installs more")
    with contextlib.ExitStack() as cleanup:
        site = Site(cleanup.callback)
        server = site.serve("--data", "data", binary=settings.classd,
                            env={"CLASSD_ADMIN_TOKEN": ADMIN, "JAVA_HOME": jdks.default().home})

        def publish(name: str, *arguments: str | Path) -> None:
            done = site.run("publish", "--allow-folder", "/usr/share", f"{server.url}/ns/{name}", *arguments,
                            binary=settings.classd, env={"CLASSD_TOKEN": ADMIN})
            if done.returncode != 0:
                raise BenchError(f"a publish failed: {done.stderr[-2000:]}")

        def ask(path: str) -> dict:
            with server.connect() as client:
                client.connection.timeout = 600  # It waits for all the others.
                reply = client.request("GET", "/api/v1/namespaces/all/" + path)
            if reply.status != 200:
                raise BenchError(f"{path} answered {reply.status}: {reply.body[:2000]!r}")
            return reply.json()

        publish("all", *jars[:-1])
        before = server.snapshot("all")
        publish("all", *jars)
        paths = ["check", "check?java=11", "check?ignore=duplicate", "loaders/app/check", f"diff?from={before}"]
        with ThreadPoolExecutor(len(paths) + PUBLISHERS) as crowd:
            publishes = [crowd.submit(publish, f"copy{number}", "--check", "--ignore", "*", *jars)
                         for number in range(PUBLISHERS)]
            reports = list(crowd.map(ask, paths))
            for each in publishes:
                each.result()
        peak = int(re.search(r"VmHWM:\s+(\d+) kB", Path(f"/proc/{server.process.pid}/status").read_text())[1])
    print(f"  {reports[0]['classes']:,} classes from {len(jars)} jars in the server")
    return against_limit("a server, Debian's jars", WORST_MEMORY, [peak * 1024 / 1e6], SERVER_LIMIT_MB)


def run(settings: Settings) -> list[Comparison]:
    jdk, workload = jdks.default(), workloads.load("checkstyle")
    if jdk.major < 11:
        raise BenchError("jdeps has --missing-deps only from JDK 11 on")
    env = {**jdks.environment(), "JAVA_HOME": str(jdk.home)}
    ours, theirs = settings.scratch / "check.json", settings.scratch / "jdeps.txt"
    jars = with_class_paths(workload.class_path)
    check = [settings.classd, "check", "--json", "--main", workload.main, *workload.class_path]
    jdeps = [jdk.tool("jdeps"), "--missing-deps", "--multi-release", str(jdk.major), *jars]
    comparisons = compare("checkstyle", lambda: measure(check, ours, env), "jdeps", lambda: measure(jdeps, theirs, env),
                          settings.rounds)
    report = json.loads(ours.read_text())
    # A class that the JDK also has is not checked.
    if not 0.95 <= report["classes"] / len(class_names(jars)) <= 1 or "not found" not in theirs.read_text():
        raise BenchError(f"the two did not read the same jars: check found {report['classes']} classes")
    print(f"  {report['classes']:,} classes from {len(jars)} jars, on JDK {jdk.major}")
    worst = max(next(comparison.subject for comparison in comparisons if comparison.metric == MEMORY))
    return [*comparisons, against_limit("checkstyle", WORST_MEMORY, [worst], MEMORY_LIMIT_MB),
            server_peak(settings)]
