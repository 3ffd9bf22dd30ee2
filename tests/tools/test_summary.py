"""What CI says in the end, from real stages and a real ctest."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[2] / "tools"
CTEST = 'stage "test release" ctest --timeout 2 --output-junit "$PWD/$TIMES/test release.xml"'


class Summary(unittest.TestCase):
    def summary(self, stages, **tests):
        """The exit status and the lines, after these stages. tests holds the commands of ctest's tests."""
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "CTestTestfile.cmake").write_text(
                "".join(f"add_test({name} {command})\n" for name, command in tests.items()))
            subprocess.run(["bash", "-c", "\n".join(['source "$0"', *stages]), TOOLS / "common.sh"], cwd=folder,
                           capture_output=True, timeout=60)
            done = subprocess.run([sys.executable, TOOLS / "summary.py", "build/times"], cwd=folder,
                                  capture_output=True, text=True, timeout=60)
        self.assertEqual(done.stderr, "")
        return done.returncode, done.stdout.splitlines()

    def test_it_counts_tests_and_lint_checks_and_lists_them_with_the_stages(self):
        status, lines = self.summary(['stage "lint c" true', 'stage "build release" true', CTEST], a="true", b="true")
        self.assertEqual((status, lines[-1]), (0, "3 passed, 0 failed"))
        for name in ("lint c", "build release", "test release", "release: a", "release: b"):
            self.assertRegex("\n".join(lines), rf"\d  {name}\n")

    def test_a_test_that_fails_hangs_or_cannot_start_is_a_failure(self):
        for command in ("false", "sleep 50", "./absent"):
            with self.subTest(command):
                status, lines = self.summary([CTEST], good="true", bad=command)
                self.assertEqual((status, lines[-2:]), (1, ["FAILED: release: bad", "1 passed, 1 failed"]))

    def test_a_stage_that_fails_or_dies_is_a_failure(self):
        for name, command in (("lint c", "false"), ("build asan", "false"), ("install for lint", "die no apt")):
            with self.subTest(name):
                status, lines = self.summary([f'stage "{name}" {command}', CTEST], good="true")
                self.assertEqual((status, lines[-2:]), (1, [f"FAILED: {name}", "1 passed, 1 failed"]))

    def test_a_stage_that_is_cut_off_is_a_failure(self):
        status, lines = self.summary([CTEST, 'stage "build asan" kill -KILL $$'], good="true")
        self.assertEqual((status, lines[-2:]), (1, ["FAILED: build asan", "1 passed, 1 failed"]))

    def test_stages_that_overlap_count_once_in_the_total(self):
        records = [f"echo {seconds} 1 0 0 >$TIMES/{name}.stage; touch -d @{end} $TIMES/{name}.stage"
                   for name, seconds, end in (("a", 10, 110), ("b", 3, 105), ("c", 10, 115), ("d", 2, 200))]
        self.assertIn("     17      4  in all", self.summary(["mkdir -p $TIMES", *records])[1])

    def test_a_run_of_nothing_fails(self):
        status, lines = self.summary(['stage "build release" true'])
        self.assertEqual((status, lines[-1]), (1, "0 passed, 0 failed"))
