"""Runs the classd under test: a command to its end, or a server on a free loopback port."""

import contextlib
import os
import re
import signal
import subprocess
import time
from urllib.parse import urlencode

from .client import Client, free_port
from .paths import classd_binary, scratch_dir

TIMEOUT = 60
# Under a sanitizer and beside other tests, a command that reads a whole JDK can take a minute.
COMMAND_TIMEOUT = 300
# By default the server closes a connection that has been idle for twice as long.
LONGEST_IDLE = 30
FREE_PORT = object()
SANITIZER_REPORT = re.compile(r"\w+Sanitizer|: runtime error: ")


def wait_until(condition, what, timeout=TIMEOUT):
    """Polls until condition() is true, and returns its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up after {timeout} s waiting for {what}")
        time.sleep(0.005)
    return value


def _environment(changes):
    env = {key: value for key, value in os.environ.items() if not key.startswith("CLASSD_")}
    return {**env, **{key: str(value) for key, value in (changes or {}).items()}}


def _check_for_sanitizer_report(stderr):
    if SANITIZER_REPORT.search(stderr):
        raise AssertionError(f"classd printed a sanitizer report:\n{stderr}")


def run_classd(*args, cwd=None, env=None, binary=None):
    """Runs a command that ends by itself. A crash or a sanitizer report fails the test."""
    done = subprocess.run([binary or classd_binary(), *map(str, args)], stdin=subprocess.DEVNULL, capture_output=True,
                          encoding="utf-8", errors="replace", cwd=cwd, env=_environment(env), timeout=COMMAND_TIMEOUT)
    _check_for_sanitizer_report(done.stderr)
    if done.returncode < 0:
        raise AssertionError(f"classd died of signal {-done.returncode}:\n{done.stderr}")
    return done


class DidNotStart(AssertionError):
    """The server exited before it listened."""

    def __init__(self, status, stderr):
        super().__init__(f"classd serve exited with {status}:\n{stderr}")
        self.status = status
        self.stderr = stderr


class Server:
    """`classd serve ARGS`, ready to answer. listen=None leaves the address to a variable or a file.

    limits holds resource limits by prlimit's names, such as {"nofile": 256}. binary is another classd than the one
    under test.
    """

    def __init__(self, *args, cwd=None, env=None, listen=FREE_PORT, tls=None, limits=None, binary=None):
        self._tls = tls
        self._logs = scratch_dir()
        self.tmpdir = self._logs / "tmp"
        self.tmpdir.mkdir()
        self._client = None
        self._last_request = 0
        self._ended = False
        if listen is FREE_PORT:
            listen = f"127.0.0.1:{free_port()}"
        command = [binary or classd_binary(), "serve", *(["--listen", listen] if listen else []), *map(str, args)]
        if limits:
            command = ["prlimit", *(f"--{name}={value}" for name, value in limits.items()), *command]
        with open(self._logs / "stdout", "wb") as stdout, open(self._logs / "stderr", "wb") as stderr:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, cwd=cwd,
                                            env=_environment({"TMPDIR": self.tmpdir, **(env or {})}))
        try:
            listening = wait_until(self._listening, "the server to listen")
        except BaseException:
            self.kill()
            raise
        self.url, self.port = listening[1], int(listening[2])

    def _listening(self):
        if self.process.poll() is not None:
            _check_for_sanitizer_report(self.stderr)
            raise DidNotStart(self.process.returncode, self.stderr)
        return re.search(r"^Listening on (https?://\S+:(\d+))\n", self.stdout, re.MULTILINE)

    @property
    def stdout(self):
        return (self._logs / "stdout").read_text("utf-8", "replace")

    @property
    def stderr(self):
        return (self._logs / "stderr").read_text("utf-8", "replace")

    @property
    def warnings(self):
        return [line for line in self.stderr.splitlines() if line.startswith("warning: ")]

    def resident_bytes(self):
        """The server's own memory, without the files that it maps."""
        with open(f"/proc/{self.process.pid}/status") as status:
            return int(re.search(r"RssAnon:\s+(\d+) kB", status.read())[1]) * 1024

    def connect(self):
        """A connection of the caller's own."""
        return Client(self.port, self._tls)

    def request(self, method, path, headers=None, body=None):
        if time.monotonic() - self._last_request > LONGEST_IDLE:
            self.disconnect()
        self._last_request = time.monotonic()
        self._client = self._client or self.connect()
        try:
            try:
                return self._client.request(method, path, headers, body)
            except BaseException:
                self.disconnect()
                raise
        except ConnectionError as error:
            raise AssertionError(f"{method} {path[:200]} got no answer; the log:\n{self.stderr}") from error

    def get(self, path, headers=None):
        return self.request("GET", path, headers)

    def head(self, path, headers=None):
        return self.request("HEAD", path, headers)

    def api(self, path):
        """The JSON at /api/v1/PATH, which must answer 200."""
        reply = self.get("/api/v1/" + path)
        if reply.status != 200:
            raise AssertionError(f"/api/v1/{path} answered {reply.status}: {reply.body!r}")
        return reply.json()

    def snapshot(self, namespace="default"):
        return self.api(f"namespaces/{namespace}")["snapshot"]

    def loaders(self, namespace="default"):
        return {loader["name"]: loader for loader in self.api(f"namespaces/{namespace}")["loaders"]}

    def source_names(self, loader="app", namespace="default"):
        return [source["name"] for source in self.loaders(namespace)[loader]["sources"]]

    def explain(self, loader="app", namespace="default", **query):
        return self.api(f"namespaces/{namespace}/loaders/{loader}/explain?{urlencode(query)}")

    def reload(self):
        """Sends SIGHUP, waits for the reload to end, and returns what was logged meanwhile."""
        start = len(self.stderr)
        self.process.send_signal(signal.SIGHUP)
        wait_until(lambda: "reload is over" in self.stderr[start:], "the reload to end")
        return self.stderr[start:]

    @contextlib.contextmanager
    def paused(self):
        """Holds the server still, as a busy machine would, so that it finds several events at once."""
        self.process.send_signal(signal.SIGSTOP)
        try:
            os.waitid(os.P_PID, self.process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
            yield
        finally:
            self.process.send_signal(signal.SIGCONT)

    def disconnect(self):
        """Closes the connection that request() keeps."""
        if self._client:
            self._client.close()
            self._client = None

    def stop(self):
        """Sends SIGTERM, and fails unless the server then exits cleanly. A second call does nothing."""
        if not self._ended:
            self.disconnect()
            self.process.send_signal(signal.SIGTERM)
            self.wait()

    def wait(self):
        """Fails unless the server, already told to stop, exits cleanly."""
        try:
            status = self.process.wait(TIMEOUT)
        finally:
            self.kill()
        _check_for_sanitizer_report(self.stderr)
        if status != 0:
            raise AssertionError(f"classd serve exited with {status}:\n{self.stderr}")

    def crash(self):
        """Sends SIGKILL, and fails if the server had ended or reported a fault before that."""
        self.kill()
        _check_for_sanitizer_report(self.stderr)
        if self.process.returncode != -signal.SIGKILL:
            raise AssertionError(f"classd serve had exited with {self.process.returncode}:\n{self.stderr}")

    def kill(self):
        self._ended = True
        self.disconnect()
        self.process.kill()
        self.process.wait()
