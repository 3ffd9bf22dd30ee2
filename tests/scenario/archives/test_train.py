"""classd train: what it makes, what it refuses, and what it keeps out of an archive."""

import os
import shutil
import signal
from pathlib import Path

from start.cases.case import agent
from support import jdks
from support.archives import zstd_frame
from support.classfile import classes, marked_class
from support.preload import preloading
from support.publishing import ADMIN, audit_lines, token_entry
from support.training import SubjectScenario, on_each_jdk, program_jar


@on_each_jdk
class Training(SubjectScenario):
    def assertLeavesNoWork(self):
        self.assertEqual(list(self.cache.glob("v1/trees/*/*/classd-store-*")), [])

    def test_it_runs_the_application_once_and_attaches_the_best_kind(self):
        snapshot = self.release()
        done = self.trained(self.url(), "token", options=["-Dpassword=open-sesame"])
        self.assertEqual(done.lines, ["null", "v1"])
        archive, = self.archives()
        self.assertRegex(archive["name"], rf"^v1-{self.jdk.major}\b.*\.{'aot' if self.jdk.major >= 25 else 'jsa'}$")
        self.assertMentions(done.messages, archive["name"], snapshot[:12], self.cache)
        self.assertEqual({key: audit_lines(self.server)[-1][key] for key in ("action", "snapshot", "sha256")},
                         {"action": "attach", "snapshot": snapshot, "sha256": archive["sha256"]})
        self.assertEqual(self.shop.history(), [snapshot])
        self.assertLeavesNoWork()

        self.assertArchived(self.watch(self.address))
        content = self.cached_archives()[0].read_bytes()
        self.assertLess(archive["size"], len(content) / 3)
        for secret in b"open-sesame", ADMIN.encode():
            self.assertNotIn(secret, content)

    def test_for_ends_a_server(self):
        self.release()
        self.assertEqual(self.trained("--for", "5", self.url(), "serve").lines[0], "serving")
        self.assertStarts(self.watch(self.address))
        self.assertIn("Subject", self.shared)

    def test_a_run_that_fails_attaches_nothing(self):
        self.release()
        done = self.train("--for", "100", self.url(), "fail", jdk=self.jdk)
        self.assertEqual(done.status, 1)
        self.assertMentions(done.messages, "run failed", "status 3")
        self.assertEqual(self.archives(), [])
        self.assertLeavesNoWork()

    def test_an_interruption_ends_the_jvm_and_attaches_nothing_whatever_threads_a_library_has(self):
        self.release()
        training = self.spawn_training(self.url(), "serve", jdk=self.jdk,
                                       env=preloading("idle_thread", self.site.folder))
        self.assertEqual(training.read_line(), "serving")
        pid = training.process.pid
        jvm = Path(f"/proc/{pid}/task/{pid}/children").read_text().strip()
        idle_thread, = (int(task.name) for task in Path(f"/proc/{pid}/task").iterdir()
                        if (task / "comm").read_text() == "idle\n")
        os.kill(idle_thread, signal.SIGTERM)  # A signal for the whole process, which this thread is offered first.
        done = training.finish()
        self.assertEqual((done.status, Path("/proc", jvm).exists()), (1, False))
        self.assertMentions(done.messages, "interrupted")
        self.assertEqual(self.archives(), [])
        self.assertLeavesNoWork()

    def test_a_startup_list_spares_every_line_of_the_application(self):
        self.site.write("startup.txt", "Subject.class\nlib/Util.class\nnot a class\nodd name.class\nabsent/A.class\n")
        self.site.write("agent.jar", agent({"start/spy/Agent.class": b"would stop the JVM"}))
        self.release("v1", "--startup", "startup.txt")
        self.assertEqual(self.trained("--from-list", self.url(), options=["-javaagent:agent.jar"]).lines, [])
        self.assertFalse((self.site.folder / "ran").exists())
        self.assertArchived(self.watch(self.address))

    def test_a_jar_whose_url_would_change_stays_out(self):
        self.release(library="café=1.jar")
        plain = self.launch(self.address, jdk=self.jdk)
        self.assertMentions(self.trained(self.url()).messages, "café=1.jar", "only the JDK's classes")
        self.assertEqual(self.watch(self.address).lines, plain.lines)
        self.assertEqual((len(self.cached_archives()), "lib.Util" in self.shared), (1, False))

    def test_it_warns_of_a_space_in_a_path_where_that_can_cost_time(self):
        self.release()
        said = self.trained(self.url(), cache="my cache").messages
        self.assertMentions(said, f"--cache {self.site.folder / 'my cache'}")
        self.assertStarts(self.watch(self.address, cache="my cache"))
        self.assertEqual("has a space" in said, self.jdk.major < 21)
        if self.jdk.major >= 21:
            self.assertIn("lib.Util", self.shared)

    def test_training_with_an_agent_serves_starts_with_and_without_it(self):
        self.release()
        self.site.write("agent.jar", agent())
        self.trained(self.url(), options=["-javaagent:agent.jar"])
        self.assertArchived(self.watch(self.address, options=["-javaagent:agent.jar"]))
        self.assertArchived(self.watch(self.address))

    def test_an_agent_is_shown_the_classes_that_the_jdk_generates(self):
        self.release()
        options = [f"-javaagent:{self.site.write('agent.jar', agent())}"]
        self.trained(self.url(), "bind", options=options)
        self.assertPrints(self.watch(self.address, "bind", options=options), "v1")
        self.assertIn("lib.Util", self.shared)


@on_each_jdk
class VersionedClasses(SubjectScenario):
    """Before Java 25, a JVM that shows one to an agent crashes, or shows the base version."""

    def train_and_start(self, entries):
        self.site.write("subject.jar", program_jar("Subject"))
        self.site.jar("lib.jar", entries, {"Multi-Release": "true"})
        self.publish("subject.jar", "lib.jar")
        options = [f"-javaagent:{self.site.write('agent.jar', agent())}"]
        said = self.trained(self.url(), options=options).messages
        self.assertStarts(self.watch(self.address, options=options))
        self.assertEqual(len(self.cached_archives()), 1)
        return said

    def test_they_alone_stay_out(self):
        for base in {}, classes("base", "lib.Util"):
            self.train_and_start({**base, "META-INF/versions/9/lib/Util.class": marked_class("lib.Util", "v1")})
            self.assertEqual(("Subject" in self.shared, "lib.Util" in self.shared), (True, self.jdk.major >= 25))
            shutil.rmtree(self.cache)

    def test_a_version_for_a_later_java_costs_nothing(self):
        self.train_and_start({**classes("v1", "lib.Util"),
                              "META-INF/versions/99/lib/Util.class": marked_class("lib.Util", "later")})
        self.assertIn("lib.Util", self.shared)

    def test_one_that_another_class_needs_keeps_the_application_out(self):
        said = self.train_and_start({"lib/Util.class": marked_class("lib.Util", "v1", parent="lib.Base"),
                                     "META-INF/versions/9/lib/Base.class": marked_class("lib.Base", "nine")})
        is_old = self.jdk.major < 25
        self.assertEqual(("need lib/Base" in said, "lib.Base" in self.shared), (is_old, not is_old))


@on_each_jdk
class SecurityManagers(SubjectScenario):
    """Under one, a JVM cannot load the first archived class of a further jar."""

    @classmethod
    def suits(cls, jdk):
        """Later JDKs need an option to allow one."""
        return jdk.major <= 17

    def test_one_that_the_training_did_not_reach(self):
        self.release(program=("Subject", "Guard"))
        self.assertMentions(self.trained(self.url()).messages, "Guard can install a security manager")
        self.assertPrints(self.watch(self.address, "guard"), "v1")
        self.assertEqual(len(self.cached_archives()), 1)

    def test_one_that_only_the_run_shows(self):
        self.release()
        self.assertMentions(self.trained(self.url(), "guard-unseen").messages, "installed a security manager")
        self.assertPrints(self.watch(self.address, "guard-unseen"), "v1")

    def test_one_that_nothing_leads_to_costs_nothing(self):
        self.site.write("subject.jar", program_jar("Subject"))
        self.site.jar("lib.jar", classes("v1", "lib.Util"))
        self.site.write("unused.jar", program_jar("Guard").replace(b"Guard.class", b"Other.class"))
        self.publish("subject.jar", "lib.jar", "unused.jar")
        self.trained(self.url(), "policy")
        self.assertArchived(self.watch(self.address))


class Refusals(SubjectScenario):
    def assertRefused(self, done, cause, status=1):
        self.assertEqual((done.status, done.output), (status, b""), done.stderr)
        self.assertRegex(done.messages, cause)
        self.assertFalse((self.site.folder / "ran").exists())

    def test_it_needs_a_token_that_may_publish_there(self):
        self.release()
        tokens = [token_entry("reader", "reads", read=["shop"]), token_entry("bank", "banks", publish=["bank"])]
        self.restart("--config", self.site.config({}, tokens=tokens))
        for token in None, "reads", "banks":
            with self.subTest(token):
                self.assertRefused(self.train(self.url(), env={"CLASSD_TOKEN": token}), "may publish to shop")
        self.assertRefused(self.train(self.url(), env={"CLASSD_TOKEN": "unknown"}), "401")

    def test_what_cannot_give_an_archive_says_why(self):
        self.release()
        self.assertRefused(self.train("--from-list", self.url()), "no start-up list")
        self.assertRefused(self.train(self.url(), options=["-Xshare:off"]), "-Xshare rules archives out")
        self.assertRefused(self.train(self.url(), cache=self.site.folder / "naïve"), "cache's path")
        self.assertRefused(self.train(self.url(), cache="/proc/cache"), "fits only the cache")
        self.assertRefused(self.train(self.url("bank")), "no namespace named bank")
        for jdk in jdks.all_jdks():
            if jdk.major == 8:
                self.assertRefused(self.train(self.url(), jdk=jdk), "need Java 11")
        without_data = self.site.serve("subject.jar", env={"CLASSD_ADMIN_TOKEN": ADMIN})
        self.assertRefused(self.train(f"{without_data.url}/ns/default"), "no data folder")

    def test_at_the_limit_it_runs_only_to_replace_an_archive(self):
        snapshot = self.release()
        for number in range(15):
            path = f"/snapshots/{snapshot}/archives/{number}.jsa"
            self.assertEqual(self.shop.request("PUT", path, zstd_frame(b"another JDK's")).status, 200)
        for _ in "the last place", "its replacement":
            self.trained(self.url())
            (self.site.folder / "ran").unlink()
        self.assertRefused(self.train(self.url(), cache=self.site.folder / "other"), "limit of 16 archives.*--remove")
        self.assertEqual(len(self.archives()), 16)

    def test_wrong_use(self):
        for words, cause in {(): "URL is needed", ("--for", "soon", self.url()): "--for needs",
                             ("--for", "0", self.url()): "--for needs",
                             ("--from-list", self.url(), "serve"): "nothing runs",
                             ("--remove", "--for", "1", self.url()): "nothing runs",
                             ("--remove", "--from-list", self.url()): "--remove none"}.items():
            with self.subTest(words):
                self.assertRefused(self.train(*words), cause, status=2)
        self.assertRefused(self.launch("--archive", "yes", self.url()), "auto, always or never", status=2)
