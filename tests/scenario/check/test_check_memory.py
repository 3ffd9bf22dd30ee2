"""What checks may take of a server's memory."""

import re
import socket
import struct
from concurrent.futures import ThreadPoolExecutor

from support import jdks, workloads
from support.archives import Entry
from support.classfile import classes, marked_class
from support.crowd import count_open, is_open
from support.linkage import CheckScenario
from support.paths import is_sanitized

TOKEN = "an-administrators-token-for-this-test"
API = "/api/v1/namespaces/default"


def peak_bytes(server):
    with open(f"/proc/{server.process.pid}/status") as status:
        return int(re.search(r"VmHWM:\s+(\d+) kB", status.read())[1]) * 1024


def named_classes(count):
    return classes("", *(f"p.C{number}" for number in range(count)))


def class_of_many_fields(name):
    """Its one field is repeated 60,000 times."""
    plain, field = marked_class(name, ""), struct.pack(">4H", 0x19, 7, 8, 0)
    return plain[:-22] + struct.pack(">H", 60000) + field * 60000 + bytes(4)


class Memory(CheckScenario):
    def test_checks_and_checked_publishes_at_once_take_little_more_than_one(self):
        library = workloads.debian_jar("scala-library:scala-library.jar")
        server = self.site.serve("--data", "data", env={"JAVA_HOME": jdks.default().home, "CLASSD_ADMIN_TOKEN": TOKEN})
        names = ["default", "a", "b", "c"]

        def publish(name, *options):
            done = self.site.run("publish", *options, f"{server.url}/ns/{name}", library, env={"CLASSD_TOKEN": TOKEN})
            self.assertEqual(done.returncode, 0, done.stderr)

        for name in names:
            publish(name)
        idle = peak_bytes(server)
        self.check(server.url + "/ns/default")
        one = peak_bytes(server) - idle
        with ThreadPoolExecutor(8) as crowd:
            asks = [crowd.submit(publish, name, "--check") for name in names]
            asks += [crowd.submit(self.check, "--ignore", name, server.url + "/ns/default") for name in names[:2]]
            for ask in asks:
                ask.result()
        if is_sanitized():
            self.skipTest("they answered, but a sanitizer's own memory hides the server's")
        self.assertLess(peak_bytes(server) - idle, 2 * one)

    def test_more_classes_than_the_limit_are_refused_and_one_loader_is_still_checked(self):
        self.site.jar("many.jar", [Entry(path, data, method=0) for path, data in named_classes(2501).items()])
        server = self.site.serve_loaders(**{f"plugin{number}": {"path": "many.jar"} for number in range(100)})
        for path in "/check", "/diff?from=" + server.snapshot():
            reply = server.get(API + path)
            self.assertEqual(reply.status, 413)
            self.assertMentions(reply.json()["detail"], "250100 classes", "at most 250000", "one loader at a time")
        self.assertEqual(server.get(API + "/loaders/plugin7/check").json()["classes"], 2501)

    def test_a_few_classes_that_would_take_too_much_are_refused_at_the_limit(self):
        if is_sanitized():
            self.skipTest("a sanitizer would multiply the memory, and hide the server's own")
        self.site.jar("wide.jar", {f"p/C{number}.class": class_of_many_fields(f"p.C{number}") for number in range(5)})
        server = self.site.serve_loaders(**{f"plugin{number}": {"path": "wide.jar"} for number in range(100)})
        reply = server.get(API + "/check")
        self.assertEqual(reply.status, 413)
        self.assertMentions(reply.json()["detail"], "more than the 320 MiB")
        self.assertLess(peak_bytes(server), 400e6)
        self.assertLess(server.resident_bytes(), 50e6)
        self.assertHas(server.get(API + "/loaders/plugin7/check").json(), classes=5, findings=[])

    def test_reports_that_nobody_reads_pile_up_only_to_the_limit(self):
        listing = "\n".join(f"p.{'Gone' * 200}{number}" for number in range(2500))
        self.site.jar("a.jar", {**named_classes(1), "META-INF/services/p.C0": listing})
        server = self.site.serve("--threads", 1, "a.jar")
        size = len(server.get(API + "/check").body)
        readers = []
        for number in range(2 + 64 * 2**20 // size):
            readers.append(self.enterContext(socket.create_connection(("127.0.0.1", server.port), timeout=60)))
            readers[-1].sendall(f"GET {API}/check?ignore={number} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
            self.assertEqual(readers[-1].recv(12, socket.MSG_WAITALL), b"HTTP/1.1 200")
        self.assertLess(count_open(readers), len(readers), "the last got its room from one that had stalled")
        self.assertTrue(is_open(readers[-1]))
