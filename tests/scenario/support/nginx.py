"""A real nginx with docker/nginx.conf, changed only in its addresses and its folder."""

import shutil
import subprocess

from .client import Client, answers, free_port
from .paths import ROOT, scratch_dir
from .server import wait_until


class Nginx:
    def __init__(self, replica_ports, add_cleanup):
        self._folder = scratch_dir()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        text = (ROOT / "docker/nginx.conf").read_text()
        text = text.replace("/var/cache/nginx", str(self._folder)).replace("listen 8083", f"listen {self.url[7:]}")
        for number, port in enumerate(replica_ports, 1):
            text = text.replace(f"replica-{number}:8083", f"127.0.0.1:{port}")
        (self._folder / "nginx.conf").write_text(text)
        with open(self._folder / "log", "wb") as log:
            self.process = subprocess.Popen(
                [shutil.which("nginx") or "/usr/sbin/nginx", "-e", "stderr", "-c", self._folder / "nginx.conf",
                 "-g", "daemon off; master_process off;"], stdin=subprocess.DEVNULL, stderr=log)
        add_cleanup(self.process.wait)
        add_cleanup(self.process.kill)
        wait_until(lambda: self.process.poll() is not None or answers(self.port, "/readyz"), "nginx to start")
        if self.process.poll() is not None:
            raise AssertionError(f"nginx exited:\n{self.log}")

    @property
    def log(self):
        return (self._folder / "log").read_text()

    def connect(self):
        return Client(self.port)

    def request(self, method, path, headers=None, body=None):
        with self.connect() as client:
            return client.request(method, path, headers, body)

    def get(self, path, headers=None):
        return self.request("GET", path, headers)
