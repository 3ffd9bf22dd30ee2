"""Zips written byte by byte, in which any field can be odd or wrong, and random ones made of those oddities."""

import random
import struct
import zlib
from dataclasses import dataclass, field

from .archives import DEFLATED, MANIFEST, STORED, UTF8_FLAG, as_bytes, deflate, manifest
from .classfile import class_path, marked_class

SEE_ZIP64, SEE_ZIP64_COUNT = 0xFFFFFFFF, 0xFFFF
DESCRIPTOR_FLAG = 8
LATIN_1 = b"caf\xe9"
SCRIPT = b'#!/bin/sh\nexec java -jar "$0" "$@"\n'


def extra_field(tag, body):
    return struct.pack("<2H", tag, len(body)) + body


def unicode_path(raw_name, name):
    """The field in which WinZip and Info-ZIP give a second name."""
    return extra_field(0x7075, b"\1" + struct.pack("<I", zlib.crc32(as_bytes(raw_name))) + as_bytes(name))


@dataclass
class Member:
    """`stated` replaces fields in both headers, and `local` in the local one. `in_zip64` moves fields to that field."""

    name: str | bytes
    data: str | bytes = b""
    method: int = DEFLATED
    flags: int = UTF8_FLAG
    extra: bytes = b""
    comment: bytes = b""
    raw: bytes | None = None
    descriptor: bytes | None = None  # Its signature, which may be empty.
    stated: dict = field(default_factory=dict)
    local: dict = field(default_factory=dict)
    in_zip64: tuple = ()
    zip64_surplus: bytes = b""

    def stored_bytes(self):
        data = as_bytes(self.data)
        return self.raw if self.raw is not None else deflate(data) if self.method == DEFLATED else data

    def _fields(self):
        data = as_bytes(self.data)
        flags = self.flags | (0 if self.descriptor is None else DESCRIPTOR_FLAG)
        return {"version": 20, "flags": flags, "method": self.method, "time": 0x50B153C0, "crc": zlib.crc32(data),
                "compressed": len(self.stored_bytes()), "size": len(data), "name": as_bytes(self.name), "disk": 0,
                **self.stated}

    @staticmethod
    def _shared(fields, extra):
        numbers = [fields[key] for key in ("version", "flags", "method", "time", "crc", "compressed", "size")]
        return struct.pack("<3H4I2H", *numbers, len(fields["name"]), len(extra))

    def local_record(self):
        fields, trailer = self._fields(), b""
        if self.descriptor is not None:
            trailer = self.descriptor + struct.pack("<3I", fields["crc"], fields["compressed"], fields["size"])
            fields.update(crc=0, compressed=0, size=0)
        fields = {"signature": b"PK\3\4", "extra": self.extra, **fields, **self.local}
        header = fields["signature"] + self._shared(fields, fields["extra"]) + fields["name"] + fields["extra"]
        return header + self.stored_bytes() + trailer

    def central_record(self, offset):
        fields, body = {"offset": offset, **self._fields()}, b""
        for key, form in ("size", "<Q"), ("compressed", "<Q"), ("offset", "<Q"), ("disk", "<I"):
            if key in self.in_zip64:
                body += struct.pack(form, fields[key])
                fields[key] = SEE_ZIP64_COUNT if key == "disk" else SEE_ZIP64
        body += self.zip64_surplus
        extra = (extra_field(1, body) if body else b"") + self.extra
        rest = struct.pack("<3H2I", len(self.comment), fields["disk"], 0, 0, fields["offset"])
        return b"PK\1\2\x14\3" + self._shared(fields, extra) + rest + fields["name"] + extra + self.comment


@dataclass
class Zip:
    """`end` and `end64` replace fields of the end records; there is a zip64 one unless `end64` is None."""

    members: list
    counted_prefix: bytes = b""
    prefix: bytes = b""
    gap: bytes = b""  # Behind each member.
    is_reversed: bool = False  # The directory, against the data.
    directory_surplus: bytes = b""
    end: dict = field(default_factory=dict)
    end64: dict | None = None
    comment: bytes = b""
    trailer: bytes = b""

    def __bytes__(self):
        body, records = self.counted_prefix, []
        for member in self.members:
            records.append(member.central_record(len(body)))
            body += member.local_record() + self.gap
        directory = b"".join(reversed(records) if self.is_reversed else records) + self.directory_surplus
        true = {"disk": 0, "count": len(records), "size": len(directory), "offset": len(body), "sector": b""}
        body += directory
        if self.end64 is not None:
            end = {**true, **self.end64}
            numbers = struct.pack("<Q2H2I4Q", 44 + len(end["sector"]), 45, 45, end["disk"], end["disk"], end["count"],
                                  end["count"], end["size"], end["offset"])
            body += b"PK\6\6" + numbers + end["sector"] + b"PK\6\7" + struct.pack("<IQI", 0, len(body), 1)
        end = {**true, "comment": len(self.comment), **self.end}
        numbers = struct.pack("<4H2IH", end["disk"], end["disk"], end["count"], end["count"], end["size"],
                              end["offset"], end["comment"])
        return self.prefix + body + b"PK\5\6" + numbers + self.comment + self.trailer


def _some(dice, choices):
    return tuple(each for each in choices if dice.random() < 0.5)


def _odd_extra(dice, member):
    member.extra += dice.choice([
        dice.randbytes(dice.randint(1, 3)), bytes(dice.randint(1, 9)), extra_field(0xCAFE, b""),
        extra_field(dice.randint(2, 0xFFFF), dice.randbytes(dice.randint(0, 40))),
        extra_field(0x5455, dice.randbytes(dice.randint(0, 13))), extra_field(0x000A, dice.randbytes(32)),
        extra_field(0x9901, dice.randbytes(7)), extra_field(0x6375, dice.randbytes(9)),
        extra_field(0xD935, bytes(9))[:-dice.randint(1, 9)], unicode_path(member.name, "other.txt"),
        unicode_path(member.name, b"\xff"), unicode_path("stale", "other.txt")])


def _odd_local_header(dice, member):
    member.local.update([dice.choice([
        ("name", b"other.txt"), ("name", b""), ("extra", dice.randbytes(dice.randint(0, 9))), ("method", 12),
        ("flags", 1), ("crc", 1), ("size", 1), ("compressed", SEE_ZIP64), ("signature", b"PK\3\5")])])


def _odd_flags(dice, member):
    member.flags = dice.choice([0, 1, dice.getrandbits(16) & ~1, dice.getrandbits(16) & ~1, 0x40, 0x2000])


def _odd_statement(dice, member):
    member.stated.update([dice.choice([
        ("version", dice.getrandbits(16)), ("time", 0), ("time", dice.getrandbits(32)), ("disk", 3),
        ("disk", SEE_ZIP64_COUNT), ("method", dice.choice([1, 9, 12, 99])), ("offset", 1 << 30)])])


def _odd_name(dice, member):
    stem = member.name
    if stem != MANIFEST and isinstance(stem, str) and not stem.endswith(".class"):
        ending = dice.choice([b"\xc3\xa4", b"\xe4\xb8\xad", b"%U00E4", b"\\x", b"\x84", b"\xed\xa0\xbd", b"\xc0\xaf"])
        member.name, member.flags = stem.encode() + ending, dice.choice([0, UTF8_FLAG])
        member.extra = dice.choice([b"", unicode_path(member.name, "other.txt")]) + member.extra


def _odd_entry_comment(dice, member):
    member.comment = dice.choice([b"plain", "\u00e9".encode(), LATIN_1, b"\0", b"PK\1\2", b"c" * 65500])


def _zip64_field(dice, member):
    member.in_zip64 = _some(dice, ["size", "compressed", "offset", "disk"])
    member.zip64_surplus = bytes(dice.choice([0, 0, 0, 1, 4, 8, 12, 16, 28]))


def _descriptor(dice, member):
    member.descriptor = dice.choice([b"", b"PK\7\x08"])


def _false_checksum(dice, member):
    member.stated["crc"] = dice.choice([0, dice.getrandbits(32)])


def _false_size(dice, member):
    size = len(as_bytes(member.data))
    member.stated["size"] = dice.choice([0, size // 2, size + 1, size + 5000])


def _false_compressed_size(dice, member):
    member.stated["compressed"] = len(member.stored_bytes()) + dice.choice([1, 20, 1 << 20])


def _odd_data(dice, member):
    data, packer = as_bytes(member.data), zlib.compressobj(dice.choice([0, 9]), wbits=-15)
    if member.method == DEFLATED:
        member.raw = dice.choice([b"\0\0\0\xff\xff" * 400 + deflate(data), deflate(data) + b"surplus", b"\xff" * 9,
                                  packer.compress(data) + packer.flush(zlib.Z_FULL_FLUSH) + packer.flush()])


def _prefix(dice, archive):
    setattr(archive, dice.choice(["prefix", "counted_prefix"]), dice.choice([SCRIPT, b"JM\1\0", bytes(1)]))


def _layout(dice, archive):
    archive.gap, archive.is_reversed = dice.randbytes(dice.randint(0, 9)), dice.random() < 0.5
    archive.directory_surplus = dice.choice([b"", b"", b"", b"PK\5\5\0\0", bytes(46)])


def _zip64_end(dice, archive):
    archive.end64 = dice.choice([{}, {}, {}, {"sector": bytes(12)}, {"count": 1}, {"count": 1 << 40}, {"disk": 1}])
    archive.end.update(_some(dice, [("count", SEE_ZIP64_COUNT), ("size", SEE_ZIP64), ("offset", SEE_ZIP64)]))


def _false_end(dice, archive):
    count = len(archive.members)
    archive.end.update([dice.choice([("count", 0), ("count", count - 1), ("count", count + 1), ("count", 60000),
                                     ("disk", 1), ("comment", 0), ("comment", 9), ("offset", 0), ("size", 46)])])


def _odd_archive_comment(dice, archive):
    archive.comment = dice.choice([b"plain", LATIN_1, b"c" * 65535, b"PK\5\6" + b"false end " * 3,
                                   b"PK\5\6" + bytes(18), b"PK\5\6" + bytes(19), b"PK\5\6" + b"\1" * 16 + bytes(2)])


def _trailer(dice, archive):
    archive.trailer = b"\n" * dice.choice([1, 1, 100, 100, 65535, 65614, 65615])


MEMBER_ODDITIES = [_odd_extra, _odd_extra, _odd_local_header, _odd_flags, _odd_statement, _odd_name, _odd_entry_comment,
                   _zip64_field, _zip64_field, _descriptor, _false_checksum, _false_size, _false_compressed_size,
                   _odd_data]
ARCHIVE_ODDITIES = [_prefix, _layout, _zip64_end, _false_end, _odd_archive_comment, _trailer]


class OddJar:
    """A manifest, a class and some resources under `package`, with one to three oddities. The name is the seed."""

    def __init__(self, package):
        dice = random.Random(package)
        self.name, self.class_name = f"{package}.jar", f"{package}.A"
        contents = {MANIFEST: manifest({"Implementation-Version": package}),
                    class_path(self.class_name): marked_class(self.class_name, package),
                    f"{package}/text": f"text of {package} " * dice.randint(1, 50), f"{package}/empty": "",
                    f"{package}/noise": dice.randbytes(dice.choice([1, 300, 9000]))}
        archive = Zip([Member(name, data, dice.choice([STORED, DEFLATED])) for name, data in contents.items()])
        victim = dice.choice(archive.members)
        self.oddities = dice.choices(MEMBER_ODDITIES + ARCHIVE_ODDITIES, k=dice.randint(1, 3))
        for oddity in self.oddities:
            oddity(dice, archive if oddity in ARCHIVE_ODDITIES else victim)
        names = [as_bytes(member.name).decode(errors="replace") for member in archive.members[2:]]
        self.resources = [*names, "other.txt"]
        self.content = bytes(archive)
        self.badly_commented = as_bytes(victim.name).decode(errors="replace") if victim.comment == LATIN_1 else None
        self.story = f"{self.name}: {', '.join(oddity.__name__ for oddity in self.oddities)} on {victim.name!r}"
