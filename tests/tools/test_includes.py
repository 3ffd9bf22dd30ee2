"""The check of the direction of includes, on small trees with faults planted in them."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "tools/includes.py"
HEADERS = ("loader/base/text.h", "loader/store/blob.h", "loader/report/diff.h", "server/runtime/log.h",
           "server/routes/routes.h", "client/remote.h", "cli/command.h", "tests/unit/fixture.h")


class Includes(unittest.TestCase):
    def check(self, files, headers=HEADERS):
        """The exit status, and the complaints."""
        with tempfile.TemporaryDirectory() as root:
            for name, text in {**dict.fromkeys(headers, ""), **files}.items():
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_text(text)
            done = subprocess.run([sys.executable, CHECK, root], capture_output=True, text=True, timeout=60)
        return done.returncode, done.stderr.splitlines()

    def test_a_folder_may_include_itself_earlier_folders_and_the_system(self):
        self.assertEqual(self.check({
            "loader/store/blob.c": '#include "blob.h"\n#include "loader/base/text.h"\n#include <sys/stat.h>\n',
            "server/runtime/log.c": '#include "loader/report/diff.h"\n',
            "client/remote.c": '#include "loader/report/diff.h"\n',
            "cli/main.c": '#include "client/remote.h"\n#include "server/routes/routes.h"\n',
            "tests/unit/test_all.c": '#include "cli/command.h"\n'}), (0, []))

    def test_an_include_that_points_the_wrong_way_fails(self):
        for file, header in (("loader/base/text.c", "loader/store/blob.h"),
                             ("loader/report/diff.h", "server/runtime/log.h"),
                             ("server/runtime/log.c", "server/routes/routes.h"),
                             ("server/routes/routes.c", "client/remote.h"),
                             ("client/remote.c", "server/runtime/log.h"),
                             ("client/remote.c", "cli/command.h"),
                             ("cli/main.c", "tests/unit/fixture.h")):
            with self.subTest(file=file, header=header):
                self.assertEqual(self.check({file: f'#include <stdio.h>\n#include "{header}"\n'}),
                                 (1, [f"{file}:2: {Path(file).parent} may not include {header}"]))

    def test_another_spelling_hides_nothing(self):
        for line in ('#include "../store/blob.h"', "#include <loader/store/blob.h>",
                     ' #  include"loader/base/../store/blob.h"'):
            with self.subTest(line):
                self.assertEqual(self.check({"loader/base/text.c": line}),
                                 (1, ["loader/base/text.c:1: loader/base may not include loader/store/blob.h"]))

    def test_an_unknown_folder_fails(self):
        for file in ("loader/extra/new.c", "loader/base/deeper/new.h", "server/new.c", "plugins/new.c", "new.c"):
            with self.subTest(file):
                status, (complaint,) = self.check({file: ""})
                self.assertEqual(status, 1)
                self.assertIn(f"{file}: the folder {Path(file).parent} has no place in the order", complaint)

    def test_a_tree_without_c_fails(self):
        status, (complaint,) = self.check({}, headers=())
        self.assertEqual(status, 1)
        self.assertIn("has no C file", complaint)
