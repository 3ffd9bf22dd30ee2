"""classd check on the checkstyle workload, against jdeps --missing-deps over the same jars."""
import json
import os
import re
import subprocess
import time
import zipfile
from pathlib import Path

import machine
from benchmark import BenchError, Comparison, Metric, Settings, against_limit, compare
from support import jdks, workloads

ROUNDS = 7

TIME = Metric("wall time", "ms", at_most=1 / 5)
CPU = Metric("CPU time", "ms")
MEMORY = Metric("peak RSS", "MB")
WORST_MEMORY = Metric("peak RSS, against the limit", "MB", at_most=1)
MEMORY_LIMIT_MB = 200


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
    return [*comparisons, against_limit("checkstyle", WORST_MEMORY, [worst], MEMORY_LIMIT_MB)]
