"""What classd run says of itself, and what the fleet then shows."""

import json
import re
import shutil
import socket

from support import jdks
from support.clients import RUN_ARGFILE, ShopScenario
from support.nginx import Nginx
from support.proxy import spoil, stall, status
from support.server import wait_until
from support.training import SubjectScenario

from .starts import fleet

HEADERS = {"classd-instance", "classd-java", "classd-client"}


def named(instance):
    return {"env": {"CLASSD_INSTANCE": instance}}


def identity(exchange):
    return {name for name in exchange.headers if name.startswith("classd-")}


class Names(ShopScenario):
    def setUp(self):
        super().setUp()
        self.snapshot = self.release("v1")

    def instances(self):
        return {each["name"]: each for each in json.loads(self.classd("fleet", self.url(), "--json"))["instances"]}

    def test_the_fleet_shows_the_instance_its_java_and_its_client(self):
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major):
                name = f"Zo\u00eb's 100% web/{jdk.major}"
                done = self.launch(self.address, "property=java.version", jdk=jdk, **named(name))
                shown = self.instances()[name]
                self.assertEqual((shown["snapshot"], shown["archive"], shown["client"]),
                                 (self.snapshot, False, "run/" + self.classd("--version").split()[1]))
                # A JVM without a release file cannot be known before it runs.
                known = (jdk.home / "release").exists()
                self.assertEqual(shown["java"] or None, re.match(r"[\d._]+", done.lines[0])[0] if known else None)

    def test_only_the_request_for_the_snapshot_names_it_and_a_warm_start_makes_no_other(self):
        self.assertRuns(self.errands(), "v1")
        self.assertEqual([(each.kind, identity(each)) for each in self.proxy.take()],
                         [("snapshot", HEADERS)] + [("jars", set())] * 3)
        self.assertRuns(self.errands(**named("warm")), "v1")
        self.assertEqual([each.reply.status for each in self.proxy.take()], [304])
        self.assertEqual(self.instances()["warm"]["snapshot"], self.snapshot)

    def test_without_a_name_it_is_the_hosts(self):
        for value in (None, ""):
            self.assertRuns(self.errands(**named(value)), "v1")
            self.assertEqual(self.proxy.take()[0].headers["classd-instance"], socket.gethostname())
        self.assertEqual(list(self.instances()), [socket.gethostname()])

    def test_an_argfile_names_no_java(self):
        self.assertRuns(self.errands(way=RUN_ARGFILE, **named("unit")), "v1")
        self.assertFalse(self.instances()["unit"]["java"])

    def test_a_name_that_will_not_do_is_wrong_use(self):
        for name, cause in (("a\r\nX-Other: 1", "control"), ("n" * 256, "255"), ("caf\udce9", "UTF-8")):
            with self.subTest(cause):
                done = self.errands(**named(name))
                self.assertEqual((done.status, done.output), (2, b""))
                self.assertRegex(done.stderr, f"CLASSD_INSTANCE: .*{cause}")
        self.assertEqual(self.proxy.take(), [])

    def test_a_mirror_is_told_and_another_host_that_a_redirect_names_is_not(self):
        other = self.new_proxy()
        self.proxy.plan = spoil(snapshot=status(307, f"Location: {other.url}/ns/shop/_snapshot"))
        self.assertRuns(self.errands(), "v1")
        self.assertEqual([identity(each) for each in other.take()], [set()])

        self.proxy.take()
        self.proxy.plan = spoil(times=1, snapshot=status(307, "Location: /ns/shop/_snapshot"))
        self.assertRuns(self.errands(), "v1")
        self.assertEqual([identity(each) for each in self.proxy.take()], [HEADERS, HEADERS])

        self.proxy.go_down()
        self.assertRuns(self.errands("--mirror", other.url), "v1")
        self.assertEqual([identity(each) for each in other.take()], [HEADERS])


class Archives(SubjectScenario):
    def setUp(self):
        super().setUp()
        self.snapshot = self.release()
        self.trained(self.url(), **named("trainer"))
        shutil.rmtree(self.cache)

    def shown(self):
        return {each["name"]: (each["snapshot"], each["archive"]) for each in fleet(self.server)["instances"]}

    def assertShown(self, name, archive):
        wait_until(lambda: self.shown().get(name) == (self.snapshot, archive), f"the fleet to show {name} rightly")

    def test_the_fleet_shows_whether_each_start_had_its_archive(self):
        self.assertEqual(self.shown(), {})  # Training is no start.
        self.assertArchived(self.watch(self.address, **named("cold")))
        self.assertShown("cold", True)

        self.proxy.take()
        self.assertArchived(self.watch(self.address, **named("warm")))
        self.assertEqual(self.shown()["warm"], (self.snapshot, True))
        self.assertEqual([each.headers["classd-archive"] for each in self.proxy.take()], [self.snapshot])

        self.assertUnarchived(self.watch("--archive", "never", self.address, **named("never")), "never")
        self.assertEqual(self.shown()["never"], (self.snapshot, False))

        self.trained("--remove", self.url())
        self.assertUnarchived(self.watch(self.address, **named("removed")), "")
        self.assertShown("removed", False)

    def test_nginx_does_not_answer_the_correction_from_its_cache(self):
        self.restart("--config", self.site.config({}, anonymous_read=["shop"]))
        nginx = Nginx([self.server.port] * 2, self.addCleanup)
        for name in ("first", "second"):
            shutil.rmtree(self.cache, ignore_errors=True)
            self.assertArchived(self.watch(f"{nginx.url}/ns/shop", **named(name)))
            self.assertShown(name, True)

    def test_a_start_does_not_wait_for_the_answer_to_a_correction(self):
        self.proxy.plan = lambda exchange: stall() if exchange.method == "HEAD" else None
        # A client that waited would outlast the test's own limit.
        self.assertArchived(self.watch("--timeout", "1000", self.address, **named("cold")))
        self.assertShown("cold", True)
