"""A server with a data folder, and the requests and commands that change it."""

import hashlib
import json
import re

from .archives import as_bytes, jar
from .case import Scenario

ADMIN = "admin-token-of-the-scenarios"
API = "/api/v1/namespaces"


def sha256(data):
    return hashlib.sha256(as_bytes(data)).hexdigest()


def bearer(token):
    return {"Authorization": f"Bearer {token}"} if token else {}


def token_entry(name, token, **grants):
    return {"name": name, "sha256": sha256(token), **grants}


def release(mark):
    """A jar whose version.txt holds the mark."""
    return jar({"version.txt": mark})


def description(jars):
    """The description of an `app` loader that holds {name: bytes}."""
    sources = [{"name": name, "sha256": sha256(data), "size": len(data)} for name, data in jars.items()]
    return {"format": 1, "loaders": [{"name": "app", "sources": sources}]}


def folder_state(folder):
    """Every path under a folder, with the digest of each file."""
    return {str(path.relative_to(folder)): sha256(path.read_bytes()) if path.is_file() else None
            for path in folder.rglob("*")}


def audit_lines(server):
    """The fields of each audit line, oldest first."""
    lines = re.findall(r"^(?:\d{4}-\S+Z )?audit: (.*)$", server.stderr, re.MULTILINE)
    return [dict(field.split("=", 1) for field in line.split()) for line in lines]


class Publisher:
    """Writes to one namespace through a Server or a Client."""

    def __init__(self, connection, namespace="shop", token=ADMIN):
        self.connection = connection
        self.path = f"{API}/{namespace}"
        self.token = token

    def request(self, method, suffix="", body=None, headers=None):
        body = json.dumps(body) if isinstance(body, dict) else body
        return self.connection.request(method, self.path + suffix, {**bearer(self.token), **(headers or {})}, body)

    def call(self, method, suffix="", body=None):
        """The JSON, if any, of a request that must succeed."""
        reply = self.request(method, suffix, body)
        if not 200 <= reply.status < 300:
            raise AssertionError(f"{method} {self.path}{suffix} answered {reply.status}: {reply.body!r}")
        return reply.json() if reply.body else None

    def upload(self, data, name="shop.jar", query="", headers=None):
        return self.request("PUT", f"/loaders/app/sources/{name}{query}", data, headers)

    def publish(self, data, name="shop.jar"):
        """Uploads one jar, and returns the new snapshot's id."""
        return self.call("PUT", f"/loaders/app/sources/{name}", data)["snapshot"]

    def put_blob(self, data):
        self.call("PUT", f"/blobs/{sha256(data)}", data)

    def publish_all(self, jars):
        """Publishes {name: bytes} in several requests, as the command does."""
        for data in jars.values():
            self.put_blob(data)
        return self.call("PUT", body=description(jars))["snapshot"]

    def history(self):
        """The ids in the history, newest first."""
        return [change["snapshot"] for change in self.call("GET", "/history")["history"]]


class StoreScenario(Scenario):
    """Each test gets a data folder at self.data; start() sets self.server and self.shop."""

    def setUp(self):
        super().setUp()
        self.data = self.site.folder / "data"

    def start(self, *args, **options):
        self.server = self.site.serve("--data", self.data, *args, env={"CLASSD_ADMIN_TOKEN": ADMIN}, **options)
        self.shop = Publisher(self.server)
        return self.server

    def restart(self, *args):
        """Stops the server, and starts another on its port."""
        self.server.stop()
        return self.start(*args, listen=f"127.0.0.1:{self.server.port}")

    def url(self, path="shop"):
        return f"{self.server.url}/ns/{path}"

    def attempt(self, *args, token=ADMIN, binary=None, **variables):
        return self.site.run(*args, env={**({"CLASSD_TOKEN": token} if token else {}), **variables}, binary=binary)

    def classd(self, *args, **options):
        """The output of a command that must succeed, without its last newline."""
        done = self.attempt(*args, **options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout.removesuffix("\n")

    def failure(self, *args, status=1, **options):
        """What a command says as it fails."""
        done = self.attempt(*args, **options)
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.stderr)
        return done.stderr

    def blobs(self, namespace="shop"):
        return {path.name for path in (self.data / "namespaces" / namespace / "blobs").glob("*")}

    def version(self, namespace="shop"):
        """The mark of the release that is served, or the status of the failure."""
        reply = self.server.get(f"/ns/{namespace}/app/version.txt", bearer(ADMIN))
        return reply.text if reply.status == 200 else reply.status

    def assertProblem(self, reply, status, *words):
        self.assertEqual((reply.status, reply.headers["Content-Type"]), (status, "application/problem+json"),
                         reply.body)
        self.assertMentions(reply.json()["detail"], *words)
