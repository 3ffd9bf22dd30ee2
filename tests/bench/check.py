"""classd check on the checkstyle workload, against jdeps --missing-deps over the same jars."""
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import machine
from harness import BenchError, Comparison, Metric, Settings, compare

sys.path.append(str(Path(__file__).resolve().parents[1] / "scenario"))
from support import jdks, workloads  # noqa: E402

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


def run(settings: Settings) -> list[Comparison]:
    jdk, workload = jdks.default(), workloads.load("checkstyle")
    if jdk.major < 11:
        raise BenchError("jdeps has --missing-deps only from JDK 11 on")
    env = {**jdks.environment(), "JAVA_HOME": str(jdk.home)}
    ours, theirs = settings.scratch / "check.json", settings.scratch / "jdeps.txt"
    check = [settings.classd, "check", "--json", "--main", workload.main, *workload.class_path]
    jdeps = [jdk.tool("jdeps"), "--missing-deps", "--multi-release", str(jdk.major), *workload.class_path]
    comparisons = compare("checkstyle", lambda: measure(check, ours, env), "jdeps", lambda: measure(jdeps, theirs, env),
                          settings.rounds)
    report = json.loads(ours.read_text())
    if not report["classes"] or "not found" not in theirs.read_text():
        raise BenchError("one of the two did not read the jars")
    print(f"  {report['classes']:,} classes from {len(workload.class_path)} jars, on JDK {jdk.major}")
    worst = max(next(comparison.subject for comparison in comparisons if comparison.metric == MEMORY))
    return [*comparisons, Comparison("checkstyle", WORST_MEMORY, "limit", [worst], [MEMORY_LIMIT_MB])]
