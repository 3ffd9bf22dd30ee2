"""What the launcher tells a server about itself, whom else it does not tell, and its side of a canary."""

import re
import socket
from urllib.parse import unquote

from support import jdks
from support.classfile import classes
from support.launcher import LauncherScenario
from support.proxy import spoil, status

HEADERS = ("classd-instance", "classd-java", "classd-client")


def identity(exchange):
    return tuple(unquote(exchange.headers[name]) if name in exchange.headers else None for name in HEADERS)


class Identity(LauncherScenario):
    def setUp(self):
        super().setUp()
        self.sources = [self.programs().name, self.site.jar("shop.jar", classes("v1", "shop.Cart")).name]
        self.publish(*self.sources, startup=["Errand.class"])
        self.client = "launcher/" + re.search(r"\d+\.\d+\.\d+", self.classd("--version"))[0]

    def reports(self):
        return [identity(exchange) for exchange in self.proxy.take() if exchange.kind == "snapshot"]

    def test_a_start_is_reported_once_with_the_jdk_that_runs_it(self):
        for flags in ([], ["--jvm-option", "-ea"]):  # The second takes a child JVM.
            self.publish(*flags, *self.sources)
            for jdk in jdks.all_jdks():
                with self.subTest(flags=flags, jdk=jdk.major):
                    [version] = self.launch(self.address, "property=java.version", jdk=jdk).lines
                    self.assertEqual(self.reports(), [(socket.gethostname(), version, self.client)])

    def test_an_argfile_names_no_jdk_since_any_may_read_it(self):
        self.fill(env={"CLASSD_INSTANCE": ""})
        self.assertEqual(self.reports(), [(socket.gethostname(), None, self.client)])

    def test_a_program_that_opens_a_loader_is_reported(self):
        self.assertPrints(self.embed(env={"CLASSD_INSTANCE": "host-7"}), "v1")
        self.assertEqual([(name, client) for name, _, client in self.reports()], [("host-7", self.client)])

    def test_a_name_arrives_as_it_was_given(self):
        for name in (" caf\u00e9 50%+/\U0001f680 ", "\u00e9" * 127 + "x"):
            self.assertPrints(self.launch(self.address, env={"CLASSD_INSTANCE": name}))
            self.assertEqual(self.reports()[0][0], name)

    def test_a_bad_name_is_refused_before_any_request(self):
        for name, locale, cause in (("a\r\nX: y", "C.UTF-8", "control"), ("\u00e9" * 128, "C.UTF-8", "255 bytes"),
                                    ("a\udcff", "C.UTF-8", "UTF-8"), ("caf\u00e9", "C", "LC_ALL")):
            done = self.launch(self.address, env={"CLASSD_INSTANCE": name, "LC_ALL": locale})
            self.assertFailsLoudly(done, f"CLASSD_INSTANCE.*{cause}")
        self.assertEqual(self.proxy.take(), [])

    def test_a_mirror_is_told_and_a_redirect_to_another_host_is_not(self):
        other = self.new_proxy()
        self.proxy.plan = spoil(snapshot=status(307, f"Location: {other.url}/ns/shop/_snapshot"))
        self.assertPrints(self.launch(self.address))
        self.assertEqual([identity(exchange) for exchange in other.take()], [(None, None, None)])

        self.proxy.take()
        self.proxy.plan = spoil(times=1, snapshot=status(307, "Location: /ns/shop/_snapshot"))
        self.assertPrints(self.launch(self.address))
        first, second = self.reports()
        self.assertEqual((first[0], second), (socket.gethostname(), first))

        self.proxy.go_down()
        self.assertPrints(self.launch("--mirror", other.url, self.address))
        self.assertEqual([identity(exchange) for exchange in other.take()], [first])


class Canary(LauncherScenario):
    """Half of the instances get v2. The start-up list names shop.Cart, so a lazy start waits for shop.Late's jar."""

    def setUp(self):
        super().setUp()
        self.ids = {"v1": self.release("v1", "shop"), "v2": self.release("v2", "shop@next")}
        self.classd("canary", self.url(), "next", "50")
        sides = {self.server.get("/ns/shop/_snapshot", {"Classd-Instance": name}).headers["Classd-Snapshot"]: name
                 for name in (f"web-{number}" for number in range(20))}
        self.env = {mark: {"CLASSD_INSTANCE": sides[snapshot]} for mark, snapshot in self.ids.items()}

    def release(self, mark, to):
        self.site.jar("shop.jar", classes(mark, "shop.Cart", "shop.Late"))
        return self.publish(self.programs().name, "shop.jar", startup=["Errand.class", "shop/Cart.class"], to=to)

    def marks(self, *flags, side):
        return self.launch(*flags, self.address, "mark=shop.Cart", "mark=shop.Late", env=self.env[side])

    def test_each_kind_of_start_gets_its_side_and_the_fleet_shows_it(self):
        for mark in self.ids:
            self.assertPrints(self.marks(side=mark), mark, mark)
            for settings in ([], ["lazy"]):
                self.cache = self.new_cache()
                self.assertPrints(self.embed(*settings, env=self.env[mark]), mark)
        instances = self.server.api("namespaces/shop/fleet")["instances"]
        self.assertEqual({each["name"]: each["snapshot"] for each in instances if each["client"]},
                         {self.env[mark]["CLASSD_INSTANCE"]: snapshot for mark, snapshot in self.ids.items()})

    def test_a_lazy_start_gets_the_right_pack_at_the_first_request(self):
        for mark in self.ids:
            self.cache = self.new_cache()
            self.assertPrints(self.marks("--lazy", side=mark), mark, mark)
            self.assertEqual([exchange.path for exchange in self.proxy.take() if exchange.kind == "packs"],
                             ["/ns/shop/_packs/app"])

    def test_a_lazy_start_keeps_its_snapshot_when_the_canary_ends(self):
        """The first pack is the other side's, as if the canary had ended between two requests."""
        self.proxy.reroute = lambda path: path.replace("/shop/_packs", f"/shop@{self.ids['v1']}/_packs")
        self.proxy.plan = spoil(jars=status(503))
        running = self.spawn("--lazy", self.address, "mark=shop.Cart", "wait", "mark=shop.Late", env=self.env["v2"])
        self.assertEqual(running.read_line(), "v2")
        self.classd("canary", self.url(), "next", "0")
        self.proxy.plan = None
        self.assertPrints(running.finish(), "v2")
        # A jar is asked for by its digest.
        self.assertCountEqual([exchange.path for exchange in self.proxy.take() if exchange.kind != "jars"],
                              ["/ns/shop/_snapshot", "/ns/shop/_packs/app", f"/ns/shop@{self.ids['v2']}/_packs/app"])
        self.assertPrints(self.marks("--lazy", side="v2"), "v1", "v1")

    def test_offline_it_starts_what_it_last_ran(self):
        for mark in ("v1", "v2", "v1"):
            self.proxy.plan = None
            self.assertPrints(self.marks(side=mark), mark, mark)
            self.proxy.plan = spoil(snapshot=status(503))
            for flags in ([], ["--lazy"]):
                done = self.marks("--retries", "0", *flags, side=mark)
                self.assertPrints(done, mark, mark)
                self.assertIn(f"offline from the cache, with snapshot {self.ids[mark][:12]}", done.messages)
