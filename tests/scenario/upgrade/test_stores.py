"""What the last release stored opens whole, and its commands and replicas get along with this version."""

import json

from support import released
from support.origins import InBucket, InFolder, long_history
from support.publishing import ADMIN, Publisher, release, sha256
from support.server import wait_until

LONG = 8000


class AnyOrigin:
    def write_with_release(self):
        """Leaves the release running, on four versions with a rollback and two pins."""
        self.start(binary=released.classd())
        self.ids = [self.shop.publish(release(mark)) for mark in ("one", "two", "three")]
        self.shop.call("PUT", "/pins/newest")
        self.shop.call("POST", "/rollback")
        self.ids.append(self.shop.publish(release("four")))
        self.shop.call("PUT", "/pins/stable", {"snapshot": self.ids[0]})

    def everything_served(self):
        names = ["shop", "shop@stable", "shop@newest", *(f"shop@{snapshot}" for snapshot in self.ids)]
        history = self.shop.call("GET", "/history")
        released_fields = ("snapshot", "time", "action", "actor", "current")
        return {"history": [[each[key] for key in released_fields] for each in history["history"]],
                "pins": history["pins"],
                "versions": [self.version(name) for name in names],
                "descriptions": [self.server.get(f"/ns/{name}/_snapshot").body for name in names]}

    def stored_format(self):
        return json.loads(self.record_text())["format"]

    def test_the_store_opens_whole_and_stays_as_it_is_until_a_change(self):
        self.write_with_release()
        before, text = self.everything_served(), self.record_text()
        self.assertEqual(before["versions"], ["four", "one", "three", "one", "two", "three", "four"])
        self.restart()
        self.assertEqual(self.everything_served(), before)
        self.assertEqual(self.shop.call("POST", "/verify")["problems"], [])
        self.assertEqual(self.shop.call("POST", "/gc")["blobs"], 0)
        self.assertEqual(self.shop.publish(release("four")), self.ids[3])
        self.assertEqual(self.record_text(), text)

        self.shop.call("PUT", "/pins/passing")
        self.shop.call("DELETE", "/pins/passing")
        self.assertEqual(self.stored_format(), 2)
        self.restart()
        self.assertEqual(self.everything_served(), before)
        steps_back = [self.shop.call("POST", "/rollback")["snapshot"] for _ in range(2)]
        self.assertEqual(steps_back, [self.ids[1], self.ids[0]])

    def kill_while_migrating(self, pages):
        """Kills the server once it has written that many pages of the log."""
        wait_until(lambda: len(self.blobs()) == 2 * len(self.ids), "the copy to be whole")
        with self.server.connect() as client:
            client.send("DELETE", f"{self.shop.path}/pins/passing", {"Authorization": f"Bearer {self.shop.token}"})
            wait_until(lambda: len(self.blobs()) >= 2 * len(self.ids) + pages, "the migration to write")
            self.server.crash()

    def test_a_pin_that_the_release_set_is_the_way_back_from_its_next_move(self):
        self.write_with_release()
        self.restart()
        Publisher(self.server, "shop@stable").publish(release("five"))
        self.assertEqual(self.classd("rollback", self.url("shop@stable")), self.ids[0])

    def test_a_snapshot_is_promoted_from_a_server_of_the_release(self):
        self.write_with_release()
        target = self.site.serve("--data", "target", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        self.assertEqual(self.classd("promote", self.url("shop@stable"), f"{target.url}/ns/shop"), self.ids[0])
        self.assertServes(target.get("/ns/shop/app/version.txt"), "one")

    def test_a_kill_during_the_migration_loses_nothing(self):
        self.write_with_release()
        self.server.stop()
        self.write_record({**long_history(self.ids, LONG), "pins": json.loads(self.record_text())["pins"]})
        self.start(binary=released.classd())
        before = self.everything_served()
        self.shop.call("PUT", "/pins/passing")
        self.server.stop()
        record, blobs = json.loads(self.record_text()), self.stored_blobs()

        formats = []
        for pages in (1, 1, LONG // 512, LONG // 256):
            self.start()
            self.kill_while_migrating(pages)
            formats.append(self.stored_format())
            self.start()
            if formats[-1] == 1:
                self.shop.call("DELETE", "/pins/passing")
            self.assertEqual(self.everything_served(), before)
            self.assertEqual(self.shop.call("POST", "/verify")["problems"], [])
            self.server.stop()
            self.write_record(record)
            for page in self.stored_blobs() - blobs:
                self.lose_blob(page)
        self.assertIn(1, formats, "no kill came before the migration's end")


class Folder(AnyOrigin, InFolder):
    def test_the_release_refuses_a_folder_that_has_been_changed_and_leaves_it_alone(self):
        self.write_with_release()
        self.restart()
        self.shop.call("POST", "/rollback")
        self.server.stop()
        text = self.record_text()
        self.assertMentions(self.refusal("--data", self.data, binary=released.classd()), "newer classd")
        self.assertEqual(self.record_text(), text)

    def test_a_delete_that_promises_a_way_back_destroys_nothing_on_the_release(self):
        self.start(binary=released.classd())
        self.shop.publish(release("one"))
        self.assertMentions(self.failure("delete", self.url()), "purge")
        self.assertMentions(self.failure("retention", self.url()), "upgrade")
        self.assertEqual(self.version(), "one")

    def test_the_releases_commands_work_against_this_server(self):
        self.start()

        def command(*args):
            return self.classd(*args, binary=released.classd())

        ids = []
        for mark in ("one", "two"):
            self.site.write("shop.jar", release(mark))
            ids.append(command("publish", self.url(), "shop.jar"))
        self.assertEqual(self.shop.history(), ids[::-1])
        command("pin", self.url(), "stable")
        command("rollback", self.url())
        self.assertEqual((self.version(), self.version("shop@stable")), ("one", "two"))
        for words in (("history", self.url()), ("diff", self.url(), self.url("shop@stable")), ("check", self.url()),
                      ("explain", "version.txt", self.url("shop/app")), ("verify", self.url()),
                      ("gc", "--dry-run", self.url())):
            with self.subTest(words[0]):
                theirs, ours = self.attempt(*words, binary=released.classd()), self.attempt(*words)
                self.assertEqual((theirs.returncode, theirs.stderr), (int(words[0] == "diff"), ""))
                self.assertEqual(theirs.stdout, ours.stdout)
        command("unpin", self.url(), "stable")
        command("delete", self.url())
        self.assertEqual(self.version(), 404)
        self.assertEqual(command("rollback", self.url()), ids[0])


@released.needs_its_replica
class Bucket(AnyOrigin, InBucket):
    def test_a_released_replicas_data_folder_serves_while_the_bucket_is_away(self):
        self.write_with_release()
        before = self.everything_served()
        self.server.stop()
        self.minio.stop()
        self.server = self.replica(self.data)
        self.shop = self.server.shop
        self.assertEqual(self.everything_served()["versions"], before["versions"])

    def test_a_released_replica_beside_this_one_loses_nothing(self):
        self.write_with_release()
        old = self.replica("old", "--retention-days", 0, binary=released.classd())
        self.restart()
        self.ids.append(old.shop.publish(release("five")))
        wait_until(lambda: self.version() == "five", "this version to follow the release")

        self.ids.append(self.shop.publish(release("six")))
        before, text, blobs = self.everything_served(), self.record_text(), self.stored_blobs()
        for method, path, body in (("PUT", "/loaders/app/sources/shop.jar", release("seven")), ("POST", "/gc", None),
                                   ("PUT", f"/blobs/{sha256(release('seven'))}", release("seven")),
                                   ("POST", "/rollback", None), ("DELETE", "/pins/stable", None), ("DELETE", "", None)):
            self.assertProblem(old.shop.request(method, path, body), 500, "nothing is changed", "newer classd")
        self.assertEqual((self.record_text(), self.stored_blobs()), (text, blobs))
        self.assertServes(old.get("/ns/shop/app/version.txt"), "five")
        self.assertIn("newer classd", old.stderr)

        Publisher(old, "till").publish(release("another namespace"))
        self.assertEqual(self.version("till"), "another namespace")
        old.stop()
        self.server = self.replica("old")
        self.shop = self.server.shop
        self.assertEqual(self.everything_served(), before)
