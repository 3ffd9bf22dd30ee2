"""The manual page, held against the help that classd prints."""

import re
import unittest

from harness.tools import run
from support.paths import ROOT
from support.server import run_classd

PAGE = ROOT / "packaging/classd.1"


def commands():
    return re.findall(r"^  (\w+)  ", run_classd("--help").stdout, re.MULTILINE)


def options(text, indent):
    """Each option that begins a line, with the name of its value."""
    return re.findall(rf"^ {{{indent}}}(--[a-z-]+(?: [A-Z][A-Z:,]*(?= |$))?)", text, re.MULTILINE)


class Manual(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        # Lines too long to wrap, and an indent that no option is short enough to share a line with its text in.
        cls.page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=1000n", "-rIN=4n", PAGE)
        body = re.search(r"^COMMANDS\n(.*?)^\S", cls.page.stdout, re.MULTILINE | re.DOTALL)[1]
        cls.sections = {text.split()[1]: text for text in re.split(r"^   (?=classd )", body, flags=re.MULTILINE)[1:]}

    def test_groff_has_no_warning(self):
        self.assertEqual(self.page.stderr, "")

    def test_it_has_every_command_and_no_other(self):
        self.assertIn("serve", commands())
        self.assertEqual(list(self.sections), commands())

    def test_each_command_has_its_usage_and_exactly_its_options(self):
        for command in commands():
            with self.subTest(command):
                printed, section = run_classd(command, "--help").stdout, self.sections[command]
                self.assertEqual("Usage: " + section.splitlines()[0], printed.splitlines()[0])
                expected, found = options(printed, 2), options(section, 4)
                self.assertEqual(bool(expected), "[OPTION]" in printed)
                self.assertCountEqual(found, expected)

    def test_it_has_the_defaults_of_serve(self):
        defaults = re.findall(r"^  (--\S+).*default (\d\S*?);?(?: |$)", run_classd("serve", "--help").stdout,
                              re.MULTILINE)
        self.assertTrue(defaults)
        for option, value in defaults:
            self.assertRegex(self.sections["serve"], rf"\n    {option} .*\n.*default is {re.escape(value)}[.;]")
