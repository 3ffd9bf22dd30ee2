"""A real application from tests/workloads, started from disk, by the launcher or by a stock loader."""
import contextlib
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import servers
from benchmark import BenchError, Metric
from support import jdks, workloads

TIME = Metric("time to exit", "ms")


@dataclass
class Application:
    """A workload, and the ways to start it. The JVM runs with its defaults, as a user's does."""

    workload: workloads.Workload
    folder: Path
    classd: Path
    expected: str | None = None

    def java(self, *how: str | Path, stdin: int = subprocess.DEVNULL) -> str:
        done = subprocess.run([jdks.default().tool("java"), *self.workload.options(), *how], cwd=self.workload.folder,
                              env=jdks.environment(), stdin=stdin, capture_output=True, text=True,
                              timeout=jdks.TIMEOUT)
        if done.returncode != 0 or "classd: " in done.stderr:
            raise BenchError(f"{self.workload.name} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout

    def timed(self, *how: str | Path, stdin: int = subprocess.DEVNULL) -> dict[Metric, float]:
        began = time.perf_counter()
        output = self.java(*how, *self.workload.args, stdin=stdin)
        elapsed = time.perf_counter() - began
        self.expected = output if self.expected is None else self.expected
        if output != self.expected:
            raise BenchError(f"{self.workload.name} printed {output!r}, not {self.expected!r}")
        return {TIME: elapsed * 1e3}

    def local(self) -> dict[Metric, float]:
        return self.timed("-cp", ":".join(self.workload.class_path), self.workload.main)

    def launch(self, cache: str, port: int, *flags: str | Path) -> list[str | Path]:
        launcher = self.classd.with_name("classd-launcher.jar")
        return ["-jar", launcher, "--cache", self.folder / cache, *flags, f"{servers.url(port)}/ns/default"]

    def stock(self, *urls: str) -> list[str | Path]:
        return ["-cp", workloads.launch_classes(), "Launch", ",".join(urls), self.workload.main]

    def serve(self, *flags: str, cpu: int | None = None) -> contextlib.AbstractContextManager[servers.Server]:
        arguments = ["--main", self.workload.main, *flags, *self.workload.class_path]
        return servers.classd(self.classd, arguments, self.folder, cpu)

    def prepare(self) -> tuple[Path, list[str]]:
        """Learns the right output, records a start-up list, and copies the jars into www/ for nginx.

        Returns the list's file, and the jars' paths in search order.
        """
        self.local()
        startup = self.folder / "startup.txt"
        with self.serve() as server:
            self.timed(*self.launch("recording", server.port, "--record", startup))
            jars = {"/" + path.rpartition("/")[2]: data for path, data in servers.jars(server).items()}
        servers.lay_out(self.folder, jars)
        return startup, list(jars)
