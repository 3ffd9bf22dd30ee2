"""Stands between a replica and MinIO, to fail, lose or hold back chosen requests."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from .client import Client


def s3_error(status, code, **headers):
    body = f"<?xml version='1.0'?><Error><Code>{code}</Code><Message>Told to.</Message></Error>"
    return lambda exchange: exchange.answer(status, headers.items(), body.encode())


def lose_answer(exchange):
    exchange.forward()
    exchange.close_connection = True


def cut_short(exchange):
    reply = exchange.forward()
    exchange.answer(reply.status, [("ETag", reply.headers["ETag"])], reply.body[:len(reply.body) // 2],
                    len(reply.body))
    exchange.close_connection = True


def trickle(done):
    """A download that keeps moving, and so never times out, until the event is set."""
    def send(exchange):
        exchange.answer(200, [], b"", 1 << 30)
        while not done.wait(0.05):
            exchange.wfile.write(bytes(100))
        exchange.close_connection = True
    return send


class Held:
    """Keeps a request on its way, as a stalled process or network would, until the test lets it go."""

    def __init__(self):
        self.arrived, self._released, self._done = threading.Event(), threading.Event(), threading.Event()

    def __call__(self, exchange):
        self.arrived.set()
        self._released.wait(60)
        try:
            exchange.pass_on()
        finally:
            self._done.set()

    def release(self):
        self._released.set()
        self._done.wait(60)


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def forward(self):
        # The signature covers Host, so that goes on as it came.
        headers = {name: value for name, value in self.headers.items() if name != "Expect"}
        with Client(self.server.target) as client:
            return client.request(self.command, self.path, headers, self.body)

    def answer(self, status, headers, body, length=None):
        self.send_response(status)
        for name, value in headers:
            self.send_header(name.replace("_", "-"), value)
        self.send_header("Content-Length", length or len(body))
        self.end_headers()
        self.wfile.write(body)

    def pass_on(self):
        reply = self.forward()
        self.answer(reply.status, [("ETag", tag) for tag in reply.headers.get_all("ETag", [])], reply.body)

    def _exchange(self):
        self.body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.choose(self)(self)

    do_GET = do_PUT = do_DELETE = _exchange

    def log_message(self, *_):
        pass


class S3Proxy(ThreadingHTTPServer):
    def __init__(self, target, add_cleanup):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.target, self.port = target, self.server_address[1]
        self.seen = []
        self.rules = []
        self.otherwise = Exchange.pass_on
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.02,)).start()
        add_cleanup(self.server_close)
        add_cleanup(self.shutdown)

    def handle_error(self, *_):
        """A replica that gives up on a request closes its connection."""

    def on(self, method, part_of_path, *actions):
        """The next requests of this kind each meet one of the actions."""
        with self._lock:
            self.rules += [(method, part_of_path, action) for action in actions]

    def choose(self, exchange):
        with self._lock:
            self.seen.append((exchange.command, exchange.path, exchange.headers))
            for rule in self.rules:
                if rule[0] == exchange.command and rule[1] in exchange.path:
                    self.rules.remove(rule)
                    return rule[2]
        return self.otherwise

    def count(self, method, part_of_path):
        return sum(command == method and part_of_path in path for command, path, _ in self.seen)
