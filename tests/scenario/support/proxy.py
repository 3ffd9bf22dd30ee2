"""An HTTP proxy in front of one server on loopback. It records requests, and spoils the answers that it is told to."""

import socket
import struct
import threading
from contextlib import suppress
from dataclasses import dataclass

from .client import TIMEOUT, Client, free_port


@dataclass
class Exchange:
    """One request, and the server's answer to it. A fault is a function that takes one and answers in its own way."""

    method: str
    path: str
    headers: dict
    client: socket.socket
    closing: threading.Event
    reply: object = None

    @property
    def kind(self):
        """Such as snapshot, signatures or jars."""
        return next((part[1:] for part in self.path.split("/") if part.startswith("_")), "other")

    @property
    def file(self):
        return self.path.rpartition("/")[2]

    def send_head(self, length):
        lines = [f"HTTP/1.1 {self.reply.status} Relayed", f"Content-Length: {length}"]
        lines += [f"{key}: {value}" for key, value in self.reply.headers.items() if key.lower() != "content-length"]
        self.client.sendall("\r\n".join([*lines, "", ""]).encode("latin-1"))

    def send(self, body):
        self.send_head(len(body))
        self.client.sendall(body)

    def send_part(self, fraction):
        """Promises the whole body, sends this much of it, and returns the rest. None sends not even the head."""
        if fraction is None:
            return self.reply.body
        cut = int(len(self.reply.body) * fraction)
        self.send_head(len(self.reply.body))
        self.client.sendall(self.reply.body[:cut])
        return self.reply.body[cut:]


class HangUp(Exception):
    """Ends a connection."""


def relay(exchange):
    exchange.send(exchange.reply.body)


def status(code, *headers):
    head = "\r\n".join([f"HTTP/1.1 {code} Injected", "Content-Length: 0", *headers, "", ""])
    return lambda exchange: exchange.client.sendall(head.encode())


def one_by_one(*faults):
    """A plan that gives the first requests these faults, one each, and relays the rest."""
    waiting = iter(faults)
    return lambda exchange: next(waiting, None)


def delay(seconds):
    def fault(exchange):
        exchange.closing.wait(seconds)
        relay(exchange)
    return fault


def reset(fraction=None):
    def fault(exchange):
        exchange.send_part(fraction)
        exchange.client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        raise HangUp
    return fault


def stall(fraction=None):
    def fault(exchange):
        exchange.send_part(fraction)
        exchange.closing.wait()
        raise HangUp
    return fault


def truncate(fraction):
    def fault(exchange):
        exchange.send_part(fraction)
        raise HangUp
    return fault


def rewrite(change):
    """Sends change(body), with a length to match."""
    return lambda exchange: exchange.send(change(exchange.reply.body))


def shorten(fraction):
    return rewrite(lambda body: body[:int(len(body) * fraction)])


def flipped(data, fraction):
    at = int(len(data) * fraction)
    return data[:at] + bytes([data[at] ^ 0x04]) + data[at + 1:] if data else data


def flip(fraction):
    return rewrite(lambda body: flipped(body, fraction))


def pause(fraction, until):
    """Sends the rest of the answer once the Event is set."""
    def fault(exchange):
        rest = exchange.send_part(fraction)
        until.wait(TIMEOUT * 3)
        if fraction is None:
            exchange.send_head(len(rest))
        exchange.client.sendall(rest)
    return fault


def spoil(times=None, **faults):
    """A plan that gives each kind of request its fault, for ever or for the first few times."""
    seen = []

    def plan(exchange):
        seen.append(exchange.kind)
        return faults.get(exchange.kind) if times is None or seen.count(exchange.kind) <= times else None
    return plan


# Each with what a client's error about it has to say.
LINK_FAULTS = {"503": (status(503), "503"),
               "reset": (reset(0.5), "reset"),
               "stall": (stall(0.5), "timed? ?out"),
               "truncation": (truncate(0.5), "ended|short|truncated|premature"),
               "a flipped byte": (flip(0.5), "sha-?256|digest|damaged|corrupt"),
               "a short body": (shorten(0.5), "sha-?256|digest|damaged|corrupt|ended|short|truncated")}


class Proxy:
    """plan(exchange) returns a fault, or None to relay the answer as it is.

    reroute(path) gives the path that the server is asked for.
    """

    def __init__(self, port, plan=None):
        self.plan = plan
        self.reroute = lambda path: path
        self.upstream = port
        self.exchanges = []
        self.garbage = []  # Lines that came where a request should have begun.
        self._closing = threading.Event()
        self._listener = socket.create_server(("127.0.0.1", free_port()))  # No one else gets it after go_down().
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._clients = []
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.go_down()

    def go_down(self):
        self._closing.set()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self._listener.close()
        for client in self._clients:
            with suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def count(self, kind):
        return sum(exchange.kind == kind for exchange in self.exchanges)

    def take(self):
        """The exchanges since the last call."""
        taken, self.exchanges = self.exchanges, []
        return taken

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self._clients.append(client)
                threading.Thread(target=self._converse, args=(client,), daemon=True).start()

    def _converse(self, client):
        with client, client.makefile("r", encoding="latin-1") as lines, suppress(HangUp, OSError):
            while request := lines.readline().split():
                if not request[-1].startswith("HTTP/"):
                    self.garbage.append(" ".join(request))
                    break
                fields = (line.split(":", 1) for line in iter(lambda: lines.readline().strip(), ""))
                exchange = Exchange(*request[:2], {key.lower(): value.strip() for key, value in fields}, client,
                                    self._closing)
                with Client(self.upstream) as server:
                    exchange.reply = server.request(exchange.method, self.reroute(exchange.path), exchange.headers)
                self.exchanges.append(exchange)
                (self.plan and self.plan(exchange) or relay)(exchange)
                if exchange.headers.get("connection") == "close":
                    break
