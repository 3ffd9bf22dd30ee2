"""Server CPU and p99 of warm class requests, against nginx over the unpacked jar."""
from dataclasses import replace
from functools import partial

import guava
import load
import machine
import servers
from benchmark import Comparison, Metric, Settings, interleave, pair

ROUNDS = 31  # Many short rounds: a pause of the machine spoils the p99 of one, and the median drops it.

CPU = Metric("CPU per request", "us", at_most=0.9, aim=0.8)
P99 = Metric("p99 latency", "us", at_most=1.0)
RATE = Metric("throughput", "req/s")


def _trial(server: servers.Server, requests: load.Requests, seconds: int, cpu: int) -> dict[Metric, float]:
    result = load.cycle(server, requests, seconds, cpu)
    return {CPU: result.cpu_microseconds, P99: result.p99_microseconds, RATE: result.rate}


def run(settings: Settings) -> list[Comparison]:
    server_cpu, client_cpu = machine.two_cpus()
    classes = guava.classes()
    cases = guava.cases(classes)
    servers.lay_out(settings.scratch, cases["hit"].bodies)
    print(f"{len(classes):,} Guava classes on {load.CONNECTIONS} connections, {settings.seconds} s a round; "
          f"classd --threads 1 and {servers.nginx_version()} on CPU {server_cpu}, wrk on CPU {client_cpu}")

    comparisons = []
    with (
        servers.classd(settings.classd, ["--threads", "1", str(guava.JAR)], settings.scratch, server_cpu) as classd,
        servers.nginx(settings.scratch, server_cpu) as nginx,
    ):
        for case, requests in cases.items():
            # nginx runs twice. The ratio of its two runs would be 1 on a perfect machine, so it shows the noise.
            turns = {"classd": classd, "nginx": nginx, "control": nginx}
            trials = {name: partial(_trial, server, requests, settings.seconds, client_cpu)
                      for name, server in turns.items()}
            with load.checked(requests, client_cpu, classd, nginx):
                ours, theirs, control = interleave(trials, settings.rounds).values()
            comparisons += pair(case, ours, nginx.name, theirs)
            comparisons.append(Comparison(f"{case}, nginx again", replace(P99, at_most=None), nginx.name,
                                          control[P99], theirs[P99]))
    return comparisons
