"""Compose reads the file. With no Docker engine at hand, the tests then start its services as it understood them."""

import json
import re
import secrets
import shutil
from pathlib import Path

from harness import images
from harness.bucket import start_minio
from harness.case import URL, ContainerDeployment, Deployment, main_class
from harness.containers import PORT, ask
from harness.tools import orchestrator, run
from support.paths import ROOT
from support.server import wait_until

FILE = ROOT / "docker/compose.yaml"


def compose_config(profile, variables, check=True):
    return run(orchestrator("docker-compose"), "--file", FILE, "--env-file", "/dev/null", "--profile", profile,
               "config", "--format", "json", env=variables, check=check)


def services(profile, admin_token, **variables):
    done = compose_config(profile, {"CLASSD_ADMIN_TOKEN": admin_token, "S3_SECRET_KEY": secrets.token_hex(16),
                                    **variables})
    if done.stderr:
        raise AssertionError(f"Compose warns:\n{done.stderr}")
    # Its output is a Compose file again, in which a dollar sign is doubled.
    return json.loads(done.stdout.replace("$$", "$"))["services"]


class Form(Deployment):
    def test_no_secret_has_a_default(self):
        for missing, given in (("CLASSD_ADMIN_TOKEN", "S3_SECRET_KEY"), ("S3_SECRET_KEY", "CLASSD_ADMIN_TOKEN")):
            done = compose_config("replicated", {given: self.admin_token}, check=False)
            self.assertNotEqual(done.returncode, 0)
            self.assertMentions(done.stderr, f"required variable {missing}")

    def test_each_profile_builds_the_image_and_publishes_one_port_on_loopback(self):
        for profile, files in (("single", ["Dockerfile"]), ("replicated", ["Dockerfile", "minio.Dockerfile"])):
            found = services(profile, self.admin_token).values()
            ports = [(port["host_ip"], port["target"]) for service in found for port in service.get("ports", [])]
            self.assertEqual(ports, [("127.0.0.1", PORT)])
            builds = [Path(each["build"]["context"], each["build"]["dockerfile"]) for each in found if "build" in each]
            self.assertCountEqual([path.resolve() for path in builds], [ROOT / "docker" / name for name in files])
            self.assertTrue(all(service["read_only"] for service in found if service.get("image") == "classd"))

    def test_minio_is_built_unless_an_image_is_named(self):
        s3 = services("replicated", self.admin_token)["s3"]
        self.assertNotIn("image", s3)
        self.assertIn(f" AS {s3['build']['args']['MINIO_IMAGE']}\n", (ROOT / "docker/minio.Dockerfile").read_text())
        named = services("replicated", self.admin_token, MINIO_IMAGE="own-minio")["s3"]
        self.assertEqual(named["build"]["args"], {"MINIO_IMAGE": "own-minio"})

    def test_nginx_is_configured_for_these_replicas(self):
        nginx = services("replicated", self.admin_token)["nginx"]
        text = Path(nginx["volumes"][0]["source"]).read_text()
        self.assertCountEqual(re.findall(r"^\s*server\s+([\w-]+:\d+)", text, re.MULTILINE),
                              [f"{name}:{PORT}" for name in nginx["depends_on"]] * 2)  # It has two upstream blocks.
        self.assertRegex(text, rf"\blisten\s+{nginx['ports'][0]['target']}\b")


class Services(ContainerDeployment):
    def setUp(self):
        super().setUp()
        self.config, self.add_reader = self.config_with_reader()

    def start(self, service, **env):
        image, mounts = images.named(service["image"]), service.get("volumes", [])
        return self.host.start(
            image, *service["command"], entrypoint=service.get("entrypoint"), env={**service["environment"], **env},
            volumes={mount["target"]: self.host.new_volume(image, mount["target"])
                     for mount in mounts if mount["type"] == "volume"},
            read_only={mount["target"]: mount["source"].replace(str(ROOT / "docker/config"), str(self.config))
                       for mount in mounts if mount["type"] == "bind"})

    def start_with_bucket(self):
        found = services("replicated", self.admin_token)
        self.host.names["s3"] = "127.0.0.1"
        maker = self.start(found["bucket"])  # first, since it must wait
        start_minio(self.host, 9000, found["s3"]["environment"])
        maker.result()
        return found

    def test_the_single_server_follows_its_folder_and_takes_a_publish(self):
        jars = self.host.new_folder()
        server = self.start(services("single", self.admin_token, JARS=str(jars))["classd"]).listening()
        shutil.copytree(self.folder_of_jars(), jars, dirs_exist_ok=True)
        token = self.add_reader()
        wait_until(lambda: all(ask("/ns/default/app/" + name, token).status == 200
                               for name in ("org/h2/Driver.class", main_class()[0])), "the new jars to be served")
        self.assertEqual(ask("/ns/default/app.jar").status, 401)
        self.assertRunsWorkload(f"{URL}/t/{token}/ns/default")
        self.assertPublishes(f"{URL}/ns/shop")
        server.stop()

    def test_the_bucket_is_made_once(self):
        found = self.start_with_bucket()
        self.assertMentions(self.start(found["bucket"]).result(), "200 OK")

    def test_one_replica_serves_what_was_published_to_the_other(self):
        found = self.start_with_bucket()
        # Here they share an address.
        replicas = [self.start(found["replica-1"]).listening(),
                    self.start(found["replica-2"], CLASSD_LISTEN=f"0.0.0.0:{PORT + 1}").listening()]
        self.assertPublishes(f"http://127.0.0.1:{PORT + 1}/ns/shop")
        token = self.add_reader()
        wait_until(lambda: ask("/ns/shop/app.jar", token).status == 200, "the other replica to follow")
        self.assertEqual(ask("/ns/shop/app.jar").status, 401)
        self.assertRunsWorkload(f"{URL}/t/{token}/ns/shop")
        for replica in replicas:
            replica.stop()
