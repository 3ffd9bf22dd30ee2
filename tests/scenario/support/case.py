"""The base of every scenario: a folder to build in, and servers that must stop cleanly."""

import json
import shutil
import unittest

from .archives import as_bytes, jar
from .paths import scratch_dir
from .server import DidNotStart, Server, run_classd


class Site:
    """A scratch folder and the servers that run in it. add_cleanup decides how long they live."""

    def __init__(self, add_cleanup):
        self.folder = scratch_dir()
        self._add_cleanup = add_cleanup
        add_cleanup(shutil.rmtree, self.folder)

    def write(self, name, data):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(data))
        return path

    def jar(self, name, entries, headers=None):
        return self.write(name, jar(entries, headers))

    def directory(self, name, entries):
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        for entry, data in entries.items():
            self.write(f"{name}/{entry}", data)
        return self.folder / name

    def config(self, namespaces, name="classd.json", **settings):
        """Writes a configuration from {namespace: {loader: its settings}}."""
        document = {**settings, "namespaces": {key: {"loaders": loaders} for key, loaders in namespaces.items()}}
        return self.write(name, json.dumps(document, indent=2, ensure_ascii=False))

    def serve(self, *args, **options):
        server = Server(*args, cwd=self.folder, **options)
        self._add_cleanup(server.stop)
        return server

    def serve_loaders(self, **loaders):
        """Serves these loaders as the namespace `default`."""
        return self.serve("--config", self.config({"default": loaders}))

    def run(self, *args, **options):
        return run_classd(*args, cwd=self.folder, **options)


class Scenario(unittest.TestCase):
    """Each test gets self.site. Tests that only read can share one from shared_site() in setUpClass."""

    maxDiff = None

    @classmethod
    def shared_site(cls):
        return Site(cls.addClassCleanup)

    def setUp(self):
        self.site = Site(self.addCleanup)

    def assertServes(self, reply, body):
        self.assertEqual((reply.status, reply.body), (200, as_bytes(body)))

    def assertMisses(self, reply):
        self.assertEqual((reply.status, reply.body), (404, b""))

    def assertMentions(self, text, *words):
        for word in words:
            self.assertIn(str(word), text)

    def assertWarnsOf(self, server, *words):
        """One of the server's warnings holds all these words."""
        self.assertTrue(any(all(word in line for word in words) for line in server.warnings),
                        f"no warning mentions {words}; the log:\n{server.stderr}")

    def refusal(self, *args, status=1, **options):
        """What `classd serve ARGS` says as it refuses to start."""
        with self.assertRaises(DidNotStart) as caught:
            self.site.serve(*args, **options)
        self.assertEqual(caught.exception.status, status, caught.exception.stderr)
        return caught.exception.stderr
