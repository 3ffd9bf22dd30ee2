"""Each limit lets through what is within it, and refuses what is past it by name, under a cap on memory and time."""

import functools
import json
import os
import resource
import socket
import zlib

from support.archives import MANIFEST, Entry, archive, crowded_archive, jar, manifest
from support.paths import is_sanitized
from support.publishing import Publisher, StoreScenario, description, release, sha256

MIB = 1 << 20
GIB = 1 << 30

# Bytes, of which the threads' stacks take about 100 MiB; and seconds. The helpers wait 60 seconds at most.
CAPS = {"data": 384 * MIB, "stack": 8 * MIB, "cpu": 20}


def chain(length):
    """Loaders one below another, under app."""
    return {f"l{level}": {"parent": f"l{level - 1}" if level else "app"} for level in range(length)}


def deflated_zeros(mebibytes):
    """Made quickly: after a full flush, a deflate stream's blocks may be repeated."""
    compressor = zlib.compressobj(wbits=-15)
    return (compressor.compress(bytes(MIB)) + compressor.flush(zlib.Z_FULL_FLUSH)) * mebibytes + compressor.flush()


class Capped(StoreScenario):
    def setUp(self):
        super().setUp()
        self.site.serve = functools.partial(self.site.serve, "--threads", 2, limits=None if is_sanitized() else CAPS)

    def assertRefused(self, args, limit, *words):
        """The start fails with a message that holds the words and the limit, however it groups the digits."""
        message = self.refusal(*args)
        self.assertMentions(message, *words)
        self.assertRegex(message.replace(",", ""), limit)


class Sources(Capped):
    def test_the_server_runs_under_the_caps(self):
        if is_sanitized():
            self.skipTest("a sanitizer maps terabytes, so the limits are tried without the caps")
        pid = self.start().process.pid
        self.assertEqual([resource.prlimit(pid, kind)[1] for kind in (resource.RLIMIT_DATA, resource.RLIMIT_CPU)],
                         [CAPS["data"], CAPS["cpu"]])

    def test_a_directory_past_4_gib_is_refused(self):
        for number in range(5):
            os.truncate(self.site.write(f"huge/{number}", ""), GIB)
        self.assertRefused(["huge"], "4 GiB", "huge")

    def test_a_file_past_2_gib_in_a_directory_is_refused(self):
        os.truncate(self.site.write("classes/zeros", ""), 2 * GIB + 1)
        self.assertRefused(["classes"], "2 GiB", "classes", "zeros is larger")

    def test_an_entry_that_hides_its_size_is_not_inflated_to_it(self):
        bomb = deflated_zeros(1024)
        sizes = {"small": 10, "streamed": 2 * MIB}
        server = self.site.serve(self.site.jar("bomb.jar", [Entry(name, raw=bomb, size=sizes[name]) for name in sizes]))
        for name in sizes:
            self.assertEqual(server.get("/ns/default/app/" + name).status, 500)

    def test_an_entry_larger_than_the_servers_memory_is_served(self):
        crc = functools.reduce(lambda crc, block: zlib.crc32(block, crc), [bytes(MIB)] * 512, 0)
        zeros = Entry("zeros", raw=deflated_zeros(512), size=512 * MIB, crc=crc)
        with self.site.serve(self.site.jar("zeros.jar", [zeros])).connect() as client:
            client.send("GET", "/ns/default/app/zeros")
            response = client.connection.getresponse()
            self.assertEqual(sum(map(len, iter(lambda: response.read(MIB), b""))), 512 * MIB)

    def test_a_library_in_a_war_is_held_to_the_same_limits(self):
        self.site.jar("shop.war", {"WEB-INF/lib/bomb.jar": jar([Entry("zeros", "0", size=2 * GIB + 1)])})
        self.assertRefused(["shop.war"], "2 GiB", "bomb.jar", "zeros")

    def test_an_entry_whose_name_is_past_4096_bytes_is_refused(self):
        self.assertRefused([self.site.jar("long.jar", {"n" * 4097: "long"})], "4096", "long.jar")

    def test_a_configuration_and_a_start_up_list_past_16_mib_are_refused(self):
        os.truncate(self.site.write("huge", ""), 64 * GIB)
        self.assertRefused(["--config", "huge"], "16 MiB", "huge")
        self.assertRefused(["--startup", "huge", self.site.jar("shop.jar", {})], "16 MiB", "huge")

    def test_a_joined_file_past_16_mib_is_refused(self):
        name = "META-INF/services/com.acme.Discount"
        server = self.site.serve(*(self.site.jar(f"{mark}.jar", {name: mark * 9 * MIB}) for mark in "ab"))
        reply = server.get("/ns/default/app/" + name)
        self.assertEqual(reply.status, 500)
        self.assertMentions(reply.text, name, "16 MiB")

    def test_a_snapshot_past_8_million_entries_is_refused(self):
        self.site.write("crowded.jar", crowded_archive(100_000))
        loaders = {f"l{number}": {"path": ["crowded.jar"]} for number in range(81)}
        self.assertRefused(["--config", self.site.config({"shop": loaders})], "8000000", "shop")

    def test_more_than_10000_namespaces_are_refused(self):
        namespaces = {f"n{number}": {} for number in range(10_001)}
        self.assertRefused(["--config", self.site.config(namespaces)], "10000", "classd.json: more namespaces")

    def test_an_archive_past_4_gib_is_refused(self):
        os.truncate(self.site.jar("huge.jar", {}), 4 * GIB + 1)
        self.assertRefused(["huge.jar"], "4 GiB|4294967296", "huge.jar")

    def test_an_archive_past_a_million_entries_is_refused(self):
        self.assertRefused([self.site.write("crowded.jar", crowded_archive(1_000_001))], "1000000", "crowded.jar")

    def test_an_entry_that_claims_more_than_2_gib_is_refused(self):
        self.site.jar("bomb.jar", [Entry("zeros", "0", size=2 * GIB + 1)])
        self.assertRefused(["bomb.jar"], "2 GiB|2147483648", "bomb.jar", "zeros")

    def test_an_archive_that_claims_more_than_16_gib_is_refused(self):
        self.site.jar("bomb.jar", [Entry(str(number), "0", size=GIB) for number in range(17)])
        self.assertRefused(["bomb.jar"], "16 GiB|17179869184", "bomb.jar")

    def test_a_manifest_may_be_large_but_not_past_16_mib(self):
        def signed(sections):
            section = b"Name: com/acme/Cart.class\r\nSHA1-Digest: " + b"A" * 28 + b"\r\n\r\n"
            return archive({MANIFEST: manifest({}) + section * sections})

        self.assertEqual(self.site.serve(self.site.write("large.jar", signed(30_000))).source_names(), ["large.jar"])
        self.assertRefused([self.site.write("huge.jar", signed(300_000))], "16 MiB|16777216", "huge.jar")

    def test_a_directory_may_be_deep_but_not_past_128_levels(self):
        self.site.write("deep/" + "d/" * 127 + "a.txt", "a")
        self.assertServes(self.site.serve("deep").get("/ns/default/app/" + "d/" * 127 + "a.txt"), "a")
        self.site.write("deep/" + "d/" * 129 + "a.txt", "a")
        self.assertRefused(["deep"], "128", "deep")

    def test_only_one_level_of_nested_jars_is_opened(self):
        innermost = jar({"innermost.txt": "innermost"})
        self.site.jar("shop.war", {"WEB-INF/lib/inner.jar": jar({"BOOT-INF/lib/innermost.jar": innermost})})
        server = self.site.serve("shop.war")
        self.assertServes(server.get("/ns/default/app/BOOT-INF/lib/innermost.jar"), innermost)
        self.assertMisses(server.get("/ns/default/app/innermost.txt"))

    def test_a_namespace_holds_1024_loaders_and_no_more(self):
        loaders = {f"l{number}": {} for number in range(1021)}
        self.assertEqual(len(self.site.serve_loaders(**loaders).loaders()), 1024)
        self.assertRefused(["--config", self.site.config({"shop": {**loaders, "last": {}}})], "1024", "shop")

    def test_loaders_go_64_levels_deep_and_no_deeper(self):
        self.site.jar("boot.jar", {"a.txt": "a"})
        server = self.site.serve_loaders(bootstrap={"path": ["boot.jar"]}, **chain(61))
        self.assertServes(server.get("/ns/default/l60/a.txt"), "a")
        self.assertRefused(["--config", self.site.config({"shop": chain(62)})], r"\b64\b", "l61")

    def test_a_snapshot_past_20000_sources_is_refused(self):
        for number in range(200):
            self.site.jar(f"lib/{number}.jar", {"number": str(number)})
        loaders = {f"l{number}": {"path": ["lib/*"]} for number in range(101)}
        self.assertRefused(["--config", self.site.config({"shop": loaders})], "20000", "shop")

    def test_a_name_may_have_4096_bytes_and_a_longer_request_is_refused(self):
        server = self.site.serve(self.site.jar("long.jar", {"n" * 4096: "long"}))
        self.assertServes(server.get("/ns/default/app/" + "n" * 4096), "long")
        for length in (4097, 60_000):
            with self.subTest(length), server.connect() as client:
                self.assertIn(client.request("GET", "/ns/default/app/" + "n" * length).status, (400, 414))


class Requests(Capped):
    def setUp(self):
        super().setUp()
        self.start()
        self.snapshot = self.shop.publish(release("v1"))

    def restart_with_record(self, change):
        self.server.stop()
        path = self.data / "namespaces/shop/record.json"
        record = json.loads(path.read_text())
        path.write_text(json.dumps({**record, **change(record)}))
        self.start()

    def test_headers_may_be_long_but_not_past_16_kib(self):
        for length, status in ((12_000, 200), (17_000, 431)):
            with self.subTest(length), self.server.connect() as client:
                self.assertEqual(client.request("GET", "/healthz", {"Padding": "x" * length}).status, status)

    def test_a_sources_name_may_have_255_bytes_and_no_more(self):
        self.assertEqual(self.shop.upload(release("v2"), "n" * 251 + ".jar").status, 200)
        self.assertProblem(self.shop.upload(release("v3"), "n" * 252 + ".jar"), 400, "255")

    def test_json_may_have_16_mib_and_no_more(self):
        text = json.dumps(description({"shop.jar": release("v1")}))
        self.assertEqual(self.shop.request("PUT", body=text.ljust(16 * MIB)).status, 200)
        self.assertProblem(self.shop.request("PUT", body=text.ljust(16 * MIB + 1)), 413, "16 MiB")

    def test_json_of_unannounced_length_is_not_kept_past_16_mib(self):
        self.assertProblem(self.shop.request("PUT", body=iter([b" " * MIB] * 512)), 413, "16 MiB")

    def test_json_that_is_all_brackets_is_refused(self):
        self.assertProblem(self.shop.request("PUT", body="[" * 100_000), 400, "depth")
        self.assertProblem(self.shop.request("PUT", body="[" + "{}," * 5 * MIB + "{}]"), 413, "500000")

    def test_brackets_inside_a_string_are_not_values(self):
        self.assertProblem(self.shop.request("POST", "/rollback", {"remark": '"' + "{}," * MIB}), 400, "remark")

    def test_a_body_that_announces_too_much_is_refused_before_it_is_sent(self):
        for route, limit in (("", "16 MiB"), ("/loaders/app/sources/shop.jar", "4 GiB")):
            with self.subTest(route), self.server.connect() as client:
                reply = Publisher(client).request("PUT", route, headers={"Content-Length": str(1 << 60)})
                self.assertProblem(reply, 413, limit)

    def test_an_endless_body_that_nobody_wants_is_cut_off(self):
        for start in ("PUT /api/v1/namespaces/shop", "GET /healthz"):
            with self.subTest(start), socket.create_connection(("127.0.0.1", self.server.port), 60) as client:
                client.sendall(f"{start} HTTP/1.1\r\nHost: classd\r\nTransfer-Encoding: chunked\r\n\r\n".encode())
                with self.assertRaises(ConnectionError):
                    for _ in range(256):
                        client.sendall(b"%x\r\n%s\r\n" % (MIB, bytes(MIB)))

    def test_an_uploaded_archive_past_a_million_entries_is_refused(self):
        self.assertProblem(self.shop.upload(crowded_archive(1_000_001)), 413, "1000000")

    def test_an_uploaded_start_up_list_past_16_mib_is_refused(self):
        names = b"a\n" * (8 * MIB + 1)
        self.shop.request("PUT", f"/blobs/{sha256(names)}", names, {"Content-Type": "text/plain"})
        reply = self.shop.request("PATCH", "/loaders/app", {"startup": {"sha256": sha256(names), "size": len(names)}})
        self.assertProblem(reply, 413, "16 MiB")

    def test_a_namespace_holds_10000_pins_and_no_more(self):
        self.restart_with_record(lambda _: {"pins": {f"p{number}": self.snapshot for number in range(9999)}})
        self.shop.call("PUT", "/pins/last")
        self.assertProblem(self.shop.request("PUT", "/pins/more"), 413, "10000")

    def test_a_history_holds_50000_changes_and_no_more(self):
        def lengthen(record):
            current = record["history"][0]
            earlier = [{**current, "number": number, "until": current["time"]} for number in range(1, 49_999)]
            return {"revision": 49_999, "history": [*earlier, {**current, "number": 49_999}]}

        self.restart_with_record(lengthen)
        self.shop.publish(release("v2"))
        self.assertProblem(self.shop.upload(release("v3")), 413, "50000")
