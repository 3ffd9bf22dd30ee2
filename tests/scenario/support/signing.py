"""Keys that openssl makes, and a proxy's ways to meddle with signatures."""

import base64
import functools
import json
import subprocess
from collections import namedtuple

from .paths import scratch_dir
from .proxy import rewrite

P256 = "-algorithm EC -pkeyopt ec_paramgen_curve:P-256"
RSA = "-algorithm RSA -pkeyopt rsa_keygen_bits:2048"

Pair = namedtuple("Pair", "private public")


def openssl(*args, stdin=b""):
    return subprocess.run(["openssl", *args], input=stdin, capture_output=True, check=True, timeout=60).stdout


@functools.cache
def pair(name, kind=P256):
    """The two files of a key. The same arguments give the same key."""
    folder = scratch_dir()
    made = Pair(folder / f"{name}.key", folder / f"{name}.pub")
    openssl("genpkey", *kind.split(), "-out", made.private)
    openssl("pkey", "-pubout", "-in", made.private, "-out", made.public)
    return made


def statement(namespace, snapshot):
    return f"classd-signature-v1\nsnapshot\n{namespace}\n{snapshot}\n".encode()


def public_der(key):
    return openssl("pkey", "-pubin", "-in", key.public, "-outform", "DER")


def signed_by_openssl(key, namespace, snapshot):
    value = openssl("dgst", "-sha256", "-sign", key.private, stdin=statement(namespace, snapshot))
    return {"format": 1, "namespace": namespace, "snapshot": snapshot,
            "key": base64.b64encode(public_der(key)).decode(), "signature": base64.b64encode(value).decode()}


def offer(*signatures):
    """A fault that answers with these, whatever the server has."""
    return rewrite(lambda body: json.dumps({"signatures": signatures}).encode())


def signatures_of(server, snapshot, namespace="shop"):
    return server.get(f"/ns/{namespace}@{snapshot}/_signatures").json()["signatures"]
