"""A reader of start-up packs, written from docs/packs.md and sharing nothing with the server or the launcher."""

import gzip
import hashlib
import io
import struct
from collections import namedtuple

MAGIC = b"CLDPACK1"
SIGNED, MULTI_RELEASE, HAS_MANIFEST = 1, 2, 4
DIRECTORY, IS_MANIFEST = 1, 2

Packed = namedtuple("Packed", "source version flags size crc time name content")


def java_hash(name):
    """String.hashCode, unsigned. It counts UTF-16 units, so a character beyond the BMP is two."""
    value = 0
    for (unit,) in struct.iter_unpack(">H", name.encode("utf-16-be")):
        value = (value * 31 + unit) & 0xFFFFFFFF
    return value


def _take(stream, layout):
    return struct.unpack(">" + layout, stream.read(struct.calcsize(">" + layout)))


class Pack:
    """Takes the body of /_packs/LOADER, and refuses one whose parts do not add up."""

    def __init__(self, body):
        stream = io.BytesIO(gzip.decompress(body))
        magic, index_size = _take(stream, "8sI")
        if magic != MAGIC:
            raise AssertionError(f"the pack begins with {magic!r}")
        self.index = stream.read(index_size)
        self.content = stream.read()
        self.index_digest = hashlib.sha256(self.index).hexdigest()

        index, content = io.BytesIO(self.index), io.BytesIO(self.content)
        sources, rows, entries, content_size, self.block_size = _take(index, "5I")
        self.sources = list(index.read(sources))
        self.rows = [_take(index, "IH") for _ in range(rows)]
        self.entries = [self._entry(index, content) for _ in range(entries)]
        self.blocks = [_take(index, "32s")[0] for _ in range(0, content_size, self.block_size)]
        if index.read() or content.read() or content_size != len(self.content):
            raise AssertionError("the pack's counts do not account for all its bytes")

    @staticmethod
    def _entry(index, content):
        source, version, flags, size, crc, time, name_size = _take(index, "HHBIIIH")
        return Packed(source, version, flags, size, crc, time, index.read(name_size).decode(), content.read(size))

    def listing(self):
        """(source, name) of each entry, in order."""
        return [(entry.source, entry.name) for entry in self.entries]
