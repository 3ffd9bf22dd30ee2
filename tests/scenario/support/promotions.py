"""A version with a start-up list and an archive, on a server from which it can be promoted."""

from .archives import STORED, Entry, jar, zstd_frame
from .clients import noise
from .publishing import ADMIN, Publisher, bearer, sha256

ARCHIVE = "jdk-17.jsa"


class Source:
    """For a StoreScenario. Its own server is the target, and self.source is another, with the same token."""

    def start_source(self, *args):
        self.source = self.site.serve("--data", "source-data", *args, env={"CLASSD_ADMIN_TOKEN": ADMIN})

    def from_url(self, path="shop"):
        return f"{self.source.url}/ns/{path}"

    def build(self, mark, *flags, to="shop"):
        """Publishes to the source. Returns the id, and the bytes of everything that it is made of."""
        parts = {"shop.jar": jar([("version.txt", mark), Entry("noise", noise(100_000, mark), STORED)]),
                 "lib.jar": jar({"lib.txt": "lib"}), "startup.txt": b"lib.txt\nversion.txt\n"}
        for name, data in parts.items():
            self.site.write(name, data)
        snapshot = self.classd("publish", self.from_url(to), "shop.jar", "lib.jar", "--startup", "startup.txt", *flags)
        archive = zstd_frame(noise(50_000, f"archive of {mark}"))
        Publisher(self.source, to.split("@")[0]).call("PUT", f"/snapshots/{snapshot}/archives/{ARCHIVE}", archive)
        return snapshot, (parts["shop.jar"], parts["lib.jar"], archive)

    def assertComplete(self, path, snapshot, parts):
        """The target serves all that the source does."""
        def get(server, rest):
            return server.get(f"/ns/{rest}", bearer(ADMIN))

        reply = get(self.server, f"{path}/_snapshot")
        self.assertEqual(sha256(reply.body), snapshot)
        self.assertMentions(reply.headers["Classd-Archives"], ARCHIVE, sha256(parts[-1]))
        for data in parts:
            self.assertServes(get(self.server, f"{path}/_blobs/{sha256(data)}"), data)
        self.assertServes(get(self.server, f"{path}/_packs/app"), get(self.source, f"shop@{snapshot}/_packs/app").body)
