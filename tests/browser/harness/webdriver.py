"""Headless Chromium, through chromedriver's WebDriver protocol. CHROMIUM and CHROMEDRIVER name other binaries."""

import base64
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess

from support.client import Client
from support.paths import scratch_dir
from support.server import wait_until

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"
BACKSPACE, ENTER, LEFT, DOWN = "\ue003", "\ue007", "\ue012", "\ue015"
SELECT_ALL = "\ue009a\ue000"

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
         "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


class DriverError(AssertionError):
    pass


def _program(name):
    path = shutil.which(os.environ.get(name.upper(), name))
    if not path:
        raise FileNotFoundError(f"{name} is not installed; on Debian: apt install chromium chromium-driver")
    return path


class Browser:
    def __init__(self):
        folder = scratch_dir()
        self.downloads = folder / "downloads"
        options = {"binary": _program("chromium"),
                   "args": [*FLAGS, f"--user-data-dir={folder}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]}
        log = folder / "driver.log"
        with open(log, "wb") as output:
            self._driver = subprocess.Popen([_program("chromedriver"), "--port=0"], stdin=subprocess.DEVNULL,
                                            stdout=output, stderr=output, start_new_session=True)
        self._client, self._prefix = None, "/session"
        try:
            port = wait_until(lambda: re.search(r"successfully on port (\d+)", log.read_text()), "chromedriver")[1]
            self._client = Client(int(port))
            wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "ALL", "performance": "ALL"},
                      "acceptInsecureCerts": True}  # The tests make their own certificates.
            self._prefix += "/" + self.call("", capabilities={"alwaysMatch": wanted})["sessionId"]
            self.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.downloads))
        except BaseException:
            self._kill()
            raise

    def _kill(self):
        if self._client:
            self._client.close()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._driver.pid, signal.SIGKILL)
        self._driver.wait()

    def close(self):
        try:
            self.call("", "DELETE")
        finally:
            self._kill()

    def call(self, path, method="POST", **body):
        reply = self._client.request(method, self._prefix + path, body=json.dumps(body) if method == "POST" else None)
        value = reply.json()["value"]
        if reply.status != 200:
            raise DriverError(value["message"])
        return value

    def devtools(self, command, **params):
        return self.call("/goog/cdp/execute", cmd=command, params=params)

    def script(self, body, *args):
        """Runs the body of a function in the page, and waits for the promise if it returns one."""
        return self.call("/execute/sync", script=body, args=args)

    def go(self, url):
        self.call("/url", url=url)

    def click(self, element):
        self.call(f"/element/{element[ELEMENT]}/click")

    def double_click(self, element, gap=0):
        """`gap` is the milliseconds between the two."""
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        moves = [{"type": "pointerMove", "origin": element, "x": 0, "y": 0}, *press,
                 {"type": "pause", "duration": gap}, *press]
        self.script("arguments[0].scrollIntoView({block: 'nearest'})", element)
        self.call("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}])

    @contextlib.contextmanager
    def other_tab(self):
        """Within it, every command goes to a new tab."""
        first = self.call("/window", "GET")
        self.call("/window", handle=self.call("/window/new", type="tab")["handle"])
        try:
            yield
        finally:
            self.call("/window", "DELETE")
            self.call("/window", handle=first)

    @contextlib.contextmanager
    def slow_uploads(self, bytes_a_second):
        def throttle(rate):
            self.devtools("Network.emulateNetworkConditions", offline=False, latency=0, downloadThroughput=-1,
                          uploadThroughput=rate)
        throttle(bytes_a_second)
        try:
            yield
        finally:
            throttle(-1)

    def send_keys(self, element, text):
        self.call(f"/element/{element[ELEMENT]}/value", text=str(text))

    def press(self, keys):
        """Types into whatever has the focus."""
        strokes = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.call("/actions", actions=[{"type": "key", "id": "keyboard", "actions": strokes}])

    def emulate(self, width=1200, height=800, scheme="light", scale=1):
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale,
                      mobile=False)
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self):
        return base64.b64decode(self.call("/screenshot", "GET"))

    def take_messages(self):
        """The warnings and errors in the browser's console since the last call."""
        return [entry["message"] for entry in self.call("/se/log", type="browser")
                if entry["level"] in ("WARNING", "SEVERE")]

    def take_requests(self):
        """The URLs that pages served over HTTP have asked for since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.call("/se/log", type="performance")]
        return [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent" and event["params"]["documentURL"].startswith("http")]
