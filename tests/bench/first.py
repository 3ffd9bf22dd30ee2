"""The first pass over a jar's classes in a new server, against the warm rate."""
import json
from functools import partial

import guava
import load
import machine
import servers
from benchmark import BenchError, Comparison, Metric, Settings, compare

ROUNDS = 31

RATE = Metric("throughput", "req/s", at_least=0.4)
CPU = Metric("CPU per request", "us")


def _sample(result: load.Result) -> dict[Metric, float]:
    return {RATE: result.rate, CPU: result.cpu_microseconds}


def run(settings: Settings) -> list[Comparison]:
    server_cpu, client_cpu = machine.two_cpus()
    hits = guava.cases(guava.classes())["hit"]
    sizes = {path: len(body) for path, body in hits.bodies.items()}
    serve = partial(servers.classd, settings.classd, ["--threads", "1", str(guava.JAR)], settings.scratch, server_cpu)
    print(f"{len(sizes):,} Guava classes, each once, on {load.CONNECTIONS} connections; "
          f"classd --threads 1 on CPU {server_cpu}, wrk on CPU {client_cpu}")

    def first_pass() -> dict[Metric, float]:
        with serve() as server:
            result = load.once(server, sizes, client_cpu)
            counts = json.loads(servers.get(server.port, "/api/v1/namespaces/default/activity"))["now"]
            if (counts["cache_hits"], counts["cache_misses"]) != (0, len(sizes)):
                raise BenchError(f"the first pass should have missed the cache once for each class: {counts}")
            load.verify(server, hits)
        return _sample(result)

    with serve() as warm, load.checked(hits, client_cpu, warm):
        return compare("first pass", first_pass,
                       "warm", lambda: _sample(load.cycle(warm, hits, settings.seconds, client_cpu)), settings.rounds)
