"""The console in less usual settings: behind a prefix, with a JDK, on an old snapshot, over long lists."""

import threading
import types
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.console import ConsoleTest
from harness.shop import serve_shop
from support import jdks
from support.classfile import classes

PREFIX = "/tools/classd"


class PrefixProxy(BaseHTTPRequestHandler):
    def do_GET(self):
        if not self.path.startswith(PREFIX + "/"):
            self.send_error(404)
            return
        with self.server.upstream.connect() as client:
            reply = client.request("GET", self.path.removeprefix(PREFIX))
        self.send_response_only(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(reply.body)


class Settings(ConsoleTest):
    def test_it_works_under_a_proxys_prefix(self):
        proxy = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), PrefixProxy))
        proxy.upstream = serve_shop(self.site)
        threading.Thread(target=proxy.serve_forever).start()
        self.addCleanup(proxy.shutdown)
        url = f"http://127.0.0.1:{proxy.server_port}{PREFIX}"
        page = self.console(types.SimpleNamespace(url=url), "ns/shop/loader?name=app")
        page.wait_for_text(f"{url}/ns/shop/app.jar")

    def test_a_pin_shows_its_own_snapshot(self):
        page = self.console(serve_shop(self.site), "ns/billing@stable")
        page.wait_for_text("money.jar")
        self.assertNotIn("money-1.4.jar", page.text())

    def test_a_class_of_the_jdk_is_found_in_its_module(self):
        self.site.jar("a.jar", classes("a", "p.A"))
        config = self.site.write("classd.json", '{"namespaces": {"shop": {"jdk": "%s", "loaders": '
                                                '{"app": {"path": "a.jar"}}}}}' % jdks.default().home)
        page = self.console(self.site.serve("--config", config), "ns/shop/resolve?loader=app&name=java.sql.Date")
        page.wait_for_text("Found by ext, in the JDK's java.sql")
        page.wait_for_text("public class java.sql.Date extends java.util.Date")
        page.open("ns/shop/resolve?loader=app&name=p.A")
        page.wait_for_text("Found by app, in a.jar")

    def test_a_long_package_comes_in_pages(self):
        self.site.jar("a.jar", classes("a", *(f"p.C{number:03}" for number in range(250))))
        page = self.console(self.site.serve("a.jar"), "ns/default/classes?path=p/")
        self.assertIn("C000", page.text())
        page.click("Next", ".pager")
        page.wait_for_text("C200")
        self.assertNotIn("C000", page.text())
