"""A request's line and headers: their forms, their conditions and their limits."""

from support.archives import Entry
from support.case import Scenario
from support.publishing import sha256
from support.raw import exchange, head

RESOURCE = "/ns/default/app/a.txt"
LINE, HOST = f"GET {RESOURCE} HTTP/1.1", "Host: localhost"
LIMIT = 16 * 1024


def cookies(count, size=100):
    return "Cookie: " + "; ".join(f"c{number}=".ljust(size - 2, "x") for number in range(count))


class Heads(Scenario):
    @classmethod
    def setUpClass(cls):
        site = cls.shared_site()
        cls.jar = site.jar("shop.jar", [Entry("a.txt", "a", time=(2021, 3, 4, 5, 6, 8))]).read_bytes()
        cls.blob = f"/ns/default/_jars/{sha256(cls.jar)}/shop.jar"
        cls.server = site.serve("shop.jar")

    def send(self, *lines):
        return exchange(self.server.port, head(*lines))

    def status(self, *lines):
        reply = self.send(*lines)
        return reply and reply.status


class Forms(Heads):
    def test_a_whole_url_is_taken_and_its_host_replaces_the_header(self):
        for origin in (self.server.url, "HTTP://localhost", "https://localhost"):
            self.assertServes(self.send(f"GET {origin}{RESOURCE}?q HTTP/1.1", "Host: other.example"), "a")
        self.assertEqual(self.status("GET http://localhost HTTP/1.1", HOST), 200)
        self.assertEqual(self.send("GET http://localhost/api/v1/absent HTTP/1.1", HOST).json()["status"], 404)

    def test_a_head_that_could_be_read_in_two_ways_gets_400(self):
        for lines in ([LINE], [LINE, HOST, HOST], [LINE, "Host: localhost, other"], [LINE, "Host: a@localhost"],
                      [LINE, HOST, "Via : proxy"], [LINE, HOST, "Content-Length: 0", "Content-Length: 1"],
                      [LINE, HOST, "Content-Length: 0", "Transfer-Encoding: chunked"],
                      [f"GET http://a@localhost{RESOURCE} HTTP/1.1", HOST], [f"GET http://{RESOURCE} HTTP/1.1", HOST]):
            self.assertEqual(self.status(*lines), 400, lines)

    def test_http_1_0_needs_no_host(self):
        self.assertServes(self.send("GET /healthz HTTP/1.0"), "ok\n")

    def test_options_may_ask_about_the_whole_server(self):
        self.assertServes(self.send("OPTIONS * HTTP/1.1", HOST), "")


class Conditions(Heads):
    def test_if_match_compares_strongly_and_comes_first(self):
        for path in (RESOURCE, self.blob, "/ns/default/app.jar", "/ns/default/_snapshot", "/launcher.jar",
                     "/api/v1/namespaces/default"):
            etag = [self.server.get(path) for _ in range(20)][-1].headers["ETag"]
            for condition, status in ((etag, 200), (f'"a", {etag}', 200), ("*", 200), ('"a"', 412), ("W/" + etag, 412)):
                for ask in (self.server.get, self.server.head):
                    self.assertEqual(ask(path, {"If-Match": condition}).status, status, (path, condition))
            for other in ({"If-None-Match": etag}, {"Range": "bytes=0-0"}, {"Range": "bytes=999999-"}):
                self.assertEqual(self.server.get(path, {"If-Match": '"a"', **other}).status, 412, (path, other))

    def test_if_match_may_take_several_lines_and_leaves_a_miss_alone(self):
        etag = self.server.get(RESOURCE).headers["ETag"]
        self.assertEqual(self.status(LINE, HOST, 'If-Match: "a"', f"If-Match: {etag}"), 200)
        self.assertMisses(self.server.get("/ns/default/app/absent", {"If-Match": "*"}))

    def test_if_unmodified_since_takes_each_form_of_a_date_and_yields_to_if_match(self):
        for form in ("Thu, 04 Mar 2021 05:06:0{} GMT", "Thursday, 04-Mar-21 05:06:0{} GMT",
                     "Thu Mar  4 05:06:0{} 2021"):
            for second, status in ((7, 412), (8, 200)):
                self.assertEqual(self.status(LINE, HOST, "If-Unmodified-Since: " + form.format(second)), status, form)
            self.assertEqual(self.status(LINE, HOST, "If-Unmodified-Since: " + form.format(7), "If-Match: *"), 200)
        self.assertEqual(self.status(LINE, HOST, "If-Unmodified-Since: yesterday"), 200)

    def test_head_ignores_a_range(self):
        for asked in ("bytes=0-9", "bytes=999999-"):
            reply = self.server.head(self.blob, {"Range": asked})
            self.assertEqual((reply.status, reply.headers["Content-Length"], reply.headers["Content-Range"]),
                             (200, str(len(self.jar)), None))


class Limits(Heads):
    def test_any_number_of_cookies_of_100_bytes_is_served_up_to_16_kib(self):
        for count in range(1, 163):
            self.assertEqual(self.status(LINE, HOST, cookies(count)), 200, count)

    def test_200_fields_of_any_kind_may_fill_16_kib_and_not_a_byte_more(self):
        for line, fields, status in ((LINE, [cookies(198, 82)], 431), (LINE, ["P: " + "x" * 76] * 199, 431),
                                     (f"GET {RESOURCE}?{('a=' + 'x' * 78 + '&') * 198}a HTTP/1.1", [], 414)):
            fields = [HOST, *fields]
            fields[-1] += ":".ljust(LIMIT - len(head(line, *fields)), "0")
            self.assertEqual(self.status(line, *fields), 200)
            fields[-1] += "0"
            refusal = self.send(line, *fields)
            self.assertEqual(refusal.status, status)
            self.assertMentions(refusal.headers["Classd-Error"], "16 KiB")

    def test_past_the_limits_there_is_always_an_answer(self):
        """These sizes leave libmicrohttpd less and less room for one."""
        heads = [[LINE, HOST, cookies(count)] for count in range(165, 200)]
        heads += [[LINE, HOST, "P: " + "x" * size] for size in range(48_000, 50_000, 100)]
        heads += [[LINE, HOST, *["P: 1"] * count] for count in range(660, 760, 2)]
        heads += [[f"GET {RESOURCE}?{'a&' * count} HTTP/1.1", HOST] for count in (*range(700, 800, 2), 5000)]
        heads += [[f"GET {RESOURCE}?{'a' * size} HTTP/1.1", HOST] for size in range(48_000, 50_000, 25)]
        for lines in heads:
            self.assertIn(self.status(*lines), (414, 431), (len(lines), len(head(*lines))))
