"""Publishing with the command, with curl, and request by request."""

import json
import os
import pty
import random
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from support.archives import STORED, Entry, jar
from support.paths import classd_binary
from support.publishing import ADMIN, Publisher, StoreScenario, bearer, description, release, sha256
from support.server import TIMEOUT, wait_until

MIB = 1 << 20


class Command(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start("--access-log", "access.log")
        self.site.write("shop.jar", release("v1"))

    def test_the_same_jars_give_the_same_id_from_any_folder_and_by_any_route(self):
        elsewhere = self.site.write("another/checkout/shop.jar", release("v1"))
        os.utime(elsewhere, (1, 1))
        published = self.classd("publish", self.url(), "shop.jar")
        self.assertEqual(published, sha256(self.server.get("/ns/shop/_snapshot").body))
        self.assertEqual(self.classd("publish", self.url("copy"), elsewhere, TZ="XXX-9"), published)
        self.assertEqual(Publisher(self.server, "uploaded").publish(release("v1")), published)
        self.assertEqual(self.site.serve(elsewhere).snapshot(), published)

    def test_publishing_the_same_again_adds_nothing_to_the_history(self):
        first = self.classd("publish", self.url(), "shop.jar")
        again = json.loads(self.classd("publish", "--json", self.url(), "shop.jar"))
        self.assertEqual((again["snapshot"], again["changed"], self.shop.history()), (first, False, [first]))

    def test_only_the_blobs_that_the_server_lacks_are_uploaded(self):
        library = self.site.jar("library.jar", {"library.txt": "library"}).read_bytes()
        self.classd("publish", self.url(), "shop.jar", "library.jar")
        self.site.write("shop.jar", release("v2"))
        self.classd("publish", self.url(), "shop.jar", "library.jar")
        self.classd("publish", self.url(), "library.jar", "shop.jar")
        self.server.stop()
        paths = [json.loads(line)["path"] for line in (self.site.folder / "access.log").read_text().splitlines()]
        self.assertCountEqual([path.rpartition("/")[2] for path in paths if "/blobs/" in path],
                              map(sha256, (release("v1"), library, release("v2"))))

    def test_the_command_expands_class_path_and_directories_on_its_own_side(self):
        self.site.jar("build/main.jar", {}, {"Class-Path": "lib/needed.jar lost.jar"})
        self.site.jar("build/lib/needed.jar", {"needed.txt": "needed"})
        self.site.directory("build/classes", {"own.txt": "own"})
        done = self.attempt("publish", self.url(), "build/main.jar", "build/classes")
        self.assertEqual((done.returncode, done.stdout), (0, self.server.snapshot("shop") + "\n"))
        self.assertMentions(done.stderr, "lost.jar")
        self.assertServes(self.server.get("/ns/shop/app/needed.txt"), "needed")
        self.assertServes(self.server.get("/ns/shop/app/own.txt"), "own")

    def hierarchy(self):
        self.site.jar("shared.jar", {"shared.txt": "shared"})
        self.site.write("reports.jar", release("reports"))
        return self.site.config({"shop": {
            "ext": {"path": ["shared.jar"]},
            "app": {"path": ["shop.jar"], "main": "shop.Main"},
            "reports": {"path": ["reports.jar"], "delegation": "child-first"}}})

    def test_a_configuration_publishes_the_hierarchy_that_serving_it_would_give(self):
        config = self.hierarchy()
        self.classd("publish", self.url("shop/obsolete"), "shop.jar")
        self.assertEqual(self.classd("publish", self.url(), "--config", config),
                         self.site.serve("--config", config).snapshot("shop"))

    def test_a_configuration_with_a_loader_url_publishes_that_loader_alone(self):
        self.classd("publish", "--namespace", "shop", self.url("staging/reports"), "--config", self.hierarchy())
        loaders = self.server.loaders("staging")
        self.assertEqual({name: len(loader["sources"]) for name, loader in loaders.items()},
                         {"bootstrap": 0, "ext": 0, "app": 0, "reports": 1})
        self.assertEqual(loaders["reports"]["delegation"], "child-first")

    def test_publishing_one_loader_keeps_its_settings_and_the_other_loaders(self):
        self.classd("publish", self.url(), "--config", self.hierarchy())
        before = self.server.loaders("shop")
        self.classd("publish", self.url("shop/reports"), self.site.write("new.jar", release("new")))
        after = self.server.loaders("shop")
        self.assertEqual([source["name"] for source in after["reports"].pop("sources")], ["new.jar"])
        del before["reports"]["sources"]
        self.assertEqual(after, before)

    def test_the_main_class_is_set_by_its_option_and_kept_without_it(self):
        self.classd("publish", "--main", "shop.Main", self.url(), "shop.jar")
        self.classd("publish", self.url(), self.site.write("shop.jar", release("v2")))
        self.assertEqual(self.server.get("/ns/shop/_snapshot").json()["loaders"][2]["main"], "shop.Main")

    def test_if_match_publishes_only_over_the_snapshot_that_it_names(self):
        first = self.classd("publish", self.url(), "shop.jar")
        second = self.classd("publish", "--if-match", first, self.url(), self.site.write("shop.jar", release("v2")))
        self.site.write("shop.jar", release("v3"))
        self.assertMentions(self.failure("publish", "--if-match", first, self.url(), "shop.jar"), second)
        self.assertEqual(self.version(), "v2")

    def test_an_empty_if_match_from_an_unset_variable_does_not_publish(self):
        self.shop.publish(release("v0"))
        self.assertNotEqual(self.attempt("publish", "--if-match", "", self.url(), "shop.jar").returncode, 0)
        self.assertEqual(self.version(), "v0")

    def test_a_missing_source_or_token_or_server_is_explained_and_publishes_nothing(self):
        self.assertMentions(self.failure("publish", self.url(), "shop.jar", "typo.jar"), "typo.jar")
        self.assertMentions(self.failure("publish", self.url(), "shop.jar", token=None), "CLASSD_TOKEN")
        self.assertMentions(self.failure("publish", self.url(), status=2), "publish")
        self.assertEqual(self.version(), 404)
        self.server.stop()
        self.assertMentions(self.failure("publish", self.url(), "shop.jar"), self.server.port)

    def test_progress_shows_on_a_terminal_and_not_in_a_pipe(self):
        self.site.jar("large.jar", [Entry("noise", random.Random(1).randbytes(2 * MIB), STORED)])
        self.assertNotIn("Uploading", self.attempt("publish", self.url("piped"), "large.jar").stderr)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        done = subprocess.run([classd_binary(), "publish", self.url(), "large.jar"], cwd=self.site.folder,
                              env={"CLASSD_TOKEN": ADMIN, "TERM": "xterm"}, stdout=subprocess.PIPE, stderr=terminal,
                              text=True, timeout=TIMEOUT)
        self.assertEqual((done.returncode, done.stdout), (0, self.server.snapshot("shop") + "\n"))
        os.write(terminal, b"end")
        self.assertIn(b"Uploading file 1 of 1", os.read(screen, 65536))


class Http(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start()

    def test_curl_publishes_a_jar_from_a_file_or_a_pipe(self):
        url = f"{self.server.url}{self.shop.path}/loaders/app/sources/"
        self.site.write("shop.jar", release("file"))
        for mark, arguments in (("file", ["shop.jar", url]), ("pipe", ["-", url + "shop.jar"])):
            done = subprocess.run(["curl", "-qfsS", "--noproxy", "*", "-u", f"ci:{ADMIN}", "-T", *arguments],
                                  input=release(mark), capture_output=True, cwd=self.site.folder, timeout=TIMEOUT)
            self.assertEqual((done.returncode, self.version()), (0, mark), done.stderr)
            self.assertEqual(json.loads(done.stdout)["snapshot"], self.server.snapshot("shop"))

    def test_the_first_upload_creates_the_namespace_and_later_ones_name_their_predecessor(self):
        first, second = self.shop.upload(release("v1")), self.shop.upload(release("v2"))
        self.assertEqual((first.status, first.json()["previous"]), (201, None))
        self.assertEqual((second.status, second.json()["previous"], second.json()["changed"]),
                         (200, first.json()["snapshot"], True))

    def test_a_known_name_keeps_its_place_a_new_one_goes_last_and_replaces_swaps(self):
        self.shop.publish(release("v1"), "shop-1.jar")
        self.shop.publish(jar({"library.txt": "library"}), "library.jar")
        self.shop.publish(release("v1b"), "shop-1.jar")
        hidden = self.shop.upload(release("v2"), "shop-2.jar").json()
        self.assertMentions(json.dumps(hidden["shadowed_by"]), "shop-1.jar")
        self.assertEqual(self.version(), "v1b")
        swapped = self.shop.upload(release("v3"), "shop-3.jar", "?replaces=shop-1.jar").json()
        self.assertEqual(swapped["shadowed_by"], [])
        self.assertEqual(self.server.source_names(namespace="shop"), ["shop-3.jar", "library.jar", "shop-2.jar"])

    def test_a_description_is_refused_with_the_missing_digests_until_they_are_uploaded(self):
        jars = {"shop.jar": release("v1"), "library.jar": jar({"library.txt": "library"})}
        for uploaded, data in enumerate(jars.values()):
            reply = self.shop.request("PUT", body=description(jars))
            self.assertProblem(reply, 409)
            self.assertCountEqual(reply.json()["missing"], map(sha256, list(jars.values())[uploaded:]))
            self.assertEqual(self.version(), 404)
            self.shop.put_blob(data)
        self.assertMisses(self.server.get(f"/ns/shop/_jars/{sha256(release('v1'))}/shop.jar"))
        self.assertEqual((self.shop.request("PUT", body=description(jars)).status, self.version()), (201, "v1"))

    def test_the_etag_of_a_namespace_works_as_if_match(self):
        first = self.shop.publish(release("v1"))
        condition = {"If-Match": self.shop.request("GET").headers["ETag"]}
        self.assertEqual(condition["If-Match"], f'"{first}"')
        self.assertEqual([self.shop.upload(release(mark), headers=condition).status for mark in ("v2", "v3")],
                         [200, 412])

    def test_if_none_match_only_creates(self):
        statuses = [self.shop.upload(release(mark), headers={"If-None-Match": "*"}).status for mark in ("v1", "v2")]
        self.assertEqual((statuses, self.version()), ([201, 412], "v1"))

    def test_the_class_path_of_an_upload_does_not_reach_the_servers_disk(self):
        private = self.site.jar("private.jar", {"private.txt": "private"})
        reply = self.shop.upload(jar({}, {"Class-Path": f"private.jar {private} file:{private}"}))
        self.assertMentions(" ".join(reply.json()["warnings"]), "private.jar")
        self.assertMisses(self.server.get("/ns/shop/app/private.txt"))

    def test_a_new_war_takes_the_libraries_of_the_old_one_away(self):
        for mark in ("v1", "v2"):
            self.shop.publish(jar({"WEB-INF/classes/version.txt": mark,
                                   f"WEB-INF/lib/{mark}.jar": jar({f"{mark}.txt": mark})}), "shop.war")
        self.assertEqual(self.version(), "v2")
        self.assertServes(self.server.get("/ns/shop/app/v2.txt"), "v2")
        self.assertMisses(self.server.get("/ns/shop/app/v1.txt"))

    def test_an_upload_reaches_the_disk_while_it_is_still_being_sent(self):
        data = jar([Entry("noise", random.Random(2).randbytes(8 * MIB), STORED), ("version.txt", "large")])
        with self.server.connect() as client:
            client.send("PUT", f"{self.shop.path}/loaders/app/sources/shop.jar",
                        {**bearer(ADMIN), "Content-Length": str(len(data))}, data[:-1])
            wait_until(lambda: any(path.stat().st_size > 7 * MIB for path in (self.data / "drafts").iterdir()),
                       "the upload to reach the disk")
            self.assertEqual(self.version(), 404)
            client.connection.send(data[-1:])
            self.assertEqual((client.receive().status, self.version()), (201, "large"))

    def at_once(self, write):
        """The replies of write(publisher, number) on 20 connections that start together."""
        barrier = threading.Barrier(20, timeout=TIMEOUT)

        def run(number):
            with self.server.connect() as client:
                client.connection.connect()
                barrier.wait()
                return write(Publisher(client), number)

        with ThreadPoolExecutor(20) as pool:
            return list(pool.map(run, range(20)))

    def test_of_20_simultaneous_publishes_with_one_if_match_exactly_one_wins(self):
        def upload(publisher, data, condition):
            return publisher.upload(data, headers=condition)

        def describe(publisher, data, condition):
            publisher.put_blob(data)
            return publisher.request("PUT", body=description({"shop.jar": data}), headers=condition)

        self.shop.publish(release("base"))
        for turn, write in enumerate((upload, describe) * 3):
            before = self.shop.history()
            replies = self.at_once(
                lambda publisher, number: write(publisher, release(f"{turn}-{number}"), {"If-Match": before[0]}))
            statuses = [reply.status for reply in replies]
            self.assertEqual(sorted(statuses), [200] + [412] * 19)
            winner = statuses.index(200)
            self.assertEqual(self.version(), f"{turn}-{winner}")
            self.assertEqual(self.shop.history(), [replies[winner].json()["snapshot"], *before])

    def test_20_simultaneous_uploads_of_different_jars_all_end_up_in_the_namespace(self):
        replies = self.at_once(lambda publisher, number: publisher.upload(release(str(number)), f"{number}.jar"))
        self.assertEqual(sorted(reply.status for reply in replies), [200] * 19 + [201])
        self.assertCountEqual(self.server.source_names(namespace="shop"), [f"{number}.jar" for number in range(20)])
