"""Which archive classd run takes, and that it starts the same without one."""

import shutil
import time

from start.cases.case import agent
from support.archives import zstd_frame
from support.clients import RUN_ARGFILE, noise
from support.proxy import LINK_FAULTS, flipped, relay, spoil, status
from support.training import DEBUGGER, SubjectScenario, archiving_jdks, on_each_jdk


class Trained(SubjectScenario):
    """The cache is empty again, as on another machine."""

    def setUp(self):
        super().setUp()
        self.snapshot = self.release()
        self.trained(self.url())
        shutil.rmtree(self.cache)

    def kinds(self):
        """Without the HEAD that tells the fleet of an archive, which may arrive at any time."""
        return sorted(exchange.kind for exchange in self.proxy.take() if exchange.method == "GET")


@on_each_jdk
class Fit(Trained):
    def test_cold_warm_and_offline(self):
        self.assertArchived(self.watch(self.address))
        self.assertEqual(self.kinds(), ["blobs", "jars", "jars", "snapshot"])
        self.assertArchived(self.watch(self.address))
        self.assertEqual(self.kinds(), ["snapshot"])
        self.assertEqual(self.launch(self.address, jdk=self.jdk).stderr, "")
        self.proxy.go_down()
        self.assertArchived(self.watch(self.address))

    def test_tuning_leaves_it_fit(self):
        for options in (["-Xmx31g", "-Xss2m", "-Dcolour=red", "-ea", "-XX:+ExitOnOutOfMemoryError"],
                        ["-XX:-UseSerialGC", "-XX:+UseG1GC"], ["-Xmx40g", "-Xmx64m"],
                        ["-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0"],
                        ["-XX:-UseSerialGC", "-XX:+UseParallelGC", "-Djava.security.manager=disallow"]):
            with self.subTest(options):
                self.assertArchived(self.watch(self.address, options=options))

    def test_options_that_rule_it_out_count_wherever_they_are_given(self):
        self.site.write("options.txt", "-Xshare:auto")
        for option, cause in {"-Xshare:off": "-Xshare", "-Xshare:auto": "-Xshare", DEBUGGER: "-agentlib",
                              "-XX:SharedArchiveFile=absent.jsa": "-XX:Shared", "@options.txt": "@",
                              "-Djdk.util.jar.version=9": "-Djdk.util.jar", "-Xmx32g": "other options",
                              "--add-opens=java.base/java.lang=ALL-UNNAMED": "other options"}.items():
            with self.subTest(option):
                done = self.watch(self.address, options=[option])
                if self.jdk.major >= 25 and "absent" in option:
                    done = done._replace(output=b"\n".join(done.output.splitlines()[-2:]))  # The JVM's own complaint.
                self.assertUnarchived(done, cause)
        for variable in "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS":
            with self.subTest(variable):
                self.assertUnarchived(self.watch(self.address, env={variable: "-Da='b c' \"-Xshare:auto\""}), "-Xshare")
                self.assertArchived(self.watch(self.address, env={variable: "-Da='b -Xshare:auto'"}))

    def test_the_same_options_give_an_archive_of_their_own(self):
        for options in (["-XX:-UseSerialGC", "-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC"], ["-Xmx33g"],
                        ["--add-modules", "java.sql", "--add-opens=java.base/java.lang=ALL-UNNAMED"]):
            with self.subTest(options):
                if self.jdk.major < 15 and "--add-modules" not in options:
                    continue  # It shares no classes without compressed references.
                self.trained(self.url(), options=options)
                self.assertArchived(self.watch(self.address, options=options))
        self.assertArchived(self.watch(self.address))

    def test_a_share_of_much_memory_is_a_large_heap(self):
        if self.jdk.major < 15:
            self.skipTest("it shares no classes without compressed references")
        large = ["-XX:MaxRAM=64g", "-XX:MaxRAMPercentage=75", "-Xms32m"]
        self.assertArchived(self.watch(self.address, options=[*large, "-XX:MaxRAMPercentage=40"]))
        self.assertUnarchived(self.watch(self.address, options=large), "other options")
        self.trained(self.url(), options=large)
        for options in large, ["-Xmx33g"]:
            self.assertArchived(self.watch(self.address, options=options))

    def test_it_unlocks_no_option_of_the_user(self):
        done = self.launch(self.address, jdk=self.jdk, options=["-XX:+DebugNonSafepoints"])
        self.assertEqual((done.status, len(self.cached_archives())), (1, 1))
        self.assertIn("UnlockDiagnosticVMOptions", done.stderr)

    def test_an_agent_gets_shared_classes_but_no_aot_cache(self):
        self.site.write("agent.jar", agent())
        done = self.watch(self.address, options=["-javaagent:agent.jar"])
        if self.jdk.major >= 25:
            self.assertUnarchived(done, "only an AOT cache")
        else:
            self.assertArchived(done)

    def test_another_jdk_cache_or_main_class(self):
        self.assertUnarchived(self.watch(self.address, cache=self.new_cache()), "another --cache")
        self.assertUnarchived(self.watch("--main", "Subject", self.address), "--main")
        for jdk in set(archiving_jdks()) - {self.jdk}:
            self.assertUnarchived(self.watch(self.address, jdk=jdk), "another build of the JDK")
        self.assertNotIn("blobs", self.kinds())

    def test_one_that_the_jvm_refuses_leaves_no_word(self):
        name = self.archives()[0]["name"]
        self.shop.call("PUT", f"/snapshots/{self.snapshot}/archives/{name}", zstd_frame(noise(100_000)))
        for options in [], ["-Xlog:all=warning"], ["-Xlog:gc:file=cds.log"]:
            done = self.launch(self.address, jdk=self.jdk, options=options)
            self.assertStarts(done)
            self.assertEqual((done.stderr, self.cached_archives()[0].read_bytes()), ("", noise(100_000)))
        asked = self.launch(self.address, jdk=self.jdk, options=["-Xlog:aot" if self.jdk.major >= 25 else "-Xlog:cds"])
        self.assertRegex(asked.output.decode(), r"\]\[(cds|aot)")


class Fetching(Trained):
    def test_damage_on_the_way_costs_one_try_and_leaves_nothing(self):
        for name, (fault, _) in {**LINK_FAULTS, "404": (status(404), "")}.items():
            with self.subTest(name):
                self.proxy.plan = spoil(blobs=fault)
                self.assertUnarchived(self.watch("--timeout", "2", self.address), "cannot fetch")
                self.assertEqual(self.kinds().count("blobs"), 1)
                self.assertEqual(list(self.cache.glob("v1/trees/*/*/archives/*")), [])

    def test_damage_in_the_cache_is_mended_or_else_left_unused(self):
        self.watch(self.address)
        archive, = self.cached_archives()
        whole = archive.read_bytes()
        for damaged in flipped(whole, 0.3), whole[:-4096], b"":
            archive.write_bytes(damaged)
            self.assertArchived(self.watch(self.address))
            self.assertTrue(archive.read_bytes() == whole)
        archive.write_bytes(flipped(whole, 0.3))
        self.proxy.go_down()
        self.assertUnarchived(self.watch(self.address), "the cache has none")

    def test_a_frame_that_is_cut_short_is_not_used(self):
        name = self.archives()[0]["name"]
        self.shop.call("PUT", f"/snapshots/{self.snapshot}/archives/{name}", zstd_frame(noise(1000))[:500])
        self.assertUnarchived(self.watch(self.address), "cut short")

    def test_a_removed_archive_does_not_come_back_offline(self):
        self.assertArchived(self.watch(self.address))
        self.assertMentions(self.trained("--remove", self.url()).messages, "removed 1 archive from", self.snapshot[:12])
        self.assertUnarchived(self.watch(self.address), "the snapshot has none")
        self.proxy.go_down()
        self.assertUnarchived(self.watch(self.address), "the cache has none")

    def test_an_archive_follows_its_snapshot(self):
        self.classd("pin", self.url(), "stable")
        self.release("v2")
        self.assertUnarchived(self.watch(self.address), "the snapshot has none", "v2")
        self.assertArchived(self.watch(f"{self.address}@stable"))
        self.classd("rollback", self.url())
        self.assertArchived(self.watch(self.address))

    def test_an_id_or_an_argfile_takes_one_only_when_asked(self):
        by_id = f"{self.address}@{self.snapshot}"
        self.assertUnarchived(self.watch(by_id), "names an id")
        self.assertUnarchived(self.watch(self.address, way=RUN_ARGFILE), "another java")
        self.assertUnarchived(self.watch("--archive", "never", self.address), "never")
        self.assertNotIn("blobs", self.kinds())
        self.assertArchived(self.watch("--archive", "always", by_id))
        self.assertArchived(self.watch("--archive", "always", self.address, way=RUN_ARGFILE))

    def test_on_a_slow_link_it_waits_for_the_second_start(self):
        def crawl(exchange):
            body = exchange.reply.body
            exchange.send_head(len(body))
            for start in range(0, len(body), 32768):
                exchange.client.sendall(body[start:start + 32768])
                time.sleep(0.03)

        self.release("v2", entries={"filling": noise(2_000_000)})
        self.trained(self.url())
        shutil.rmtree(self.cache)
        self.proxy.plan = spoil(jars=crawl, blobs=relay)
        self.assertUnarchived(self.watch(self.address), "under 200 Mbit/s", "v2")
        self.assertNotIn("blobs", self.kinds())
        self.assertArchived(self.watch(self.address), "v2")
        shutil.rmtree(self.cache)
        self.assertArchived(self.watch("--archive", "always", self.address), "v2")

    def test_a_crowd_on_one_cache(self):
        crowd = [self.spawn(self.address) for _ in range(6)]
        for process in crowd:
            self.assertStarts(process.finish())
        self.assertArchived(self.watch(self.address))
        self.assertEqual(len(self.cached_archives()), 1)
