"""Awkward clients of one server, in any number."""

import contextlib
import socket
import threading

from .client import TIMEOUT

ESTABLISHED = 1


def request_for(path):
    return f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def is_open(client):
    """Asks the kernel, since reading would end a stall."""
    return client.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 1)[0] == ESTABLISHED


def count_open(clients):
    return sum(map(is_open, clients))


class Crowd:
    """Each method adds `count` clients of one kind, and returns their sockets. Leaving the context closes all."""

    def __init__(self, port):
        self._port = port
        self._sockets = []
        self._threads = []
        self._leaving = threading.Event()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._leaving.set()
        for thread in self._threads:
            thread.join()
        for client in self._sockets:
            client.close()

    def _connect(self, count, greeting):
        for _ in range(count):
            client = socket.socket()
            self._sockets.append(client)
            client.settimeout(TIMEOUT)
            # Or the kernel would do much of the reading that these clients are meant not to do.
            client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.connect(("127.0.0.1", self._port))
            client.sendall(greeting)
        return self._sockets[-count:]

    def _repeat(self, clients, seconds, step):
        def run():
            while not self._leaving.wait(seconds):
                for client in clients:
                    with contextlib.suppress(OSError):
                        step(client)

        for client in clients:
            client.setblocking(False)
        self._threads.append(threading.Thread(target=run))
        self._threads[-1].start()
        return clients

    def silent(self, count):
        return self._connect(count, b"")

    def idle(self, count):
        """They ask once, and stay."""
        return self._connect(count, request_for("/healthz"))

    def trickling(self, count, greeting=b"GET /healthz HTTP/1.1\r\nPadding: ", seconds=1):
        """After the greeting they send a byte a second."""
        return self._repeat(self._connect(count, greeting), seconds, lambda client: client.send(b"x"))

    def never_reading(self, count, path, requests=1):
        return self._connect(count, request_for(path) * requests)

    def sipping(self, count, path):
        """They read 5 KiB a second: enough to keep the socket moving, and too little for a timeout of 2 seconds."""
        return self._repeat(self._connect(count, request_for(path)), 0.25, lambda client: client.recv(1280))

    def reading(self, count, path):
        """They read slowly, but well above the least rate."""
        return self._repeat(self._connect(count, request_for(path)), 0.02, lambda client: client.recv(4096))

    def polling(self, count):
        """They ask ten times a second, so they are never idle."""
        def ask_again(client):
            client.recv(4096)
            client.send(request_for("/healthz"))

        return self._repeat(self.idle(count), 0.1, ask_again)
