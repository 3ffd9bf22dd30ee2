"""Reads, publishes, reloads and collection for ten minutes: no wrong byte, no failed request, no growth."""
import contextlib
import statistics
import time
from collections import Counter
from collections.abc import Sequence

import churn
import machine
from benchmark import BenchError, Comparison, Metric, Settings
from support.case import Site

ROUNDS = None
QUARTER_SAMPLES = 60
MOST_GROWTH = 1.05

MEMORY = Metric("RSS", "MB", at_most=MOST_GROWTH)
DESCRIPTORS = Metric("descriptors", "open", at_most=MOST_GROWTH)

WORK = ("entries", "jars", "misses", "pins", "publishes", "reloads", "collected blobs")


def growth(metric: Metric, samples: Sequence[float]) -> Comparison:
    """The median of the last quarter against that of the second. In the first, caches and tables are filling."""
    quarter = len(samples) // 4
    return Comparison("last quarter", metric, "second quarter", [statistics.median(samples[-quarter:])],
                      [statistics.median(samples[quarter:2 * quarter])])


def undone(counts: Counter[str]) -> list[str]:
    """The kinds of work that have not happened yet."""
    return [kind for kind in WORK if not counts[kind]]


def run(settings: Settings) -> list[Comparison]:
    print(f"{settings.duration} s; in each of two namespaces {len(churn.LIBRARIES) + 1} jars and a working set of "
          f"{churn.working_set_bytes() / 2**20:.0f} MiB; a cache of {churn.CACHE_MIB} MiB")
    memory, descriptors = [], []
    with contextlib.ExitStack() as cleanup:
        work = churn.Churn(Site(cleanup.callback))
        with work.running() as fault:
            began, count = time.monotonic(), 4 * QUARTER_SAMPLES
            for number in range(1, count + 1):
                if fault.wait(began + settings.duration * number / count - time.monotonic()):
                    break
                memory.append(machine.resident_mb(work.server.process.pid))
                descriptors.append(machine.descriptors(work.server.process.pid))
                if number % (count // 10) == 0:
                    print(f"{time.monotonic() - began:4.0f} s: {memory[-1]:.1f} MB, {descriptors[-1]} descriptors, "
                          f"{work.counts['entries']:,} entries read")
    if lacking := undone(work.counts):
        raise BenchError(f"the soak was too short to see any {', '.join(lacking)}")
    print("No wrong byte and no failed request in " +
          ", ".join(f"{work.counts[kind]:,} {kind}" for kind in (*WORK, "cache hits", "cache misses")))
    return [growth(MEMORY, memory), growth(DESCRIPTORS, descriptors)]
