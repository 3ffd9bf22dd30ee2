"""The machine under the benchmarks: its description, cores and programs, and what a process uses of it."""
import ctypes
import os
import platform
import re
import shutil
import time
from pathlib import Path

from benchmark import BenchError


def describe() -> str:
    model = re.search(r"^model name\s*: (.+)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} CPUs, {memory:.0f} GiB, "
        f"{platform.system()} {platform.release()}, load average {os.getloadavg()[0]:.2f} at the start"
    )


def _physical_core(cpu: int) -> str:
    siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
    return siblings.read_text() if siblings.exists() else str(cpu)


def two_cpus() -> tuple[int, int]:
    """One CPU for a server and one for its client, on different physical cores where there are two."""
    first, *others = sorted(os.sched_getaffinity(0))
    if not others:
        raise BenchError("two CPUs are needed: one for the server and one for the load")
    return first, next((cpu for cpu in others if _physical_core(cpu) != _physical_core(first)), others[0])


def program(name: str) -> str:
    """Finds a program, also in /usr/sbin, which Debian keeps off an ordinary user's PATH."""
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not found:
        raise BenchError(f"{name} is missing; ./dev bench installs it")
    return found


def pinned(cpu: int | None, *command: str | Path) -> list[str]:
    """The command, confined to the CPU if one is named. It keeps its process id."""
    confinement = [] if cpu is None else [program("taskset"), "--cpu-list", str(cpu)]
    return [*confinement, *map(str, command)]


def resident_mb(pid: int) -> float:
    """The whole RSS: the heap, and the pages of mapped files."""
    return int(re.search(r"VmRSS:\s+(\d+) kB", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def descriptors(pid: int) -> int:
    return len(os.listdir(f"/proc/{pid}/fd"))


def cpu_seconds(pid: int) -> float:
    """User plus system time of all of a process's threads. The figures in /proc count only whole ticks."""
    clock = ctypes.c_int()
    if error := ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        raise BenchError(f"no CPU clock for process {pid}: {os.strerror(error)}")
    return time.clock_gettime(clock.value)
