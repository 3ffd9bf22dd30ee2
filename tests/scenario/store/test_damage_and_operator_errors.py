"""Errors of an operator, and faults of a disk, that must neither lose data nor look like a missing class."""

import json
import shutil

from support.publishing import ADMIN, StoreScenario, bearer, release, sha256, token_entry


class Records(StoreScenario):
    def test_a_namespace_restored_into_a_running_server_is_not_collected(self):
        self.start()
        self.shop.publish(release("v1"))
        folder = self.data / "namespaces" / "shop"
        shutil.copytree(folder, self.site.folder / "backup")
        blobs = self.blobs()
        self.shop.call("DELETE", "?purge=true")
        shutil.copytree(self.site.folder / "backup", folder)
        self.shop.call("POST", "/gc")
        self.assertEqual((self.blobs(), self.version()), (blobs, "v1"))

    def test_a_lost_record_is_damage_and_its_blobs_stay(self):
        self.start()
        self.shop.publish(release("v1"))
        blobs = self.blobs()
        (self.data / "namespaces" / "shop" / "record.json").unlink()
        self.assertProblem(self.shop.request("POST", "/gc"), 500, "record.json is missing")
        self.server.stop()
        done = self.attempt("verify", "--data", self.data)
        self.assertEqual(done.returncode, 1)
        self.assertMentions(done.stdout, "record.json is missing")
        self.assertMentions(self.refusal("--data", self.data), "record.json is missing")
        self.assertEqual(self.blobs(), blobs)

    def test_an_abandoned_first_publish_is_no_damage_and_is_collected(self):
        self.start()
        self.shop.put_blob(release("v1"))
        self.restart()
        self.assertTrue(self.shop.call("POST", "/verify")["ok"])
        self.shop.call("POST", "/gc")
        self.assertEqual(list((self.data / "namespaces").iterdir()), [])


class DamagedBlobs(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start()
        self.old = release("v1")
        self.first = self.shop.publish(self.old)
        self.shop.publish(release("v2"))
        self.folder = self.data / "namespaces" / "shop" / "blobs"

    def fetch_old_jar(self):
        return self.server.get(f"/ns/shop/_jars/{sha256(self.old)}/shop.jar")

    def test_a_jar_that_changed_on_the_disk_gives_500_and_a_log_line(self):
        (self.folder / sha256(self.old)).write_bytes(self.old.replace(b"version", b"Version"))
        self.restart()
        self.assertEqual(self.fetch_old_jar().status, 500)
        self.assertMentions(self.server.stderr, "shop.jar", "verify")

    def test_a_jar_that_shrank_under_the_server_gives_500(self):
        self.assertServes(self.fetch_old_jar(), self.old)
        (self.folder / sha256(self.old)).write_bytes(self.old[:50])
        self.assertEqual(self.fetch_old_jar().status, 500)

    def test_the_jars_of_an_unreadable_description_give_500_until_it_is_back(self):
        (self.folder / self.first).rename(self.site.folder / "away")
        self.assertEqual(self.fetch_old_jar().status, 500)
        (self.site.folder / "away").rename(self.folder / self.first)
        self.assertServes(self.fetch_old_jar(), self.old)

    def test_publishing_again_mends_the_current_jar_that_verify_named(self):
        good = release("v2")
        (self.folder / sha256(good)).write_bytes(good.replace(b"version", b"Version"))
        self.assertFalse(self.shop.call("POST", "/verify")["ok"])
        self.classd("publish", self.url(), self.site.write("shop.jar", good))
        self.assertTrue(self.shop.call("POST", "/verify")["ok"])


class OperatorErrors(StoreScenario):
    def configure(self, **settings):
        return self.site.config({"shop": {"app": {"path": ["lib/*"]}}}, **settings)

    def setUp(self):
        super().setUp()
        self.jar = self.site.write("lib/shop.jar", release("v1"))

    def test_a_folder_without_jars_does_not_replace_what_is_served(self):
        self.start("--config", self.configure())
        self.jar.unlink()
        self.server.reload()
        self.assertEqual(self.version(), "v1")
        self.assertMentions(self.server.api("namespaces/shop")["reload_error"], "no jar")
        self.assertMentions(self.failure("publish", self.url("other"), "lib/*"), "no jar to publish")

    def test_a_forgotten_configuration_retires_nothing(self):
        self.start("--config", self.configure())
        self.restart()
        self.assertEqual(self.version(), "v1")
        self.assertWarnsOf(self.server, "shop", "none is given")

    def test_removing_the_last_token_does_not_open_reading(self):
        self.start("--config", self.configure(tokens=[token_entry("fleet", "secret", read=["shop"])]))
        self.configure()
        self.server.reload()
        self.assertEqual([self.server.get("/ns/shop/app/version.txt", bearer(token)).status
                          for token in (None, "secret", ADMIN)], [401, 401, 200])

    def test_a_publish_says_when_it_makes_a_new_loader(self):
        self.start()
        self.classd("publish", self.url(), self.jar)
        report = json.loads(self.classd("publish", "--json", self.url("shop/ap"), self.jar))
        self.assertMentions(" ".join(report["warnings"]), "ap", "new loader")

    def test_a_stray_slash_or_an_empty_word_deletes_nothing(self):
        self.start()
        self.classd("publish", self.url(), self.jar)
        self.failure("delete", self.url("shop/"), status=2)
        self.failure("delete", self.url("shop/app"), "", status=2)
        self.assertEqual(self.version(), "v1")

    def test_an_unpacked_war_and_a_path_without_a_loader_are_pointed_out(self):
        server = self.site.serve(self.site.directory("web", {"WEB-INF/classes/a.txt": "a"}))
        self.assertWarnsOf(server, "web", "unpacked war")
        self.assertMentions(server.get("/ns/default").headers["Classd-Error"], "app.jar")
