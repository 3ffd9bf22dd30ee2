"""Boots a Debian system under QEMU's emulation, so that a real systemd runs it. The machine has no network."""

import re
import shutil

from .tools import run

TIMEOUT = 600

# The script writes to the second serial port, away from the kernel's messages.
UNIT = """\
[Unit]
SuccessAction=poweroff-immediate
FailureAction=poweroff-immediate

[Service]
ExecStart=/bin/sh -c 'exec >/dev/ttyS1 2>&1; /srv/script; echo status $$?'
"""


def _kernel(system):
    """Debian's kernel for clouds, which mounts ext4 on NVMe without an initial RAM disk."""
    package = re.search(r"Depends: (linux-image-\S+)", system.run("apt-cache", "depends", "linux-image-cloud-amd64"))[1]
    system.run("sh", "-ec", f"cd /tmp; apt-get download {package}; "
                            "dpkg-deb --fsys-tarfile linux-image-*.deb | tar -x -C / ./boot; rm linux-image-*.deb")
    return next((system.root / "boot").glob("vmlinuz-*"))


def boot_and_run(system, script, folder):
    """Runs the script as root in that WorkingCopy. Returns its output, and then a line "status N"."""
    system.run("apt-get", "install", "-y", "--no-install-recommends", "systemd")
    kernel, disk, output = _kernel(system), folder / "disk", folder / "output"
    shutil.copy(script, system.root / "srv/script")
    (system.root / "etc/systemd/system/script.service").write_text(UNIT)
    run("mkfs.ext4", "-q", "-d", system.root, disk, "1G")
    console = run(
        "qemu-system-x86_64", "-nodefaults", "-display", "none", "-no-reboot", "-accel", "tcg", "-m", "1024",
        "-drive", f"file={disk},format=raw,if=none,id=disk,cache=unsafe", "-device", "nvme,drive=disk,serial=disk",
        "-device", "virtio-rng-pci", "-serial", "stdio", "-serial", f"file:{output}", "-kernel", kernel, "-append",
        "root=/dev/nvme0n1 rootwait rw console=ttyS0 quiet panic=-1 init=/lib/systemd/systemd "
        "systemd.unit=script.service", timeout=TIMEOUT)
    return output.read_text("utf-8", "replace") or console.stdout
