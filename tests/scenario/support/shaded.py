"""A shaded jar of Debian's jars, as a build would make it again and again."""

import functools
import io
import struct
import zipfile
from pathlib import Path

from .archives import MANIFEST, Entry, jar
from .classfile import marked_class
from .errands import programs_jar
from .workloads import debian_jar

LIBRARIES = ("scala:scala-compiler.jar", "scala-library:scala-library.jar", "scala-library:scala-reflect.jar",
             "groovy:groovy.jar", "libclojure-java:clojure-1.x.jar", "libh2-java:h2.jar")


def _entries_of(data):
    """They stay compressed as they are, since deflating them all again would take seconds."""
    for item in zipfile.ZipFile(io.BytesIO(data)).infolist():
        start = item.header_offset + 30 + sum(struct.unpack_from("<2H", data, item.header_offset + 26))
        yield item.filename, {"method": item.compress_type, "crc": item.CRC, "size": item.file_size,
                              "raw": data[start:start + item.compress_size]}


@functools.cache
def _libraries():
    entries = dict(_entries_of(programs_jar()))
    for library in LIBRARIES:
        entries.update(_entries_of(Path(debian_jar(library)).read_bytes()))
    del entries[MANIFEST]
    return entries


@functools.cache
def shaded_jar(build):
    """It starts Errand. Builds differ in the mark of shop.Cart, which is mark_of(build), and in every entry's time.

    That class comes first and grows with each build, so all other entries move. The clock runs on during a build.
    """
    entries = {"shop/Cart.class": {"data": marked_class("shop.Cart", mark_of(build))}, **_libraries()}
    return jar([Entry(name, time=(2024, 1 + build, 1 + build, 9, build, 2 * (place // 2000)), **fields)
                for place, (name, fields) in enumerate(entries.items())], {"Main-Class": "Errand"})


def mark_of(build):
    return "-".join(map(str, range(1000, 1000 + 3 * build)))
