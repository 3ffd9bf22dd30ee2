"""Server CPU and p99 of warm class requests, against nginx over the unpacked jar."""
import zipfile
from functools import partial
from pathlib import Path

import load
import machine
import servers
from harness import BenchError, Comparison, Metric, Settings, compare

GUAVA = Path("/usr/share/java/guava.jar")
PREFIX = "ns/default/app"

CPU = Metric("CPU per request", "us", at_most=1.0)
P99 = Metric("p99 latency", "us")
RATE = Metric("throughput", "req/s")


def _unpack_classes(jar: Path, www: Path) -> dict[str, bytes]:
    """Lays the classes out so that both servers get the same requests, and returns their bytes by path."""
    if not jar.exists():
        raise BenchError(f"{jar} is missing; ./dev bench installs it")
    with zipfile.ZipFile(jar) as archive:
        names = [name for name in archive.namelist() if name.endswith(".class") and not name.startswith("META-INF/")]
        archive.extractall(www / PREFIX, names)
        return {f"/{PREFIX}/{name}": archive.read(name) for name in names}


def _trial(server: servers.Server, requests: load.Requests, seconds: int, cpu: int) -> dict[Metric, float]:
    result = load.cycle(server, requests, seconds, cpu)
    return {
        CPU: result.server_cpu_seconds * 1e6 / result.requests,
        P99: result.p99_microseconds,
        RATE: result.requests / seconds,
    }


def run(settings: Settings) -> list[Comparison]:
    server_cpu, client_cpu = machine.two_cpus()
    classes = _unpack_classes(GUAVA, settings.scratch / "www")
    cases = {
        "hit": load.Requests(200, classes),
        "miss": load.Requests(404, {path.removesuffix(".class") + "Missing.class": None for path in classes}),
    }
    print(f"{len(classes):,} Guava classes on {load.CONNECTIONS} connections, {settings.seconds} s a round; "
          f"classd --threads 1 and {servers.nginx_version()} on CPU {server_cpu}, wrk on CPU {client_cpu}")

    comparisons = []
    with (
        servers.classd(settings.classd, ["--threads", "1", str(GUAVA)], settings.scratch, server_cpu) as classd,
        servers.nginx(settings.scratch, server_cpu) as nginx,
    ):
        for case, requests in cases.items():
            for server in classd, nginx:  # The checks are also the warm-up.
                load.verify(server, requests)
                load.cycle(server, requests, 1, client_cpu, exact_status=True)
            ours, theirs = (partial(_trial, s, requests, settings.seconds, client_cpu) for s in (classd, nginx))
            comparisons += compare(case, ours, nginx.name, theirs, settings.rounds)
            for server in classd, nginx:
                load.verify(server, requests)
    return comparisons
