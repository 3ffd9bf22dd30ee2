"""A server that was told nothing about readers serves this machine, and nobody who comes through it."""

from support.nginx import Nginx, plain_proxy
from support.publishing import ADMIN, API, StoreScenario, bearer, release
from support.raw import exchange, head

RESOURCE = "/ns/shop/app/version.txt"
PATHS = (RESOURCE, "/ns/shop/app/absent", "/ns/shop/app.jar", "/ns/shop/_snapshot", "/ns/absent/app.jar", API,
         f"{API}/shop", f"{API}/shop/search?q=v", "/api/v1/session", "/metrics")


class Loopback(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start()
        self.v1 = self.shop.publish(release("v1"))
        for _ in range(20):  # By then the server has a reply prebuilt.
            self.assertServes(self.server.get(RESOURCE), "v1")

    def assertRefuses(self, server, cause, headers=None):
        for path in PATHS:
            reply = server.get(path, headers)
            self.assertEqual(reply.status, 401, (path, headers))
            self.assertMentions(reply.headers["Classd-Error"], cause, "tokens", "anonymous_read")

    def test_a_foreign_host_is_refused(self):
        for host in ("rebound.example", f"rebound.example:{self.server.port}", "localhost.example", "notlocalhost",
                     "127.0.0.1.example", "192.0.2.7", "[2001:db8::1]", ""):
            self.assertRefuses(self.server, "Host", {"Host": host})

    def test_this_machines_own_names_are_served_on_any_port(self):
        for host in ("localhost", "LOCALHOST:1", "localhost.:8083", "shop.localhost", "127.0.1.1:80", "[::1]:8083"):
            self.assertServes(self.server.get(RESOURCE, {"Host": host}), "v1")

    def test_a_proxys_header_is_refused(self):
        for name in ("Forwarded", "via", "X-Forwarded-For", "X-Forwarded-Host", "x-forwarded-proto", "X-Real-IP"):
            self.assertRefuses(self.server, "proxy", {name: "127.0.0.1"})

    def test_a_whole_url_is_judged_by_its_own_host(self):
        reply = exchange(self.server.port, head(f"GET http://rebound.example{RESOURCE} HTTP/1.1", "Host: localhost"))
        self.assertEqual(reply.status, 401)

    def test_nginx_with_nothing_but_proxy_pass_is_refused(self):
        self.assertRefuses(Nginx([self.server.port], self.addCleanup, plain_proxy("")), "HTTP/1.0")

    def test_the_shipped_nginx_is_refused_whatever_host_its_client_names(self):
        nginx = Nginx([self.server.port] * 2, self.addCleanup)
        self.assertEqual(nginx.get(RESOURCE, {"Host": "localhost"}).status, 401)

    def test_a_token_and_the_probes_work_from_anywhere(self):
        foreign = {"Host": "classd.example", "Via": "1.1 proxy"}
        self.assertServes(self.server.get(RESOURCE, {**foreign, **bearer(ADMIN)}), "v1")
        self.assertServes(self.server.get("/healthz", foreign), "ok\n")
        self.assertEqual(self.server.get("/api/v1/session", {**foreign, **bearer(ADMIN)}).json()["anonymous_read"], [])
        self.assertEqual(self.server.api("session")["anonymous_read"], ["*"])

    def test_what_the_operator_opened_is_open_to_all(self):
        self.restart("--config", self.site.config({}, anonymous_read=["shop"]))
        self.assertServes(Nginx([self.server.port], self.addCleanup, plain_proxy("")).get(RESOURCE), "v1")

    def test_no_shared_cache_may_keep_an_answer(self):
        for path in (RESOURCE, f"/ns/shop@{self.v1}/app/version.txt", API):
            self.assertIn("private", self.server.get(path).headers["Cache-Control"])
