"""Namespaces from the configuration follow their files, on SIGHUP and with --watch."""

from concurrent.futures import ThreadPoolExecutor, wait

from support.publishing import StoreScenario, description, folder_state, release, sha256
from support.server import wait_until


class Configured(StoreScenario):
    def configure(self, *path, **others):
        return self.site.config({"shop": {"app": {"path": list(path)}}, **others})

    def reload_error(self):
        return self.shop.call("GET").get("reload_error")


class Sighup(Configured):
    def setUp(self):
        super().setUp()
        self.site.write("shop.jar", release("v1"))
        self.start("--config", self.configure("shop.jar"))
        self.v1 = self.server.snapshot("shop")

    def test_a_changed_jar_is_served_after_the_signal_and_the_old_one_stays_in_the_history(self):
        self.classd("pin", self.url(), "stable")
        self.site.write("shop.jar", release("v2"))
        self.assertEqual(self.version(), "v1")
        self.server.reload()
        self.assertEqual((self.version(), self.version("shop@stable")), ("v2", "v1"))
        self.assertEqual(self.shop.history(), [self.server.snapshot("shop"), self.v1])

    def test_a_reload_or_a_restart_without_a_change_writes_nothing(self):
        before = folder_state(self.data)
        self.server.reload()
        self.restart("--config", "classd.json")
        self.assertEqual(folder_state(self.data), before)

    def test_a_reload_mends_a_damaged_copy(self):
        copy = self.data / "namespaces/shop/blobs" / sha256(release("v1"))
        copy.write_bytes(release("v9"))
        self.server.reload()
        self.assertEqual(copy.read_bytes(), release("v1"))

    def test_a_restart_mends_a_damaged_copy(self):
        good = release("v1")
        copy = self.data / "namespaces/shop/blobs" / sha256(good)
        for damaged in (release("v9"), good[:-1], good + b"\0"):
            self.server.stop()
            copy.write_bytes(damaged)
            self.start("--config", "classd.json")
            self.assertEqual((copy.read_bytes(), self.version()), (good, "v1"))

    def test_a_restart_with_a_new_jar_keeps_the_old_snapshot(self):
        self.site.write("shop.jar", release("v2"))
        self.restart("--config", "classd.json")
        self.assertEqual((self.version(), self.version(f"shop@{self.v1}")), ("v2", "v1"))

    def test_publishing_to_a_configured_namespace_is_refused_with_the_reason(self):
        before = folder_state(self.data)
        self.assertIs(self.shop.call("GET")["configured"], True)
        for request in (("PUT", "/loaders/app/sources/shop.jar", release("v2")), ("DELETE", ""), ("POST", "/rollback"),
                        ("PUT", "", description({"shop.jar": release("v1")})), ("PATCH", "/loaders/app", {}),
                        ("PUT", f"/blobs/{sha256(release('v2'))}", release("v2"))):
            with self.subTest(request[:2]):
                self.assertProblem(self.shop.request(*request), 409, "configuration")
        self.assertMentions(self.failure("publish", self.url(), "shop.jar"), "configuration")
        self.assertEqual(folder_state(self.data), before)

    def test_a_half_written_jar_leaves_the_last_good_snapshot_and_spares_other_namespaces(self):
        self.site.write("shop.jar", release("v2")[:-30])
        self.configure("shop.jar", tools={"app": {"path": [self.site.write("tools.jar", release("tools")).name]}})
        self.assertMentions(self.server.reload(), "error", "shop.jar")
        self.assertMentions(self.reload_error(), "shop.jar")
        self.assertEqual((self.version(), self.version("tools")), ("v1", "tools"))
        self.site.write("shop.jar", release("v2"))
        self.server.reload()
        self.assertEqual((self.version(), self.reload_error()), ("v2", None))

    def test_a_broken_configuration_leaves_the_last_good_one_and_says_why(self):
        for text, word in (('{"namespaces": {', "classd.json"), ('{"namespacez": {}}', "namespacez"),
                           ("", "classd.json")):
            with self.subTest(text):
                self.site.write("classd.json", text)
                self.assertMentions(self.server.reload(), "error", word)
                self.assertMentions(self.reload_error(), word)
                self.assertEqual(self.version(), "v1")
        self.configure("shop.jar")
        self.server.reload()
        self.assertIsNone(self.reload_error())

    def test_a_namespace_that_leaves_the_configuration_still_serves_running_jvms_and_can_return(self):
        self.classd("pin", self.url(), "stable")
        self.site.config({})
        for take_effect in (lambda: self.server.reload(), lambda: self.restart("--config", "classd.json")):
            take_effect()
            self.assertEqual([self.version(name) for name in ("shop", f"shop@{self.v1}", "shop@stable")],
                             [404, "v1", "v1"])
            self.assertServes(self.server.get(f"/ns/shop/_jars/{sha256(release('v1'))}/shop.jar"), release("v1"))
        self.configure("shop.jar")
        self.server.reload()
        self.assertEqual(self.version(), "v1")

    def test_a_server_without_a_data_folder_reloads_and_keeps_old_snapshots_too(self):
        self.server = self.site.serve("--config", "classd.json")
        self.site.write("shop.jar", release("v2"))
        self.server.reload()
        self.assertServes(self.server.get("/ns/shop/app/version.txt"), "v2")
        self.assertServes(self.server.get(f"/ns/shop@{self.v1}/app/version.txt"), "v1")


class Watch(Configured):
    def watch(self, *path):
        self.start("--watch", "--config", self.configure(*path))

    def assertComesToServe(self, mark):
        wait_until(lambda: self.version() == mark, f"{mark} to be served", timeout=20)

    def point(self, name, target):
        link = self.site.folder / "new-link"
        link.symlink_to(target)
        link.replace(self.site.folder / name)

    def test_a_jar_is_followed_when_it_is_renamed_over_and_when_it_is_written_in_two_goes(self):
        path = self.site.write("shop.jar", release("v1"))
        self.watch("shop.jar")
        self.site.write("next", release("v2")).replace(path)
        self.assertComesToServe("v2")
        path.write_bytes(release("v3")[:-30])
        self.assertMentions(wait_until(self.reload_error, "the error"), "shop.jar")
        self.assertEqual(self.version(), "v2")
        path.write_bytes(release("v3"))
        self.assertComesToServe("v3")

    def test_a_start_gets_the_edit_that_was_finished_before_it(self):
        self.site.directory("classes", {"version.txt": "v0"})
        self.watch("classes")
        for mark, start in (("v1", "_snapshot"), ("v2", "app.jar")):
            self.site.write("classes/version.txt", mark)
            snapshot = self.server.get(f"/ns/shop/{start}").headers["Classd-Snapshot"]
            self.assertEqual(self.version(f"shop@{snapshot}"), mark)
        self.site.config({"shop": {"app": {"path": "classes"}}, "new": {"app": {"path": "classes"}}})
        self.assertEqual(self.server.get("/ns/new/_snapshot").status, 200)

    def test_a_start_that_waits_for_restless_files_holds_up_no_class_and_is_answered_in_the_end(self):
        self.site.directory("classes", {"version.txt": "v1"})
        self.start("--watch", "--threads", "1", "--config", self.configure("classes"))
        self.site.write("classes/log.txt", "0")
        served_meanwhile = 0
        with self.server.connect() as client, ThreadPoolExecutor(1) as pool:
            start = pool.submit(client.request, "GET", "/ns/shop/_snapshot")
            while not wait([start], timeout=0.02).done:
                self.site.write("classes/version.txt", "v1")
                served_meanwhile += self.version() == "v1"
            self.assertEqual(start.result().status, 200)
        self.assertGreater(served_meanwhile, 1)

    def test_a_swapped_symlink_above_the_jar_is_followed(self):
        for mark in ("v1", "v2"):
            self.site.write(f"{mark}/shop.jar", release(mark))
        self.point("current", "v1")
        self.watch("current/shop.jar")
        self.point("current", "v2")
        self.assertComesToServe("v2")

    def test_a_configuration_behind_a_swapped_symlink_is_followed(self):
        for mark in ("v1", "v2"):
            path = self.site.write(f"{mark}.jar", release(mark))
            self.site.config({"shop": {"app": {"path": [str(path)]}}}, name=f"{mark}/classd.json")
        self.point("..data", "v1")
        self.point("classd.json", "..data/classd.json")
        self.start("--watch", "--config", "classd.json")
        self.point("..data", "v2")
        self.assertComesToServe("v2")

    def test_a_new_jar_under_a_wildcard_and_a_new_file_deep_in_a_directory_are_followed(self):
        self.site.directory("classes", {"deep/down/old.txt": "old"})
        self.site.write("lib/b.jar", release("b"))
        self.watch("classes", "lib/*")
        self.site.write("lib/a.jar", release("a"))
        self.assertComesToServe("a")
        self.site.write("classes/deep/down/new.txt", "new")
        wait_until(lambda: self.server.get("/ns/shop/app/deep/down/new.txt").status == 200, "the file", timeout=20)

    def test_a_jar_that_vanishes_and_returns_is_followed(self):
        path = self.site.write("shop.jar", release("v1"))
        self.watch("shop.jar")
        path.unlink()
        self.assertMentions(wait_until(self.reload_error, "the error"), "shop.jar")
        path.write_bytes(release("v2"))
        self.assertComesToServe("v2")
