"""Guava's classes, which the benchmarks of single requests ask for."""
import zipfile
from collections.abc import Mapping
from pathlib import Path

from benchmark import BenchError
from load import Requests

JAR = Path("/usr/share/java/guava.jar")


def classes() -> dict[str, bytes]:
    if not JAR.exists():
        raise BenchError(f"{JAR} is missing; ./dev bench installs it")
    with zipfile.ZipFile(JAR) as archive:
        return {name: archive.read(name) for name in archive.namelist()
                if name.endswith(".class") and not name.startswith("META-INF/")}


def cases(entries: Mapping[str, bytes], loader: str = "app") -> dict[str, Requests]:
    """Requests to a loader for each of these classes, and for as many absent ones in the same packages."""
    hits = {f"/ns/default/{loader}/{name}": data for name, data in entries.items()}
    return {
        "hit": Requests(200, hits),
        "miss": Requests(404, {path.removesuffix(".class") + "Missing.class": None for path in hits}),
    }
