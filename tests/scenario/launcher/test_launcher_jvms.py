"""The JVMs of a start: the application's own, the helper that fetches for it, and the child that takes options."""

import fcntl
import os
import signal
from pathlib import Path

from start.cases.case import AGENT, agent, app
from support import jdks
from support.classfile import classes
from support.launcher import LauncherScenario
from support.paths import launcher_jar
from support.proxy import spoil, stall
from support.server import wait_until


def children_of(pid):
    """Zombies too."""
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        try:
            if f"\nPPid:\t{pid}\n" in status.read_text():
                found.append(int(status.parent.name))
        except (FileNotFoundError, ProcessLookupError):
            pass
    return found


def is_running(pid):
    try:
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


class JvmScenario(LauncherScenario):
    def setUp(self):
        super().setUp()
        self.programs()
        self.site.jar("shop.jar", classes("v1", "shop.Cart", "shop.Late"))

    def assertIsLocked(self):
        [hold] = self.cache.glob("v1/trees/*/hold")
        with hold.open("r+") as file, self.assertRaises(BlockingIOError):
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


class Helper(JvmScenario):
    def test_it_goes_soon_and_the_tree_is_locked_before_and_after(self):
        self.publish("programs.jar", "shop.jar")
        for jdk in jdks.all_jdks():
            with self.subTest(jdk=jdk.major):
                running = self.spawn(self.address, "mark=shop.Cart", "wait", "mark=shop.Late", jdk=jdk)
                self.assertEqual(running.read_line(), "v1")
                self.assertIsLocked()
                wait_until(lambda: not children_of(running.process.pid), "the helper to go")
                self.assertIsLocked()
                self.assertEqual(running.finish(), (0, b"v1\n", ""))

    def test_the_lock_outlasts_the_main_thread(self):
        self.publish(self.site.write("app.jar", app()))
        jdk = jdks.newest()
        idle_thread = "java.util.concurrent.Executors.newCachedThreadPool().submit(new Thread()).get()"
        running = self.spawn(self.address, idle_thread, jdk=jdk)
        self.assertEqual(running.read_line(), "null")
        wait_until(lambda: not children_of(running.process.pid), "the helper to go")
        for _ in range(2):
            jdk.run("jcmd", running.process.pid, "GC.run")
        self.assertIsLocked()

    def test_it_ends_when_the_launcher_is_killed_and_the_launcher_says_when_it_is(self):
        self.publish("programs.jar", "shop.jar")
        self.proxy.plan = spoil(jars=stall(0.5))
        for victim in ("launcher", "helper"):
            self.proxy.take()
            running = self.spawn("--timeout", "600", self.address)
            wait_until(lambda: self.proxy.count("jars"), "a download to begin")
            [helper] = children_of(running.process.pid)
            self.assertNotIn(self.address, Path(f"/proc/{helper}/cmdline").read_text())
            os.kill(helper if victim == "helper" else running.process.pid, signal.SIGKILL)
            wait_until(lambda: not is_running(helper), "the helper to end")
        self.assertFailsLoudly(running.finish(), "ended without an answer")

    def test_the_variables_options_reach_the_application_once_and_the_helper_not_at_all(self):
        self.site.write("app.jar", app())
        self.site.write("my agent.jar", agent())
        env = {"JAVA_TOOL_OPTIONS": '"-javaagent:my agent.jar" -Dcolour=red'}
        for jvms, flags in ((1, []), (2, ["--jvm-option", "-ea"])):
            self.publish(*flags, "app.jar")
            done = self.launch(self.address, f"{AGENT}.STARTS", "System.getProperty('colour')", env=env)
            self.assertPrints(done, "premain(null)", "red")
            self.assertEqual(done.stderr.count("Picked up"), jvms, done.stderr)


class Child(JvmScenario):
    def setUp(self):
        super().setUp()
        self.publish("--jvm-option", "-Dcolour=red", "programs.jar", "shop.jar")

    def test_the_streams_and_the_status_are_the_applications(self):
        data = bytes(range(256)) * 500
        self.assertEqual(self.launch(self.address, "copy", "complain=oh", "exit=42", stdin=data), (42, data, "oh\n"))

    def test_a_signal_runs_its_hooks_and_gives_the_status(self):
        for number in (signal.SIGTERM, signal.SIGHUP):
            running = self.spawn(self.address, "hook=shop.Late", "property=colour", "wait")
            self.assertEqual(running.read_line(), "red")
            self.assertIsLocked()
            running.process.send_signal(number)
            self.assertEqual((running.process.wait(), running.read_line()), (128 + number, "v1"))

    def test_a_debugger_that_the_first_jvm_has_taken_is_refused_with_the_command_that_works(self):
        debugger = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0"
        done = self.launch(self.address, "property=colour", jvm_options=[debugger])
        self.assertFailsLoudly(done, "jdwp.*classd run.*--argfile")
        self.assertEqual(done.lines, [])

    def test_a_descriptor_that_it_would_not_inherit_is_refused(self):
        for path in ("/dev/fd/3", "/dev/fd/63", "/proc/self/fd/10"):
            self.assertFailsLoudly(self.launch(self.address, f"complain={path}"), f"{path}.*classd run")
        self.assertEqual(self.launch(self.address, "complain=/dev/fd/2"), (0, b"", "/dev/fd/2\n"))

    def test_text_that_the_locale_cannot_spell_is_refused_and_never_changed(self):
        plain = {"LC_ALL": "C"}
        self.assertFailsLoudly(self.launch(self.address, "complain=caf\u00e9", env=plain), "LC_ALL")
        self.publish("--jvm-option", "-Dcolour=caf\u00e9", "programs.jar", "shop.jar")
        for flags in ([], ["--argfile", "shop.args"]):
            self.assertFailsLoudly(self.launch(*flags, self.address, "property=colour", env=plain), "LC_ALL")
        self.assertFalse((self.site.folder / "shop.args").exists())
        self.assertPrints(self.launch(self.address, "property=colour"), "caf\u00e9")


class WithoutInternals(JvmScenario):
    def test_a_jvm_that_gives_no_access_says_so_and_starts_a_second(self):
        self.publish("programs.jar", "shop.jar")
        jdk = jdks.newest()
        for start in (["--limit-modules", "java.base,java.management", "-jar", launcher_jar()],
                      ["-cp", launcher_jar(), "classd.launcher.Main"]):
            with self.subTest(start[0]):
                done = self.java("-Dcolour=blue", *start, "--cache", self.cache, self.address, "mark=shop.Cart",
                                 "property=colour", jdk=jdk)
                self.assertPrints(done, "v1", "blue")
                self.assertRegex(done.stderr, "^classd: .*second JVM\n$")


class Own(JvmScenario):
    def test_an_application_may_bring_the_launchers_jar_itself(self):
        self.publish(self.site.write("app.jar", app()), launcher_jar())
        done = self.launch(self.address, "same(loader(), classd.launcher.Classd.class.getClassLoader())",
                           f"classd.launcher.Classd.at('{self.address}').open().getParent().getClass().getSimpleName()")
        self.assertPrints(done, "true", "SnapshotLoader")

    def test_a_main_class_of_the_jdk_starts(self):
        self.publish("shop.jar")
        for jdk in jdks.all_jdks():
            main = ["sun.tools.jar.Main", "tf", "shop.jar"]
            if jdk.major > 8:
                self.assertPrints(self.launch("--main", main[0], self.address, *main[1:], jdk=jdk),
                                  *self.java(*main, jdk=jdk).lines)

    def test_a_name_that_the_locale_cannot_spell_still_starts(self):
        self.publish("programs.jar", self.site.jar("caf\u00e9.jar", classes("v1", "shop.Cart")))
        for locale in ("C", "C.UTF-8", "C"):
            self.assertPrints(self.launch(self.address, "mark=shop.Cart", env={"LC_ALL": locale}), "v1")

    def test_a_cache_whose_name_the_locale_cannot_read_is_not_taken_for_another(self):
        self.publish("programs.jar", "shop.jar")
        named = self.site.folder / "caf\u00e9"
        done = self.launch(self.address, "mark=shop.Cart", cache=named, env={"LC_ALL": "C"})
        self.assertEqual(done.status, 2)
        self.assertIn("LC_ALL", done.stderr)
        done = self.launch(self.address, "mark=shop.Cart", cache=False, env={"LC_ALL": "C", "CLASSD_CACHE": named})
        self.assertEqual((done.status, done.lines), (0, ["v1"]))
        self.assertIn("temporary", done.stderr)
        self.assertEqual(list(self.site.folder.glob("caf*")), [])

    def test_a_security_manager_or_a_misplaced_option_is_told_the_cure(self):
        self.publish("programs.jar", "shop.jar")
        for jdk in (jdk for jdk in jdks.all_jdks() if jdk.major < 24):
            done = self.launch(self.address, "mark=shop.Cart", jvm_options=["-Djava.security.manager"], jdk=jdk)
            self.assertFailsLoudly(done, "security manager.*classd run")
        self.assertIn("before -jar", self.launch("-Xmx1g", self.address).stderr)

    def test_a_plugins_manifest_opens_packages(self):
        self.site.write("app.jar", app(Add_Opens="java.base/java.util"))
        self.publish("--config",
                     self.site.config({"shop": {"app": {"path": "shop.jar"}, "plugin": {"path": "app.jar"}}}))
        done = self.launch(self.address + "/plugin", "granted('isOpen')", "loader().getParent().getName()",
                           jdk=jdks.newest())
        self.assertPrints(done, "java.util", "app")
