"""Each client on a disk that is full, or that it may only read."""

import os
import shutil

from support.clients import LAUNCHER, RUN, ShopScenario, by_both_clients, chosen
from support.mounts import private_mounts


@by_both_clients
class Disks(ShopScenario):
    def setUp(self):
        super().setUp()
        self.mounts = self.enterContext(private_mounts(self.site.folder))

    def inside(self, *flags, **more):
        return self.errands(*flags, under=self.mounts.under, **more)

    def test_a_full_disk_is_cleared_of_old_jars(self):
        self.cache = self.mounts.tmpfs(self.site.folder / "small", "1m")
        for mark in ("v1", "v2", "v3"):
            self.release(mark, size=600_000)
            self.assertRuns(self.inside(), mark)
            self.assertHoldsNoDraft(self.mounts.seen(self.cache))
        self.proxy.go_down()
        shutil.rmtree(self.tmpdir)
        self.assertRuns(self.inside(), "v3")

    def test_a_temporary_cache_serves_where_the_disk_is_too_small(self):
        self.cache = self.mounts.tmpfs(self.site.folder / "small", "256k")
        self.release("v1", size=600_000)
        done = self.inside()
        self.assertRuns(done, "v1")
        self.assertRegex(done.messages, "temporary")
        self.assertHoldsNoDraft(self.mounts.seen(self.cache))

    def test_a_disk_that_others_have_filled_still_starts_what_it_holds_and_what_is_new(self):
        self.cache = self.mounts.tmpfs(self.site.folder / "small", "256k")
        self.release("v1")
        self.assertRuns(self.inside(), "v1")
        room = os.statvfs(self.mounts.seen(self.cache))
        self.mounts.seen(self.cache / "ballast").write_bytes(bytes(room.f_bavail * room.f_frsize))
        self.assertRuns(self.inside(), "v1")
        self.release("v2", size=100_000)
        self.assertRuns(self.inside(), "v2")

    def test_no_room_anywhere_is_one_line_with_the_cure(self):
        self.cache = self.mounts.tmpfs(self.site.folder / "small", "256k")
        self.tmpdir = self.mounts.tmpfs(self.site.folder / "small-too", "256k")
        self.release("v1", size=600_000)
        for flags in ([], ["--argfile", "shop.args"]):
            with self.subTest(flags=flags):
                done = self.inside(*flags)
                self.assertFailsInOneLine(done, "space|full")
                self.assertIn("--cache", done.messages)
                for folder in (self.cache, self.tmpdir):
                    self.assertHoldsNoDraft(self.mounts.seen(folder))
        self.assertFalse((self.site.folder / "shop.args").exists())

    def test_an_argfile_never_points_into_a_temporary_cache(self):
        self.cache = self.mounts.tmpfs(self.site.folder / "small", "256k")
        self.release("v1", size=600_000)
        self.assertFailsInOneLine(self.inside("--argfile", "shop.args"), "space|full")

    def test_a_cache_that_can_only_be_read_starts_with_or_without_a_server(self):
        self.release("v1")
        caches = {filler: self.new_cache() for filler in chosen(RUN, LAUNCHER)}
        for filler, cache in caches.items():
            self.fill(way=filler, cache=cache)
            self.mounts.make_read_only(cache)
        for state in ("online", "offline"):
            for filler, cache in caches.items():
                with self.subTest(state, filler=filler.name):
                    self.assertRuns(self.inside(cache=cache), "v1")
                    self.assertEqual(self.fetched("jars"), [])
            self.proxy.go_down()

    def test_a_cache_that_can_only_be_read_lends_its_jars_to_a_new_version(self):
        self.release("v1")
        self.fill()
        self.mounts.make_read_only(self.cache)
        self.release("v2")
        self.assertRuns(self.inside(), "v2")
        self.assertEqual(self.fetched("jars"), ["shop.jar"])

    def test_a_whole_tree_needs_no_writable_folder_at_all(self):
        self.release("v1")
        self.fill()
        for folder in (self.cache, self.tmpdir):
            self.mounts.make_read_only(folder)
        self.proxy.go_down()
        self.assertRuns(self.inside(), "v1")


@by_both_clients
class OtherUser(ShopScenario):
    def test_a_cache_that_a_client_makes_is_its_users_alone(self):
        self.release("v1")
        self.cache = self.site.folder / "new/cache"
        self.fill()
        self.assertEqual(self.cache.stat().st_mode & 0o777, 0o700)

    def test_another_user_starts_offline_from_a_cache_that_they_may_only_read(self):
        if os.geteuid() != 0:
            self.skipTest("only root can become another user")
        self.release("v1")
        self.cache = self.site.directory("shared", {})
        self.fill()
        self.proxy.go_down()
        self.site.folder.chmod(0o755)
        self.tmpdir.chmod(0o1777)
        # The build may lie where others cannot go.
        self.binaries = self.site.directory("bin", {})
        for name in ("classd", "classd-launcher.jar"):
            shutil.copy(type(self).binaries / name, self.binaries)
        self.assertRuns(self.errands(under=["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]), "v1")
