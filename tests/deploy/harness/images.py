"""Builds the real Dockerfiles with buildah. Their base comes from debootstrap, so no registry is needed."""

import atexit
import fcntl
import functools
import json
import shutil
import time
from pathlib import Path

from support.paths import ROOT, scratch_dir

from .tools import run

SUITE = "bookworm"
BASE_FOLDER = ROOT / "build/debian-base"
BASE_LIFETIME = 14 * 86400
BUILD_TIMEOUT = 1200

# As in the slim images, for which the Dockerfiles are written. It makes each installation quicker too.
SLIM_FILES = {
    "etc/dpkg/dpkg.cfg.d/slim": "force-unsafe-io\n"
    + "".join(f"path-exclude /usr/share/{name}/*\n" for name in ("doc", "info", "locale", "man"))
    + "path-include /usr/share/doc/*/copyright\n",
    "etc/apt/apt.conf.d/slim": 'Acquire::Languages "none";\n',
}


def _mirror():
    listing = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian")
    if not listing.stdout.split():
        raise RuntimeError("apt knows no Debian mirror; run apt-get update")
    return listing.stdout.split()[0]


def _bootstrap(archive):
    # Bootstrapped elsewhere and kept as an archive: a root under build/ would be hard to clean away.
    root = scratch_dir() / "root"
    for name, text in SLIM_FILES.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text(text)
    run("debootstrap", "--variant=minbase", SUITE, root, _mirror(), timeout=BUILD_TIMEOUT)
    run("chroot", root, "apt-get", "clean")
    shutil.rmtree(root / "var/lib/apt/lists")
    unfinished = archive.with_suffix(".part")
    run("tar", "--create", "--file", unfinished, "--exclude", "./dev/*", "--directory", root, ".")
    unfinished.replace(archive)
    shutil.rmtree(root)


def _base_archive():
    """Of the test files that run at once, the first makes it."""
    archive = BASE_FOLDER / "root.tar"
    BASE_FOLDER.mkdir(parents=True, exist_ok=True)
    with open(BASE_FOLDER / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not archive.exists() or time.time() - archive.stat().st_mtime > BASE_LIFETIME:
            _bootstrap(archive)
    return archive


@functools.cache
def _storage():
    """Options that keep buildah away from the user's own images."""
    folder = scratch_dir()
    options = ("--root", folder / "images", "--runroot", folder / "run")
    atexit.register(run, "buildah", *options, "rm", "--all")
    return options


def buildah(*args):
    return run("buildah", *_storage(), *args, timeout=BUILD_TIMEOUT).stdout.strip()


class Image:
    def __init__(self, name):
        self.name = name
        self.config = json.loads(buildah("inspect", "--type", "image", name))["Docker"]["config"]

    @functools.cached_property
    def root(self):
        """The copy that the containers with a read-only root share."""
        return WorkingCopy(self).root


class WorkingCopy:
    """A copy of an image's files, which commands may change."""

    def __init__(self, image):
        self._name = buildah("from", "--pull-never", image.name)
        self.root = Path(buildah("mount", self._name))

    def run(self, *command):
        """As root, on the caller's network. The output goes through a file: buildah can exit before relaying it."""
        buildah("run", "--isolation", "chroot", "--user", "0", "--env", "DEBIAN_FRONTEND=noninteractive", self._name,
                "--", "sh", "-c", '"$@" > /.output || { cat /.output; exit 1; }', "sh", *command)
        output = self.root / ".output"
        text = output.read_text(encoding="utf-8", errors="replace")
        output.unlink()
        return text.strip()

    def commit(self, name):
        """Ends this copy."""
        buildah("commit", "--rm", "--format", "docker", self._name, name)
        return Image(name)


@functools.cache
def _attempt(make):
    try:
        return make(), None
    except Exception as error:
        return None, error


def once(make):
    """Like functools.cache, but a build that has failed is not tried again either."""
    def cached():
        image, error = _attempt(make)
        if error:
            raise error
        return image
    return cached


def build(name, dockerfile, *options, context=ROOT):
    # Only Docker's format has a place for the health check.
    buildah("build", "--isolation", "chroot", "--pull-never", "--format", "docker", "--tag", name,
            "--build-arg", f"BASE={base().name}", *options, "--file", dockerfile, context)
    return Image(name)


@once
def base():
    container = buildah("from", "scratch")
    buildah("add", container, _base_archive(), "/")
    buildah("config", "--env", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", container)
    buildah("commit", "--rm", "--format", "docker", container, "localhost/base")
    return Image("localhost/base")


@once
def server():
    return build("localhost/classd", ROOT / "docker/Dockerfile")


@once
def client():
    return build("localhost/classd-client", ROOT / "docker/client.Dockerfile", "--build-arg", f"SERVER={server().name}")


def named(name):
    """The image that a Compose file or a manifest means."""
    return {"classd": server, "classd-client": client}[name.partition(":")[0]]()
