"""The rate at which whole jars go out, against nginx with sendfile."""
from functools import partial

import load
import machine
import servers
from benchmark import Comparison, Metric, Settings, compare
from support import workloads

ROUNDS = 21
CONNECTIONS = 8

RATE = Metric("throughput", "MB/s", at_least=0.9)
# Over loopback wrk may be what limits the rate. This still tells the servers apart.
CPU = Metric("CPU per MB", "us")


def _trial(server: servers.Server, requests: load.Requests, seconds: int, cpu: int) -> dict[Metric, float]:
    result = load.cycle(server, requests, seconds, cpu, connections=CONNECTIONS)
    megabytes = result.received_bytes / 1e6
    return {RATE: megabytes / result.seconds, CPU: result.server_cpu_seconds * 1e6 / megabytes}


def run(settings: Settings) -> list[Comparison]:
    server_cpu, client_cpu = machine.two_cpus()
    arguments = ["--threads", "1", *workloads.load("checkstyle").class_path]
    with servers.classd(settings.classd, arguments, settings.scratch, server_cpu) as classd:
        jars = servers.jars(classd)
        servers.lay_out(settings.scratch, jars)
        requests = load.Requests(200, jars)
        print(f"checkstyle's {len(jars)} jars, {sum(map(len, jars.values())) / 1e6:.1f} MB, on {CONNECTIONS} "
              f"connections, {settings.seconds} s a round; classd --threads 1 and {servers.nginx_version()}")
        with (
            servers.nginx(settings.scratch, server_cpu, sendfile=True) as nginx,
            load.checked(requests, client_cpu, classd, nginx),
        ):
            ours, theirs = (partial(_trial, each, requests, settings.seconds, client_cpu) for each in (classd, nginx))
            return compare("whole jars", ours, "nginx, sendfile", theirs, settings.rounds)
