"""A publish and a pin in a namespace with 30,000 entries in its log, against 300."""
import contextlib
import itertools
import json
import statistics
import time
from collections.abc import Callable
from functools import partial

from benchmark import BenchError, Comparison, Metric, Settings, compare
from support.case import Site
from support.origins import long_history
from support.publishing import ADMIN, Publisher, release, sha256

ROUNDS = 41
LONG, SHORT = 30_000, 300
CHANGES = 16  # of each kind in a round; eight rounds fill a page of the log

PUBLISH = Metric("publish", "ms", at_most=1.25)
PIN = Metric("pin", "ms", at_most=1.25)

_marks = itertools.count()


def _namespace(site: Site, length: int) -> Publisher:
    """Each entry has a snapshot of its own. No change reads the old ones, so their blobs are left out."""
    serve = partial(site.serve, "--data", "data", env={"CLASSD_ADMIN_TOKEN": ADMIN})
    server = serve()
    snapshots = [*(sha256(str(number)) for number in range(length - 1)), Publisher(server).publish(release("first"))]
    server.stop()
    site.write("data/namespaces/shop/record.json", json.dumps(long_history(snapshots, length)))
    shop = Publisher(serve())
    shop.publish(release("second"))
    if len(shop.history()) != length + 1:
        raise BenchError(f"the history does not have {length + 1} entries")
    return shop


def _milliseconds(change: Callable[[], object]) -> float:
    began = time.perf_counter()
    change()
    return (time.perf_counter() - began) * 1e3


def _trial(shop: Publisher) -> dict[Metric, float]:
    publishes, pins = [], []
    for _ in range(CHANGES):
        publishes.append(_milliseconds(partial(shop.publish, release(str(next(_marks))))))
        pins.append(_milliseconds(partial(shop.call, "PUT", "/pins/stable")))
    return {PUBLISH: statistics.median(publishes), PIN: statistics.median(pins)}


def run(settings: Settings) -> list[Comparison]:
    with contextlib.ExitStack() as cleanup:
        long, short = (_namespace(Site(cleanup.callback), length) for length in (LONG, SHORT))
        return compare(f"{LONG:,} entries", partial(_trial, long), f"{SHORT:,}", partial(_trial, short),
                       settings.rounds)
