"""Follows a page of the manual as its reader would: types each block of commands, and compares what it prints."""

import os
import re
import shlex
import signal
import subprocess
from collections import namedtuple

from support import jdks
from support.server import wait_until

Step = namedtuple("Step", "commands output")

BUILD_SECONDS = 900
LEFT_OUT = "…"
ID = r"[0-9a-f]{12}(?:[0-9a-f]{52})?"
TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ"
VERSION = r"(?<![\d.])\d+\.\d+\.\d+(?![\d.])"
# What a page may show otherwise than a run prints it, and what must stand there in the run.
VARYING = {ID: f"({ID})", TIME: TIME, VERSION: r"[\d.]+", r"[ \t]+": r"[ \t]+", rf"{LEFT_OUT}\n?": r"(?s:.*?)"}


def steps(markdown):
    """Each sh block, with the text block that follows it. Commands without one must print nothing."""
    found = [Step(*blocks) for blocks in
             re.findall(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", markdown, re.DOTALL | re.MULTILINE)]
    if 2 * sum(1 + bool(step.output) for step in found) != markdown.count("```"):
        raise AssertionError("the page has a block that is neither commands nor their output, so nothing tests it")
    return found


def pattern(output):
    """Matches a run's output, with a group for each id."""
    pieces = re.split(f"({'|'.join(VARYING)})", output)
    return "".join(next((VARYING[shown] for shown in VARYING if re.fullmatch(shown, piece)), re.escape(piece))
                   for piece in pieces)


class Terminal:
    """One bash, whose variables, folder and jobs last from step to step. It has a home of its own."""

    def __init__(self, case, cwd, name):
        self._case, self._ids, self._seen = case, {}, 0
        self._folder = case.site.folder / name
        self._folder.mkdir()
        self._screen, self._failures, self._prompt = (self._folder / file for file in ("screen", "failures", "prompt"))
        self._failures.touch()
        variables = {key: value for key, value in jdks.environment().items()
                     if not key.startswith(("CLASSD_", "XDG_")) and not key.lower().endswith("_proxy")}
        with open(self._screen, "ab") as screen:
            self._shell = subprocess.Popen(["bash"], cwd=cwd, env={**variables, "HOME": str(self._folder)}, bufsize=0,
                                           stdin=subprocess.PIPE, stdout=screen, stderr=screen, start_new_session=True)
        case.addCleanup(self._close)
        self._type(f"""trap 'echo "$BASH_COMMAND" >>"{self._failures}"' ERR""")

    @property
    def failures(self):
        """The commands that have ended with another status than 0."""
        return self._failures.read_text().splitlines()

    def run(self, step):
        self._enter(step.commands)
        wait_until(self._prompt.exists, f"the end of {step.commands}", BUILD_SECONDS)
        if " &\n" in step.commands:  # A job in the background prints after the prompt.
            wait_until(lambda: self._match(step), f"{step.output}from {step.commands}")
        self._compare(step)

    def start(self, step):
        """For a command that keeps the terminal."""
        self._enter(step.commands)
        wait_until(lambda: self._match(step) or self._prompt.exists(), f"{step.output}from {step.commands}",
                   BUILD_SECONDS)
        self._compare(step)

    def _type(self, line):
        self._shell.stdin.write(line.encode() + b"\n")

    def _enter(self, commands):
        self._prompt.unlink(missing_ok=True)
        self._seen = self._screen.stat().st_size
        # By eval, an open quote fails at once. The final ":" keeps eval itself out of the failures.
        script = shlex.quote(commands + ":")
        self._type(f'eval {script} </dev/null; : >"{self._prompt}"')

    def _printed(self):
        return self._screen.read_bytes()[self._seen:].decode(errors="replace")

    def _match(self, step):
        return re.fullmatch(pattern(step.output), self._printed())

    def _compare(self, step):
        match = self._match(step)
        report = f"\n{step.commands}\nThe page shows:\n{step.output}\nIt printed:\n{self._printed()[-4000:]}"
        self._case.assertTrue(match, report)
        for shown, printed in zip(re.findall(ID, step.output), match.groups(), strict=True):
            self._case.assertEqual((len(printed), printed[:12]),
                                   (len(shown), self._ids.setdefault(shown[:12], printed[:12])), report)

    def _close(self):
        with self._shell:
            os.killpg(self._shell.pid, signal.SIGKILL)
