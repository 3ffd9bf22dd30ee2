"""The console's search and views in Chromium with 75,000 entries, against 1,000."""
import contextlib
import statistics
import time
from functools import partial

from benchmark import BenchError, Comparison, Metric, Settings, compare
from harness.console import Console
from support.archives import jar
from support.case import Site
from support.classfile import classes
from support.publishing import ADMIN, Publisher
from support.server import Server

ROUNDS = 3
JARS, CLASSES = 75, 1000
COMMON = 42  # the library that both servers have
QUERIES = {f"org.lib{COMMON}.part7.Service": True, "service999": True, "absent": False}  # and whether each matches
VIEWS = ("", "loader?name=app", "classes?path=org/lib7/part3/", "classes?q=s", "findings", "history", "diff",
         "resolve?name=org.lib74.part0.Service0", "activity", "publish",
         "diagnose?q=java.lang.NoClassDefFoundError:+org/lib74/part0/Absent")

KEY = Metric("key to results, median", "ms")
WORST_KEY = Metric("key to results, worst", "ms")
ANSWER = Metric("server's answer, median", "ms")
WORST_ANSWER = Metric("server's answer, worst", "ms")

WATCH_TASKS = """window.tasks = [];
new PerformanceObserver((list) => tasks.push(...list.getEntries().map((task) => task.duration)))
    .observe({type: "longtask"});"""

# From the key to the end of the frame that shows its results.
WATCH_KEYS = """window.delays = [];
const results = document.querySelector(".results");
let pressed;
addEventListener("keydown", (event) => { pressed = event.timeStamp; });
new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - pressed))))
    .observe(results, {childList: true});"""


def _library(number: int) -> bytes:
    return jar(classes("", *(f"org.lib{number}.part{index % 10}.Service{index}" for index in range(CLASSES))))


def _serve(site: Site, numbers: range | list[int]) -> Server:
    """With two snapshots, so that the history and the diff have something to show."""
    server = site.serve("--data", "data", env={"CLASSD_ADMIN_TOKEN": ADMIN})
    Publisher(server).publish(_library(0), "lib0.jar")
    Publisher(server).publish_all({f"lib{number}.jar": _library(number) for number in numbers})
    return server


def _answer_time(server: Server, query: str) -> float:
    began = time.perf_counter()
    server.api(f"namespaces/shop/search?q={query}")
    return (time.perf_counter() - began) * 1e3


def _trial(server: Server) -> dict[Metric, float]:
    page, delays = Console(server.url), []
    for query, matches in QUERIES.items():
        page.leave()
        page.open("ns/shop/classes")
        page.browser.script(WATCH_KEYS)
        for key in query:
            page.press(key)
        page.wait(lambda: page.browser.script("return delays.length") >= len(query), "results for every key")
        delays += page.browser.script("return delays")
        if ("Service" in (shown := page.text(".results"))) != matches:
            raise BenchError(f"a search for {query} shows {shown[:200]!r}")
    server.disconnect()  # The server closes a connection that has been idle for a minute.
    answers = [_answer_time(server, query[:end]) for query in QUERIES for end in range(1, len(query) + 1)]
    return {KEY: statistics.median(delays), WORST_KEY: max(delays),
            ANSWER: statistics.median(answers), WORST_ANSWER: max(answers)}


def _report_views(server: Server) -> None:
    page = Console(server.url)
    page.leave()
    page.open("ns/shop/classes")
    page.browser.script(WATCH_TASKS)
    for route in ("", *(f"ns/shop/{view}" for view in VIEWS)):
        page.open(route)
        tasks = page.browser.script("return tasks.splice(0)")
        print(f"#/{route:50} longest task: {f'{max(tasks):.0f}' if tasks else 'under 50'} ms")
    page.leave()


def run(settings: Settings) -> list[Comparison]:
    with contextlib.ExitStack() as cleanup:
        large, small = (_serve(Site(cleanup.callback), numbers) for numbers in (range(JARS), [COMMON]))
        comparisons = compare(f"{JARS * CLASSES:,} entries", partial(_trial, large),
                              f"{CLASSES:,}", partial(_trial, small), settings.rounds)
        _report_views(large)
    return comparisons
