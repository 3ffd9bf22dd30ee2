"""Requests that no library would send, byte for byte."""

import http.client
import socket

from .client import TIMEOUT, Reply


def head(line, *fields):
    return "\r\n".join([line, *fields, "", ""]).encode()


def exchange(port, data, method="GET"):
    """The reply to `data` on a connection of its own, or None if that was closed without one."""
    with socket.create_connection(("127.0.0.1", port), TIMEOUT) as client:
        response = http.client.HTTPResponse(client, method=method)
        try:
            client.sendall(data)
            response.begin()
            return Reply(response.status, response.headers, response.read())
        except ConnectionError:
            return None
        finally:
            response.close()
