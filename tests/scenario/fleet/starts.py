"""Starts as a client reports them, and as a server stores them."""

import time
from urllib.parse import quote

from support.publishing import ADMIN, bearer, sha256

DAY = 24 * 3600 * 10**9


def start(server, instance, path="shop", method="GET", token=ADMIN, **headers):
    """Asks which snapshot to start. The keyword If_None_Match is the header If-None-Match."""
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return server.request(method, f"/ns/{path}/_snapshot",
                          {**bearer(token), "Classd-Instance": quote(instance, safe=""), **headers})


def ask(server, path="shop", query="", token=ADMIN):
    return server.request("GET", f"/api/v1/namespaces/{path}/fleet{query}", bearer(token))


def fleet(server, *args, **options):
    reply = ask(server, *args, **options)
    if reply.status != 200:
        raise AssertionError(f"the fleet answered {reply.status}: {reply.body!r}")
    return reply.json()


def started(server, *args, **options):
    """{instance: snapshot}"""
    return {each["name"]: each["snapshot"] for each in fleet(server, *args, **options)["instances"]}


def segment(namespace, snapshot, instances, age=0, version=1):
    """The name and the text of a segment, in which the instances started in that order."""
    began = time.time_ns() - age - len(instances)
    text = f"classd-fleet\t{version}\nnamespace\t{namespace}\t0\t0\n" + "".join(
        f"start\t{began + number}\t{snapshot}\t0\t17\trun/1\t{name}\n" for number, name in enumerate(instances))
    return f"{time.time_ns():020}-{sha256(text)}", text


def hosts(count):
    return [f"host-{number:05}" for number in range(count)]
