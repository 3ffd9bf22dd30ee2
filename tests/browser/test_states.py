"""Empty and failed states, and jars whose names and contents are HTML."""

import threading

from harness.console import ConsoleTest
from harness.webdriver import BACKSPACE
from support.proxy import Proxy, pause

MARKUP = "<img src=x onerror=alert(1)>"


class States(ConsoleTest):
    def test_an_empty_server_says_how_to_publish(self):
        page = self.console(self.site.serve("--data", "data"))
        self.assertMentions(page.text(), "No namespaces yet", "classd publish")

    def test_the_page_comes_back_with_its_server(self):
        source = self.site.jar("a.jar", {"a.txt": "a"})
        server = self.site.serve(source)
        page = self.console(server, refusals=["net::ERR_"])
        server.stop()
        page.click("default")
        self.assertIn("The server does not answer", page.text())
        self.site.serve(source, listen=f"127.0.0.1:{server.port}")
        page.wait_for_text("a.jar", ".tree")

    def test_a_paused_server_is_reported_and_no_old_result_stands_under_a_new_query(self):
        server = self.site.serve(self.site.jar("a.jar", {"apple.txt": "a", "pear.txt": "p"}))
        page = self.console(server, "ns/default/classes?q=apple")
        self.assertIn("apple.txt", page.text(".results"))
        with server.paused():
            page.browser.press(BACKSPACE * 5 + "pear")
            page.wait_for_text("The server is not answering", "#silence:popover-open")
            self.assertEqual(page.text(".results"), "Loading…")
        page.wait_for_text("pear.txt", ".results")
        self.assertEqual(page.texts(":popover-open"), [])

    def test_a_slow_answer_of_a_live_server_is_no_silence(self):
        server = self.site.serve(self.site.jar("a.jar", {"a.txt": "a"}))
        answer = threading.Event()
        self.addCleanup(answer.set)
        proxy = self.enterContext(Proxy(server.port, lambda exchange: pause(None, answer) if exchange.file == "check"
                                        else None))
        page = self.console(proxy, "ns/default")
        page.click("Findings", settles=False)
        page.wait(lambda: sum(exchange.file == "healthz" for exchange in proxy.exchanges) >= 3, "three probes")
        self.assertEqual(page.texts(":popover-open"), [])
        answer.set()
        page.wait_for_text("No findings")

    def test_a_failed_reload_is_shown(self):
        server = self.site.serve_loaders(app={"path": [self.site.jar("a.jar", {"a.txt": "a"}).name]})
        self.site.write("a.jar", "half a jar")
        server.reload()
        self.assertMentions(self.console(server).text(".namespace"), "The last reload failed", "a.jar")

    def test_names_are_text(self):
        server = self.site.serve(self.site.jar(f"{MARKUP}.jar", {f"{MARKUP}.txt": "a", f"{MARKUP}.class": "b"}))
        server.get("/ns/default/app/%3Cimg%20src=x%20onerror=alert(1)%3E")
        page = self.console(server)
        for view in ("", "loader?name=app", "findings", "activity", "classes", "classes?q=img",
                     f"resolve?resource={MARKUP}.txt"):
            page.open(f"ns/default/{view}")
            self.assertIn(MARKUP, page.text(), view)
            self.assertEqual(page.texts("main img"), [], view)

    def test_nothing_from_a_jar_runs_as_a_page(self):
        script = "<script>sessionStorage.ran = 1</script>"
        files = {"page.html": script, "image.svg": f'<svg xmlns="http://www.w3.org/2000/svg">{script}</svg>'}
        server = self.site.serve(self.site.jar("a.jar", files))
        page = self.console(server)
        for name in files:
            page.browser.go(f"{server.url}/ns/default/app/{name}")
            page.wait((page.browser.downloads / name).exists, f"{name} to be saved, not shown")
            self.assertEqual(page.browser.script("return [location.pathname, sessionStorage.length]"), ["/", 0])
