"""classd run fetches a changed jar as a patch, and the server makes patches within its budget."""

import itertools
import time

from support.archives import STORED, Entry, jar
from support.bucket import BucketScenario
from support.classfile import classes
from support.clients import StartScenario, noise
from support.errands import programs_jar
from support.metrics import metrics
from support.nginx import Nginx
from support.paths import is_sanitized
from support.proxy import flip, flipped, reset, rewrite, shorten, spoil, stall, status, truncate
from support.publishing import ADMIN, Publisher, StoreScenario, bearer, release, sha256, token_entry
from support.server import wait_until
from support.shaded import mark_of, shaded_jar
from support.slow_disk import slow_to_open

MIB = 1 << 20
READER = "reader-token-of-the-scenarios"
ZSTD_MAGIC = bytes.fromhex("28b52ffd")
MADE, READ = "classd_patches_made_total", "classd_patches_read_bytes_total"


def build(mark, seed=0, size=MIB):
    """Jars of one seed differ only in their class shop.Cart."""
    return jar([*classes(mark, "shop.Cart").items(), Entry("filling", noise(size, seed), STORED)])


V1, V2 = build("v1"), build("v2")


def patch_path(base, result, namespace="shop"):
    return f"/ns/{namespace}/_patches/{sha256(base)}/{sha256(result)}"


def endless(exchange):
    """An answer without a length, which goes on until the client hangs up."""
    exchange.client.sendall(b"HTTP/1.1 200 Injected\r\n\r\n" + exchange.reply.body)
    while not exchange.closing.is_set():
        exchange.client.sendall(bytes(65536))


def expanding_to(blocks):
    """A frame with a window of 2 GiB, each of whose blocks is one byte 100,000 times."""
    def block(is_last):
        return (100_000 << 3 | 1 << 1 | is_last).to_bytes(3, "little") + b"x"

    return ZSTD_MAGIC + bytes([0, (31 - 10) << 3]) + block(False) * (blocks - 1) + block(True)


class ShadedJar(StartScenario):
    def test_one_changed_class_with_all_times_new_costs_at_most_3_percent(self):
        for number in 1, 2:
            self.publish(self.site.write(f"shop-1.{number}-SNAPSHOT.jar", shaded_jar(number)))
            self.proxy.take()
            self.assertEqual(self.launch(self.address, "mark=shop.Cart"), (0, f"{mark_of(number)}\n".encode(), ""))
        exchanges, size = self.proxy.take(), len(shaded_jar(2))
        moved = sum(len(str(each.reply.headers)) + len(each.reply.body) for each in exchanges)
        print(f"{moved} of {size} bytes", end=" ", flush=True)
        self.assertGreaterEqual(size, 30_000_000)
        self.assertLessEqual(moved, 0.03 * size)
        self.assertEqual([each.kind for each in exchanges], ["snapshot", "patches"])
        cached = self.cache / "v1/jars" / sha256(shaded_jar(2)) / "shop-1.2-SNAPSHOT.jar"
        self.assertEqual(sha256(cached.read_bytes()), sha256(shaded_jar(2)))


class Starting(StartScenario):
    def setUp(self):
        super().setUp()
        self.site.write("programs.jar", programs_jar())

    def release(self, jars, to="shop"):
        return self.publish("programs.jar", *(self.site.write(name, data) for name, data in jars.items()), to=to)

    def run_shop(self, mark, *flags, url=None):
        """Returns what it asked for after the snapshot: the jars by name, and the patches by their path."""
        self.proxy.take()
        self.outcome = self.launch(*flags, url or self.address, "mark=shop.Cart")
        self.assertPrints(self.outcome, mark)
        if "--verbose" not in flags:
            self.assertEqual(self.outcome.stderr, "")
        return [each.path if each.kind == "patches" else each.file for each in self.proxy.take()[1:]]

    def fill_and_release(self, first=V1, second=V2):
        self.release({"shop.jar": first})
        self.run_shop("v1")
        self.release({"shop.jar": second})

    def cached(self, data):
        return self.cache / "v1/jars" / sha256(data) / "shop.jar"


class Bases(Starting):
    def test_a_patched_jar_is_the_base_of_the_next_whatever_version_its_name_has(self):
        names = ("shop.jar", "shop-1.4.jar", "shop-1.5-SNAPSHOT.jar", "shop-f3a9c01.jar")
        for number, name in enumerate(names):
            self.release({name: build(f"v{number}")})
            asked = self.run_shop(f"v{number}", "--verbose")
            if number > 0:
                self.assertEqual(asked, [patch_path(build(f"v{number - 1}"), build(f"v{number}"))])
                self.assertRegex(self.outcome.stderr, rf"patched {name} \(\d{{3}} bytes in place of \d{{7}}\)")
        self.assertEqual(self.run_shop("v3"), [])

    def test_a_large_jar_is_patched_in_less_memory_than_its_size(self):
        if is_sanitized():
            self.skipTest("a sanitizer's own memory makes nonsense of a cap")
        old, new = build("v1", size=128 * MIB), build("v2", size=128 * MIB)
        self.fill_and_release(old, new)
        done = self.spawn("--verbose", "--argfile", self.new_argfile(), self.address,
                          under=["prlimit", f"--data={64 * MIB}"]).finish()
        self.assertEqual((done.status, "patched shop.jar" in done.stderr), (0, True), done.stderr)

    def test_jars_with_like_names_each_find_their_own(self):
        def jars(version):
            names = (f"shop-{version}.jar", f"shop-{version}-tests.jar", f"shop-api-{version}.jar")
            return {name: build(version, seed) for seed, name in enumerate(names)}

        self.release(jars("1.4"))
        self.run_shop("1.4")
        self.release(jars("1.5"))
        self.assertCountEqual(self.run_shop("1.5"), map(patch_path, jars("1.4").values(), jars("1.5").values()))

    def test_a_start_by_id_takes_the_jar_that_was_used_last(self):
        ids = [self.release({"shop.jar": build(mark)}) for mark in ("v1", "v2", "v3")]
        self.run_shop("v2", url=f"{self.address}@{ids[1]}")
        self.assertEqual(self.run_shop("v1", url=f"{self.address}@{ids[0]}"), [patch_path(V2, V1)])
        self.assertEqual(self.run_shop("v3", url=f"{self.address}@{ids[2]}"), [patch_path(V1, build("v3"))])

    def test_the_urls_own_jar_comes_before_that_of_another_application(self):
        self.fill_and_release()
        self.release({"shop.jar": build("other", seed=1)}, to="mall")
        self.run_shop("other", url=f"{self.proxy.url}/ns/mall")
        self.assertEqual(self.run_shop("v2"), [patch_path(V1, V2)])

    def test_a_small_jar_and_one_with_a_new_name_come_whole(self):
        self.release({"shop.jar": build("v1", size=100_000), "lib.jar": V1})
        self.run_shop("v1")
        self.release({"shop.jar": build("v2", size=100_000), "library.jar": V2})
        self.assertCountEqual(self.run_shop("v2"), ["shop.jar", "library.jar"])

    def test_a_base_that_is_evicted_for_room_still_serves(self):
        self.fill_and_release()
        self.assertEqual(self.run_shop("v2", "--cache-size", "1"), [patch_path(V1, V2)])
        self.assertFalse(self.cached(V1).exists())


class FallingBack(Starting):
    def assertComesWhole(self, cause, *flags, asks=True):
        asked = self.run_shop("v2", "--verbose", *flags)
        self.assertEqual(asked, [patch_path(V1, V2)] * asks + ["shop.jar"])
        if asks:
            self.assertRegex(self.outcome.stderr, f"shop.jar comes whole: .*({cause})")
        self.assertEqual(self.cached(V2).read_bytes(), V2)

    def forget_the_new_jar(self):
        self.cached(V2).write_bytes(b"")  # The tree's link with it.
        self.cached(V2).unlink()

    def test_a_damaged_base_ends_in_the_right_jar(self):
        self.fill_and_release()
        damages = {"a flipped bit": flipped(V1, 0.5), "half": V1[:len(V1) // 2], "longer": V1 + b"x", "empty": b""}
        for name, content in damages.items():
            with self.subTest(name):
                self.cached(V1).write_bytes(content)
                self.assertComesWhole("damaged|does not apply", asks=bool(content))
                self.forget_the_new_jar()

    def test_a_bad_answer_is_not_asked_for_again_and_ends_in_the_right_jar(self):
        self.fill_and_release()
        of_another_jar = self.server.get(patch_path(V1, V1)).body
        faults = {"a server without the route": (status(404, "Classd-Error: no such path"), "404"),
                  "a busy server": (status(429, "Retry-After: 30"), "429"),
                  "a reset": (reset(0.5), "reset"),
                  "a stall": (stall(0.5), "timed out"),
                  "a broken connection": (truncate(0.9), "ended early"),
                  "a short patch": (shorten(0.9), "not one whole"),
                  "an empty one": (shorten(0), "not one whole"),
                  "two patches": (rewrite(lambda body: body * 2), "not one whole"),
                  "a page": (rewrite(lambda _: b"<html>"), "not one whole"),
                  "a flipped bit": (flip(0.2), "damaged|does not apply"),
                  "the wrong patch": (rewrite(lambda _: of_another_jar), "damaged|does not apply"),
                  "a result too small": (rewrite(lambda _: expanding_to(1)), "too few bytes"),
                  "a result of 10 GB": (rewrite(lambda _: expanding_to(100_000)), "does not apply"),
                  "an endless patch": (endless, "longer than")}
        for name, (fault, cause) in faults.items():
            with self.subTest(name):
                self.proxy.plan = spoil(patches=fault)
                self.assertComesWhole(cause, *(["--timeout", "3"] if name == "a stall" else []))
                self.forget_the_new_jar()

    def test_without_verbose_nothing_is_said_and_no_mirror_is_asked_for_the_patch(self):
        self.fill_and_release()
        self.proxy.plan, mirror = spoil(patches=status(503)), self.new_proxy()
        self.assertEqual(self.run_shop("v2", "--mirror", mirror.url), [patch_path(V1, V2), "shop.jar"])
        self.assertEqual(mirror.take(), [])

    def test_jars_with_nothing_in_common_are_compared_once(self):
        unlike = build("v2", seed=1)
        self.fill_and_release(V1, unlike)
        self.assertEqual(self.run_shop("v2", "--verbose"), [patch_path(V1, unlike), "shop.jar"])
        self.assertIn("too little in common", self.outcome.stderr)
        self.assertEqual(self.server.get(patch_path(V1, unlike)).status, 404)
        figures = metrics(self.server)
        self.assertEqual((figures[MADE], figures[READ]), (0, len(V1) + len(unlike)))


class Serving(StoreScenario):
    PATH = patch_path(V1, V2)

    def setUp(self):
        super().setUp()
        self.start("--threads", 2)
        for data in V1, V2:
            self.shop.publish(data)

    def blob(self, data):
        return self.data / "namespaces/shop/blobs" / sha256(data)

    def ask(self, path):
        client = self.enterContext(self.server.connect())
        client.send("GET", path)
        return client

    def test_a_crowd_causes_one_making_which_holds_up_nothing_else(self):
        with slow_to_open(self.blob(V1)) as await_opening:
            crowd = [self.ask(self.PATH) for _ in range(50)]
            await_opening()
            self.assertServes(self.server.get(f"/ns/shop/_jars/{sha256(V2)}/shop.jar"), V2)
            self.shop.publish(release("v3"))
            self.assertEqual(self.version(), "v3")
        (code, patch), = {(reply.status, reply.body) for reply in (client.receive() for client in crowd)}
        self.assertEqual((code, patch[:4]), (200, ZSTD_MAGIC))
        figures = metrics(self.server)
        self.assertEqual((figures[MADE], figures["classd_patches_made_bytes_total"]), (1, len(patch)))
        self.assertGreater(figures["classd_patches_kept_bytes"], len(patch))
        wait_until(lambda: metrics(self.server)['classd_response_bytes_total{route="patch"}'] == 50 * len(patch),
                   "the answers to be counted")

    def test_a_request_that_has_waited_long_for_its_turn_causes_no_making(self):
        with slow_to_open(self.blob(V1)) as await_opening:
            first = self.ask(self.PATH)
            await_opening()
            late = self.ask(patch_path(V2, V1))
            time.sleep(4)  # Twice what the server allows.
        self.assertEqual((first.receive().status, late.receive().status), (200, 429))
        self.assertEqual(self.server.get(patch_path(V2, V1)).status, 200)

    def test_asking_for_every_pair_spends_the_budget_and_then_only_new_patches_are_refused(self):
        jars = {f"lib{number}.jar": release(f"lib{number}") for number in range(48)}
        self.shop.publish_all(jars)
        patch = self.server.get(self.PATH)
        replies = [self.server.get(patch_path(*pair)) for pair in itertools.product(jars.values(), repeat=2)]
        # Each of these pairs counts as 1 MiB, and the first patch as a little over 2.
        self.assertEqual([reply.status == 429 for reply in replies], [False] * 2046 + [True] * (len(replies) - 2046))
        self.assertEqual(replies[-1].headers["Cache-Control"], "no-store")
        self.assertMentions(replies[-1].headers["Classd-Error"], "budget", "whole jar")
        self.assertServes(self.server.get(self.PATH), patch.body)
        self.assertServes(self.server.get(f"/ns/shop/_jars/{sha256(V2)}/shop.jar"), V2)

    def test_both_jars_must_be_retained_by_the_namespace_even_once_the_patch_is_made(self):
        Publisher(self.server, "mall").publish(V2)
        self.assertEqual(self.server.get(self.PATH).status, 200)
        unknown = self.server.get(patch_path(b"nowhere", V2, "mall"))
        for path in patch_path(V1, V2, "mall"), patch_path(V2, V1, "mall"), f"/ns/mall/_patches/../{sha256(V2)}":
            reply = self.server.get(path)
            self.assertEqual((reply.status, reply.headers["Classd-Error"]), (404, unknown.headers["Classd-Error"]))
        self.shop.call("DELETE")
        self.assertEqual(self.server.get(self.PATH).status, 404)

    def test_a_damaged_stored_jar_gives_no_patch(self):
        self.blob(V1).chmod(0o600)
        self.blob(V1).write_bytes(V1[:1000])
        self.assertEqual(self.server.get(self.PATH).status, 500)
        self.blob(V1).write_bytes(flipped(V1, 0.5))
        self.restart()
        self.assertEqual(self.server.get(self.PATH).status, 500)
        self.assertEqual(metrics(self.server)[MADE], 0)


class BehindNginx(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start("--config", self.site.config({}, anonymous_read=["shop"],
                                                tokens=[token_entry("reader", READER, read=["private"])]))
        self.nginx = Nginx([self.server.port] * 2, self.addCleanup)

    def twice(self, path, headers=None):
        return [(reply.status, reply.headers["X-Cache"]) for reply in (self.nginx.get(path, headers) for _ in "12")]

    def test_a_public_patch_is_cached_but_a_refusal_is_not(self):
        self.shop.publish(V1)
        self.assertEqual(self.twice(patch_path(V1, V2)), [(404, "MISS")] * 2)
        self.shop.publish(V2)
        self.assertEqual(self.twice(patch_path(V1, V2)), [(200, "MISS"), (200, "HIT")])

    def test_a_patch_that_the_caller_has_is_confirmed_without_a_body(self):
        for data in V1, V2:
            self.shop.publish(data)
        etag = self.server.head(patch_path(V1, V2)).headers["ETag"]
        self.assertEqual(self.server.get(patch_path(V1, V2), {"If-None-Match": etag}).status, 304)

    def test_a_patch_that_takes_a_token_is_for_its_holders_alone(self):
        for data in V1, V2:
            Publisher(self.server, "private").publish(data)
        path = patch_path(V1, V2, "private")
        self.assertEqual(self.twice(path, bearer(READER)), [(200, None)] * 2)
        self.assertEqual(self.twice(f"/t/{READER}{path}"), [(200, None)] * 2)
        self.assertIn("private", self.nginx.get(path, bearer(READER)).headers["Cache-Control"])
        self.assertEqual(self.nginx.get(path).status, 401)


class Replicas(BucketScenario):
    def test_a_replica_makes_a_patch_of_jars_that_came_through_another_and_stores_none(self):
        first, second = self.replica("first"), self.replica("second")
        for data in V1, V2:
            first.shop.publish(data)
        keys = self.blob_keys()
        replies = [replica.get(patch_path(V1, V2), bearer(ADMIN)) for replica in (second, first)]
        self.assertServes(replies[1], replies[0].body)
        self.assertLess(len(replies[1].body), len(V2) / 100)
        self.assertEqual(self.blob_keys(), keys)
