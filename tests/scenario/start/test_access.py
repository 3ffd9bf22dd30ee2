"""Each client with tokens, redirects, https and a forward proxy."""

from support import jdks
from support.certificates import authority
from support.clients import LAUNCHER, ShopScenario, by_both_clients
from support.proxy import reset, spoil, status
from support.publishing import token_entry
from support.tunnel import Tunnel

TOKEN = "reader-token-of-the-scenarios"
TOKENS = [token_entry("fleet", TOKEN, read=["shop"]), token_entry("other", "other-token", read=["other"])]


def tokens_seen(proxy):
    """The tokens in the requests since the last call, whether in a header or in the path."""
    return {token for each in proxy.take() for token in (TOKEN, "other-token")
            if token in each.path + each.headers.get("authorization", "")}


@by_both_clients
class Tokens(ShopScenario):
    def setUp(self):
        super().setUp()
        self.release("v1")
        self.guarded = self.serve_copy(tokens=TOKENS)
        self.proxy.upstream = self.guarded.port

    def test_a_token_reaches_neither_a_message_nor_the_cache_nor_an_argfile(self):
        for url, env in ((self.address, {"CLASSD_TOKEN": TOKEN}), (f"{self.proxy.url}/t/{TOKEN}/ns/shop", {}),
                         (self.address.replace("//", f"//{TOKEN}@"), {})):
            with self.subTest(url):
                self.cache, self.proxy.plan = self.new_cache(), spoil(jars=status(503))
                failed = self.errands("--retries", "0", url=url, env=env)
                self.assertFails(failed, "503")
                self.proxy.plan = None
                written = self.errands("--verbose", "--argfile", self.cache / "shop.args", url=url, env=env)
                self.assertPrints(written)
                self.proxy.plan = spoil(snapshot=reset())
                offline = self.errands("--verbose", url=url, env=env)
                self.assertRuns(offline, "v1")
                self.assertNotIn(TOKEN, failed.stderr + written.stderr + offline.stderr)
                for path in self.cache.rglob("*"):
                    self.assertNotIn(TOKEN.encode(), path.read_bytes() if path.is_file() else b"", path)
                    self.assertNotIn(TOKEN, path.name)

    def test_a_token_that_no_header_can_hold_is_not_echoed(self):
        done = self.errands(env={"CLASSD_TOKEN": f"{TOKEN}\nsecond line"})
        self.assertNotEqual(done.status, 0)
        self.assertRegex(done.messages, "(?i)token")
        self.assertNotIn(TOKEN, done.stderr)
        self.assertEqual(self.proxy.take(), [])

    def test_a_missing_token_is_asked_for_once(self):
        self.assertEqual(self.errands().messages.count("set CLASSD_TOKEN"), 1)

    def test_a_refusal_is_neither_retried_nor_answered_from_the_cache(self):
        self.fill(env={"CLASSD_TOKEN": TOKEN})
        for token in (None, "revoked-token", "other-token"):
            with self.subTest(token):
                done = self.errands(env={"CLASSD_TOKEN": token})
                self.assertEqual(self.fetched("snapshot"), ["_snapshot"])
                self.assertFailsInOneLine(done, "40[13]|token")
                self.assertNotIn(token or TOKEN, done.stderr)

    def test_the_variable_goes_to_mirrors_and_a_token_in_a_url_to_its_host_alone(self):
        mirror = self.new_proxy(server=self.guarded)
        self.proxy.plan = lambda exchange: status(503)
        self.assertRuns(self.errands("--mirror", mirror.url, url=f"{self.proxy.url}/t/other-token/ns/shop",
                                     env={"CLASSD_TOKEN": TOKEN}), "v1")
        self.assertEqual((tokens_seen(self.proxy), tokens_seen(mirror)), ({"other-token"}, {TOKEN}))

    def test_a_redirect_is_followed_but_does_not_carry_the_token_to_another_server(self):
        elsewhere = self.new_proxy()
        for code in (302, 308):
            self.proxy.plan = lambda exchange: status(code, f"Location: {elsewhere.url}{exchange.path}")
            self.assertRuns(self.errands("--retries", "0", env={"CLASSD_TOKEN": TOKEN}, cache=self.new_cache()), "v1")
            self.assertEqual((tokens_seen(self.proxy), tokens_seen(elsewhere)), ({TOKEN}, set()))

    def test_redirects_end_and_lead_to_no_local_file(self):
        for location in (f"{self.address}/_snapshot", f"file://{self.site.folder}/shop.jar"):
            self.proxy.plan = lambda exchange: status(302, f"Location: {location}")
            self.assertFailsInOneLine(self.errands("--retries", "0"), "redirect|file|protocol")


@by_both_clients
class Https(ShopScenario):
    def setUp(self):
        super().setUp()
        self.release("v1")
        certificate, key = authority().issue("classd")
        self.secure = self.serve_copy("--tls-cert", certificate, "--tls-key", key, tls=authority().context(),
                                      tokens=TOKENS)
        self.address = f"{self.secure.url}/ns/shop"

    def trusting(self, *flags, options=(), env=None, **more):
        options = [*options, *authority().jvm_options] if self.way == LAUNCHER else []
        env = {"CLASSD_TOKEN": TOKEN, "CLASSD_CA_FILE": authority().certificate, **(env or {})}
        return self.errands(*flags, options=options, env=env, **more)

    def test_a_private_authority_is_trusted_only_when_named_and_only_for_its_names(self):
        self.assertFailsInOneLine(self.errands("--retries", "0"), "certif")
        self.assertFailsInOneLine(self.trusting("--retries", "0", url=self.address.replace("127.0.0.1", "localhost")),
                                  "certif|name")
        self.assertRuns(self.trusting(), "v1")

    def test_the_token_never_goes_from_https_to_a_plain_mirror(self):
        self.secure.stop()
        self.assertRuns(self.trusting("--mirror", self.proxy.url), "v1")
        self.assertEqual(tokens_seen(self.proxy), set())

    def test_nor_does_diff_send_it_to_a_plain_side(self):
        env = {"CLASSD_TOKEN": TOKEN, "CLASSD_CA_FILE": authority().certificate}
        done = self.site.run("diff", f"{self.proxy.url}/ns/shop", self.address, env=env)
        self.assertEqual((done.returncode, tokens_seen(self.proxy)), (0, set()), done.stderr)

    def test_a_forward_proxy_is_used_and_its_failures_are_outages(self):
        tunnel = self.enterContext(Tunnel(self.secure.port))
        through = {"options": ["-Dhttps.proxyHost=127.0.0.1", f"-Dhttps.proxyPort={tunnel.port}",
                               "-Dhttp.nonProxyHosts="],
                   "env": {"https_proxy": f"http://127.0.0.1:{tunnel.port}"}}
        for jdk in jdks.all_jdks() if self.way == LAUNCHER else [jdks.default()]:
            self.cache = self.new_cache()
            for answer, cause in ((None, "timed? ?out"), (503, "503")):
                with self.subTest("an empty cache", answer=answer, jdk=jdk.major):
                    tunnel.answer, tunnel.heads = answer, []
                    done = self.trusting("--timeout", 60 if answer else 0.5, "--retries", "1", jdk=jdk, **through)
                    self.assertFailsInOneLine(done, cause)
                    self.assertEqual(len(tunnel.heads), 2)
            tunnel.answer = 200
            self.assertRuns(self.trusting(jdk=jdk, **through), "v1")
            self.assertNotIn(TOKEN, "".join(tunnel.heads))
            for answer in (None, 503):
                with self.subTest("a full cache", answer=answer, jdk=jdk.major):
                    tunnel.answer = answer
                    done = self.trusting("--timeout", "0.5", jdk=jdk, **through)
                    self.assertRuns(done, "v1")
                    self.assertIn("cache", done.messages)
