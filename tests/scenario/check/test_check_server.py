"""Check and class details as routes, and as a condition of publishing."""

import select

from support import jdks, workloads
from support.archives import jar
from support.classfile import classes
from support.linkage import CheckScenario, Program, compile_programs
from support.publishing import StoreScenario

SHOP = Program("new Cart().total(null);",
               ["public class Money { public static void rate() {} }", "package extra; public class Extra {}"],
               "public class Money {}",
               "public final class Cart extends ArrayList<String> implements Runnable { private volatile long[] cents;"
               "public void run() {} synchronized int total(extra.Extra e) { Money.rate(); return 0; } }")
API = "/api/v1/namespaces/shop"


def setUpModule():
    compile_programs([SHOP])


class Routes(CheckScenario):
    @classmethod
    def setUpClass(cls):
        site = cls.shared_site()
        site.jar("lib.jar", {**SHOP.new, "p/Cut.class": b"\xca\xfe\xba\xbe\0\0\0\x34"})
        site.jar("app.jar", SHOP.app)
        loaders = {"ext": {"path": "lib.jar"}, "app": {"path": "app.jar", "main": SHOP.main_class}}
        cls.config = site.config({"shop": loaders})
        cls.server = site.serve("--config", cls.config, env={"JAVA_HOME": jdks.default().home})

    def test_the_route_the_url_and_the_file_give_one_report(self):
        reply = self.server.get(API + "/check")
        self.assertHas(reply.json(), errors=1, warnings=1, snapshot=reply.headers["Classd-Snapshot"])
        self.assertEqual(self.check(self.server.url + "/ns/shop"), reply.json())
        self.assertEqual(self.check("--config", self.config), reply.json())

    def test_a_loaders_url_checks_it_and_its_parents(self):
        report = self.server.get(API + "/loaders/ext/check").json()
        self.assertHas(self.only(report["findings"]), severity="error", kind="malformed")
        self.assertEqual(self.check(self.server.url + "/ns/shop/ext"), report)
        self.assertEqual(self.check("--loader", "ext", self.server.url + "/ns/shop"), report)

    def test_the_commands_options_reach_the_server(self):
        url = self.server.url + "/ns/shop"
        self.assertHas(self.check("--main", "", url), errors=2, mains={})
        self.assertHas(self.check("--ignore", "missing-*", "--ignore", "p.C?t", url), findings=[], ignored=2)
        self.assertIn("too-new", [finding["kind"] for finding in self.check("--java", 7, url)["findings"]])

    def test_a_bad_request_is_a_problem(self):
        for path, status in {"/check?java=new": 400, "/loaders/none/check": 404, "@none/check": 404,
                             "/loaders/app/classes/p.None/details": 404,
                             "/loaders/app/classes/p.Cut/details": 409}.items():
            reply = self.server.get(API + path)
            self.assertEqual((reply.status, reply.headers["Content-Type"]), (status, "application/problem+json"), path)

    def test_details_give_the_declaration_and_where_each_reference_resolves(self):
        details = self.server.get(f"{API}/loaders/app/classes/{SHOP.prefix}.app.Cart/details").json()
        self.assertHas(details, loader="app", source="app.jar", version={"major": 52, "minor": 0, "java": 8},
                       modifiers=["public", "final"], super="java.util.ArrayList", interfaces=["java.lang.Runnable"],
                       fields=[{"name": "cents", "descriptor": "[J", "signature": "long[] cents",
                                "modifiers": ["private", "volatile"]}])
        self.assertEqual([(SHOP.plain(method["signature"]), method["modifiers"]) for method in details["methods"]],
                         [("void <init>()", ["public"]), ("void run()", ["public"]),
                          ("int total(extra.Extra)", ["synchronized"])])
        places = {SHOP.plain(place["name"]): place for place in details["references"]}
        self.assertEqual(sorted(places), ["extra.Extra", "java.lang.Runnable", "java.util.ArrayList", "lib.Money"])
        self.assertHas(places["lib.Money"], found=True, loader="ext", source="lib.jar", jdk=False)
        self.assertHas(places["extra.Extra"], found=False, loader=None, source=None)
        self.assertHas(places["java.lang.Runnable"], found=True, jdk=True)


class Flow(CheckScenario):
    def test_class_requests_are_answered_while_checks_run(self):
        self.site.jar("marks.jar", classes("mark", *(f"p.C{number}" for number in range(5))))
        server = self.site.serve("--threads", 1, "marks.jar", *workloads.load("checkstyle").class_path)
        # A server that checked on its one event thread would answer every check that it had read first.
        waiting = [self.enterContext(server.connect()) for _ in range(3)]
        for client in waiting:
            client.request("GET", "/healthz")
        for client in waiting:
            client.send("GET", "/api/v1/namespaces/default/check")
        for path, data in classes("mark", *(f"p.C{number}" for number in range(5))).items():
            self.assertServes(server.get("/ns/default/app/" + path), data)
        answered, _, _ = select.select([client.connection.sock for client in waiting], [], [], 0)
        self.assertLess(len(answered), len(waiting))
        for client in waiting:
            self.assertGreater(client.receive().json()["classes"], 5000)


class Publishing(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start()
        self.site.jar("app.jar", SHOP.app)
        self.site.jar("lib.jar", SHOP.old)
        self.classd("publish", "--check", self.url(), "app.jar", "lib.jar")
        self.history = self.shop.history()
        self.site.jar("lib.jar", {**SHOP.old, **SHOP.new})

    def test_an_error_refuses_the_snapshot_and_is_shown(self):
        done = self.attempt("publish", "--check", self.url(), "app.jar", "lib.jar")
        self.assertEqual(done.returncode, 1)
        self.assertMentions(done.stderr, "nothing is published", "NoSuchMethodError", "Money.rate()", "cure: ")
        self.assertEqual(self.shop.history(), self.history)

    def test_an_upload_is_refused_with_the_errors_in_the_problem(self):
        reply = self.shop.upload(jar({**SHOP.old, **SHOP.new}), "lib.jar", "?check=true")
        self.assertProblem(reply, 422, "nothing is published")
        self.assertEqual([finding["kind"] for finding in reply.json()["findings"]], ["missing-method"])
        self.assertEqual(self.shop.history(), self.history)

    def test_an_ignored_error_is_published(self):
        self.classd("publish", "--check", "--ignore", "*.Money.rate", self.url(), "app.jar", "lib.jar")
        self.assertEqual(self.shop.history()[1:], self.history)

    def test_warnings_are_published(self):
        self.site.jar("old.jar", SHOP.old)
        self.classd("publish", "--check", self.url(), "app.jar", "old.jar", "lib.jar")
        self.assertEqual(self.shop.history()[1:], self.history)

    def test_an_error_is_published_when_no_check_is_asked_for(self):
        self.classd("publish", self.url(), "app.jar", "lib.jar")
        self.assertEqual(self.attempt("check", self.url()).returncode, 1)
        self.assertEqual(self.attempt("check", self.url(f"shop@{self.history[0]}")).returncode, 0)

    def test_the_check_is_for_the_java_that_is_named(self):
        self.site.jar("lib.jar", SHOP.old)
        done = self.attempt("publish", "--check", "--java", 7, self.url(), "lib.jar", "app.jar")
        self.assertEqual(done.returncode, 1)
        self.assertIn("UnsupportedClassVersionError", done.stderr)
