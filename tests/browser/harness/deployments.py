"""The ways in which operators run classd, behind one interface, so that a test can run in each.

    @in_every_deployment
    class Publishing(DeployedTest):
        def test_something(self):
            self.deployment.publisher("shop").publish(release("1"))
            self.deployment.agree_on("shop")
            page = self.open("ns/shop")

Each starts with an empty store, since replicas take no namespaces from a configuration.
"""

import json
import sys

from support.bucket import Minio, bucket_variables
from support.certificates import authority
from support.client import Client
from support.nginx import Nginx, plain_proxy
from support.publishing import ADMIN, Publisher, bearer, token_entry
from support.server import wait_until

from .console import ConsoleTest
from .webdriver import ENTER

READER = "reader-token-of-the-deployments"


class Plain:
    """One server, which anyone may read. ADMIN may do everything, and READER may read everything.

    url      where the browser and every client reach it, without a final slash
    servers  the Server, or each replica
    token    what a reader needs, or None
    """

    token = None
    prefix = ""
    tls = None

    def __init__(self, site, add_cleanup):
        self.site = site
        self._add_cleanup = add_cleanup
        self._config = site.write("deployment.json", json.dumps(
            {"anonymous_read": [] if self.token else ["*"], "tokens": [token_entry("reader", READER, read=["*"])]}))
        self.servers = self._start()
        front = self._front()
        self.url, self.port = front.url + self.prefix, front.port

    def _serve(self, *args, env=None):
        return self.site.serve("--config", self._config, "--threads", 2, *args, tls=self.tls,
                               env={"CLASSD_ADMIN_TOKEN": ADMIN, **(env or {})})

    def _start(self):
        return [self._serve("--data", "data")]

    def _front(self):
        return self.servers[0]

    @property
    def env(self):
        """The variables with which classd's commands, curl and a JVM can read from it."""
        return {"CLASSD_TOKEN": self.token} if self.token else {}

    def request(self, method, path, headers=None, body=None):
        """Sends exactly these headers to a path under `url`."""
        with Client(self.port, self.tls) as client:
            return client.request(method, self.prefix + path, headers, body)

    def get(self, path):
        """Asks as a reader."""
        return self.request("GET", path, bearer(self.token))

    def api(self, path):
        """The JSON at /api/v1/PATH, which must answer 200."""
        reply = self.get("/api/v1/" + path)
        if reply.status != 200:
            raise AssertionError(f"/api/v1/{path} answered {reply.status}: {reply.body!r}")
        return reply.json()

    def snapshot(self, namespace):
        return self.api(f"namespaces/{namespace}")["snapshot"]

    def publisher(self, namespace="shop", token=ADMIN):
        return Publisher(self, namespace, token)

    def classd(self, *args, token=ADMIN):
        """The output of a command that must succeed, run in the site's folder."""
        done = self.site.run(*args, env={**self.env, "CLASSD_TOKEN": token})
        if done.returncode != 0:
            raise AssertionError(f"classd {args[0]} exited with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout

    def agree_on(self, namespace):
        """Waits until every server has followed the last change to the namespace."""
        def states():
            replies = [server.get(f"/api/v1/namespaces/{namespace}/history", bearer(ADMIN)) for server in self.servers]
            return {(reply.status, reply.body) for reply in replies}
        wait_until(lambda: len(states()) == 1, f"the replicas to agree on {namespace}")


class Tls(Plain):
    """It speaks https, with a certificate from a private authority."""

    def _start(self):
        self.tls = authority().context()
        certificate, key = authority().issue("deployment")
        return [self._serve("--data", "data", "--tls-cert", certificate, "--tls-key", key)]

    @property
    def env(self):
        return {"CLASSD_CA_FILE": authority().certificate, "CURL_CA_BUNDLE": authority().certificate,
                "JAVA_TOOL_OPTIONS": " ".join(authority().jvm_options)}


class Prefixed(Plain):
    """nginx serves it under a path, and answers 404 outside that path."""

    prefix = "/tools/classd"

    def _front(self):
        text = plain_proxy("proxy_http_version 1.1; client_max_body_size 4g;").replace(
            "location / { proxy_pass http://replica-1:8083;",
            "location = /readyz { return 200; } location / { return 404; }"
            f"location {self.prefix}/ {{ proxy_pass http://replica-1:8083/;")
        return Nginx([self.servers[0].port], self._add_cleanup, text)


class Closed(Plain):
    """Nobody reads without a token."""

    token = READER


class Replicated(Plain):
    """Two replicas of a bucket, which take turns behind docker/nginx.conf."""

    def _start(self):
        minio = Minio()
        self._add_cleanup(minio.stop)
        store = f"s3://{minio.new_bucket()}/classd"
        return [self._serve("--store", store, "--data", name, env=bucket_variables(minio.port)) for name in "ab"]

    def _front(self):
        return Nginx([server.port for server in self.servers], self._add_cleanup)


DEPLOYMENTS = (Plain, Tls, Prefixed, Closed, Replicated)


class DeployedTest(ConsoleTest):
    """The tests of a class share self.deployment, so each that changes something takes a namespace of its own."""

    kind = Plain

    @classmethod
    def setUpClass(cls):
        cls.deployment = cls.kind(cls.shared_site(), cls.addClassCleanup)

    def open(self, route="", token=None, refusals=()):
        """Opens the console, signed in with this token, or else with the one that a reader needs."""
        token = token or self.deployment.token
        page = self.console(self.deployment, "signin" if token else route, refusals)
        if token:
            page.type("token", token + ENTER)
            page.wait_for_text("Sign out", "header")
            page.settle()
            page.open(route)
        return page


def in_every_deployment(case):
    """Decorates a DeployedTest. It runs as Plain itself, and its module gains a subclass for each other way, such as
    PublishingTls."""
    for kind in DEPLOYMENTS[1:]:
        name = case.__name__ + kind.__name__
        setattr(sys.modules[case.__module__], name, type(name, (case,), {"kind": kind, "__module__": case.__module__}))
    return case
