"""A forward proxy on loopback that takes CONNECT, and leads to one port whatever it is asked for."""

import socket
import socketserver
import threading
from contextlib import suppress


class Tunnel(socketserver.ThreadingTCPServer):
    """answer is 200 to relay, another status to refuse, or None to stay silent. heads has each request's head."""

    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Conversation)
        self.upstream, self.port = upstream, self.server_address[1]
        self.answer = 200
        self.heads = []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def _copy(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
        target.shutdown(socket.SHUT_WR)


class _Conversation(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        self.server.heads.append(b"".join(iter(lambda: self.rfile.readline().strip(), b"")).decode("latin-1"))
        answer = self.server.answer
        with suppress(OSError):
            if answer is None:
                self.rfile.read()
            elif answer != 200:
                self.wfile.write(f"HTTP/1.1 {answer} Injected\r\nContent-Length: 0\r\n\r\n".encode())
            else:
                with socket.create_connection(("127.0.0.1", self.server.upstream)) as server:
                    self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
                    threading.Thread(target=_copy, args=(server, self.connection), daemon=True).start()
                    _copy(self.connection, server)
