"""A real nginx with docker/nginx.conf, changed only in its addresses and its folder; or with the least
configuration that makes it a proxy."""

import shutil
import struct
import subprocess

from .client import Client, answers, free_port
from .paths import ROOT, scratch_dir
from .server import wait_until


def plain_proxy(directives):
    """A configuration for Nginx, with nothing but these directives beside proxy_pass."""
    folders = "".join(f"{kind}_temp_path /var/cache/nginx/{kind};"
                      for kind in ("client_body", "proxy", "fastcgi", "scgi", "uwsgi"))
    return f"""pid /var/cache/nginx/pid; events {{}}
        http {{ access_log off; {folders} proxy_cache_path /var/cache/nginx/classd keys_zone=classd:1m;
               server {{ listen 8083; location / {{ proxy_pass http://replica-1:8083; {directives} }} }} }}"""


class Nginx:
    def __init__(self, replica_ports, add_cleanup, text=None):
        self._folder = scratch_dir()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        text = text or (ROOT / "docker/nginx.conf").read_text()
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

    def age_cache(self, seconds):
        """As if that much time had passed. A cache file begins with its version and the time of its expiry."""
        for path in (self._folder / "classd").rglob("?" * 32):
            with open(path, "r+b") as file:
                version, expiry = struct.unpack("Nq", file.read(16))
                file.seek(0)
                file.write(struct.pack("Nq", version, expiry - seconds))

    def connect(self):
        return Client(self.port)

    def request(self, method, path, headers=None, body=None):
        with self.connect() as client:
            return client.request(method, path, headers, body)

    def get(self, path, headers=None):
        return self.request("GET", path, headers)
