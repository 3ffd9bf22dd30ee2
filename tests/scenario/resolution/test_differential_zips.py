"""On jars with random oddities in their zip structure, classd reads what real JVMs read, and says which skips a jar.

TEST_SEEDS=500 tries more jars than the usual run does.
"""

import os
from urllib.parse import quote

from support import jdks, released
from support.archives import MANIFEST
from support.case import Scenario
from support.classfile import class_path, marked_class
from support.odd_zips import OddJar
from support.probe import JavaError, Probe
from support.publishing import ADMIN, Publisher

SEEDS = range(int(os.environ.get("TEST_SEEDS", 12)))
JARS_PER_SEED = 10
JAVAS = (17, 25)
UNREADABLE = "unreadable"


def attempt(question, *args):
    try:
        return question(*args)
    except JavaError:
        return UNREADABLE


def read_by_jvm(probe, path, jar):
    """{name: its bytes, None for a miss, or UNREADABLE}"""
    loader = probe.loader("local", path)
    found = {name: attempt(probe.resource, loader, name) for name in jar.resources}
    mark = attempt(probe.mark, loader, jar.class_name)
    found[class_path(jar.class_name)] = mark if mark in (None, UNREADABLE) else marked_class(jar.class_name, mark)
    probe.close_loaders()
    return found


class OddJars(Scenario):
    """Each jar comes by a Class-Path, where a refusal is a warning, so that one server can judge them all."""

    @classmethod
    def setUpClass(cls):
        cls.shared = cls.shared_site()
        cls.jars, namespaces = {}, {}
        for seed in SEEDS:
            for number in range(JARS_PER_SEED):
                jar = OddJar(f"s{seed}n{number}")
                cls.shared.write(jar.name, jar.content)
                path = cls.shared.jar("main-" + jar.name, {}, {"Class-Path": jar.name})
                cls.jars[path.stem], namespaces[path.stem] = jar, {"app": {"path": [path.name]}}
        cls.server = cls.shared.serve("--config", cls.shared.config(namespaces))
        cls.warnings = {}
        for line in cls.server.warnings:
            cls.warnings.setdefault(line.split()[1].partition("/")[0], []).append(line)

    def skipped_by(self, namespace):
        """The Javas that skip the jar, as classd has it."""
        said = "\n".join(self.warnings.get(namespace, []))
        return {java for java in JAVAS if " is skipped: " in said or f"Java {java} skips" in said}

    def read_by_classd(self, namespace, jar):
        found = {}
        for name in *jar.resources, class_path(jar.class_name):
            reply = self.server.get(f"/ns/{namespace}/app/{quote(name)}")
            found[name] = {200: reply.body, 404: None, 500: UNREADABLE}[reply.status]
        # A JVM gets the same bytes, and then refuses to define them.
        name = class_path(jar.class_name)
        if found[name] not in (None, marked_class(jar.class_name, jar.class_name.partition(".")[0])):
            found[name] = UNREADABLE
        return found

    def test_classd_reads_what_a_jvm_reads_or_says_that_it_skips_the_jar(self):
        installed = [jdk for jdk in jdks.all_jdks() if jdk.major in JAVAS]
        if not installed:
            self.skipTest("neither JDK 17 nor 25 is installed")
        served = {namespace: self.read_by_classd(namespace, jar) for namespace, jar in self.jars.items()}
        for jdk in installed:
            with Probe(jdk) as probe:
                for namespace, jar in self.jars.items():
                    with self.subTest(jar.story, jdk=jdk.major):
                        self.compare(namespace, jdk, served[namespace],
                                     read_by_jvm(probe, self.shared.folder / jar.name, jar))

    def compare(self, namespace, jdk, served, local):
        said = "\n".join(self.warnings.get(namespace, []))
        if "its manifest runs on" in said:
            # A JVM finds this jar's resources, and fails on its classes.
            self.assertIn(local[class_path(self.jars[namespace].class_name)], (None, UNREADABLE))
        elif jdk.major == 17 and "recent updates of Java 17 skip" in said:
            # An earlier update fails only what needs the entry whose comment it cannot decode.
            entry = self.jars[namespace].badly_commented
            failing = {name for name in served if entry in (name, MANIFEST) and local[name] in (None, UNREADABLE)}
            self.assertIn(local, ({**served, **{name: local[name] for name in failing}}, dict.fromkeys(served)), said)
        else:
            self.assertEqual(dict.fromkeys(served) if jdk.major in self.skipped_by(namespace) else served, local, said)

    def test_the_jars_cover_those_that_are_read_refused_and_skipped_by_one_java(self):
        self.assertEqual({len(self.skipped_by(namespace)) for namespace in self.jars}, {0, 1, 2})

    def test_every_jar_that_the_last_release_stored_still_opens(self):
        options = {"env": {"CLASSD_ADMIN_TOKEN": ADMIN}}
        old = self.site.serve("--data", "data", binary=released.classd(), **options)
        stored = {}
        for namespace, jar in self.jars.items():
            reply = Publisher(old, namespace).upload(jar.content, jar.name)
            if reply.status < 300:
                stored[namespace] = reply.json()["snapshot"]
        old.stop()
        self.assertTrue(any(len(self.skipped_by(namespace)) == len(JAVAS) for namespace in stored))
        new = self.site.serve("--data", "data", **options)
        for namespace, snapshot in stored.items():
            with self.subTest(self.jars[namespace].story):
                self.assertEqual(Publisher(new, namespace).call("GET")["snapshot"], snapshot)
