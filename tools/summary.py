"""Prints each stage's time, the slowest tests and the totals. Usage: summary.py FOLDER

./dev leaves NAME.stage there for each stage, and ctest's NAME.xml for one that runs tests. The totals count ctest's
tests, the checks of ./dev lint, and any other stage that failed.
"""

import sys
from collections import Counter, namedtuple
from pathlib import Path
from xml.etree import ElementTree

SLOWEST = 20

Stage = namedtuple("Stage", "end name seconds processor_seconds passed tests")
Test = namedtuple("Test", "seconds name passed")


def read_tests(report):
    if not report.exists():
        return []
    suite = report.stem.removeprefix("test ")
    return [Test(float(case.get("time")), f"{suite}: {case.get('name')}", case.get("status") == "run")
            for case in ElementTree.parse(report).iter("testcase")]


def read_stage(record):
    real, user, system, status = map(int, record.read_text().split()[-4:])
    return Stage(record.stat().st_mtime, record.stem, real, user + system, status == 0,
                 read_tests(record.with_suffix(".xml")))


def elapsed(stages):
    """The seconds in which any stage ran. Stages may overlap."""
    total = reached = 0
    for start, end in sorted((stage.end - stage.seconds, stage.end) for stage in stages):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return round(total)


def outcomes(stage):
    """Pairs of a name and whether it passed."""
    yield from ((test.name, test.passed) for test in stage.tests)
    if stage.name.startswith("lint ") or not stage.passed and all(test.passed for test in stage.tests):
        yield stage.name, stage.passed


def main(folder):
    stages = sorted(map(read_stage, Path(folder).glob("*.stage")))
    print("\nSeconds    CPU  Stage")
    for stage in stages:
        print(f"{stage.seconds:7}{stage.processor_seconds:7}  {stage.name}")
    print(f"{elapsed(stages):7}{sum(stage.processor_seconds for stage in stages):7}  in all")

    print("\nSeconds  Slowest tests, of which several run at once")
    for test in sorted((test for stage in stages for test in stage.tests), reverse=True)[:SLOWEST]:
        print(f"{test.seconds:7.0f}  {test.name}")

    print()
    results = [outcome for stage in stages for outcome in outcomes(stage)]
    for name, passed in results:
        if not passed:
            print("FAILED:", name)
    counts = Counter(passed for _, passed in results)
    print(f"{counts[True]} passed, {counts[False]} failed")
    sys.exit(1 if counts[False] or not counts[True] else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
