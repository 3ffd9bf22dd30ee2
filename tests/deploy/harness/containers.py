"""Runs an image as "docker run --read-only" would: by its own entry point, variables, user and volumes.

bubblewrap does it, since "buildah run" has no read-only root, and with chroot isolation no process 1.
"""

import contextlib
import json
import os
import shutil
import signal
import tempfile
from pathlib import Path

from support.client import Client
from support.server import wait_until

from . import programs
from .tools import Daemon

PORT = 8083
TIMEOUT = 120


def ask(path, token=None, port=PORT):
    with Client(port) as client:
        return client.request("GET", path, {"Authorization": f"Bearer {token}"} if token else {})


class Host:
    """Starts containers, which end with the test. They share the test's network."""

    def __init__(self, folder, add_cleanup):
        self._folder = folder
        self._add_cleanup = add_cleanup
        self.names = {"localhost": "127.0.0.1"}

    def new_folder(self, mode=0o755):
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        folder.chmod(mode)
        return folder

    def new_volume(self, image, path):
        """As in Docker, it begins as a copy of that folder in the image, with its owner."""
        original, volume = image.root / path.lstrip("/"), self.new_folder()
        shutil.copytree(original, volume, dirs_exist_ok=True)
        os.chown(volume, original.stat().st_uid, original.stat().st_gid)
        return volume

    def daemon(self, *command, **options):
        return Daemon(self._add_cleanup, self.new_folder() / "output", *command, **options)

    def hosts_file(self):
        path = self.new_folder() / "hosts"
        path.write_text("".join(f"{address} {name}\n" for name, address in self.names.items()))
        path.chmod(0o644)
        return path

    def start(self, image, *args, entrypoint=None, env=None, volumes=None, read_only=None):
        """volumes and read_only map paths in the container to paths outside."""
        config, volumes, read_only = image.config, dict(volumes or {}), read_only or {}
        for path in config.get("Volumes") or {}:
            if path not in volumes and path not in read_only:
                volumes[path] = self.new_volume(image, path)
        command = [*entrypoint, *args] if entrypoint else [*config["Entrypoint"], *(args or config.get("Cmd") or [])]
        variables = {**dict(pair.split("=", 1) for pair in config["Env"]), **(env or {})}
        return self.start_in(image.root, config["User"], command, variables, volumes, read_only)

    def start_in(self, root, user, command, env, volumes, read_only):
        """user is UID:GID."""
        for folder in ("proc", "dev"):
            (root / folder).mkdir(exist_ok=True)
        become = programs.build("become", "cc", "-static")
        read_only = {"/etc/hosts": self.hosts_file(), "/.become": become, **read_only}
        options = ["--ro-bind", root, "/", "--proc", "/proc", "--dev", "/dev", "--chdir", "/", "--clearenv",
                   "--unshare-pid", "--as-pid-1", "--die-with-parent"]
        for flag, mounts in (("--bind", volumes), ("--ro-bind", read_only)):
            for inside, outside in mounts.items():
                point = root / inside.lstrip("/")
                if not point.exists():
                    point.parent.mkdir(parents=True, exist_ok=True)
                    point.mkdir() if Path(outside).is_dir() else point.touch()
                options += [flag, outside, inside]
        for name, value in env.items():
            options += ["--setenv", name, value]
        options += ["/.become", *user.split(":")]
        info = self.new_folder() / "info"
        with open(info, "wb") as file:
            daemon = self.daemon("bwrap", "--info-fd", file.fileno(), *options, *command, pass_fds=[file.fileno()])
        container = Container(daemon, info)
        self._add_cleanup(container.kill)
        return container


class Container:
    def __init__(self, daemon, info):
        self._daemon = daemon
        self._info = info

    @property
    def output(self):
        """Stdout and stderr."""
        return self._daemon.output

    @property
    def pid(self):
        """The id that its process 1 has outside."""
        self._daemon.is_running()
        return json.loads(self._info.read_text())["child-pid"]

    def wait_for_output(self, text):
        wait_until(lambda: text in self.output or not self._daemon.is_running(), f"the container to say {text!r}")
        return self

    def listening(self):
        return self.wait_for_output("Listening on ")

    def send(self, number):
        os.kill(self.pid, number)

    def wait(self):
        return self._daemon.process.wait(TIMEOUT)

    def result(self):
        """The output, once it has ended well."""
        status = self.wait()
        if status != 0:
            raise AssertionError(f"the container exited with {status}:\n{self.output[-4000:]}")
        return self.output

    def kill(self):
        """Killing bubblewrap is not enough: tini, for one, outlives it."""
        if self._daemon.process.poll() is None:
            wait_until(self._info.read_text, "the container's id")
            with contextlib.suppress(ProcessLookupError):
                os.kill(json.loads(self._info.read_text())["child-pid"], signal.SIGKILL)
            self.wait()

    def stop(self):
        self.send(signal.SIGTERM)
        return self.result()
