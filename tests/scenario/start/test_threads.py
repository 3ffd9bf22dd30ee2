"""A thread that is interrupted loads classes as any other does, even where it has to wait for their jar."""

import threading
import time

from start.cases.case import app, library
from support import jdks
from support.clients import LAUNCHER, LAZY, RUN, StartScenario, by
from support.proxy import pause, spoil


@by(RUN, LAUNCHER, LAZY)
class Interrupts(StartScenario):
    def test_an_interrupted_virtual_thread_loads_its_class_and_stays_interrupted(self):
        jdk = jdks.newest()
        if jdk.major < 21:
            self.skipTest("virtual threads need JDK 21")
        self.site.write("app.jar", app(Main_Class="start.Mains$Interrupted", Class_Path="a.jar"))
        self.site.write("a.jar", library("a"))
        self.assertPrints(self.java("-jar", "app.jar", "a.Own", jdk=jdk), "asking", "a.Own, and still interrupted")
        self.publish("--startup", self.site.write("startup.txt", "start/Mains.class\nstart/Mains$Interrupted.class\n"),
                     "app.jar")
        release = threading.Event()
        if self.way == LAZY:
            self.proxy.plan = spoil(jars=pause(0.5, release))
        running = self.spawn("--timeout", "600", "--retries", "0", self.address, "a.Own", jdk=jdk)
        self.assertEqual(running.read_line(), "asking")
        time.sleep(0.3)  # Nothing shows that the thread has begun to wait.
        release.set()
        self.assertEqual(running.finish(), (0, b"a.Own, and still interrupted\n", ""))
