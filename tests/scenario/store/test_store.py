"""The data folder: its format, its one owner, backups, collection and verification."""

import json
import subprocess
import time

from support.archives import jar
from support.publishing import Publisher, StoreScenario, description, folder_state, release, sha256
from support.server import TIMEOUT, wait_until
from support.slow_disk import slow_to_open

DAY = 86400

DESCRIPTION = ('{"format":1,"loaders":['
               '{"delegation":"parent-first","name":"bootstrap","parent":null,"sources":[]},'
               '{"delegation":"parent-first","name":"ext","parent":"bootstrap","sources":[]},'
               '{"delegation":"parent-first","name":"app","parent":"ext","sources":['
               '{"name":"shop.jar","sha256":"%s","size":%d}]}]}')

RECORD = """{
  "format": 1, "revision": 5, "configured": false,
  "history": [
    {"number": 1, "snapshot": "%(v1)s", "time": 1500000000, "until": 1500000100, "action": "publish", "actor": "ci"},
    {"number": 3, "snapshot": "%(v2)s", "time": 1500000100, "until": 1500000200, "action": "publish", "actor": "ci"},
    {"number": 4, "snapshot": "%(v3)s", "time": 1500000200, "until": %(until)d, "action": "publish", "actor": "ci"},
    {"number": 5, "snapshot": "%(v2)s", "time": %(until)d, "restores": 3, "action": "rollback", "actor": "operator"}
  ],
  "pins": {"stable": "%(v1)s"}
}"""


class Format(StoreScenario):
    """These folders are written without classd. A later classd must still read them."""

    def setUp(self):
        super().setUp()
        self.site.write("data/classd-format", "1\n")
        self.ids = {}
        for mark in ("v1", "v2", "v3"):
            data = release(mark)
            text = DESCRIPTION % (sha256(data), len(data))
            self.ids[mark] = sha256(text)
            for blob in (data, text):
                self.site.write(f"data/namespaces/shop/blobs/{sha256(blob)}", blob)
        self.record = self.write_record(until=1500000300)

    def write_record(self, until):
        return self.site.write("data/namespaces/shop/record.json", RECORD % {**self.ids, "until": until})

    def test_a_folder_of_format_1_is_served_with_its_history_and_pins(self):
        self.classd("verify", "--data", self.data)
        self.start()
        self.assertEqual([self.version(name) for name in ("shop", "shop@stable", f"shop@{self.ids['v3']}")],
                         ["v2", "v1", "v3"])
        newest = self.shop.call("GET", "/history")["history"][0]
        self.assertEqual((newest["time"], newest["action"], newest["actor"]),
                         ("2017-07-14T02:45:00Z", "rollback", "operator"))
        self.assertEqual(self.classd("rollback", self.url()), self.ids["v1"])
        self.assertEqual(self.shop.publish(release("v3")), self.ids["v3"])

    def test_a_snapshot_stays_30_days_from_when_it_was_last_current(self):
        for days, expired in ((29.9, []), (30.1, [self.ids["v3"]])):
            self.write_record(until=time.time() - days * DAY)
            self.start()
            self.assertEqual(self.shop.call("POST", "/gc")["expired"], expired)
            self.assertEqual([self.version(f"shop@{self.ids[mark]}") for mark in ("v1", "v2", "v3")],
                             ["v1", "v2", 404 if expired else "v3"])
            self.server.stop()

    def test_retention_starts_over_when_a_pin_is_removed(self):
        self.start()
        self.classd("unpin", self.url(), "stable")
        self.assertEqual(self.shop.call("POST", "/gc")["expired"], [self.ids["v3"]])
        self.assertEqual(self.version(f"shop@{self.ids['v1']}"), "v1")

    def test_a_folder_or_a_record_of_a_later_format_is_refused_and_left_alone(self):
        for path, text in ((self.record, '{"format": 2}'), (self.data / "classd-format", "2\n")):
            path.write_text(text)
            self.assertMentions(self.refusal("--data", self.data), "newer")
            self.assertEqual((path.read_text(), len(self.blobs())), (text, 6))

    def test_a_damaged_record_is_reported_and_nothing_is_collected(self):
        self.record.write_text(self.record.read_text()[:100])
        self.assertMentions(self.refusal("--data", self.data), "record.json", "backup")
        for command in (["verify"], ["gc", "--retention-days", 0]):
            done = self.attempt(*command, "--data", self.data)
            self.assertEqual(done.returncode, 1)
            self.assertMentions(done.stdout + done.stderr, "record.json")
        self.assertEqual(len(self.blobs()), 6)


class Folder(StoreScenario):
    def test_a_second_server_on_the_folder_is_refused_and_the_first_goes_on(self):
        self.start()
        self.shop.publish(release("v1"))
        (self.site.folder / "alias").symlink_to(self.data)
        for name in (self.data, "alias"):
            self.assertMentions(self.refusal("--data", name), "another classd", self.data)
        self.assertMentions(self.failure("gc", "--data", self.data, "--retention-days", 0), "another classd")
        self.assertEqual((self.shop.upload(release("v2")).status, self.version()), (200, "v2"))

    def test_a_folder_of_other_files_is_not_taken_over(self):
        letter = self.site.write("data/drafts/letter.txt", "keep me")
        self.assertMentions(self.refusal("--data", self.data), "not a data folder")
        self.assertEqual(letter.read_text(), "keep me")

    def test_verify_and_gc_fail_on_a_misspelt_folder_and_do_not_create_it(self):
        for command in (["verify"], ["gc", "--retention-days", 0]):
            self.assertMentions(self.failure(*command, "--data", "typo"), "typo")
        self.assertFalse((self.site.folder / "typo").exists())

    def test_a_copy_of_a_stopped_folder_restores_the_versions_the_history_and_the_pins(self):
        self.start()
        self.shop.publish(release("v1"))
        self.classd("pin", self.url(), "stable")
        self.shop.publish(release("v2"))
        history = self.shop.call("GET", "/history")
        self.server.stop()
        backup = self.site.folder / "backup"
        subprocess.run(["cp", "-a", self.data, backup], check=True, timeout=TIMEOUT)
        self.start()
        self.classd("unpin", self.url(), "stable")
        self.classd("delete", "--purge", self.url())

        self.data = backup
        self.classd("verify", "--data", backup)
        self.restart()
        self.assertEqual((self.version(), self.version("shop@stable"), self.shop.call("GET", "/history")),
                         ("v2", "v1", history))
        self.assertEqual((self.shop.upload(release("v3")).status, self.version()), (200, "v3"))


class Collection(StoreScenario):
    LIBRARY = jar({"library.txt": "library"})

    def setUp(self):
        super().setUp()
        self.start("--retention-days", 0)
        self.v1, self.v2, self.v3 = (self.shop.publish_all({"shop.jar": release(mark), "library.jar": self.LIBRARY})
                                     for mark in ("v1", "v2", "v3"))

    def gc(self, *args):
        [report] = json.loads(self.classd("gc", "--json", *args))["namespaces"]
        return report

    def test_gc_takes_what_expired_and_leaves_what_is_current_pinned_or_shared(self):
        self.classd("pin", self.url(), "stable", self.v1)
        self.assertEqual(self.version(f"shop@{self.v2}"), "v2")
        before = self.blobs()
        self.assertEqual(self.gc(self.url())["expired"], [self.v2])
        self.assertEqual(before - self.blobs(), {self.v2, sha256(release("v2"))})
        self.assertEqual([self.version(name) for name in ("shop@stable", f"shop@{self.v2}", "shop")], ["v1", 404, "v3"])
        self.assertMisses(self.server.get(f"/ns/shop/_jars/{sha256(release('v2'))}/shop.jar"))
        self.classd("verify", self.url())

    def test_a_dry_run_changes_nothing_and_reports_what_the_real_run_takes(self):
        before = folder_state(self.data)
        planned = self.gc("--dry-run", self.server.url)
        self.assertEqual((folder_state(self.data), planned["blobs"]), (before, 4))
        self.assertEqual(self.gc(self.server.url), {**planned, "dry_run": False})

    def test_gc_of_a_stopped_folder_keeps_at_least_what_the_option_says(self):
        self.server.stop()
        self.assertEqual(self.gc("--data", self.data, "--retention-days", 1)["expired"], [])
        config = self.site.config({}, data="data", retention_days=0)
        self.assertCountEqual(self.gc("--config", config)["expired"], [self.v1, self.v2])
        self.assertEqual(self.blobs(), {self.v3, sha256(release("v3")), sha256(self.LIBRARY)})

    def test_collection_runs_by_itself(self):
        self.restart("--retention-days", 0, "--gc-interval", 1)
        wait_until(lambda: len(self.blobs()) == 3, "the collector")
        self.assertEqual((self.shop.history(), self.version()), ([self.v3], "v3"))

    def test_gc_leaves_the_old_and_the_new_blobs_that_a_publish_under_way_counts_on(self):
        jars = {"shop.jar": release("v1"), "a.jar": release("a"), "b.jar": release("b")}
        self.assertCountEqual(self.shop.request("PUT", body=description(jars)).json()["missing"],
                              [sha256(jars["a.jar"]), sha256(jars["b.jar"])])
        for name in ("a.jar", "b.jar"):
            self.shop.put_blob(jars[name])
            self.shop.publish(release(f"a rival of {name}"))
            self.gc(self.url())
        self.assertNotIn(sha256(release("v2")), self.blobs())
        self.assertEqual((self.shop.request("PUT", body=description(jars)).status, self.version()), (200, "v1"))
        self.classd("verify", self.url())

    def test_gc_leaves_the_blobs_of_a_namespace_whose_first_publish_is_under_way(self):
        fresh = Publisher(self.server, "fresh")
        fresh.put_blob(release("first"))
        self.classd("gc", self.server.url)
        self.assertEqual(fresh.request("PUT", body=description({"shop.jar": release("first")})).status, 201)

    def test_a_publish_that_a_restart_and_gc_interrupted_is_told_what_to_send_again(self):
        self.shop.put_blob(release("v4"))
        self.restart("--retention-days", 0)
        self.gc(self.url())
        reply = self.shop.request("PUT", body=description({"shop.jar": release("v4")}))
        self.assertEqual((reply.status, reply.json()["missing"], self.version()), (409, [sha256(release("v4"))], "v3"))


class CollectionBesideARequest(StoreScenario):
    def test_a_snapshot_that_goes_while_the_retained_blobs_are_listed_is_no_damage(self):
        self.start("--retention-days", 0)
        *old, _ = (self.shop.publish(release(mark)) for mark in ("v1", "v2", "v3"))
        with self.server.connect() as client:
            with slow_to_open(self.data / "namespaces/shop/blobs" / min(old)) as await_opening:
                client.send("GET", f"/ns/shop/_blobs/{sha256('absent')}")
                await_opening()
                self.assertEqual(self.shop.call("POST", "/gc")["expired"], sorted(old))
            self.assertEqual(client.receive().status, 404)
        self.assertNotIn("error", self.server.stderr)


class Verification(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start()
        self.v1, self.v2 = (self.shop.publish(release(mark)) for mark in ("v1", "v2"))

    def spoil(self, digest, content):
        path = self.data / "namespaces/shop/blobs" / digest
        path.unlink()
        if content is not None:
            path.write_bytes(content)

    def assertFinds(self, word):
        """Through the server, and then on the stopped folder."""
        for target in ([self.url()], [self.server.url], ["--data", self.data]):
            if "--data" in target:
                self.server.stop()
            done = self.attempt("verify", "--json", *target)
            [report] = json.loads(done.stdout)["namespaces"]
            self.assertEqual((done.returncode, report["ok"], len(report["problems"])), (1, False, 1), report)
            self.assertMentions(report["problems"][0], word)

    def test_a_whole_store_passes_with_its_counts(self):
        [report] = json.loads(self.classd("verify", "--json", self.url()))["namespaces"]
        self.assertEqual((report["ok"], report["snapshots"], report["blobs"], report["problems"]), (True, 2, 4, []))

    def test_a_jar_with_other_bytes_is_found(self):
        self.spoil(sha256(release("v1")), release("v9"))
        self.assertFinds(sha256(release("v1")))

    def test_a_missing_jar_is_found(self):
        self.spoil(sha256(release("v1")), None)
        self.assertFinds("shop.jar")

    def test_a_missing_description_is_found_and_stops_gc(self):
        self.spoil(self.v1, None)
        self.assertEqual((self.attempt("gc", self.url()).returncode, len(self.blobs())), (1, 3))
        self.assertFinds(self.v1[:12])

    def test_uploading_a_damaged_jar_again_mends_it(self):
        self.spoil(sha256(release("v1")), release("v9"))
        self.shop.put_blob(release("v1"))
        self.classd("verify", self.url())
        self.assertEqual(self.version(f"shop@{self.v1}"), "v1")

    def test_publishing_a_good_jar_does_not_make_its_damaged_copy_current(self):
        self.spoil(sha256(release("v1")), release("v9"))
        self.assertEqual(self.attempt("verify", self.url()).returncode, 1)
        done = self.attempt("publish", self.url(), self.site.write("shop.jar", release("v1")))
        self.assertIn((done.returncode, self.version()), ((0, "v1"), (1, "v2")))

    def test_a_namespace_that_lost_its_current_jar_spares_the_others_and_can_be_rolled_back(self):
        Publisher(self.server, "other").publish(release("other"))
        self.spoil(sha256(release("v2")), None)
        self.restart()
        self.assertEqual((self.version("other"), self.version()), ("other", 500))
        self.assertEqual((self.classd("rollback", self.url()), self.version()), (self.v1, "v1"))
