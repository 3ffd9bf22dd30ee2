"""Behind a proxy that swaps in other code, a client with --trust runs none of it. One without --trust runs it all."""

import re
import shutil

from support import jdks
from support.classfile import classes
from support.clients import LAUNCHER, LAZY, RUN, ShopScenario, by, chosen
from support.proxy import rewrite, spoil, status
from support.publishing import sha256
from support.signing import offer, pair, signatures_of, signed_by_openssl
from support.training import SubjectScenario, archiving_jdks

TRUE_MARK, FALSE_MARK = "the-true-code", "the-fake-code"


@by(RUN, LAUNCHER, LAZY)
class Snapshots(ShopScenario):
    def setUp(self):
        super().setUp()
        self.key = pair("release")
        self.trust = "--trust", self.key.public
        self.listed = "--startup", self.site.write("startup.txt", "Errand.class\nshop/Cart.class\nlib/Util.class\n")
        self.true = self.release(TRUE_MARK, "--sign", self.key.private, *self.listed)

    def publish_elsewhere(self, *flags):
        """Publishes other code in the namespace lab."""
        self.site.jar("shop.jar", classes(FALSE_MARK, "shop.Cart"))
        return self.publish(*flags, *self.listed, *self.SOURCES, to="lab")

    def assertSwapFails(self, false, covers):
        """covers has, for each cause of a refusal, the signatures that the proxy offers."""
        false_jar = sha256((self.site.folder / "shop.jar").read_bytes())
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major):
                self.proxy.reroute, self.proxy.plan = str, None
                warm, cold = self.new_cache(), self.new_cache()
                self.assertRuns(self.errands(*self.trust, jdk=jdk, cache=warm), TRUE_MARK)

                self.proxy.reroute = lambda path: path.replace("/ns/shop", "/ns/lab")
                self.proxy.take()
                for number, (cause, signatures) in enumerate(covers.items()):
                    self.proxy.plan = spoil(signatures=offer(*signatures))
                    self.assertFailsInOneLine(self.errands(*self.trust, jdk=jdk, cache=(warm, cold)[number % 2]),
                                              f"refusing snapshot {false[:12]} of namespace shop: .*{cause}")
                self.assertEqual([each.path for each in self.proxy.take() if false_jar in each.path], [])

                self.assertRuns(self.errands(jdk=jdk, cache=warm), FALSE_MARK)
                # Now the cache holds all of it.
                self.assertFailsInOneLine(self.errands(*self.trust, jdk=jdk, cache=warm), f"refusing .*{false[:12]}")

    def test_another_namespaces_snapshot_that_the_same_key_signed(self):
        false = self.publish_elsewhere("--sign", self.key.private)
        [signature] = signatures_of(self.server, false, "lab")
        self.assertSwapFails(false, {"namespace": [signature], "is false": [{**signature, "namespace": "shop"}]})

    def test_a_snapshot_that_the_key_never_signed(self):
        false = self.publish_elsewhere()
        [signature] = signatures_of(self.server, self.true)
        self.assertSwapFails(false, {"not signed": [signature], "is false": [{**signature, "snapshot": false}],
                                     "not trusted": [signed_by_openssl(pair("proxy"), "shop", false)]})

    def test_other_bytes_under_the_signed_id(self):
        """A signature covers only the id. The digests that lead from there to the code are always checked."""
        false = self.publish_elsewhere()
        description = self.server.get(f"/ns/lab@{false}/_snapshot").body
        self.proxy.plan = spoil(snapshot=rewrite(lambda body: description))
        self.assertFails(self.errands(*self.trust, "--retries", "0"), "digest is not the snapshot's id")

        self.proxy.reroute = lambda path: re.sub(r"/ns/shop[^/]*/_packs", "/ns/lab/_packs", path)
        self.proxy.plan = spoil(jars=rewrite(lambda body: body.replace(TRUE_MARK.encode(), FALSE_MARK.encode())))
        self.assertFails(self.errands(*self.trust, "--retries", "0"), "shop.jar.*sha-?256")


def stored_frame(content, block_size=128 * 1024):
    """A zstd frame whose blocks are not compressed."""
    parts = [b"\x28\xb5\x2f\xfd\xe0" + len(content).to_bytes(8, "little")]
    for at in range(0, len(content), block_size):
        block = content[at:at + block_size]
        parts += [(len(block) << 3 | (at + block_size >= len(content))).to_bytes(3, "little"), block]
    return b"".join(parts)


class Archives(SubjectScenario):
    """The false archive is the true one with a class's constant changed, which no JVM notices."""

    def setUp(self):
        super().setUp()
        self.key = pair("release")
        self.trust = "--trust", self.key.public
        self.snapshot = self.release(TRUE_MARK, "--sign", self.key.private)

    def forge(self, jdk):
        self.proxy.plan = None
        shutil.rmtree(self.cache, ignore_errors=True)
        self.trained("--sign", self.key.private, self.url(), jdk=jdk)
        self.assertArchived(self.watch(*self.trust, self.address, jdk=jdk), TRUE_MARK)
        [true] = self.cached_archives()
        return true.name, stored_frame(true.read_bytes().replace(TRUE_MARK.encode(), FALSE_MARK.encode()))

    def swap_in(self, name, blob, is_listed=True, **faults):
        def list_it(exchange):
            exchange.reply.headers.replace_header("Classd-Archives", f"{name};sha256={sha256(blob)};size={len(blob)}")
            exchange.send(exchange.reply.body)

        def send_it(exchange):
            exchange.reply.status = 200
            exchange.send(blob)
        self.proxy.plan = spoil(snapshot=list_it if is_listed else None, blobs=send_it, **faults)

    def assertLeftOut(self, cause, jdk):
        done = self.watch(*self.trust, "--archive", "always", self.address, jdk=jdk)
        self.assertStarts(done, TRUE_MARK)
        self.assertRegex(done.messages, f"(leaving out the|no) archive.*({cause})")
        self.assertNotIn("lib.Util", self.shared)

    def test_another_archive(self):
        for jdk in archiving_jdks():
            with self.subTest(jdk=jdk.major):
                name, blob = self.forge(jdk)
                self.swap_in(name, blob)
                self.assertLeftOut("for another archive", jdk)

                shutil.rmtree(self.cache)
                self.swap_in(name, blob, is_listed=False)
                self.assertLeftOut("longer than the server said", jdk)

                relabelled = [{**each, "archive": {"name": name, "sha256": sha256(blob)}} if "archive" in each else each
                              for each in signatures_of(self.server, self.snapshot)]
                self.swap_in(name, blob, signatures=offer(*relabelled))
                self.assertLeftOut("is false", jdk)

                self.assertArchived(self.watch("--archive", "always", self.address, jdk=jdk), FALSE_MARK)
                self.assertLeftOut("is false", jdk)  # Now the cache holds it.

                # The launcher has no use for an archive, nor has Java 8.
                self.proxy.take()
                others = [(way, jdk) for way in chosen(LAUNCHER)]
                others += [(way, old) for way in chosen(RUN, LAUNCHER) for old in jdks.all_jdks() if old.major == 8]
                for way, other in others:
                    done = self.launch(*self.trust, self.address, way=way, jdk=other)
                    self.assertEqual((done.status, done.lines[:1]), (0, [TRUE_MARK]), done.stderr)
                self.assertEqual(self.fetched("blobs"), [])

                self.proxy.plan = spoil(snapshot=status(503))
                self.assertLeftOut("is false|for another archive", jdk)
