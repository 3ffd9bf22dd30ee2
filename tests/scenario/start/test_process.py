"""`classd run` becomes java: the process that it leaves is the one that the caller would have got by starting java."""

import contextlib
import fcntl
import os
import pty
import re
import signal
import struct
import sys
import termios
import threading
from pathlib import Path

from support import jdks
from support.classfile import classes
from support.clients import RUN, ShopScenario, by
from support.paths import classd_binary
from support.proxy import pause, spoil, stall
from support.server import wait_until

# Runs its arguments with signals, limits, a mask for files and a descriptor that are not the usual ones.
UNUSUAL = [sys.executable, "-c", """
import os, resource, signal, sys
for name in sys.argv[1].split():
    signal.signal(getattr(signal, name), signal.SIG_IGN)
for name in {"SIGPIPE", "SIGXFSZ"} - set(sys.argv[1].split()):
    signal.signal(getattr(signal, name), signal.SIG_DFL)
signal.pthread_sigmask(signal.SIG_SETMASK, [signal.SIGUSR1])
resource.setrlimit(resource.RLIMIT_NOFILE, (300, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
os.umask(0o027)
os.dup2(os.open(os.devnull, os.O_RDONLY), 7)
os.execv(sys.argv[2], sys.argv[2:])
"""]


def state_of(pid):
    """What a process inherits."""
    folder = Path(f"/proc/{pid}")
    status = dict(line.split(":", 1) for line in (folder / "status").read_text().splitlines())
    return {**{key: status[key].strip() for key in ("SigBlk", "SigIgn", "Umask")},
            "environment": (folder / "environ").read_bytes().split(b"\0"), "limits": (folder / "limits").read_text(),
            "cwd": os.readlink(folder / "cwd"),
            "descriptors": sorted(path.name for path in (folder / "fd").iterdir()
                                  if not os.readlink(path).endswith("/hold"))}


class RunScenario(ShopScenario):
    def setUp(self):
        super().setUp()
        self.release("v1")

    def run_plainly(self, *args, **more):
        """With none of the flags that the scenarios usually add."""
        return self.spawn_command([classd_binary(), "run", "--cache", self.cache, *args], **more).finish()

    def fake_java(self, name, script=None):
        """A program in NAME/bin/java that prints that name, or runs the script."""
        path = self.site.write(f"{name}/bin/java", f"#!/bin/sh\n{script or 'echo ' + name}\n")
        path.chmod(0o755)
        return path


@by(RUN)
class Process(RunScenario):
    def test_the_process_id_is_the_jvms_and_a_signal_runs_its_hooks(self):
        running = self.spawn(self.address, "hook=shop.Late", "mark=lib.Util", "wait")
        self.assertEqual(running.read_line(), "lib")
        pid = running.process.pid
        self.assertEqual(Path(f"/proc/{pid}/exe").resolve(), jdks.default().tool("java").resolve())
        running.process.terminate()
        self.assertEqual((running.process.wait(), running.read_line()), (143, "v1"))

    def test_java_inherits_what_classd_inherited(self):
        java = self.fake_java("waiting", "exec cat")

        def state(ignored, env, *command):
            running = self.spawn_command([*UNUSUAL, ignored, *command], env=env)
            running.process.stdin.write(b"ready\n")
            running.read_line()
            return state_of(running.process.pid)

        for ignored, env in (("", {"TZ": None}), ("SIGHUP SIGINT SIGPIPE", {"TZ": "Asia/Tokyo", "LC_ALL": "C"})):
            for cache in ("cold", "warm"):
                with self.subTest(cache, ignored=ignored):
                    self.assertEqual(state(ignored, env, classd_binary(), "run", "--java", java, "--cache",
                                           f"cache{len(ignored)}", self.address), state(ignored, env, java))

    def test_closed_streams_are_not_replaced_by_the_clients_files(self):
        java = self.fake_java("listing", "ls -l /proc/$$/fd/ >&3")
        done = self.spawn_command(["sh", "-c", '"$@" 3>&1 <&- >&- 2>&-', "sh", classd_binary(), "run", "--verbose",
                                   "--java", java, "--cache", self.cache, self.address]).finish()
        self.assertEqual((done.status, self.proxy.garbage), (0, []))
        self.assertNotRegex(done.output.decode(), rf" [012] -> ({self.cache}|socket)")
        self.fill()

    def test_a_signal_ends_a_download_and_the_next_start_is_whole(self):
        for number in (signal.SIGTERM, signal.SIGINT):
            self.cache, self.proxy.plan = self.new_cache(), spoil(jars=stall(0.5))
            self.proxy.take()
            running = self.spawn("--timeout", "600", self.address, *self.ERRANDS, under=[*UNUSUAL, ""])
            wait_until(lambda: self.proxy.count("jars") == 3, "the downloads to begin")
            running.process.send_signal(number)
            self.assertEqual(running.finish()[:2], (-number, b""))
            self.proxy.plan = None
            self.fill()


@by(RUN)
class ChoiceOfJava(RunScenario):
    def test_the_flag_beats_java_home_which_beats_the_path(self):
        flag, home, path = (self.fake_java(name) for name in ("flag", "home", "path"))
        env = {"JAVA_HOME": home.parents[1], "PATH": f"{self.home}:{path.parent}"}
        self.assertPrints(self.run_plainly("--java", flag, self.address, env=env), "flag")
        self.assertPrints(self.run_plainly(self.address, env=env), "home")
        for unset in (None, ""):
            self.assertPrints(self.run_plainly(self.address, env={**env, "JAVA_HOME": unset}), "path")

    def test_no_java_is_one_line_with_the_cure(self):
        nowhere = {"JAVA_HOME": None, "PATH": self.home}
        self.assertFailsInOneLine(self.run_plainly(self.address, env=nowhere), "--java|JAVA_HOME")
        self.assertFailsInOneLine(self.run_plainly(self.address, env={**nowhere, "JAVA_HOME": self.home}), "JAVA_HOME")
        for path in ("absent/java", "./lib.jar", self.home):
            self.assertFailsInOneLine(self.run_plainly("--java", path, self.address), re.escape(str(path)))
        self.assertHoldsNoDraft()

    def test_an_argfile_needs_no_java_and_holds_the_users_options(self):
        done = self.run_plainly("--argfile", "shop.args", "-J-Dcolour=light blue", self.address, "property=colour",
                                env={"JAVA_HOME": None, "PATH": self.home})
        self.assertEqual(done, (0, b"", ""))
        self.assertPrints(self.spawn_argfile("shop.args", "mark=shop.Cart").finish(), "light blue", "v1")

    def test_the_command_has_the_snapshots_options_then_the_users(self):
        self.site.jar("agent.jar", {}, {"Premain-Class": "First"})
        snapshot = self.release("v1", "--jvm-option", "-Xmx1g", "--agent", "agent.jar=a=b")
        java = self.fake_java("echoing", r'printf "%s\n" "$@"')
        done = self.run_plainly("--java", java, "-J-Xmx2g", "--verbose", "-J-ea", self.address, "-J-x", "--fresh")
        self.assertEqual([re.sub(r"/[^:]*/", "", line) for line in done.lines],
                         ["-Xmx1g", "-Dclassd.namespace=shop", f"-Dclassd.snapshot={snapshot}",
                          "-javaagent:agent.jar=a=b", "-Xmx2g", "-ea", "-cp", "programs.jar:shop.jar:lib.jar", "Errand",
                          "-J-x", "--fresh"])
        self.assertMentions(done.messages, java, *(line.replace("=a=b", "=***") for line in done.lines[:-2]))

    def test_an_option_that_would_replace_the_snapshot_or_pass_for_a_class_is_wrong_use(self):
        java = self.fake_java("unwanted")
        for options in ("-cp x", "-classpath x", "--class-path=x", "-Djava.class.path=x", "-jar", "-m x", "--module=x",
                        "--source 17", "Main", "-ea Main", "--add-opens=a/b=c Main"):
            with self.subTest(options):
                done = self.run_plainly("--java", java, *(f"-J{word}" for word in options.split()), self.address)
                self.assertEqual((done.status, done.output, self.proxy.take()), (2, b"", []), done.stderr)
                self.assertIn("-J", done.messages)

    def test_an_option_of_java_without_its_letter_is_told_of_it(self):
        done = self.run_plainly("-Xmx1g", self.address)
        self.assertEqual(done.status, 2)
        self.assertIn("-J-Xmx", done.messages)

    def test_a_name_that_java_cannot_open_in_this_locale_is_said(self):
        self.site.jar("caf\u00e9.jar", classes("coffee", "coffee.Own"))
        self.publish(*self.SOURCES, "caf\u00e9.jar")
        self.assertEqual(self.run_plainly(self.address, "mark=coffee.Own"), (0, b"coffee\n", ""))
        done = self.run_plainly(self.address, "mark=coffee.Own", env={"LC_ALL": "C"})
        self.assertNotIn(b"coffee\n", done.output)
        self.assertMentions(done.messages, "caf\u00e9.jar", "LC_ALL=C.UTF-8")

    def test_an_option_may_be_two_words_and_a_module_path_is_the_users_unless_the_snapshot_has_one(self):
        options = ["--add-opens", "java.base/java.lang=ALL-UNNAMED", "-p", self.home]
        self.assertRuns(self.errands(options=options), "v1")
        self.site.jar("prices.jar", classes("prices", "prices.Own"))
        self.release("v2", "--module-path", "prices.jar")
        for option in (["-p", self.home], [f"--module-path={self.home}"]):
            self.assertFailsInOneLine(self.errands(options=option), "module path")


@by(RUN)
class Terminal(RunScenario):
    def on_a_terminal(self, while_running=lambda shown: None):
        """What the client writes to a stderr that is a terminal."""
        near, far = pty.openpty()
        self.addCleanup(os.close, near)
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        running = self.spawn("--timeout", "600", self.address, *self.ERRANDS, stderr=far, env={"TERM": "xterm"})
        os.close(far)
        shown = bytearray()

        def watch():
            with contextlib.suppress(OSError):  # Linux ends the stream with EIO.
                while data := os.read(near, 4096):
                    shown.extend(data)

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        while_running(shown)
        self.assertRuns(running.finish(), "v1")
        watcher.join()
        return shown.decode()

    def test_a_download_shows_its_progress_and_a_warm_start_shows_nothing(self):
        self.release("v1", size=2_000_000)
        release = threading.Event()
        self.proxy.plan = spoil(jars=pause(0.5, release))

        def see_progress(shown):
            wait_until(lambda: re.search(rb"\d", shown), "progress on the terminal")
            release.set()

        self.assertRegex(self.on_a_terminal(see_progress), r"(\n|\r|\x1b\[\d?K)$")
        self.assertEqual(self.on_a_terminal(), "")
