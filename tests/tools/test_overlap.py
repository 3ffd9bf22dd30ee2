"""./dev test runs each build, suite and lint check once, and fails if any does. Stand-ins do the work."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SUITES = ("release", "deploy", "newest", "fuzz", "asan", "tsan")
CHECKS = ("includes", "javascript", "shell", "python", "java", "c")

STAND_INS = """
work() {
    echo "did $*"
    [[ $* != "$DYING" ]] || kill -KILL "$self"
    [[ $* != "$FAILING" ]]
}
chrt() { :; } # The real one would have the stand-ins wait for the other tests to leave a core idle.
provide_for() { work install; }
provide_linters() { work install linters; }
provide_node_modules() { work install modules; }
build_suite() { work build "$1" && touch "built-$1"; }
run_suite() { [[ -e built-$1 ]] && work test "$1"; }
""" + "".join(f"lint_{check}() {{ work lint {check}; }}\n" for check in CHECKS)

EVERYTHING = ["install", "install linters", "install modules",
              *(f"{verb} {suite}" for suite in SUITES for verb in ("build", "test")),
              *(f"lint {check}" for check in CHECKS)]


def dev_test(*words, failing="", dying=""):
    """The status, and what was done in the order of the output."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "tools", Path(folder, "tools"))
        with open(Path(folder, "tools/overlap.sh"), "a") as file:
            file.write(STAND_INS)
        done = subprocess.run([shutil.copy(ROOT / "dev", folder), "test", *words], stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, env={**os.environ, "FAILING": failing, "DYING": dying},
                              text=True, timeout=60)
    return done.returncode, [line[4:] for line in done.stdout.splitlines() if line.startswith("did ")]


class Overlap(unittest.TestCase):
    def test_each_suite_runs_after_its_build_and_every_output_is_shown(self):
        self.assertEqual(dev_test("all"), (0, EVERYTHING))
        self.assertEqual(dev_test(), (0, ["install", "build release", "test release"]))
        self.assertEqual(dev_test("tsan", "fuzz"),
                         (0, ["install", "build tsan", "test tsan", "build fuzz", "test fuzz"]))

    def test_a_failure_fails_the_whole_and_stops_only_what_depends_on_it(self):
        self.assertEqual(dev_test("all", failing="install"), (1, ["install"]))
        for suite in ("release", "fuzz"):
            self.assertEqual(dev_test("all", failing=f"build {suite}"),
                             (1, [step for step in EVERYTHING if step != f"test {suite}"]))
        for failing in ("test deploy", "lint shell"):
            self.assertEqual(dev_test("all", failing=failing), (1, EVERYTHING))

    def test_work_that_is_cut_off_is_a_failure(self):
        self.assertEqual(dev_test("all", dying="lint c")[0], 1)
