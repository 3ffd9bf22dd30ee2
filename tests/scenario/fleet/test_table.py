"""What the fleet table of one server records, whom it tells, and what it forgets."""

import calendar
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

from fleet.starts import DAY, ask, fleet, hosts, segment, start, started
from support import released
from support.metrics import metrics, promtool_complaints
from support.paths import ROOT
from support.publishing import ADMIN, Publisher, StoreScenario, bearer, release, sha256, token_entry
from support.server import wait_until


def gauge(snapshot, archive):
    return f'classd_fleet_instances{{classd_namespace="shop",snapshot="{snapshot}",archive="{archive}"}}'


class InShop(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start()
        self.v1 = self.shop.publish(release("v1"))
        self.shop.call("PUT", "/pins/stable")
        self.v2 = self.shop.publish(release("v2"))

    def put_segment(self, *args, **options):
        name, text = segment(*args, **options)
        return self.site.write("segment", text).rename(self.directory() / name)

    def directory(self):
        (self.data / "fleet").mkdir(exist_ok=True)
        return self.data / "fleet"

    def stored(self):
        return "".join(file.read_text() for file in self.directory().iterdir())

    def gauges(self, token=ADMIN):
        return {name: value for name, value in metrics(self.server, token).items() if name.startswith("classd_fleet")}


class Recording(InShop):
    def test_each_way_of_asking_counts_and_a_refusal_does_not(self):
        replies = [start(self.server, "get"), start(self.server, "head", method="HEAD"),
                   start(self.server, "warm", If_None_Match=f'"{self.v2}"'), start(self.server, "pin", "shop@stable"),
                   start(self.server, "id", f"shop@{self.v1}"), start(self.server, "lost", "shop@absent"),
                   self.server.get("/ns/shop/_snapshot"), self.server.get("/ns/shop/app.jar", {"Classd-Instance": "a"})]
        self.assertEqual([reply.status for reply in replies], [200, 200, 304, 200, 200, 404, 200, 200])
        self.assertEqual(started(self.server),
                         {"get": self.v2, "head": self.v2, "warm": self.v2, "pin": self.v1, "id": self.v1})

    def test_the_latest_request_wins(self):
        began = int(time.time())
        start(self.server, "web", "shop@stable", Classd_Java="8", Classd_Archive=self.v1)
        start(self.server, "web", Classd_Java="17.0.12", Classd_Client="run/0.1.0", Classd_Archive=self.v1)
        instance, = fleet(self.server)["instances"]
        self.assertLessEqual(began, calendar.timegm(time.strptime(instance.pop("time"), "%Y-%m-%dT%H:%M:%SZ")))
        self.assertEqual(instance, {"name": "web", "snapshot": self.v2, "archive": False, "java": "17.0.12",
                                    "client": "run/0.1.0"})
        start(self.server, "web", f"shop@{self.v2}", Classd_Archive=self.v2)
        self.assertEqual([each["archive"] for each in fleet(self.server)["instances"]], [True])

    def test_a_start_wins_even_if_the_clock_has_gone_back(self):
        self.put_segment("shop", self.v1, ["web"], age=-DAY)
        self.assertEqual(started(self.server), {"web": self.v1})
        start(self.server, "web")
        self.assertEqual(started(self.restart()), {"web": self.v2})

    def test_the_summary_and_the_metrics(self):
        for name in "abc":
            start(self.server, name, "shop@stable", Classd_Archive=self.v1 if name == "a" else "")
        report = fleet(self.server)
        self.assertEqual([(each["snapshot"], each["instances"], each["with_archive"], each["current"], each["pins"])
                          for each in report["snapshots"]],
                         [(self.v1, 3, 1, False, ["stable"]), (self.v2, 0, 0, True, [])])
        self.assertEqual((report["total"], report["fresh"], report["dropped_until"]), (3, True, None))
        self.assertEqual(self.gauges(), {gauge(self.v1, "true"): 1, gauge(self.v1, "false"): 2})

    def test_the_metrics_name_ten_snapshots_at_most(self):
        for number in range(12):
            self.put_segment("shop", sha256(str(number)), [f"{number}-{each}" for each in range(number + 1)])
        fleet(self.server)
        gauges = self.gauges()
        self.assertEqual((len(gauges), gauges[gauge("other", "false")], sum(gauges.values())), (22, 1 + 2, 78))

    def test_pages_and_narrowing(self):
        collected = sha256("collected")
        self.put_segment("shop", collected, ["old"])
        for name in "dbca":
            start(self.server, name, "shop@stable" if name in "ab" else "shop")
        page = fleet(self.server, query="?offset=1&limit=2")
        self.assertEqual((page["total"], [each["name"] for each in page["instances"]]), (5, ["b", "c"]))
        for selector, names in (("stable", ["a", "b"]), (self.v2[:12], ["c", "d"]), (collected[:12], ["old"])):
            self.assertEqual(list(started(self.server, f"shop@{selector}")), names)
        self.assertProblem(ask(self.server, "shop@absent"), 404, "no pin", "absent")
        self.assertProblem(ask(self.server, query="?limit=1001"), 400, "limit", 1000)
        self.assertProblem(ask(self.server, "mall"), 404, "mall")

    def test_starts_beside_readers(self):
        def work(number):
            with self.server.connect() as client:
                for name in hosts(150):
                    start(client, f"{number % 2}-{name}")
                    if name.endswith("50"):
                        fleet(client)
                        client.request("GET", "/metrics")

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        self.assertEqual(fleet(self.restart())["total"], 300)


class Command(InShop):
    def test_it_lists_the_instances_and_then_sums_them_up(self):
        start(self.server, "web 1", Classd_Java="17.0.12", Classd_Client="run/0.1.0", Classd_Archive=self.v2)
        start(self.server, "web 2")
        start(self.server, "batch", "shop@stable")
        done = self.attempt("fleet", self.url())
        self.assertEqual(re.sub(r"\d{4}-\S+Z", "2027-01-01T00:00:00Z", done.stdout).splitlines(), [
            "SNAPSHOT      STARTED               ARCHIVE  JAVA     CLIENT     INSTANCE",
            f"{self.v1[:12]}  2027-01-01T00:00:00Z  no       -        -          batch",
            f"{self.v2[:12]}  2027-01-01T00:00:00Z  yes      17.0.12  run/0.1.0  web 1",
            f"{self.v2[:12]}  2027-01-01T00:00:00Z  no       -        -          web 2",
            "",
            "SNAPSHOT      INSTANCES  SHARE  WITH ARCHIVE",
            f"{self.v2[:12]}          2    67%             1  (current)",
            f"{self.v1[:12]}          1    33%             0  @stable"])
        self.assertMentions(done.stderr, "last start", "not whether it still runs")
        narrowed = self.classd("fleet", self.url("shop@stable"))
        self.assertEqual(("web" in narrowed, " 33% " in narrowed), (False, True))
        self.assertIn("no pin", self.failure("fleet", self.url("shop@absent")))

    def test_it_shows_the_canary_and_what_each_instance_was_given(self):
        self.classd("canary", self.url(), "stable", 30)
        self.assertEqual(self.classd("fleet", self.url()).count(
            f"{self.v1[:12]}          0     0%             0  @stable (canary for 30%)"), 1)
        given = {name: sha256(start(self.server, name).body) for name in hosts(40)}
        self.assertEqual((set(given.values()), started(self.server)), ({self.v1, self.v2}, given))
        self.assertEqual(fleet(self.server)["canary"], {"pin": "stable", "percent": 30})
        self.classd("canary", self.url(), "stable", 0)
        self.assertEqual((fleet(self.server)["canary"], started(self.server)), (None, given))
        self.assertNotIn("canary", self.classd("fleet", self.url()))

    def test_it_follows_the_pages(self):
        self.put_segment("shop", self.v1, hosts(2001))
        report = json.loads(self.classd("fleet", "--json", self.url()))
        self.assertEqual([each["name"] for each in report["instances"]], hosts(2001))

    def test_what_a_client_says_stays_text(self):
        name = '"},\\ %s <b>größe\u009b2J\u202e'
        start(self.server, name, Classd_Java='17"\\%n', Classd_Client="run\t\x1b[2J")
        start(self.server, "long", Classd_Java="9" * 65, Classd_Client=b"\xff")
        start(self.server, "x" * 255, Classd_Java="9" * 64, Classd_Archive="x" * 5000)
        self.assertEqual([start(self.server, bad).status for bad in ("a\tb", "a\nb", "x" * 256)], [400] * 3)
        self.assertEqual([(each["name"], each["java"], each["client"]) for each in fleet(self.restart())["instances"]],
                         [(name, '17"\\%n', None), ("long", None, None), ("x" * 255, "9" * 64, None)])
        self.assertIn('"},\\ %s <b>größe\\xc2\\x9b2J\\xe2\\x80\\xae\n', self.classd("fleet", self.url()))
        text = self.server.get("/metrics", bearer(ADMIN)).body
        self.assertEqual((promtool_complaints(text), re.findall(rb"<b>|%n|xxx", text)), ("", []))


class Access(InShop):
    def test_an_open_namespace_tells_only_those_with_a_token_for_it(self):
        tokens = [token_entry("ours", "our-token", read=["shop"]), token_entry("theirs", "their-token", read=["mall"])]
        self.restart("--config", self.site.config({}, tokens=tokens, anonymous_read=["*"]))
        self.assertEqual(start(self.server, "web", token=None).status, 200)
        for token, status, cause in ((None, 401, "CLASSD_TOKEN"), ("unknown", 401, "not know"),
                                     ("their-token", 403, "may not read")):
            self.assertProblem(ask(self.server, token=token), status, cause)
            self.assertEqual(self.gauges(token), {})
        self.assertEqual(started(self.server, token="our-token"), {"web": self.v2})
        self.assertEqual(self.gauges("our-token")[gauge(self.v2, "false")], 1)

    def test_a_server_without_tokens_tells_this_machine_unless_it_is_public(self):
        jar = self.site.write("shop.jar", release("v1"))
        local, public = self.site.serve(jar), self.site.serve("--public", jar)
        start(local, "web", "default", token=None)
        self.assertIn("web", self.classd("fleet", f"{local.url}/ns/default", token=None))
        self.assertEqual(local.get("/api/v1/namespaces/default/fleet", {"Via": "1.1 proxy"}).status, 401)
        self.assertIn("CLASSD_ADMIN_TOKEN", self.failure("fleet", f"{public.url}/ns/default", token=None))

    def test_a_delete_hides_it_as_it_does_the_history(self):
        self.restart("--config", self.site.config({}, tokens=[token_entry("reader", "read-token", read=["shop"])]))
        start(self.server, "web")
        self.shop.call("DELETE", "/pins/stable")
        self.shop.call("DELETE")
        self.assertEqual((ask(self.server, token="read-token").status, self.gauges("read-token")), (404, {}))
        self.assertEqual(started(self.server), {"web": self.v2})
        v3 = self.shop.publish(release("v3"))
        start(self.server, "new")
        self.assertEqual(started(self.server, token="read-token"), {"new": v3})
        self.assertNotIn(self.v2, ask(self.server, token="read-token").text + str(self.gauges("read-token")))
        self.assertEqual(started(self.server), {"new": v3, "web": self.v2})

    def test_a_purge_clears_it(self):
        Publisher(self.server, "mall").publish(release("v1"))
        start(self.server, "private-host")
        start(self.server, "neighbour", "mall")
        self.restart()
        self.put_segment("shop", self.v1, ["private-host-by-a-fast-clock"], age=-DAY)
        self.shop.call("DELETE", "/pins/stable")
        self.shop.call("DELETE", "?purge=true")
        self.shop.publish(release("v2"))
        self.assertEqual(started(self.server), {})
        start(self.server, "new")
        self.restart()
        self.assertEqual([list(started(self.server, name)) for name in ("shop", "mall")], [["new"], ["neighbour"]])
        self.assertNotIn("private-host", self.stored())


class Keeping(InShop):
    def test_it_is_saved_unasked_and_at_a_stop(self):
        start(self.server, "first")
        wait_until(lambda: "first" in self.stored(), "the table to be saved")
        self.server.crash()
        start(self.start(), "second", "shop@stable")
        self.assertEqual(started(self.restart()), {"first": self.v2, "second": self.v1})

    def test_damage_loses_only_the_starts_in_one_file(self):
        self.put_segment("shop", self.v1, ["sound"])
        self.server.stop()
        damaged = self.put_segment("shop", self.v1, ["lost"])
        newer = self.put_segment("shop", self.v1, ["new"], version=2)
        damaged.write_text(damaged.read_text().replace("lost", "lust"))
        foreign = self.site.write("data/fleet/.DS_Store", "")
        self.assertEqual((started(self.start()), self.version()), ({"sound": self.v1}, "v2"))
        self.assertMentions(self.server.stderr, f"{damaged.name}: its bytes", f"{newer.name}: a newer classd")
        self.server.stop()
        self.assertEqual((damaged.exists(), newer.exists(), foreign.exists()), (False, True, True))

    def test_a_folder_that_takes_no_file_costs_no_start(self):
        obstacle = self.site.write("data/fleet", "")
        self.assertEqual((start(self.server, "web").status, started(self.server)), (200, {"web": self.v2}))
        wait_until(lambda: "only in memory" in self.server.stderr, "a warning")
        obstacle.unlink()
        self.assertEqual(started(self.restart()), {"web": self.v2})

    def test_maintenance_and_the_last_release_leave_it_alone(self):
        self.data = self.site.folder / "older"
        v1 = Publisher(self.start(binary=released.classd())).publish(release("v1"))
        self.server.stop()
        start(self.start(), "web")
        self.server.stop()
        for binary in (released.classd(), None):
            self.classd("verify", "--data", self.data, binary=binary)
            self.start(binary=binary)
            self.assertEqual(self.version(), "v1")
            self.server.stop()
            self.classd("gc", "--data", self.data, "--retention-days", 30, binary=binary)
        self.assertEqual(started(self.start()), {"web": v1})


class Bounds(InShop):
    def test_old_starts_are_forgotten(self):
        self.put_segment("shop", self.v1, ["young"], age=29 * DAY)
        self.put_segment("shop", self.v1, hosts(10), age=31 * DAY)
        self.assertEqual((started(self.server), fleet(self.server)["dropped_until"]), ({"young": self.v1}, None))
        self.server.stop()
        self.assertNotIn("host-", self.stored())

    def test_a_full_namespace_drops_its_oldest_and_says_so(self):
        self.put_segment("shop", self.v1, hosts(50_000))
        wait_until(lambda: fleet(self.server, query="?limit=0")["fresh"], "the table to be read")
        for name in ("host-00000", "a", "b"):
            start(self.server, name)
        self.restart()
        wait_until(lambda: fleet(self.server, query="?limit=0")["fresh"], "the table to be read")
        report = fleet(self.server, query="?limit=4")
        self.assertEqual((report["total"], [each["name"] for each in report["instances"]]),
                         (50_000, ["a", "b", "host-00000", "host-00003"]))
        self.assertIn(f"dropped the starts up to {report['dropped_until']}",
                      self.attempt("fleet", self.url(f"shop@{self.v2}")).stderr)
        self.assertGreater(self.gauges()['classd_fleet_dropped_timestamp_seconds{classd_namespace="shop"}'], 0)
        for name in self.gauges():
            self.assertIn(f"`{name.partition('{')[0]}`", (ROOT / "docs/metrics.md").read_text())

    def test_on_a_full_server_a_flood_drops_only_its_own(self):
        Publisher(self.server, "full-0").publish(release("v1"))
        for number in range(5):
            self.put_segment(f"full-{number}", self.v1, hosts(50_000), age=DAY)
        wait_until(lambda: fleet(self.server)["fresh"], "the table to be read")
        for name in hosts(103):
            start(self.server, name)
        self.assertEqual(list(started(self.server)), hosts(103)[3:])
        neighbour = fleet(self.server, "full-0", "?limit=0")
        self.assertEqual((neighbour["total"], neighbour["dropped_until"]), (50_000, None))
