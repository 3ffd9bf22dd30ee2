"""Each limit lets through what is within it, and refuses what is past it by name."""

import os

from support.archives import MANIFEST, Entry, archive, crowded_archive, jar, manifest
from support.case import Scenario

MIB = 1 << 20
GIB = 1 << 30


def chain(length):
    """Loaders one below another, under app."""
    return {f"l{level}": {"parent": f"l{level - 1}" if level else "app"} for level in range(length)}


class Limits(Scenario):
    def assertRefused(self, args, limit, *words):
        """The start fails with a message that holds the words and the limit, however it groups the digits."""
        message = self.refusal(*args)
        self.assertMentions(message, *words)
        self.assertRegex(message.replace(",", ""), limit)

    def test_an_archive_past_4_gib_is_refused(self):
        os.truncate(self.site.jar("huge.jar", {}), 4 * GIB + 1)
        self.assertRefused(["huge.jar"], "4 GiB|4294967296", "huge.jar")

    def test_an_archive_past_a_million_entries_is_refused(self):
        self.assertRefused([self.site.write("crowded.jar", crowded_archive(1_000_001))], "1000000", "crowded.jar")

    def test_an_entry_that_claims_more_than_2_gib_is_refused(self):
        self.site.jar("bomb.jar", [Entry("zeros", "0", size=2 * GIB + 1)])
        self.assertRefused(["bomb.jar"], "2 GiB|2147483648", "bomb.jar", "zeros")

    def test_an_archive_that_claims_more_than_16_gib_is_refused(self):
        self.site.jar("bomb.jar", [Entry(str(number), "0", size=GIB) for number in range(17)])
        self.assertRefused(["bomb.jar"], "16 GiB|17179869184", "bomb.jar")

    def test_a_manifest_may_be_large_but_not_past_16_mib(self):
        def signed(sections):
            section = b"Name: com/acme/Cart.class\r\nSHA1-Digest: " + b"A" * 28 + b"\r\n\r\n"
            return archive({MANIFEST: manifest({}) + section * sections})

        self.assertEqual(self.site.serve(self.site.write("large.jar", signed(30_000))).source_names(), ["large.jar"])
        self.assertRefused([self.site.write("huge.jar", signed(300_000))], "16 MiB|16777216", "huge.jar")

    def test_a_directory_may_be_deep_but_not_past_128_levels(self):
        self.site.write("deep/" + "d/" * 127 + "a.txt", "a")
        self.assertServes(self.site.serve("deep").get("/ns/default/app/" + "d/" * 127 + "a.txt"), "a")
        self.site.write("deep/" + "d/" * 129 + "a.txt", "a")
        self.assertRefused(["deep"], "128", "deep")

    def test_only_one_level_of_nested_jars_is_opened(self):
        innermost = jar({"innermost.txt": "innermost"})
        self.site.jar("shop.war", {"WEB-INF/lib/inner.jar": jar({"BOOT-INF/lib/innermost.jar": innermost})})
        server = self.site.serve("shop.war")
        self.assertServes(server.get("/ns/default/app/BOOT-INF/lib/innermost.jar"), innermost)
        self.assertMisses(server.get("/ns/default/app/innermost.txt"))

    def test_a_namespace_holds_1024_loaders_and_no_more(self):
        loaders = {f"l{number}": {} for number in range(1021)}
        self.assertEqual(len(self.site.serve_loaders(**loaders).loaders()), 1024)
        self.assertRefused(["--config", self.site.config({"shop": {**loaders, "last": {}}})], "1024", "shop")

    def test_loaders_go_64_levels_deep_and_no_deeper(self):
        self.site.jar("boot.jar", {"a.txt": "a"})
        server = self.site.serve_loaders(bootstrap={"path": ["boot.jar"]}, **chain(61))
        self.assertServes(server.get("/ns/default/l60/a.txt"), "a")
        self.assertRefused(["--config", self.site.config({"shop": chain(62)})], r"\b64\b", "l61")

    def test_a_snapshot_past_20000_sources_is_refused(self):
        for number in range(200):
            self.site.jar(f"lib/{number}.jar", {"number": str(number)})
        loaders = {f"l{number}": {"path": ["lib/*"]} for number in range(101)}
        self.assertRefused(["--config", self.site.config({"shop": loaders})], "20000", "shop")

    def test_a_name_may_have_4096_bytes_and_a_longer_request_is_refused(self):
        server = self.site.serve(self.site.jar("long.jar", {"n" * 4096: "long"}))
        self.assertServes(server.get("/ns/default/app/" + "n" * 4096), "long")
        for length in (4097, 60_000):
            with self.subTest(length), server.connect() as client:
                self.assertIn(client.request("GET", "/ns/default/app/" + "n" * length).status, (400, 414))
