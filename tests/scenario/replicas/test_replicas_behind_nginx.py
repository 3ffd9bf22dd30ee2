"""Two replicas, MinIO and nginx, while each part but nginx fails in turn."""

import itertools
import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor

from support import jdks, workloads
from support.archives import jar
from support.bucket import BucketScenario
from support.metrics import metrics
from support.nginx import Nginx
from support.publishing import ADMIN, Publisher, bearer, release, sha256, token_entry
from support.server import wait_until

READER = "reader-token-of-the-scenarios"


class BehindNginx(BucketScenario):
    def setUp(self):
        super().setUp()
        config = self.site.write("classd.json", json.dumps(
            {"anonymous_read": ["shop"], "tokens": [token_entry("reader", READER, read=["private"])]}))
        self.replicas = [self.replica(name, "--config", config) for name in "ab"]
        self.nginx = Nginx([replica.port for replica in self.replicas], self.addCleanup)
        self.shop = Publisher(self.nginx)


class Proxying(BehindNginx):
    def cache_states(self, path, headers=None, status=200):
        replies = [self.nginx.get(path, headers) for _ in range(2)]
        self.assertEqual([reply.status for reply in replies], [status] * 2)
        return replies[1].headers["X-Cache"]

    def test_only_what_is_immutable_and_public_is_cached(self):
        public = self.shop.publish(release("v1"))
        private = Publisher(self.nginx, "private").publish(release("v1"))
        source = f"_jars/{sha256(release('v1'))}/shop.jar"
        for path in (f"shop@{public}/app/version.txt", f"shop@{public}/app.jar", f"shop/{source}"):
            self.assertEqual(self.cache_states(f"/ns/{path}"), "HIT", path)
        for path in ("shop/app/version.txt", "shop/app.jar", "shop/_snapshot"):
            self.assertIsNone(self.cache_states(f"/ns/{path}"), path)
        self.assertEqual(self.cache_states(f"/ns/shop@{public}/app/Absent.class", status=404), "MISS")
        for path in (f"/ns/private@{private}/app/version.txt", f"/ns/private/{source}"):
            self.assertIsNone(self.cache_states(path, bearer(READER)))
            self.assertIsNone(self.cache_states(f"/t/{READER}{path}"))
            self.assertEqual(self.nginx.get(path).status, 401)

    def test_names_and_java_versions_get_through(self):
        entries = {"a b+%41;ü.txt": "odd", "v.txt": "base", "META-INF/versions/11/v.txt": "eleven"}
        pinned = f"/ns/shop@{self.shop.publish(jar(entries, {'Multi-Release': 'true'}))}/app"
        self.assertServes(self.nginx.get(f"{pinned}/a%20b+%2541;%C3%BC.txt"), "odd")
        for agent, text in [("Java/17.0.1", "eleven"), ("Java/1.8.0", "base")] * 2:
            self.assertServes(self.nginx.get(f"{pinned}/v.txt", {"User-Agent": agent}), text)

    def test_the_command_publishes_a_large_jar(self):
        data = jar({"version.txt": "v1", "noise": random.Random(1).randbytes(3 << 20)})
        done = self.site.run("publish", f"{self.nginx.url}/ns/shop", self.site.write("shop.jar", data),
                             env={"CLASSD_TOKEN": ADMIN})
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertServes(self.nginx.get(f"/ns/shop/_jars/{sha256(data)}/shop.jar"), data)

    def test_a_jvm_runs_with_the_bucket_and_one_replica_gone(self):
        workload, jdk = workloads.load("spring-xml"), jdks.all_jdks()[-1]
        done = self.site.run("publish", f"{self.nginx.url}/ns/shop", *workload.class_path, env={"CLASSD_TOKEN": ADMIN})
        self.assertEqual(self.replicas[1].snapshot("shop"), done.stdout.strip(), done.stderr)
        self.minio.stop()
        self.replicas[0].crash()
        served = workload.run_from(jdk, f"{self.nginx.url}/ns/shop/app.jar")
        self.assertEqual((served.returncode, served.stdout), (0, workload.run_local(jdk).stdout), served.stderr)

    def test_a_token_in_a_path_reaches_no_log(self):
        Publisher(self.nginx, "private").publish(release("v1"))
        self.replicas[0].crash()
        for _ in range(4):
            self.assertServes(self.nginx.get(f"/t/{READER}/ns/private/app/version.txt"), "v1")
        self.assertNotIn(READER, self.nginx.log)

    def test_what_one_replica_lacks_in_an_outage_comes_from_the_other(self):
        self.shop.publish(release("v1"))
        self.await_version(self.replicas[1], "v1")
        self.replicas[1].stop()
        second = self.replicas[0].shop.publish(release("v2"))
        self.minio.stop()
        self.replicas[1].restart()
        self.assertEqual(self.version(self.replicas[1], f"shop@{second}"), 502)
        for _ in range(6):
            self.assertEqual(self.version(self.nginx, f"shop@{second[:12]}"), "v2")
            self.assertEqual(self.version(self.nginx, "shop@no-pin"), 502)


class Failures(BehindNginx):
    def read(self, seed):
        """By a prefix of the id, which nginx does not cache."""
        chance = random.Random(seed)
        with self.nginx.connect() as client:
            while not self.stopping.is_set():
                id, mark = chance.choice(self.followed)
                self.assertServes(client.request("GET", f"/ns/shop@{id[:12]}/app/version.txt"), mark)
                self.assertRegex(client.request("GET", "/ns/shop/app/version.txt").text, r"^v\d+$")
                self.assertMisses(client.request("GET", "/ns/shop/app/Absent.class"))
                self.reads += 3

    def publish(self):
        while not self.stopping.wait(0.05):
            mark = f"v{next(self.numbers)}"
            reply = self.shop.upload(release(mark))
            self.assertIn(reply.status, (200, 502), reply.body)
            if reply.status == 200:
                self.acknowledged.append((reply.json()["snapshot"], mark))

    def carry_on(self, publishes=3):
        """Until there has been more of both, or a thread has failed."""
        reads, acknowledged = self.reads + 300, len(self.acknowledged) + publishes
        wait_until(lambda: any(task.done() for task in self.tasks) or
                   (self.reads >= reads and len(self.acknowledged) >= acknowledged), "reads and publishes")

    def let_both_follow(self):
        acknowledged = list(self.acknowledged)
        for replica, (id, mark) in itertools.product(self.replicas, acknowledged[len(self.followed):]):
            self.assertEqual(self.version(replica, f"shop@{id}"), mark)
        self.followed = acknowledged

    def test_no_class_request_fails_and_no_publish_is_lost(self):
        self.stopping, self.numbers, self.reads, self.followed = threading.Event(), itertools.count(1), 0, []
        self.acknowledged = [(self.shop.publish(release("v0")), "v0")]
        self.shop.call("PUT", "/pins/first")
        self.let_both_follow()
        with ThreadPoolExecutor(5) as pool:
            self.tasks = [pool.submit(self.read, seed) for seed in range(3)] + [pool.submit(self.publish) for _ in "12"]
            try:
                for end, place in itertools.product(("crash", "stop"), (0, 1)):
                    self.carry_on()
                    getattr(self.replicas[place], end)()
                    self.carry_on()
                    self.replicas[place] = self.replicas[place].restart()
                    self.let_both_follow()
                self.minio.stop()
                wait_until(lambda: not any(metrics(each)["classd_bucket_up"] for each in self.replicas), "the outage")
                self.carry_on(publishes=0)
                self.minio.start()
                self.carry_on()
            finally:
                self.stopping.set()
        for task in self.tasks:
            task.result()

        fresh = self.replica("empty")
        self.assertEqual(self.version(fresh, "shop@first"), "v0")
        self.assertEqual([self.version(fresh, f"shop@{id}") for id, _ in self.acknowledged],
                         [mark for _, mark in self.acknowledged])
        print(f"{self.reads} reads and {len(self.acknowledged)} publishes", end=" ", flush=True)
