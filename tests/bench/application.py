"""A real application from tests/workloads, started from disk, by either client or by a stock loader."""
import contextlib
import os
import secrets
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

import servers
from benchmark import BenchError, Metric
from support import jdks, workloads

TIME = Metric("time to exit", "ms")

TOKEN = secrets.token_hex()  # The admin token of serve_published.

Command = list[str | Path]


@dataclass
class Application:
    """A workload, and the ways to start it. The JVM runs with its defaults, as a user's does."""

    workload: workloads.Workload
    folder: Path
    classd: Path
    jdk: jdks.Jdk = field(default_factory=jdks.default)
    expected: str | None = None

    def execute(self, command: Command, stdin: int = subprocess.DEVNULL) -> tuple[str, float]:
        """Returns the output and the milliseconds."""
        began = time.perf_counter()
        done = subprocess.run(command, cwd=self.workload.work, env=jdks.environment(), stdin=stdin,
                              capture_output=True, text=True, timeout=jdks.TIMEOUT)
        elapsed = time.perf_counter() - began
        if done.returncode != 0 or "classd: " in done.stderr:
            raise BenchError(f"{self.workload.name} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout, elapsed * 1e3

    def timed(self, command: Command, stdin: int = subprocess.DEVNULL) -> dict[Metric, float]:
        """Adds the workload's arguments. Every run must print what the first did."""
        output, milliseconds = self.execute([*command, *self.workload.args], stdin)
        self.expected = output if self.expected is None else self.expected
        if output != self.expected:
            raise BenchError(f"{self.workload.name} printed {output!r}, not {self.expected!r}")
        return {TIME: milliseconds}

    def _java(self, *words: str | Path) -> Command:
        return [self.jdk.tool("java"), *self.workload.options(), *words]

    def _from(self, cache: str, port: int) -> Command:
        return ["--cache", self.folder / cache, f"{servers.url(port)}/ns/default"]

    def local(self) -> Command:
        return self._java("-cp", ":".join(self.workload.class_path), self.workload.main)

    def _client(self, command: str, java: str | None) -> Command:
        return [self.classd, command, "--java", java or self.jdk.tool("java"),
                *(f"-J{option}" for option in self.workload.options())]

    def run(self, cache: str, port: int, *flags: str | Path, java: str | None = None) -> Command:
        return [*self._client("run", java), *flags, *self._from(cache, port)]

    def _as_publisher(self, command: Command) -> str:
        """Returns its stderr."""
        done = subprocess.run(command, cwd=self.workload.work, env={**jdks.environment(), "CLASSD_TOKEN": TOKEN},
                              stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=jdks.TIMEOUT)
        if done.returncode != 0:
            raise BenchError(f"{command[1]} of {self.workload.name} exited with {done.returncode}:\n{done.stderr}")
        return done.stderr

    def publish(self, port: int, *words: str | Path) -> None:
        self._as_publisher([self.classd, "publish", f"{servers.url(port)}/ns/default", "--main", self.workload.main,
                            *words])

    def train(self, cache: str, port: int) -> None:
        said = self._as_publisher([*self._client("train", None), *self._from(cache, port), *self.workload.args])
        if said.count("classd: ") != 1:
            raise BenchError(f"training {self.workload.name} gave a warning:\n{said}")

    def launcher(self, cache: str, port: int, *flags: str | Path, options: tuple[str, ...] = ()) -> Command:
        return self._java(*options, "-jar", self.classd.with_name("classd-launcher.jar"), *flags,
                          *self._from(cache, port))

    def stock(self, *urls: str) -> Command:
        return self._java("-cp", workloads.launch_classes(), "Launch", ",".join(urls), self.workload.main)

    def serve(self, *flags: str, cpu: int | None = None) -> contextlib.AbstractContextManager[servers.Server]:
        arguments = ["--main", self.workload.main, *flags, *self.workload.class_path]
        return servers.classd(self.classd, arguments, self.folder, cpu)

    def serve_published(self, data: str, *flags: str, cpu: int | None = None
                        ) -> contextlib.AbstractContextManager[servers.Server]:
        """A server on that data folder, for publish and train."""
        os.environ["CLASSD_ADMIN_TOKEN"] = TOKEN
        return servers.classd(self.classd, ["--data", str(self.folder / data), *flags], self.folder, cpu)

    def copy_for_nginx(self, server: servers.Server) -> list[str]:
        """Copies the jars into www/, and returns their paths in search order."""
        jars = {"/" + path.rpartition("/")[2]: data for path, data in servers.jars(server).items()}
        servers.lay_out(self.folder, jars)
        return list(jars)

    def prepare(self) -> tuple[Path, list[str]]:
        """Learns the right output, records a start-up list, and copies the jars into www/ for nginx.

        Returns the list's file, and the jars' paths in search order.
        """
        self.timed(self.local())
        startup = self.folder / "startup.txt"
        with self.serve() as server:
            self.timed(self.launcher("recording", server.port, "--lazy", "--record", startup))
            return startup, self.copy_for_nginx(server)
