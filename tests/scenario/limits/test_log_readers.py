"""A log's reader may stop, or go away. That costs lines, which are counted, and nothing else."""

import fcntl
import json
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

from support.archives import Entry
from support.case import Scenario
from support.client import TIMEOUT, Client, answers, free_port
from support.metrics import metrics
from support.paths import classd_binary
from support.server import SANITIZER_REPORT, wait_until

# These make long lines, so that few requests make more than the 8 MiB that the server keeps at most.
AGENT, NAME = {"User-Agent": "x" * 12_000}, "\x7f" * 900


class Piped(Scenario):
    def start(self, *args, full=False, **streams):
        """Each stream that is named goes to one pipe of 4 KiB, which is read only by what the test starts."""
        reader, self.writer = (open(fd, mode, buffering=0) for fd, mode in zip(os.pipe(), ("rb", "wb")))
        self.reader = self.enterContext(reader)
        self.enterContext(self.writer)
        size = fcntl.fcntl(self.writer, fcntl.F_SETPIPE_SZ, 4096)
        self.writer.write(b"\n" * size * full)
        self.site.jar("shop.jar", [("a.txt", "a"), Entry(NAME, raw=b"\xff" * 9, size=9)])
        self.port = free_port()
        with open(self.site.write("log", ""), "wb") as log:
            self.process = subprocess.Popen(
                [classd_binary(), "serve", "--listen", str(self.port), "--data", "data", *args, "shop.jar"],
                cwd=self.site.folder, **{"stdout": log, "stderr": log, **dict.fromkeys(streams, self.writer)})
        self.addCleanup(self.process.wait)
        self.addCleanup(self.process.kill)
        wait_until(lambda: answers(self.port, "/healthz"), "the server to answer")
        self.client = self.enterContext(Client(self.port))

    @property
    def log(self):
        return (self.site.folder / "log").read_text()

    def get(self, path, headers=None):
        return self.client.request("GET", path, headers)

    def ask(self, count):
        for _ in range(count):
            self.assertServes(self.get("/ns/default/app/a.txt", AGENT), "a")

    def dropped(self, log="access"):
        return metrics(self)[f'classd_log_lines_dropped_total{{log="{log}"}}']

    def stop(self):
        self.process.terminate()
        self.assertEqual(self.process.wait(TIMEOUT), 0, self.log)
        self.assertNotRegex(self.log, SANITIZER_REPORT)

    def read_to_the_end(self, stream):
        """Stops the server, and only then begins to read."""
        self.writer.close()
        self.process.terminate()
        with ThreadPoolExecutor(1) as pool:
            text = pool.submit(stream.readall)
            try:
                self.assertEqual(self.process.wait(TIMEOUT), 0, self.log)
            finally:
                self.process.kill()
        return text.result().decode()


def requests_in(text):
    return sum(json.loads(line)["path"].endswith("a.txt") for line in text.splitlines() if line.startswith("{"))


class AccessLog(Piped):
    def test_a_pipe_that_nobody_reads_holds_up_no_request_no_reload_and_no_stop(self):
        self.start("--access-log", "-", stdout=True)
        self.ask(800)
        self.assertGreater(self.dropped(), 0)
        self.assertTrue(os.get_blocking(self.writer.fileno()), "other programs share the descriptor")
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: "reload is over" in self.log, "the reload")
        self.stop()
        self.assertMentions(self.log, "dropped", "stdout")

    def test_a_late_reader_gets_every_line_whole(self):
        self.start("--access-log", "-", stdout=True)
        self.ask(200)
        self.assertEqual(requests_in(self.read_to_the_end(self.reader)), 200)

    def test_every_line_is_written_or_counted(self):
        self.start("--access-log", "-", stdout=True)
        self.ask(800)
        written = requests_in(self.read_to_the_end(self.reader))
        self.assertEqual(written + sum(map(int, re.findall(r"(\d+) lines were dropped", self.log))), 800)

    def test_a_reader_may_go_away(self):
        self.start("--access-log", "-", stdout=True)
        self.reader.close()
        self.ask(5)
        wait_until(lambda: self.dropped() >= 5, "the lines to be counted")
        self.stop()
        self.assertEqual(self.log.count("cannot write to stdout"), 1)

    def test_a_fifo_needs_no_reader_at_the_start_or_at_a_reload(self):
        os.mkfifo(self.site.folder / "fifo")
        self.start("--access-log", "fifo")
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: "reload is over" in self.log, "the reload")
        self.ask(50)
        with open(self.site.folder / "fifo", "rb", buffering=0) as fifo:
            self.assertEqual(requests_in(self.read_to_the_end(fifo)), 50)


class Stderr(Piped):
    def test_a_pipe_that_is_full_from_the_start_holds_up_nothing(self):
        self.start(full=True, stdout=True, stderr=True)
        for _ in range(2500):
            self.assertEqual(self.get("/ns/default/app/" + "%7f" * len(NAME)).status, 500)
        self.assertGreater(self.dropped("stderr"), 0)
        self.ask(1)
        self.stop()
