"""Does a kubelet's part for the few fields that the manifests use: variables, volumes, commands and probes."""

import os
import tempfile
from pathlib import Path

import yaml
from support.client import answers
from support.paths import ROOT

from . import images

FOLDER = ROOT / "docker/kubernetes"


def manifest(name):
    """The file's objects, by kind."""
    return {item["kind"]: item for item in yaml.safe_load_all((FOLDER / name).read_text())}


def port_number(container, name):
    return next(port["containerPort"] for port in container["ports"] if port["name"] == name)


def passes(container, probe):
    request = container[probe]["httpGet"]
    return answers(port_number(container, request["port"]), request["path"])


class Pod:
    def __init__(self, host, owner, secrets, config_maps=None):
        """owner is a Deployment, a StatefulSet or a Job. secrets and config_maps map names to data."""
        self._host = host
        self._secrets = secrets
        self.spec = owner["spec"]["template"]["spec"]
        self.volumes = {volume["name"]: self._volume(volume, config_maps) for volume in self.spec["volumes"]}
        for claim in owner["spec"].get("volumeClaimTemplates", []):
            self.volumes[claim["metadata"]["name"]] = self._claim()

    def _volume(self, volume, config_maps):
        if "emptyDir" in volume:
            return self._host.new_folder(0o777)
        folder, data = self._host.new_folder(), config_maps[volume["configMap"]["name"]]
        self.project(folder, data)
        for name in data:
            (folder / name).symlink_to(f"..data/{name}")
        return folder

    def _claim(self):
        """A new file system, which only fsGroup makes writable."""
        folder = self._host.new_folder(0o2775)
        (folder / "lost+found").mkdir(0o700)
        os.chown(folder, 0, self.spec["securityContext"]["fsGroup"])
        return folder

    @staticmethod
    def project(folder, data):
        """Writes a ConfigMap as a kubelet does: into a new folder, to which one link then turns."""
        version = Path(tempfile.mkdtemp(prefix="..", dir=folder))
        version.chmod(0o755)
        for name, text in data.items():
            (version / name).write_text(text)
        (folder / "..new").symlink_to(version.name)
        (folder / "..new").replace(folder / "..data")

    def start(self, container):
        env = {}
        for source in container.get("envFrom", []):
            env.update(self._secrets[source["secretRef"]["name"]])
        for variable in container.get("env", []):
            reference = variable["valueFrom"]["secretKeyRef"]
            env[variable["name"]] = self._secrets[reference["name"]][reference["key"]]
        mounts = {False: {}, True: {}}
        for mount in container["volumeMounts"]:
            mounts[mount.get("readOnly", False)][mount["mountPath"]] = self.volumes[mount["name"]]
        return self._host.start(images.named(container["image"]), *container.get("args", []),
                                entrypoint=container.get("command"), env=env, volumes=mounts[False],
                                read_only=mounts[True])
