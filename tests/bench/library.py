"""Time to ready, memory and descriptors over 300 of Debian's jars, against unzip -tq; and at ten times the size."""
import contextlib
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import quote

import debian_jars
import guava
import load
import machine
import servers
from benchmark import BenchError, Comparison, Metric, Settings, against_limit, interleave
from debian_jars import Jar

ROUNDS = 3
TIMES = 10
MOST_GROWTH = 11
CACHE_MIB = 8
MEMORY_LIMIT_MB = 40

READY = Metric("time to ready", "ms")
CPU = Metric("CPU until ready", "ms")  # tells the server's work from waiting for the disk
MEMORY = Metric("RSS less the cache", "MB")
DESCRIPTORS = Metric("peak descriptors", "open", at_most=1.1)

# The class view joins the copies of the first three, and refuses the last.
NOT_SERVED_AS_IS = re.compile(r"META-INF/services/|META-INF/spring\.(handlers|schemas)$|java/.*\.class$")


class Library:
    """Some jars, linked into one folder, and the ways to read them."""

    def __init__(self, jars: list[Jar], folder: Path, classd: Path) -> None:
        self.jars, self.folder, self.classd = jars, folder, classd
        self.data = folder / "data"
        (folder / "lib").mkdir(parents=True)
        for number, jar in enumerate(jars):
            (folder / "lib" / f"{number:05}-{jar.path.name}").symlink_to(jar.path)
        self.probe = next(iter(guava.cases(guava.classes())["hit"].bodies))

    def _serve(self, *flags: str) -> contextlib.AbstractContextManager[servers.Server]:
        return servers.classd(self.classd, [*flags, f"{self.folder}/lib/*"], self.folder)

    def _search_order(self, server: servers.Server) -> list[Jar]:
        by_digest = {jar.sha256: jar for jar in self.jars}
        served = dict.fromkeys(source["sha256"] for source in servers.sources(server))
        if served.keys() != by_digest.keys():
            raise BenchError(f"classd serves {len(served)} distinct jars, which are not the {len(by_digest)} given")
        return [by_digest[digest] for digest in served]

    def ready(self, *flags: str) -> dict[Metric, float]:
        """From the start of the process until it has answered for a class."""
        os.sync()  # This start shall not wait for the writes of an earlier one.
        began = time.perf_counter()
        with self._serve(*flags) as server:
            servers.get(server.port, self.probe)
            elapsed, spent = time.perf_counter() - began, machine.cpu_seconds(server.pid)
            self._search_order(server)
        return {READY: elapsed * 1e3, CPU: spent * 1e3}

    def first_with_data(self) -> dict[Metric, float]:
        """Leaves the folder for restart()."""
        shutil.rmtree(self.data, ignore_errors=True)
        return self.ready("--data", str(self.data))

    def restart(self) -> dict[Metric, float]:
        if not self.data.is_dir():
            raise BenchError("a restart needs the data folder of a first start")
        return self.ready("--data", str(self.data))

    def unzip(self) -> dict[Metric, float]:
        began = time.perf_counter()
        done = subprocess.run([machine.program("unzip"), "-tq", f"{self.folder}/lib/*"], capture_output=True,
                              text=True, stdin=subprocess.DEVNULL, timeout=servers.START_SECONDS)
        elapsed = time.perf_counter() - began
        if done.returncode or done.stdout.count("No errors detected") != len(self.jars):
            raise BenchError(f"unzip did not pass all {len(self.jars)} jars:\n{done.stdout[-1000:]}{done.stderr}")
        return {READY: elapsed * 1e3}

    def footprint(self) -> tuple[float, int]:
        """The memory beside the cache's budget after a read of every name, and the most descriptors during it."""
        with self._serve("--cache-size", f"{CACHE_MIB}M") as server, ThreadPoolExecutor(1) as pool:
            sizes: dict[str, int] = {}
            for jar in self._search_order(server):
                for name, size in jar.entries.items():
                    if not name.endswith("/") and not NOT_SERVED_AS_IS.match(name):
                        sizes.setdefault(f"/ns/default/app/{quote(name)}", size)
            idle = machine.resident_mb(server.pid)
            reading, peak = pool.submit(load.once, server, sizes, machine.two_cpus()[1]), 0
            while wait([reading], 0.02).not_done:
                peak = max(peak, machine.descriptors(server.pid))
            result, resident = reading.result(), machine.resident_mb(server.pid)
        print(f"{len(self.jars):,} jars, a cache of {CACHE_MIB} MiB: RSS of {idle:.1f} MB when ready, and "
              f"{resident:.1f} MB after {result.requests:,} names ({result.received_bytes / 1e6:,.0f} MB)")
        return resident - CACHE_MIB * 2**20 / 1e6, peak


# Each kind of start, with its bound against unzip. In a first round they run in this order.
STARTS = {
    "first start": (Library.ready, 0.25),
    "first start, --data": (Library.first_with_data, 0.25),
    "restart, --data": (Library.restart, 0.1),
}


def run(settings: Settings) -> list[Comparison]:
    jars = debian_jars.installed()
    copies = [debian_jars.copy(jar, number, settings.scratch) for number in range(1, TIMES) for jar in jars]
    small = Library(jars, settings.scratch / "small", settings.classd)
    large = Library(jars + copies, settings.scratch / "large", settings.classd)
    print(f"{debian_jars.summary(small.jars)}; {TIMES} times: {debian_jars.summary(large.jars)}")

    grown, trials = f"{TIMES} times", {"unzip": small.unzip}
    for prefix, library in (("", small), (f"{grown}, ", large)):
        trials |= {prefix + case: partial(start, library) for case, (start, _) in STARTS.items()}
    samples = interleave(trials, settings.rounds)
    (memory, descriptors), (large_memory, large_descriptors) = small.footprint(), large.footprint()

    return [
        *(Comparison(case, replace(READY, at_most=bound), "unzip -tq", samples[case][READY], samples["unzip"][READY])
          for case, (_, bound) in STARTS.items()),
        against_limit("after a pass", replace(MEMORY, at_most=1), [memory], MEMORY_LIMIT_MB),
        *(Comparison(f"{grown}, {case}", replace(metric, at_most=bound), "once", samples[f"{grown}, {case}"][metric],
                     samples[case][metric])
          for case in STARTS for metric, bound in ((READY, MOST_GROWTH), (CPU, None))),
        Comparison(f"{grown}, after a pass", replace(MEMORY, at_most=MOST_GROWTH), "once", [large_memory], [memory]),
        Comparison(f"{grown}, in a pass", DESCRIPTORS, "once", [large_descriptors], [descriptors]),
    ]
