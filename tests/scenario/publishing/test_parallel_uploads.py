"""classd publish sends its jars on several connections."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.archives import STORED, Entry
from support.clients import noise
from support.publishing import StoreScenario, sha256
from support.server import TIMEOUT

CONNECTIONS = 4


class Relaying(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def relay(self):
        front = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        with front.upstream.connect() as client:
            def forward(data=body):
                return client.request(self.command, self.path, dict(self.headers), data)

            if "/blobs/" in self.path:
                front.peers.add(self.client_address)
                reply = front.upload(body, forward)
            else:
                reply = forward()
        self.close_connection = reply is None
        if reply:
            self.send_response(reply.status)
            self.send_header("Content-Length", len(reply.body))
            self.end_headers()
            self.wfile.write(reply.body)

    do_PUT = do_PATCH = relay

    def log_message(self, *_):
        pass


class ParallelUploads(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start()

    def front(self, upload):
        """The URL of a relay that leaves each upload to upload(body, forward), which returns the reply or None."""
        front = ThreadingHTTPServer(("127.0.0.1", 0), Relaying)
        front.upstream, front.upload = self.server, upload
        self.peers = front.peers = set()
        threading.Thread(target=front.serve_forever, args=(0.01,), daemon=True).start()
        self.addCleanup(front.server_close)
        self.addCleanup(front.shutdown)
        return f"http://127.0.0.1:{front.server_port}/ns/shop"

    def jars(self, count, **oddities):
        """Each is larger than the one before."""
        return [self.site.jar(f"lib{n}.jar", [Entry(f"entry{n}", noise(1000 * (n + 1)), STORED, **oddities)])
                for n in range(count)]

    def test_four_jars_are_under_way_at_once_on_connections_that_are_kept(self):
        together = threading.Barrier(CONNECTIONS, timeout=TIMEOUT)

        def upload(_, forward):
            together.wait()
            return forward()

        jars = self.jars(3 * CONNECTIONS)
        report = json.loads(self.classd("publish", "--json", self.front(upload), *jars))
        self.assertEqual(len(self.peers), CONNECTIONS)
        self.assertEqual(report["uploaded"], {"blobs": len(jars), "bytes": sum(jar.stat().st_size for jar in jars)})
        for jar in jars:
            self.assertServes(self.server.get(f"/ns/shop/_blobs/{sha256(jar.read_bytes())}"), jar.read_bytes())

    def test_warnings_keep_the_order_of_the_jars_though_the_last_is_answered_first(self):
        jars = self.jars(CONNECTIONS, crc=1)
        contents = [jar.read_bytes() for jar in jars]
        turns = [threading.Event() for _ in range(len(jars) + 1)]
        turns[-1].set()

        def upload(body, forward):
            place = contents.index(body)
            turns[place + 1].wait(TIMEOUT)
            reply = forward()
            turns[place].set()
            return reply

        report = json.loads(self.classd("publish", "--json", self.front(upload), *jars))
        self.assertEqual([warning.partition(":")[0] for warning in report["warnings"] if "checksum" in warning],
                         [jar.name for jar in jars])

    def test_the_first_failure_is_the_one_reported_and_ends_the_uploads_that_hang(self):
        jars = self.jars(2 * CONNECTIONS)
        spoiled, begun = jars[-CONNECTIONS], []
        together, ending = threading.Barrier(CONNECTIONS, timeout=TIMEOUT), threading.Event()

        def upload(body, forward):
            begun.append(body)
            together.wait()
            if body == spoiled.read_bytes():
                return forward(body[::-1])
            ending.wait()

        url = self.front(upload)
        self.addCleanup(ending.set)
        said = self.failure("publish", url, *jars)
        self.assertRegex(said, rf"\A[^\n]*{spoiled.name}: .* answered 422: [^\n]*SHA-256[^\n]*\n\Z")
        self.assertEqual(len(begun), CONNECTIONS)
        self.assertEqual(self.version(), 404)
