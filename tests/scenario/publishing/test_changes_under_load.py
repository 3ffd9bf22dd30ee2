"""Readers get whole answers from the right snapshot while versions come and go."""

import io
import itertools
import random
import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

from support.archives import MANIFEST, jar
from support.publishing import Publisher, StoreScenario, sha256

CHANGES = 200
NAMESPACES = ("shop", "configured")


def jars_of(version):
    """Two jars that change together, and one that every version shares."""
    return {"code.jar": jar({"code.txt": str(version)}), "data.jar": jar({"data.txt": str(version)}),
            "shared.jar": jar({"shared.txt": "shared"})}


class ChangesUnderLoad(StoreScenario):
    def begin(self, *args):
        # For each namespace, the ids that have been acknowledged; the position is the version.
        self.ids = {name: [] for name in NAMESPACES}
        self.stopping = threading.Event()
        self.start("--config", self.configure(0), "--threads", 2, *args)
        self.ids["configured"].append(self.server.snapshot("configured"))
        self.publish(0)

    def configure(self, version):
        for name, data in jars_of(version).items():
            self.site.write(name, data)
        return self.site.config({"configured": {"app": {"path": list(jars_of(version))}}})

    def publish(self, version):
        self.ids["shop"].append(self.shop.publish_all(jars_of(version)))

    def reload(self, version):
        self.configure(version)
        self.server.reload()
        self.ids["configured"].append(self.server.snapshot("configured"))

    def fetch(self, client, path):
        reply = client.request("GET", path)
        self.assertEqual(reply.status, 200, f"{path}: {reply.headers['Classd-Error']}")
        return reply

    def read_current(self, client, namespace, chance):
        acknowledged = len(self.ids[namespace]) - 1
        reply = self.fetch(client, f"/ns/{namespace}/app/{chance.choice(('code.txt', 'data.txt'))}")
        self.assertGreaterEqual(int(reply.text), acknowledged)
        return int(reply.text), reply.headers["Classd-Snapshot"]

    def read_old(self, client, namespace, chance):
        version = chance.randrange(len(self.ids[namespace]))
        reply = self.fetch(client, f"/ns/{namespace}@{self.ids[namespace][version]}/app/data.txt")
        self.assertEqual(int(reply.text), version)
        return version, reply.headers["Classd-Snapshot"]

    def read_jar_view(self, client, namespace, chance):
        view = self.fetch(client, f"/ns/{namespace}/app.jar")
        manifest = zipfile.ZipFile(io.BytesIO(view.body)).read(MANIFEST).decode().replace("\r\n ", "")
        jars = {name: self.fetch(client, f"/ns/{namespace}/_jars/{digest}/{name}").body
                for digest, name in re.findall(r"_jars/(\w+)/(\S+)", manifest)}
        version = int(zipfile.ZipFile(io.BytesIO(jars["code.jar"])).read("code.txt"))
        self.assertEqual(jars, jars_of(version))
        return version, view.headers["Classd-Snapshot"]

    def collect(self, client, namespace, chance):
        Publisher(client, namespace).call("POST", "/gc")

    def repeat(self, step, seed):
        """Runs a step until the changes end, and returns each (namespace, version, snapshot) that it saw."""
        seen, chance = set(), random.Random(seed)
        try:
            with self.server.connect() as client:
                for namespace in itertools.cycle(NAMESPACES):
                    if self.stopping.is_set():
                        return seen
                    if answer := step(client, namespace, chance):
                        seen.add((namespace, *answer))
        finally:
            self.stopping.set()

    def change_under(self, *steps):
        with ThreadPoolExecutor(len(steps)) as pool:
            loads = [pool.submit(self.repeat, step, seed) for seed, step in enumerate(steps)]
            try:
                for version in range(1, CHANGES + 1):
                    if not self.stopping.is_set():
                        self.publish(version)
                        self.reload(version)
            finally:
                self.stopping.set()
            seen = set().union(*(load.result() for load in loads))
        self.assertEqual([each for each in seen if self.ids[each[0]][each[1]] != each[2]], [])
        for namespace in NAMESPACES:
            self.assertEqual(len(set(self.ids[namespace])), CHANGES + 1)
            self.assertGreater(sum(each[0] == namespace for each in seen), CHANGES // 4, "the readers hardly ran")
        self.classd("verify", self.server.url)

    def test_200_publishes_and_200_reloads_fail_no_request_and_mix_no_snapshots(self):
        self.begin()
        self.change_under(self.read_current, self.read_current, self.read_old, self.read_jar_view)

    def test_constant_collection_takes_nothing_from_readers_or_from_publishes_under_way(self):
        self.begin("--retention-days", 0)
        self.change_under(self.read_current, self.read_current, self.collect)
        self.classd("gc", self.server.url)
        for namespace in NAMESPACES:
            self.assertEqual(self.blobs(namespace), {self.ids[namespace][-1], *map(sha256, jars_of(CHANGES).values())})
