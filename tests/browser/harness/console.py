"""The console as its reader meets it, and the base of every test."""

import atexit
import contextlib
import functools
import re

from support.case import Scenario
from support.server import wait_until

from .webdriver import ENTER, Browser, DriverError

TIMEOUT = 20

# A few frames let a pending hashchange begin, and the diagrams draw their arrows.
SETTLED = """return (async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
    return !document.querySelector("[aria-busy]");
})()"""


@functools.cache
def shared_browser():
    browser = Browser()
    atexit.register(browser.close)
    return browser


class Console:
    def __init__(self, url):
        self.browser = shared_browser()
        self.url = url

    def wait(self, condition, what):
        try:
            return wait_until(condition, what, TIMEOUT)
        except AssertionError as error:
            raise AssertionError(f"{error}; {self.route} shows:\n{self.text('body')}") from None

    def settle(self):
        self.wait(lambda: self.browser.script(SETTLED), "the view to load")

    def open(self, route=""):
        """Shows #/ROUTE. Only the first call loads the page."""
        self.browser.go(f"{self.url}/#/{route}")
        self.settle()

    def navigate(self, command):
        """Presses the browser's back, forward or refresh."""
        self.browser.call(f"/{command}")
        self.settle()

    def leave(self):
        self.browser.script("if (location.protocol.startsWith('http')) sessionStorage.clear()")
        self.browser.go("about:blank")

    @property
    def route(self):
        return self.browser.script("return location.hash").removeprefix("#/")

    def texts(self, selector):
        """What each match shows, with its white space squeezed."""
        found = self.browser.script(
            "return [...document.querySelectorAll(arguments[0])].map((e) => e.innerText ?? e.textContent)", selector)
        return [" ".join(text.split()) for text in found]

    def text(self, selector="main"):
        return " ".join(self.texts(selector))

    def wait_for_text(self, words, selector="main"):
        self.wait(lambda: words in self.text(selector), f"{words!r} in {selector}")

    def find(self, selector, text=None):
        script = """return [...document.querySelectorAll(arguments[0])]
            .find((e) => arguments[1] === null || e.textContent.trim() === arguments[1])"""
        return self.wait(lambda: self.browser.script(script, selector, text), f"{selector} with {text!r}")

    def click(self, text, within="body", settles=True):
        """Clicks the link, button or option that says exactly this, even if the page redraws it just then."""
        def attempt():
            try:
                self.browser.click(self.find(f"{within} :is(a, button, option):not(:disabled)", text))
            except DriverError as error:
                if "stale element" not in str(error):
                    raise
                return False
            return True
        self.wait(attempt, f"{text!r} to stay in place")
        if settles:
            self.settle()

    def type(self, name, text):
        """Types into a field, or chooses a file."""
        self.browser.send_keys(self.find(f"[name={name}]"), text)
        self.settle()

    def press(self, keys):
        self.browser.press(keys)
        self.settle()

    def sign_in(self, token):
        self.click("Sign in", "header")
        self.type("token", token + ENTER)
        self.wait_for_text("Sign out", "header")
        self.settle()

    @contextlib.contextmanager
    def other_tab(self, route, token):
        """Within it, this page's methods act on a second tab."""
        with self.browser.other_tab():
            self.open("signin")
            self.type("token", token + ENTER)
            self.wait_for_text("Sign out", "header")
            self.open(route)
            yield


class ConsoleTest(Scenario):
    """Each test also fails if the browser logs an error, a breach of the content policy among them, or if the page
    asks for anything beyond its server."""

    def console(self, server, route="", refusals=()):
        """Opens the console. `refusals` are the statuses and network errors that the test means to cause."""
        page = Console(server.url)
        page.browser.emulate()
        self.addCleanup(self._check_conduct, page, refusals)
        page.open(route)
        return page

    def _check_conduct(self, page, refusals):
        page.leave()
        messages, requests = page.browser.take_messages(), page.browser.take_requests()
        expected = [re.compile(rf"Failed to load resource: .*{refusal}") for refusal in refusals]
        self.assertEqual([text for text in messages if not any(each.search(text) for each in expected)], [])
        self.assertIn(f"{page.url}/console/app.js", requests)
        self.assertEqual([url for url in requests if not url.startswith(f"{page.url}/")], [])
