"""The jars that Debian has installed, and copies of them that share neither a digest nor a name."""
import hashlib
import struct
import zipfile
from dataclasses import dataclass
from pathlib import Path

from benchmark import BenchError
from support.archives import MANIFEST, Entry, archive

FOLDER = Path("/usr/share/java")
# With the packages of tests/workloads, these bring Debian 12 to about 300 jars, 125 MB and 75,000 entries.
PACKAGES = ("libbatik-java", "libcommons-math3-java", "libjetty9-java", "libnetty-java", "libpdfbox2-java",
            "libtomcat10-java")
FEWEST_ENTRIES = 70_000


@dataclass(frozen=True)
class Jar:
    path: Path
    sha256: str
    size: int
    entries: dict[str, int]  # the inflated size of each


def _describe(path: Path) -> Jar:
    data = path.read_bytes()
    with zipfile.ZipFile(path) as jar:
        entries = {info.filename: info.file_size for info in jar.infolist()}
    return Jar(path, hashlib.sha256(data).hexdigest(), len(data), entries)


def installed() -> list[Jar]:
    paths = sorted({path.resolve() for path in FOLDER.glob("*.jar") if path.is_file()})
    jars = list({jar.sha256: jar for jar in map(_describe, paths)}.values())
    if sum(len(jar.entries) for jar in jars) < FEWEST_ENTRIES:
        raise BenchError(f"{FOLDER} has only {summary(jars)}; ./dev bench installs {' '.join(PACKAGES)}")
    return jars


def copy(jar: Jar, number: int, folder: Path) -> Jar:
    """The same compressed bytes, with every name but the manifest's under a folder of that number."""
    data, entries = jar.path.read_bytes(), [Entry(f"{number}/{jar.sha256[:8]}/")]  # for jars of only a manifest
    with zipfile.ZipFile(jar.path) as original:
        for info in original.infolist():
            start = info.header_offset + 30 + sum(struct.unpack_from("<2H", data, info.header_offset + 26))
            name = info.filename if info.filename == MANIFEST else f"{number}/{info.filename}"
            entries.append(Entry(name, method=info.compress_type, crc=info.CRC, size=info.file_size,
                                 raw=data[start:start + info.compress_size]))
    path, copied = folder / f"{number}-{jar.path.name}", archive(entries)
    path.write_bytes(copied)
    return Jar(path, hashlib.sha256(copied).hexdigest(), len(copied), {each.name: each.size or 0 for each in entries})


def summary(jars: list[Jar]) -> str:
    return (f"{len(jars):,} jars, {sum(jar.size for jar in jars) / 1e6:,.1f} MB, "
            f"{sum(len(jar.entries) for jar in jars):,} entries")
