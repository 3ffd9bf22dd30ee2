"""The two images, built from the real Dockerfiles, and run with a read-only root."""

import contextlib
import itertools
import json
import os
import re
import shlex
import signal
import socket
from pathlib import Path

from harness import images
from harness.case import URL, ContainerDeployment, expected_output, workload
from harness.containers import PORT, ask
from support import archives, certificates
from support.client import Client, answers
from support.paths import ROOT
from support.server import wait_until

STATE = "/var/lib/classd"
CACHE = "/var/cache/classd"
LAUNCHER = "usr/share/classd/classd-launcher.jar"


def programs(image):
    return {path.name for folder in ("usr/bin", "usr/local/bin") for path in (image.root / folder).iterdir()}


def open_if_read(pipe):
    with contextlib.suppress(OSError):
        return os.open(pipe, os.O_WRONLY | os.O_NONBLOCK)


class ServerImage(ContainerDeployment):
    def serve(self, jars, **options):
        return self.host.start(self.server_image, "serve", "--public", "/jars/*", read_only={"/jars": jars},
                               **options).listening()

    def health(self, **env):
        kind, *command = self.server_image.config["Healthcheck"]["Test"]
        self.assertEqual(kind, "CMD")
        return self.host.start(self.server_image, entrypoint=command, env=env).wait()

    def test_a_jvm_runs_a_workload_from_a_mounted_folder(self):
        server = self.serve(self.folder_of_jars())
        self.assertRunsWorkload(f"{URL}/ns/default")
        self.assertServesEverything("default", self.server_image.root / LAUNCHER)
        server.stop()

    def test_it_does_not_start_until_told_who_may_read(self):
        server = self.host.start(self.server_image, read_only={"/jars": self.folder_of_jars()})
        self.assertEqual(server.wait(), 1)
        self.assertMentions(server.output, "who may read", "--public")

    def test_it_is_not_root_and_writes_to_one_volume(self):
        self.assertEqual(list(self.server_image.config["Volumes"]), [STATE])
        self.assertEqual(list(self.server_image.config["ExposedPorts"]), [f"{PORT}/tcp"])
        status = Path(f"/proc/{self.serve(self.folder_of_jars()).pid}/status").read_text()
        self.assertRegex(status, r"\nUid:(\t10001){4}\n")
        self.assertRegex(status, r"\nCapEff:\t0+\n")
        touch = self.host.start(self.server_image, "/tmp/file", entrypoint=["touch"])
        self.assertEqual(touch.wait(), 1)
        self.assertMentions(touch.output, "Read-only file system")

    def test_it_holds_no_compiler_and_no_java(self):
        self.assertEqual(programs(self.server_image) & {"classd", "cc", "gcc", "cmake", "java", "javac"}, {"classd"})

    def test_commands_find_room_for_their_temporary_store(self):
        command = self.host.start(self.server_image, "explain", workload().main, "/jars/*",
                                  read_only={"/jars": self.folder_of_jars()})
        self.assertMentions(command.result(), "h2-main.jar")

    def run_as_the_manual_says(self, sources, named_volumes):
        """Does Docker's part for the manual's first "docker run". As under --rm, only a named volume is kept."""
        text = (ROOT / "docs/deploy.md").read_text().replace("\\\n", " ").replace("$CLASSD_TOKEN", self.admin_token)
        words = shlex.split(re.search(r"^docker run .*", text, re.MULTILINE)[0])
        options = {"env": {}, "volumes": {}, "read_only": {}}
        for flag, value in itertools.pairwise(words):
            if flag == "-e":
                options["env"].update([value.split("=")])
            elif flag == "-v" and value.startswith("$PWD/"):
                source, target, _ = value.split(":")
                options["read_only"][target] = sources[source]
            elif flag == "-v":
                name, target = value.split(":")
                options["volumes"][target] = named_volumes.setdefault(
                    name, self.host.new_volume(self.server_image, target))
        return self.host.start(self.server_image, *words[words.index("classd") + 1:], **options).listening()

    def test_the_manuals_command_keeps_what_is_published_and_shows_it_only_to_a_token(self):
        config, add_reader = self.config_with_reader()
        sources, named_volumes = {"$PWD/docker/config": config, "$PWD/lib": self.folder_of_jars()}, {}
        first = self.run_as_the_manual_says(sources, named_volumes)
        self.assertEqual(ask("/ns/default/app.jar").status, 401)
        self.assertPublishes(f"{URL}/ns/shop")
        first.stop()
        token = add_reader()
        self.run_as_the_manual_says(sources, named_volumes)
        self.assertRunsWorkload(f"{URL}/t/{token}/ns/shop")

    def test_the_health_check_follows_the_server(self):
        self.assertEqual(self.health(), 1)
        server = self.serve(self.folder_of_jars())
        self.assertEqual(self.health(), 0)
        self.assertEqual(self.health(http_proxy="http://127.0.0.1:1"), 0)
        server.stop()
        self.assertEqual(self.health(), 1)

    def test_the_health_check_follows_tls_and_another_port(self):
        folder = self.host.new_folder()
        for source, name in zip(certificates.Authority().issue("server"), ("cert.pem", "key.pem")):
            (folder / name).write_bytes(source.read_bytes())
        (folder / "classd.json").write_text(json.dumps({"tokens": [], "tls_cert": "cert.pem", "tls_key": "key.pem"}))
        self.host.start(self.server_image, "serve", "--config", "/etc/classd/classd.json",
                        env={"CLASSD_LISTEN": "0.0.0.0:8443"}, read_only={"/etc/classd": folder}).listening()
        self.assertEqual(self.health(CLASSD_LISTEN="0.0.0.0:8443"), 0)

    def test_sighup_reloads(self):
        jars = self.folder_of_jars()
        server = self.serve(jars)
        (jars / "late.jar").write_bytes(archives.jar({"late.txt": "late"}))
        server.send(signal.SIGHUP)
        server.wait_for_output("reload is over")
        self.assertServes(ask("/ns/default/app/late.txt"), "late")

    def test_sigterm_lets_a_transfer_finish(self):
        jars, data = self.host.new_folder(), os.urandom(24 << 20)  # more than the sockets' buffers hold
        (jars / "large.jar").write_bytes(archives.jar({"large.bin": data}))
        server = self.serve(jars)
        with Client(PORT) as client:
            client.send("GET", "/ns/default/app/large.bin")
            response = client.connection.getresponse()
            server.send(signal.SIGTERM)
            wait_until(lambda: not answers(PORT, "/readyz"), "the port to close")
            self.assertTrue(response.read() == data)
        server.result()

    def test_sigterm_ends_a_long_start(self):
        folder = self.host.new_folder()
        os.mkfifo(folder / "classd.json")
        server = self.host.start(self.server_image, "serve", "--config", "/etc/classd/classd.json",
                                 read_only={"/etc/classd": folder})
        # The server now waits for the rest of its configuration.
        self.addCleanup(os.close, wait_until(lambda: open_if_read(folder / "classd.json"), "the server to read"))
        server.send(signal.SIGTERM)
        self.assertEqual(server.wait(), 128 + signal.SIGTERM)


class Context(ContainerDeployment):
    def test_a_builder_gets_only_what_the_build_reads(self):
        dockerfile = self.site.write("Dockerfile", "FROM scratch\nCOPY . /context\n")
        context = images.build("localhost/context", dockerfile).root / "context"
        self.assertTrue((context / "CMakeLists.txt").exists() and (ROOT / "docker/compose.yaml").exists())
        for name in (".git", "build", "docker/compose.yaml", "www/node_modules"):
            self.assertFalse((context / name).exists(), name)


class ClientImage(ContainerDeployment):
    def setUp(self):
        super().setUp()
        self.cache = {CACHE: self.host.new_volume(self.client_image, CACHE)}

    def serve(self):
        return self.host.start(self.server_image, "serve", "--public", "--main", workload().main, "/jars/*",
                               read_only={"/jars": self.folder_of_jars()}).listening()

    def client(self, *args, **options):
        return self.host.start(self.client_image, *args, volumes=self.cache, **options)

    def test_it_holds_a_jre_and_no_compiler_and_is_not_root(self):
        self.assertEqual(programs(self.client_image) & {"java", "javac", "gcc"}, {"java"})
        self.assertEqual(self.client_image.config["User"], "10001:10001")

    def test_it_runs_a_workload_from_the_server_and_then_from_its_volume(self):
        server = self.serve()
        self.assertEqual(self.client(f"{URL}/ns/default").result(), expected_output())
        server.stop()
        self.assertIn(expected_output(), self.client(f"{URL}/ns/default").result())

    def test_as_an_init_container_it_prepares_a_volume_that_java_only_reads(self):
        server = self.serve()
        self.client("--cache-size", "1G", "--timeout", "20", "--retries", "0", "--mirror", URL,
                    "--main", workload().main, "--argfile", f"{CACHE}/shop.args",
                    "http://127.0.0.1:1/ns/default").result()
        server.stop()
        java = self.host.start(self.client_image, f"@{CACHE}/shop.args", entrypoint=["java"], read_only=self.cache)
        self.assertEqual(java.result(), expected_output())

    def test_the_launcher_is_there_to_record_a_start_up_list(self):
        self.serve()
        launcher = self.client("--record", f"{CACHE}/startup.txt", f"{URL}/ns/default",
                               entrypoint=["java", "-jar", "/" + LAUNCHER])
        self.assertEqual(launcher.result(), expected_output())
        self.assertIn("org/h2/Driver.class", (self.cache[CACHE] / "startup.txt").read_text())

    def test_as_process_1_it_hears_sigterm_while_it_waits_for_the_server(self):
        with socket.create_server(("127.0.0.1", PORT)) as silent:
            silent.settimeout(60)
            client = self.client("--timeout", "600", f"{URL}/ns/default")
            with silent.accept()[0]:
                client.send(signal.SIGTERM)
                self.assertEqual(client.wait(), 128 + signal.SIGTERM)
