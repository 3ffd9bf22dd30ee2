"""An HTTP client that sends paths exactly as written, on one kept-alive connection."""

import atexit
import http.client
import json
import socket
from dataclasses import dataclass

TIMEOUT = 60


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        return json.loads(self.body)


class Client:
    def __init__(self, port, tls=None):
        """tls is the SSLContext for a server that speaks https."""
        if tls:
            self.connection = http.client.HTTPSConnection("127.0.0.1", port, timeout=TIMEOUT, context=tls)
        else:
            self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT)

    def send(self, method, path, headers=None, body=None):
        self.connection.request(method, path, body, headers or {})

    def receive(self):
        response = self.connection.getresponse()
        return Reply(response.status, response.headers, response.read())

    def request(self, method, path, headers=None, body=None):
        self.send(method, path, headers, body)
        return self.receive()

    def close(self):
        self.connection.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


def free_port():
    """A port on loopback that stays this process's own, so that no other test is given it before a server has started
    there, or while one restarts. It refuses connections until a server with SO_REUSEADDR listens on it."""
    reservation = socket.socket()
    atexit.register(reservation.close)
    reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    reservation.bind(("127.0.0.1", 0))
    return reservation.getsockname()[1]


def answers(port, path):
    """Whether a server is there, and says 200."""
    try:
        with Client(port) as client:
            return client.request("GET", path).status == 200
    except ConnectionError:
        return False
