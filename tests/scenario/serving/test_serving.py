"""The server as a process: starting, load, stopping and its store."""

import hashlib
import os
import random
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

from support.archives import STORED, Entry
from support.case import Scenario
from support.preload import preloading
from support.server import wait_until

MIB = 1 << 20


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def refuses_connections(port):
    try:
        socket.create_connection(("127.0.0.1", port), timeout=1).close()
    except ConnectionError:
        return True
    except TimeoutError:
        pass
    return False


class Starting(Scenario):
    def test_it_prints_the_hierarchy_and_a_url_that_works(self):
        self.site.jar("common.jar", {})
        self.site.jar("my shop.jar", {"com/acme/Cart$1.class": "cart"})
        server = self.site.serve_loaders(ext={"path": ["common.jar"]}, reports={"path": ["my shop.jar"]})
        hint = wait_until(lambda: re.search(r"^Try: curl .*\n", server.stdout, re.MULTILINE), "a URL to try")
        self.assertMentions(server.stdout.split("Listening on")[0], "default", "ext", "common.jar", "reports")
        path = re.search(re.escape(server.url) + r"([^\s']+)", hint[0])[1]
        self.assertEqual(server.get(path).status, 200)

    def test_for_port_0_it_prints_the_port_that_it_took(self):
        server = self.site.serve(self.site.jar("shop.jar", {"a.txt": "a"}), listen="127.0.0.1:0")
        self.assertServes(server.get("/ns/default/app/a.txt"), "a")

    def test_sigint_stops_it_cleanly(self):
        server = self.site.serve(self.site.jar("shop.jar", {}))
        server.process.send_signal(signal.SIGINT)
        server.wait()
        self.assertTrue(refuses_connections(server.port))


class Load(Scenario):
    def test_every_connection_is_answered_when_many_are_ready_at_once(self):
        server = self.site.serve("--threads", 1, self.site.jar("shop.jar", {str(n): str(n) for n in range(256)}))
        # libmicrohttpd takes events 128 at a time, and its own loop sleeps on a full batch.
        for count in (128, 129, 256):
            with self.subTest(count):
                clients = [self.enterContext(server.connect()) for _ in range(count)]
                for client in clients:
                    self.assertEqual(client.request("GET", "/healthz").status, 200)
                server.process.send_signal(signal.SIGSTOP)
                try:
                    os.waitpid(server.process.pid, os.WUNTRACED)
                    for number, client in enumerate(clients):
                        client.send("GET", f"/ns/default/app/{number}")
                finally:
                    server.process.send_signal(signal.SIGCONT)
                for number, client in enumerate(clients):
                    # Shorter than any idle timeout, whose expiry would wake a stalled loop.
                    client.connection.sock.settimeout(10)
                    self.assertServes(client.receive(), str(number))
                for client in clients:
                    client.close()

    def test_threads_sharing_a_small_cache_serve_the_right_bytes(self):
        contents = {f"{n}.bin": random.Random(n).randbytes(1024) * (n + 1) for n in range(100)}
        contents["large.bin"] = b"large" * MIB
        server = self.site.serve("--threads", 4, "--cache-size", "1M", self.site.jar("shop.jar", contents))

        def wrong_answers(seed):
            with server.connect() as client:
                names = random.Random(seed).sample(sorted(contents) * 2, len(contents) * 2)
                return [name for name in names
                        if client.request("GET", "/ns/default/app/" + name).body != contents[name]]

        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(wrong_answers, range(8))), [[]] * 8)

    def test_a_half_sent_request_holds_up_nobody(self):
        server = self.site.serve("--threads", 1, self.site.jar("shop.jar", {"a.txt": "a"}))
        with socket.create_connection(("127.0.0.1", server.port)) as silent:
            silent.sendall(b"GET /ns/default/app/a.txt HTTP/1.1\r\nHo")
            self.assertServes(server.get("/ns/default/app/a.txt"), "a")


class LargeTransfers(Scenario):
    """The entries are larger than the socket buffers, so a client that stops reading holds its transfer open."""

    @classmethod
    def setUpClass(cls):
        cls.content = random.Random(1).randbytes(4096) * (6 * 1024)
        cls.jar = cls.shared_site().jar("large.jar", [("deflated", cls.content), Entry("stored", cls.content, STORED),
                                                      ("small", "small")])
        jar = cls.jar.read_bytes()
        cls.digests = {"/ns/default/app/deflated": sha256(cls.content), "/ns/default/app/stored": sha256(cls.content),
                       f"/ns/default/_jars/{sha256(jar)}/large.jar": sha256(jar)}

    def begin(self, server, path):
        """A client, and its response with the body still unread."""
        client = self.enterContext(server.connect())
        client.send("GET", path)
        response = self.enterContext(client.connection.getresponse())
        self.assertEqual(response.status, 200)
        return client, response

    def test_an_entry_larger_than_the_cache_arrives_whole_every_time(self):
        server = self.site.serve("--cache-size", "1M", self.jar)
        for path in ("/ns/default/app/deflated", "/ns/default/app/stored") * 2:
            reply = server.get(path)
            self.assertEqual((reply.status, reply.headers["Content-Length"], sha256(reply.body)),
                             (200, str(len(self.content)), self.digests[path]))

    def test_a_large_entry_answers_head_and_its_etag(self):
        server = self.site.serve(self.jar)
        headers = server.head("/ns/default/app/deflated").headers
        self.assertEqual(headers["Content-Length"], str(len(self.content)))
        self.assertEqual(server.get("/ns/default/app/deflated", {"If-None-Match": headers["ETag"]}).status, 304)

    def test_stalled_readers_cost_neither_memory_nor_other_clients_their_turn(self):
        server = self.site.serve("--threads", 1, self.jar)
        before = server.resident_bytes()
        transfers = [self.begin(server, "/ns/default/app/deflated") for _ in range(4)]
        self.assertServes(server.get("/ns/default/app/small"), "small")
        self.assertLess(server.resident_bytes() - before, len(self.content))
        for client, _ in transfers:
            client.close()

    def test_clients_that_hang_up_leave_the_server_serving(self):
        server = self.site.serve(self.jar)
        for path in self.digests:
            with server.connect() as impatient:
                impatient.send("GET", path)
            for end in self.begin(server, path):
                end.close()
        self.assertEqual({path: sha256(server.get(path).body) for path in self.digests}, self.digests)

    def assertFinishesTransfersOn(self, number, server):
        transfers = {path: self.begin(server, path)[1] for path in self.digests}
        server.process.send_signal(number)
        wait_until(lambda: refuses_connections(server.port), "the port to close")
        self.assertIsNone(server.process.poll())
        self.assertEqual({path: sha256(response.read()) for path, response in transfers.items()}, self.digests)
        server.wait()

    def test_sigterm_closes_the_port_and_lets_transfers_finish(self):
        server = self.site.serve(self.jar)
        idle = self.enterContext(server.connect())
        idle.request("GET", "/healthz")
        self.assertFinishesTransfersOn(signal.SIGTERM, server)

    def test_no_signal_is_lost_to_a_thread_of_a_library(self):
        preload = preloading("idle_thread", self.site.folder)
        for number in signal.SIGTERM, signal.SIGINT:
            server = self.site.serve("--data", "data", self.jar, env=preload)
            self.assertIn("idle thread: started", server.stderr)
            server.reload()
            self.assertFinishesTransfersOn(number, server)


class Store(Scenario):
    def serve(self, *args):
        server = self.site.serve(*args, self.site.jar("shop.jar", {"a.txt": "a"}))
        self.assertServes(server.get("/ns/default/app/a.txt"), "a")
        return server

    def test_the_temporary_store_is_private_and_gone_after_a_stop(self):
        server = self.serve()
        self.assertEqual([folder.stat().st_mode & 0o777 for folder in server.tmpdir.iterdir()], [0o700])
        server.stop()
        wait_until(lambda: not os.listdir(server.tmpdir), "the store to go", timeout=20)

    def test_the_temporary_store_is_gone_after_a_kill(self):
        server = self.serve()
        self.assertNotEqual(os.listdir(server.tmpdir), [])
        server.kill()
        wait_until(lambda: not os.listdir(server.tmpdir), "the store to go", timeout=20)

    def test_a_data_folder_keeps_the_sources_and_serves_again(self):
        self.serve("--data", "data").stop()
        kept = [path.read_bytes() for path in (self.site.folder / "data").rglob("*") if path.is_file()]
        self.assertIn((self.site.folder / "shop.jar").read_bytes(), kept)
        self.serve("--data", "data")


class SnapshotIds(Scenario):
    def snapshot(self, folder, jar="shop.jar", content="v1", **settings):
        self.site.jar(f"{folder}/{jar}", {"a.txt": content})
        config = self.site.config({"default": {"plugin": {"path": [jar], **settings}}}, f"{folder}/classd.json")
        return self.site.serve("--config", config).snapshot()

    def test_the_same_jars_give_the_same_id_in_any_folder(self):
        self.assertEqual(self.snapshot("here"), self.snapshot("some/where/else"))

    def test_every_byte_name_and_setting_changes_the_id(self):
        changes = [{}, {"content": "v2"}, {"jar": "other.jar"}, {"parent": "ext"}, {"delegation": "child-first"},
                   {"delegation": "child-first", "parent_first": ["a"]}, {"merge": ["*.conf"]}, {"main": "a.Main"}]
        ids = {self.snapshot(str(number), **change) for number, change in enumerate(changes)}
        self.assertEqual(len(ids), len(changes))
