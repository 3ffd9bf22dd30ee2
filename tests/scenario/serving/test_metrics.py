"""What /metrics counts, and what it keeps from whom."""

import json
import re

from support.metrics import metrics, promtool_complaints
from support.paths import ROOT
from support.publishing import ADMIN, Publisher, StoreScenario, release, sha256, token_entry


def requests(route, outcome):
    return f'classd_requests_total{{route="{route}",outcome="{outcome}"}}'


def of_shop(name):
    return f'classd_namespace_{name}{{classd_namespace="shop"}}'


class Metrics(StoreScenario):
    def test_promtool_passes_them_and_would_not_pass_anything(self):
        self.start()
        self.assertEqual(promtool_complaints(self.server.get("/metrics").body), "")
        self.shop.publish(release("v1"))
        self.version()
        self.assertEqual(promtool_complaints(self.server.get("/metrics").body), "")
        self.assertIn("no help text", promtool_complaints(b"bare_metric 1\n"))

    def test_no_label_is_one_that_kubernetes_gives_each_target(self):
        """Prometheus would keep the target's, and rename ours to exported_*."""
        self.start()
        self.shop.publish(release("v1"))
        labels = set(re.findall(r'(\w+)="', self.server.get("/metrics").text))
        taken = {"namespace", "pod", "container", "service", "endpoint", "node", "job", "instance"}
        self.assertEqual((labels & taken, "classd_namespace" in labels), (set(), True))

    def test_a_miss_is_not_an_error(self):
        self.start()
        self.shop.publish(release("v1"))
        for path in ["app/version.txt"] * 3 + ["app/Absent.class"] * 5 + ["no-loader/version.txt", "app.jar",
                                                                          f"_jars/{sha256(release('v1'))}/shop.jar"]:
            self.server.get(f"/ns/shop/{path}")
        expected = {requests("class", "ok"): 3, requests("class", "miss"): 5, requests("class", "refused"): 1,
                    requests("class", "error"): 0, requests("jar_view", "ok"): 1, requests("write", "ok"): 1,
                    'classd_response_bytes_total{route="class"}': 6,
                    'classd_response_bytes_total{route="source"}': len(release("v1")),
                    'classd_request_duration_seconds_count{route="class"}': 9,
                    'classd_request_duration_seconds_bucket{route="class",le="+Inf"}': 9,
                    of_shop("requests_total"): 11, of_shop("misses_total"): 5, of_shop("errors_total"): 0,
                    "classd_cache_hits_total": 2, "classd_cache_misses_total": 1, "classd_cache_entries": 1,
                    "classd_connections": 1, "classd_connections_shed_total": 0}
        now = metrics(self.server)
        self.assertEqual({name: now[name] for name in expected}, expected)
        self.assertGreater(now['classd_request_duration_seconds_sum{route="write"}'], 0)

    def test_damage_is_an_error(self):
        self.start()
        self.shop.publish(release("v1"))
        (self.data / "namespaces/shop/blobs" / sha256(release("v1"))).write_bytes(b"")
        self.assertEqual(self.server.get(f"/ns/shop/_jars/{sha256(release('v1'))}/shop.jar").status, 500)
        now = metrics(self.server)
        self.assertEqual((now[requests("source", "error")], now[of_shop("errors_total")]), (1, 1))

    def test_changes(self):
        self.start("--retention-days", 0)
        for mark in ("v1", "v2", "v2"):
            self.shop.publish(release(mark))
        self.shop.call("POST", "/rollback")
        freed = self.shop.call("POST", "/gc")["bytes"]
        expected = {"publishes_total": 2, "rollbacks_total": 1, "collected_bytes_total": freed, "revision": 4,
                    "history_length": 1, "sources": 1, "source_bytes": len(release("v1")), "behind": 0}
        now = metrics(self.server)
        self.assertEqual({name: now[of_shop(name)] for name in expected}, expected)

    def test_a_release_by_way_of_a_canary(self):
        def figures():
            now = metrics(self.server)
            return [now[of_shop(name)]
                    for name in ("publishes_total", "promotions_total", "rollbacks_total", "canary_percent")]

        self.start()
        self.shop.publish(release("v1"))
        Publisher(self.server, "shop@next").publish(release("v2"))
        self.classd("canary", self.url(), "next", 25)
        self.assertEqual(figures(), [2, 0, 0, 25])
        self.classd("rollback", self.url())
        self.assertEqual(figures(), [2, 0, 1, 0])
        self.classd("canary", self.url(), "next", 50)
        for _ in range(2):
            self.classd("promote", self.url("shop@next"), self.url())
            self.assertEqual(figures(), [2, 1, 1, 0])

    def test_failed_reloads(self):
        self.site.write("shop.jar", release("v1"))
        config = self.site.config({"shop": {"app": {"path": ["shop.jar"]}}})
        self.start("--config", config)
        self.site.write("shop.jar", "half a jar")
        self.server.reload()
        now = metrics(self.server)
        self.assertEqual({now[of_shop(name)] for name in ("reloads_total", "failed_reloads_total", "behind")}, {1})
        config.write_text("{")
        self.server.reload()
        self.assertEqual((now["classd_configuration_refused"], metrics(self.server)["classd_configuration_refused"]),
                         (0, 1))

    def test_labels_name_only_what_exists_and_the_caller_may_read(self):
        self.start("--config", self.site.write("classd.json", json.dumps(
            {"anonymous_read": ["shop"], "tokens": [token_entry("scraper", "scraper-token", read=["payroll"])]})))
        for name in ("shop", "payroll", "merger"):
            Publisher(self.server, name).publish(release(name))
        before = set(metrics(self.server, ADMIN))
        for number in range(20):
            self.version(f"made-up-{number}")
            self.server.get(f"/path-{number}")
        self.assertEqual(set(metrics(self.server, ADMIN)), before)
        for token, names in ((None, {"shop"}), ("scraper-token", {"shop", "payroll"})):
            self.assertEqual(set(re.findall("shop|payroll|merger", " ".join(metrics(self.server, token)))), names)

    def test_the_manual_has_each(self):
        self.start()
        self.shop.publish(release("v1"))
        manual = (ROOT / "docs/metrics.md").read_text()
        for name in re.findall(r"^# TYPE classd_(?:namespace_)?(\S+)", self.server.get("/metrics").text, re.MULTILINE):
            self.assertRegex(manual, f"`(classd_)?{name}`")
