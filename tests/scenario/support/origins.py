"""A data folder and a bucket behind one set of methods, so that the same tests run against both.

Every start on a bucket has an empty data folder, so what it serves can only have come from the bucket.
"""

import itertools
import json
import time

from .archives import as_bytes
from .bucket import BucketScenario
from .publishing import StoreScenario, release, sha256


def long_history(snapshots, length, began=None):
    """A record in format 1 whose snapshots take turns, a second apart. The last of them is current."""
    began = began or int(time.time()) - length
    history = [{"number": number, "snapshot": snapshots[(number - length - 1) % len(snapshots)], "action": "publish",
                "actor": "ci", "time": began + number, "until": began + number + 1} for number in range(1, length + 1)]
    del history[-1]["until"]
    return {"format": 1, "revision": length, "configured": False, "pins": {}, "history": history}


class InOrigin(StoreScenario):
    def record(self):
        return json.loads(self.record_text())

    def publish(self, *marks):
        return [self.shop.publish(release(mark)) for mark in marks]

    def restart_on(self, record, *args):
        self.server.stop()
        self.write_record(record)
        self.start(*args, listen=f"127.0.0.1:{self.server.port}")


class InFolder(InOrigin):
    origin = "the data folder"

    def _path(self, name):
        return self.data / "namespaces/shop" / name

    def record_text(self):
        return self._path("record.json").read_bytes()

    def write_record(self, record):
        self._path("record.json").write_text(json.dumps(record))

    def store_blob(self, data):
        self._path(f"blobs/{sha256(data)}").write_bytes(as_bytes(data))
        return sha256(data)

    def lose_blob(self, digest):
        self._path(f"blobs/{digest}").unlink()

    def stored_blobs(self):
        return self.blobs()


class InBucket(BucketScenario, InOrigin):
    origin = "the bucket"

    def setUp(self):
        super().setUp()
        self._folders = (self.site.folder / f"copy-{number}" for number in itertools.count())

    def start(self, *args, listen=None, binary=None, through=None):
        self.data = next(self._folders)
        self.server = self.replica(self.data, *args, binary=binary, through=through)
        self.shop = self.server.shop
        return self.server

    def record_text(self):
        return self.s3("GET", "records/shop.json")

    def write_record(self, record):
        self.s3("PUT", "records/shop.json", json.dumps(record))

    def store_blob(self, data):
        self.s3("PUT", f"blobs/shop/{sha256(data)}.0", data)
        return sha256(data)

    def lose_blob(self, digest):
        for key in self.keys_of(digest):
            self.s3("DELETE", key)
        (self.data / "namespaces/shop/blobs" / digest).unlink(missing_ok=True)

    def stored_blobs(self):
        return {key.split("/")[-1].split(".")[0] for key in self.blob_keys()}

    version = StoreScenario.version
