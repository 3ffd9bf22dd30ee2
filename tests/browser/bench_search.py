"""Prints the delay from a keystroke to its results, and each view's longest task, with 75,000 entries."""

import contextlib
import statistics
import time

from harness.console import Console
from support.archives import jar
from support.case import Site
from support.classfile import classes
from support.publishing import ADMIN, Publisher

JARS, CLASSES = 75, 1000
QUERIES = ("org.lib42.part7.Service", "service999", "absent")
VIEWS = ("", "loader?name=app", "classes?path=org/lib7/part3/", "classes?q=s", "findings", "history", "diff",
         "resolve?name=org.lib74.part0.Service0", "activity", "publish")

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


def library(number):
    return jar(classes("", *(f"org.lib{number}.part{index % 10}.Service{index}" for index in range(CLASSES))))


def answer_time(server, query):
    start = time.perf_counter()
    server.api(f"namespaces/shop/search?q={query}")
    return (time.perf_counter() - start) * 1000


def main():
    with contextlib.ExitStack() as cleanup:
        server = Site(cleanup.callback).serve("--data", "data", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        jars = {f"lib{number}.jar": library(number) for number in range(JARS)}
        Publisher(server).publish(jars["lib0.jar"], "lib0.jar")
        Publisher(server).publish_all(jars)
        page = Console(server.url)
        delays = []
        for query in QUERIES:
            page.leave()
            page.open("ns/shop/classes")
            page.browser.script(WATCH_KEYS)
            for key in query:
                page.press(key)
            delays += page.browser.script("return delays")
        print(f"search, {len(delays)} keys: median {statistics.median(delays):.0f} ms, worst {max(delays):.0f} ms")
        answers = [answer_time(server, query[:end]) for query in QUERIES for end in range(1, len(query) + 1)]
        print(f"of which the server: median {statistics.median(answers):.0f} ms, worst {max(answers):.0f} ms")
        page.browser.script(WATCH_TASKS)
        for route in ("", *(f"ns/shop/{view}" for view in VIEWS)):
            page.open(route)
            tasks = page.browser.script("return tasks.splice(0)")
            print(f"#/{route:50} longest task: {f'{max(tasks):.0f}' if tasks else 'under 50'} ms")


if __name__ == "__main__":
    main()
