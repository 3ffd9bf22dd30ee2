"""A real MinIO on loopback, and replicas of a bucket in it."""

import functools
import hashlib
import itertools
import json
import os
import re
import shutil
import subprocess
import unittest

from .archives import as_bytes
from .case import Scenario
from .client import answers, free_port
from .paths import ROOT, scratch_dir
from .publishing import ADMIN, Publisher, bearer
from .server import TIMEOUT, wait_until

KEY_ID = "scenario-key"
SECRET = "scenario-secret-that-no-log-has"


def minio_binary():
    binary = shutil.which("minio") or shutil.which("minio", path=ROOT / "build/minio/bin")
    if not binary:
        problem = "there is no minio on PATH or in build/minio; ./dev test installs it with micromamba"
        raise AssertionError(problem) if os.environ.get("TEST_REQUIRE_MINIO") == "1" else unittest.SkipTest(problem)
    return binary


def bucket_variables(port):
    """Every AWS_* variable is set, so that none of the caller's can lead a replica elsewhere."""
    return {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}", "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET, "AWS_REGION": "us-east-1", "AWS_ENDPOINT_URL_S3": "",
            "AWS_SESSION_TOKEN": "", "AWS_CA_BUNDLE": "", "no_proxy": "*"}


class Minio:
    def __init__(self):
        self._binary = minio_binary()
        self._folder = scratch_dir()
        self._numbers = itertools.count()
        self.port = free_port()
        self.process = None
        self.start()

    def start(self):
        if self.process:
            return
        variables = {"HOME": self._folder, "PATH": os.environ["PATH"], "MINIO_ROOT_USER": KEY_ID,
                     "MINIO_ROOT_PASSWORD": SECRET, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
        with open(self._folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                [self._binary, "server", "--quiet", "--address", f"127.0.0.1:{self.port}", self._folder / "data"],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=variables)
        wait_until(lambda: answers(self.port, "/minio/health/cluster"), "MinIO to start")

    def stop(self):
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def call(self, method, path, body=b"", headers=()):
        """The body of the answer. The path may hold one of curl's ranges, like [1-9]."""
        upload = self._folder / "upload"
        upload.write_bytes(as_bytes(body))
        return subprocess.run(
            ["curl", "-sSf", "--noproxy", "*", "--aws-sigv4", "aws:amz:us-east-1:s3", "-u", f"{KEY_ID}:{SECRET}",
             "-H", f"x-amz-content-sha256: {hashlib.sha256(as_bytes(body)).hexdigest()}",
             *(f"-H{header}" for header in headers),
             *(["-T", upload] if body else ["-X", method]), f"http://127.0.0.1:{self.port}/{path}"],
            stdout=subprocess.PIPE, check=True, timeout=2 * TIMEOUT).stdout

    def files_of(self, path):
        """Where it keeps the object BUCKET/KEY."""
        return [file for file in (self._folder / "data" / path).rglob("*") if file.is_file()]

    def new_bucket(self):
        name = f"bucket-{next(self._numbers)}"
        self.call("PUT", name)
        return name


class BucketScenario(Scenario):
    """Each test gets an empty bucket, in a MinIO that the class shares."""

    @classmethod
    def setUpClass(cls):
        cls.minio = Minio()
        cls.addClassCleanup(cls.minio.stop)

    def setUp(self):
        super().setUp()
        self.minio.start()
        self.bucket = self.minio.new_bucket()
        self.store = f"s3://{self.bucket}/team/classd"
        self.s3 = lambda method, key, body=b"": self.minio.call(method, f"{self.bucket}/team/classd/{key}", body)

    def variables(self, port=None, **changes):
        return {"CLASSD_ADMIN_TOKEN": ADMIN, **bucket_variables(port or self.minio.port), **changes}

    def replica(self, name, *args, through=None, port=None, binary=None, **variables):
        """A replica with the data folder `name`, and a publisher as its `shop`."""
        server = self.site.serve("--store", self.store, "--data", name, "--threads", 2, *args, binary=binary,
                                 listen=f"127.0.0.1:{port or free_port()}",
                                 env=self.variables(through and through.port, **variables))
        server.shop = Publisher(server)
        server.restart = functools.partial(self.replica, name, *args, through=through, port=server.port, binary=binary)
        return server

    def blob_keys(self):
        listing = self.minio.call("GET", f"{self.bucket}?list-type=2").decode()
        return set(re.findall(r"<Key>team/classd/(blobs/[^<]+)</Key>", listing))

    def keys_of(self, digest):
        return sorted(key for key in self.blob_keys() if digest in key)

    def record(self):
        return json.loads(self.s3("GET", "records/shop.json"))

    def version(self, server, namespace="shop"):
        """The mark of the release that is served, or the status of the failure."""
        reply = server.get(f"/ns/{namespace}/app/version.txt", bearer(ADMIN))
        return reply.text if reply.status == 200 else reply.status

    def await_version(self, server, mark):
        wait_until(lambda: self.version(server) == mark, f"a replica to follow to {mark}")
