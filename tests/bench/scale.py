"""Server CPU of a request with 1,000 jars under 8 loaders, against the same classes in one jar."""
import contextlib
import json
from functools import partial
from pathlib import Path

import guava
import load
import machine
import servers
from benchmark import BenchError, Comparison, Metric, Settings, compare
from support.archives import jar

ROUNDS = 21
JARS = 1000
# A chain, parents first. The last name is as long as "app", so both servers read and write the same number of bytes.
LOADERS = ("bootstrap", "ext", "app", "lv4", "lv5", "lv6", "lv7", "lv8")

CPU = Metric("CPU per request", "us", at_most=1.1)


@contextlib.contextmanager
def _serve(classd: Path, folder: Path, classes: dict[str, bytes], count: int, chain: tuple[str, ...], cpu: int):
    """Deals the classes into that many jars, and the jars to the loaders."""
    entries = list(classes.items())
    for number in range(count):
        file = folder / chain[number % len(chain)] / f"{number:04}.jar"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(jar(entries[number::count]))
    loaders = {name: {"path": f"{name}/*"} for name in chain}
    for parent, child in zip(chain[2:], chain[3:]):  # The first three have fixed parents.
        loaders[child]["parent"] = parent
    config = folder / "classd.json"
    config.write_text(json.dumps({"namespaces": {"default": {"loaders": loaders}}}))
    with servers.classd(classd, ["--threads", "1", "--config", str(config)], folder, cpu) as server:
        if (served := len(servers.sources(server))) != count:
            raise BenchError(f"classd serves {served} jars, not {count}")
        yield server


def _trial(server: servers.Server, requests: load.Requests, seconds: int, cpu: int) -> dict[Metric, float]:
    return {CPU: load.cycle(server, requests, seconds, cpu).cpu_microseconds}


def run(settings: Settings) -> list[Comparison]:
    server_cpu, client_cpu = machine.two_cpus()
    classes = guava.classes()
    print(f"{len(classes):,} Guava classes in {JARS:,} jars under a chain of {len(LOADERS)} loaders, asked for at "
          f"the deepest; {load.CONNECTIONS} connections, {settings.seconds} s a round")
    deep, shallow = guava.cases(classes, LOADERS[-1]), guava.cases(classes)
    comparisons = []
    with (
        _serve(settings.classd, settings.scratch / "many", classes, JARS, LOADERS, server_cpu) as many,
        _serve(settings.classd, settings.scratch / "one", classes, 1, ("app",), server_cpu) as one,
    ):
        for case in deep:
            with load.checked(deep[case], client_cpu, many), load.checked(shallow[case], client_cpu, one):
                ours = partial(_trial, many, deep[case], settings.seconds, client_cpu)
                theirs = partial(_trial, one, shallow[case], settings.seconds, client_cpu)
                comparisons += compare(f"{JARS:,} jars, {case}", ours, "one jar", theirs, settings.rounds)
    return comparisons
