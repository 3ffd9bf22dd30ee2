"""Each bad write gets its own status and message, and leaves the data folder as it was."""

import contextlib
import random
import resource

from support.archives import MANIFEST, STORED, Entry, archive, jar
from support.publishing import (ADMIN, Publisher, StoreScenario, audit_lines, bearer, description, folder_state,
                                release, sha256, token_entry)
from support.server import wait_until

GIB = 1 << 30
LARGE = jar([Entry("noise", random.Random(1).randbytes(300_000), STORED), ("version.txt", "large")])


class BadInput(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start("--config", self.site.config({}, tokens=[token_entry("reader", "reads-shop", read=["shop"])]))
        self.old, self.current = (self.shop.publish(release(mark)) for mark in ("v0", "v1"))

    def drafts(self):
        return list((self.data / "drafts").iterdir())

    @contextlib.contextmanager
    def nothing_changes(self):
        files, audit = folder_state(self.data), audit_lines(self.server)
        yield
        # A draft may outlast the reply by a moment.
        wait_until(lambda: not self.drafts(), "the drafts to go", timeout=10)
        self.assertEqual(folder_state(self.data), files)
        self.assertEqual((self.version(), audit_lines(self.server)), ("v1", audit))

    @contextlib.contextmanager
    def full_disk(self, file_size):
        pid = self.server.process.pid
        limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (file_size, limits[1]))
        yield
        resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)

    def assertUploadsRefused(self, data, status, *words):
        """As a source and as a blob, in a namespace that exists and in one that does not."""
        for namespace in ("shop", "fresh"):
            for route in ("/loaders/app/sources/shop.jar", f"/blobs/{sha256(data)}"):
                with self.subTest(namespace=namespace, route=route), self.nothing_changes():
                    reply = Publisher(self.server, namespace).request("PUT", route, data)
                    self.assertProblem(reply, status, *words)
                    self.assertNotIn(str(self.data), reply.text)

    def test_a_jar_that_was_cut_short_gives_400(self):
        for length in (0, len(LARGE) // 2, len(LARGE) - 5):
            self.assertUploadsRefused(LARGE[:length], 400, "cut short")

    def test_an_upload_whose_sender_goes_away_is_dropped_even_if_a_whole_jar_arrived(self):
        for headers, body in (({"Content-Length": str(len(LARGE) + 1)}, LARGE),
                              ({"Transfer-Encoding": "chunked"}, b"%x\r\n%s\r\n" % (len(LARGE), LARGE))):
            with self.subTest(headers), self.nothing_changes(), self.server.connect() as client:
                client.send("PUT", f"{self.shop.path}/loaders/app/sources/shop.jar", {**bearer(ADMIN), **headers}, body)
                wait_until(self.drafts, "the upload to begin")

    def test_an_upload_is_dropped_when_its_last_bytes_and_the_senders_leaving_arrive_together(self):
        with self.nothing_changes(), self.server.connect() as client:
            client.send("PUT", f"{self.shop.path}/loaders/app/sources/shop.jar",
                        {**bearer(ADMIN), "Content-Length": str(len(LARGE))}, LARGE[:1000])
            wait_until(lambda: any(path.stat().st_size for path in self.drafts()), "the upload to begin")
            with self.server.paused():
                client.connection.send(LARGE[1000:2000])
                client.close()

    def test_a_wrong_digest_gives_422_with_the_true_one(self):
        data, claimed = release("v2"), sha256(release("v1"))
        with self.nothing_changes():
            self.assertProblem(self.shop.request("PUT", f"/blobs/{claimed}", data), 422, sha256(data))
            self.assertProblem(self.shop.upload(data, query=f"?sha256={claimed}"), 422, sha256(data))
        self.assertEqual(self.shop.upload(data, query=f"?sha256={sha256(data)}").status, 200)

    def test_what_is_not_a_jar_gives_415(self):
        self.assertUploadsRefused(b"<html>Please sign in</html>", 415, "jar")

    def test_a_jar_with_a_damaged_entry_gives_415_with_its_name(self):
        self.assertUploadsRefused(jar([Entry("damaged.txt", "text", raw=b"\xff")]), 415, "damaged.txt")

    def test_an_archive_past_the_limits_gives_413_with_the_limit(self):
        self.assertUploadsRefused(jar([Entry("zeros", "0", size=2 * GIB + 1)]), 413, "2 GiB")
        self.assertUploadsRefused(jar([Entry(str(number), "0", size=GIB) for number in range(17)]), 413, "16 GiB")
        self.assertUploadsRefused(archive({MANIFEST: b"A: b\r\n" * 3_000_000}), 413, "16 MiB")

    def test_an_upload_that_announces_more_than_4_gib_gives_413_before_it_is_sent(self):
        headers = {"Content-Length": str(4 * GIB + 1), "Expect": "100-continue"}
        with self.nothing_changes(), self.server.connect() as client:
            self.assertProblem(Publisher(client).upload(None, headers=headers), 413, "4 GiB")

    def test_a_war_with_a_broken_library_leaves_none_of_its_parts(self):
        war = jar({"WEB-INF/classes/a.txt": "a", "WEB-INF/lib/good.jar": release("good"), "WEB-INF/lib/z.jar": "text"})
        with self.nothing_changes():
            self.assertProblem(self.shop.upload(war, "shop.war"), 415, "z.jar")

    def test_a_disk_that_fills_during_an_upload_gives_507_and_the_upload_works_once_there_is_room(self):
        with self.full_disk(100_000):
            self.assertUploadsRefused(LARGE, 507)
            self.assertMentions(self.failure("publish", self.url(), self.site.write("shop.jar", LARGE)), "507")
        self.assertEqual((self.shop.upload(LARGE).status, self.version()), (200, "large"))

    def test_a_disk_with_no_room_for_the_record_gives_507_and_keeps_the_old_record(self):
        with self.nothing_changes(), self.full_disk(100):
            self.assertProblem(self.shop.request("POST", "/rollback"), 507)
            self.assertProblem(self.shop.request("PUT", "/pins/stable"), 507)
        self.assertEqual(self.version("shop@stable"), 404)
        self.assertEqual(self.classd("rollback", self.url()), self.old)

    def test_a_disk_with_room_for_the_jar_but_not_for_the_record_gives_507_and_keeps_neither(self):
        record_size = (self.data / "namespaces/shop/record.json").stat().st_size
        with self.nothing_changes(), self.full_disk(record_size + 50):
            self.assertProblem(self.shop.upload(release("v2")), 507)

    def test_a_stale_if_match_gives_412_with_the_current_id_on_every_kind_of_change(self):
        writes = (("PUT", "/loaders/app/sources/shop.jar", release("v2")),
                  ("PUT", "", description({"shop.jar": release("v0")})),
                  ("PATCH", "/loaders/app", {"main": "shop.Main"}), ("DELETE", "/loaders/app/sources/shop.jar", None),
                  ("POST", "/rollback", None), ("PUT", "/pins/stable", None), ("DELETE", "", None))
        for method, route, body in writes:
            with self.subTest(method=method, route=route), self.nothing_changes():
                self.assertProblem(self.shop.request(method, route, body, {"If-Match": f'"{self.old}"'}), 412,
                                   self.current)

    def test_a_missing_an_unknown_and_a_read_only_token_each_get_their_own_refusal(self):
        details = set()
        for token, status in ((None, 401), ("guessed", 401), ("reads-shop", 403)):
            with self.subTest(token), self.nothing_changes():
                reply = Publisher(self.server, token=token).upload(release("v2"))
                self.assertProblem(reply, status, "token")
                details.add(reply.json()["detail"])
        self.assertEqual(len(details), 3, details)

    def test_the_command_reports_the_refusal_of_a_token_however_large_the_jar(self):
        self.site.write("shop.jar", LARGE)
        for token in ("guessed", "reads-shop"):
            with self.subTest(token), self.nothing_changes():
                self.assertMentions(self.failure("publish", self.url(), "shop.jar", token=token), "token")

    def test_a_misspelt_argument_never_causes_a_change(self):
        with self.nothing_changes():
            self.assertProblem(self.shop.upload(release("v2"), "new.jar", "?replace=shop.jar"), 400, "replace")
            self.assertProblem(self.shop.request("POST", "/gc?dryrun=true"), 400, "dryrun")
            self.assertIs(self.shop.call("POST", "/gc?dry_run=ture")["dry_run"], True)
            self.assertProblem(self.shop.request("POST", "/rollback", {"snapshots": self.old}), 400, "snapshots")

    def test_replacing_a_source_that_is_not_there_gives_404(self):
        with self.nothing_changes():
            self.assertProblem(self.shop.upload(release("v2"), "new.jar", "?replaces=typo.jar"), 404, "typo.jar")

    def test_a_malformed_description_gives_400(self):
        for body, word in (("{", ""), ("", ""), ({"format": 2, "loaders": []}, "format"),
                           ({"format": 1, "loaders": [{"name": "a", "parent": "nobody"}]}, "nobody"),
                           (description({"../shop.jar": release("v1")}), "shop.jar")):
            with self.subTest(body), self.nothing_changes():
                self.assertProblem(self.shop.request("PUT", body=body), 400, word)

    def test_a_name_that_could_leave_its_folder_is_refused(self):
        with self.nothing_changes():
            self.assertProblem(Publisher(self.server, "..%2Fescape").upload(release("v2")), 400)
            self.assertProblem(self.shop.upload(release("v2"), "..%2Fshop.jar"), 400)
            self.assertProblem(self.shop.request("PUT", "/blobs/..%2Frecord.json", release("v2")), 400)

    def test_a_server_without_a_data_folder_refuses_writes_with_the_reason(self):
        server = self.site.serve(self.site.write("shop.jar", release("v1")), env={"CLASSD_ADMIN_TOKEN": ADMIN})
        self.assertProblem(Publisher(server).upload(release("v2")), 409, "--data")
        self.assertProblem(Publisher(server, "default").request("PUT", "/pins/stable"), 409, "--data")
