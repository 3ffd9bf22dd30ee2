"""A private certificate authority, made with openssl for one test run."""

import functools
import ssl
import subprocess

from . import jdks
from .paths import scratch_dir

STORE_PASSWORD = "scenario"


@functools.cache
def authority():
    """One for all the tests of a process."""
    return Authority()


class Authority:
    def __init__(self, name="authority", parent=None):
        self.folder = scratch_dir()
        signer = ("-CA", parent.certificate, "-CAkey", parent._key) if parent else ()
        self.certificate, self._key = self._make(name, "-addext", "keyUsage=critical,keyCertSign", *signer)

    def _make(self, name, *options):
        certificate, key = self.folder / f"{name}.pem", self.folder / f"{name}.key"
        command = ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                   "-days", "2", "-subj", f"/CN={name}", "-out", certificate, "-keyout", key, *options]
        subprocess.run(command, check=True, capture_output=True, timeout=60)
        return certificate, key

    def issue(self, name, host="IP:127.0.0.1"):
        """The files of a certificate for that host with this common name, and of its key."""
        return self._make(name, "-CA", self.certificate, "-CAkey", self._key,
                          "-addext", f"subjectAltName={host}", "-addext", "basicConstraints=CA:FALSE")

    def context(self):
        return ssl.create_default_context(cafile=self.certificate)

    @functools.cached_property
    def jvm_options(self):
        """What makes a JVM trust this authority."""
        store = self.folder / "trust.p12"
        # Every later JDK accepts what the oldest one writes.
        jdks.all_jdks()[0].run("keytool", "-importcert", "-noprompt", "-file", self.certificate, "-keystore", store,
                               "-storetype", "PKCS12", "-storepass", STORE_PASSWORD)
        return [f"-Djavax.net.ssl.trustStore={store}", f"-Djavax.net.ssl.trustStorePassword={STORE_PASSWORD}"]
