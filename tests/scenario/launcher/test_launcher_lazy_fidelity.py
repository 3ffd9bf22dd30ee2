"""An application learns the same about its classes and resources under --lazy as from `java -cp`."""

import threading

from support import jdks
from support.archives import MANIFEST, Entry, archive, manifest
from support.classfile import classes, marked_class
from support.errands import programs_jar
from support.launcher import LauncherScenario
from support.process import questions
from support.proxy import pause, spoil, stall

ODD_NAMES = ("odd/a b", "odd/a+b", "odd/100%", "odd/#?;=", "odd/\u00e9\u4e2d", "odd/empty")
RACERS = [f"race.C{number}" for number in range(64)]


def each(how, *names):
    return [("each", how, name) for name in names or ("p/note.txt",)]


# Each topic is a list of questions for Inspector. A pack alone must answer these.
PACKED_TOPICS = {
    "package versions": [("package", name) for name in ("p.A", "q.B", "p.OnlyInB", "bare.C")],
    "sealing": [("package", "pay.Card"), ("class", "pay.Intruder"), ("class", "late.Early"), ("class", "late.Sealed")],
    "winners": [("class", "p.A"), ("class", "p.Repeated"), ("stream", "p/note.txt"), ("resource", "p/note.txt")],
    "versions": [("class", "p.Versioned"), ("stream", "v.txt"), *each("read", "v.txt")],
    "order": each("read"),
    "misses": [("class", "p.Absent"), ("class", "p/A"), ("class", "p.Misplaced"), ("class", "java.lang.Absent"),
               *(("stream", name) for name in ("absent", "/p/note.txt", "P/NOTE.TXT", "p/note.txt/", "p//note.txt"))],
    "odd names": [(how, name) for name in ODD_NAMES for how in ("stream", "resource")],
    "threads": [("race", ",".join(RACERS))],
}
# These may wait for a whole jar.
OTHER_TOPICS = {
    "signers": [("signers", "safe.Vault"), ("signers", "p.A"), ("class", "safe.Intruder"), ("stream", "safe/key")],
    "manifests": each("read", MANIFEST),
    "re-parsed URLs": each("reparse", "p/note.txt", "v.txt", *ODD_NAMES) + each("uri") + each("equal"),
    "the spelling of URLs": each("spell", "p/note.txt", "v.txt", "p", "p/", *ODD_NAMES),
    "relative URLs": each("sibling"),
    "connections": each("measure"),
    "directories": each("read", "p", "p/"),
    "a name that only later Javas see": [("stream", "only-11.txt")],
    "scans": each("scan", "p"),
    "files cut out of URLs": each("cut"),
    "files cut out of a URL's path": [("cut-path", "p/note.txt")],
    "zip file systems": each("mount"),
    "code sources": [("code-source", "p.A")],
    "the paths of code sources": [("code-path", "p.A")],
}
TOPICS = {**PACKED_TOPICS, **OTHER_TOPICS}
EVERYTHING = [question for topic in TOPICS.values() for question in topic]


def sign(folder, path):
    key = ["-keystore", folder / "keys.p12", "-storetype", "PKCS12", "-storepass", "scenario"]
    # Every later JDK accepts what the oldest one writes.
    jdk = jdks.all_jdks()[0]
    jdk.run("keytool", "-genkeypair", *key, "-alias", "shop", "-dname", "CN=Shop", "-keyalg", "RSA", "-keysize", "2048")
    jdk.run("jarsigner", *key, path, "shop")
    return path


def comparable(answer):
    # The JDK's own two kinds of loader word this differently.
    return answer.replace("already defined", "already loaded")


def notes(mark):
    return {"p/": "", "p/note.txt": mark, "p/sibling.txt": "beside " + mark}


def build_class_path(site):
    titles = {f"{kind}-{field}": f"{kind} {field} 1" for kind in ("Implementation", "Specification")
              for field in ("Title", "Version", "Vendor")}
    sections = manifest({**titles, "Class-Path": "brought%20along.jar"})
    sections += b"Name: q/\r\nImplementation-Version: 2\r\n\r\n"
    site.jar("brought along.jar", notes("brought along"))
    return [
        site.write("programs.jar", programs_jar({"Main-Class": "Inspector"})),
        site.write("a.jar", archive([Entry(MANIFEST, sections), *classes("first", "p.Repeated").items(),
                                     *classes("a", "p.A", "q.B", "p.Repeated").items(), *notes("a").items(),
                                     ("p/Misplaced.class", marked_class("q.Misplaced", "a"))])),
        site.write("b.jar", archive({**classes("b", "p.A", "p.OnlyInB", "bare.C", "late.Early", *RACERS), **notes("b"),
                                     **{name: name.replace("odd/empty", "") for name in ODD_NAMES}})),
        site.jar("sealed.jar", classes("sealed", "pay.Card", "late.Sealed"), {"Sealed": "true"}),
        site.jar("multi.jar", {"v.txt": "base", "META-INF/versions/11/only-11.txt": "11",
                               **classes("base", "p.Versioned"),
                               **{f"META-INF/versions/{version}/{name}": content for version in ("9", "21", "99")
                                  for name, content in {"v.txt": version, **classes(version, "p.Versioned")}.items()}},
                 {"Multi-Release": "true"}),
        sign(site.folder, site.jar("signed.jar", {**classes("signed", "safe.Vault"), "safe/key": "key"})),
        site.jar("plain.jar", {**classes("plain", "pay.Intruder", "safe.Intruder"), "v.txt": "plain"}),
    ]


class Fidelity(LauncherScenario):
    """Gets the tests below once per JDK from add_tests."""

    flags = ["--lazy"]

    @classmethod
    def setUpClass(cls):
        cls.class_path = build_class_path(cls.shared_site())

    def by_topic(self, done):
        self.assertEqual((done.status, len(done.lines)), (0, len(EVERYTHING)), done.stderr)
        lines = iter(map(comparable, done.lines))
        return {topic: [next(lines) for _ in asked] for topic, asked in TOPICS.items()}

    def from_disk(self, jdk):
        done = self.java("-cp", ":".join(map(str, self.class_path)), "Inspector", stdin=questions(*EVERYTHING), jdk=jdk)
        answers = self.by_topic(done)
        self.assertEqual(answers["signers"][0], "CN=Shop")
        self.assertIn("sealing violation", answers["sealing"][1])
        self.assertEqual(answers["order"][0], "a\tbrought along\tb")
        return answers

    def check_everything(self, expected, jdk, state, *options):
        answers = self.by_topic(self.launch(*options, self.address, stdin=questions(*EVERYTHING), jdk=jdk))
        for topic in TOPICS:
            with self.subTest(state=state, topic=topic):
                self.assertEqual(answers[topic], expected[topic])

    def whole_jars_answer_as_on_disk_cold_warm_and_offline(self, jdk):
        expected = self.from_disk(jdk)
        self.cache = self.site.folder / "a cach\u00e9 #1 100%"
        self.publish(*self.class_path)
        self.check_everything(expected, jdk, "cold")
        self.check_everything(expected, jdk, "warm")
        self.proxy.go_down()
        self.check_everything(expected, jdk, "offline")

    def a_pack_answers_as_on_disk(self, jdk):
        expected = self.from_disk(jdk)
        self.publish(*self.class_path)
        self.check_everything(expected, jdk, "recording", "--record", "recorded.txt")
        self.publish("--startup", "recorded.txt", *self.class_path)

        self.cache = self.new_cache()
        self.proxy.plan = spoil(jars=stall())
        inspector = self.spawn("--timeout", "5", "--retries", "0", self.address, jdk=jdk)
        for topic, asked in PACKED_TOPICS.items():
            with self.subTest(topic=topic):
                self.assertEqual([comparable(inspector.ask(*question)) for question in asked], expected[topic])
        inspector.finish()

        for topic, asked in OTHER_TOPICS.items():
            with self.subTest(topic=topic):
                self.assertPrints(self.ask_before_the_jars_arrive(asked, jdk), *expected[topic])
        self.check_everything(expected, jdk, "warm")

    def ask_before_the_jars_arrive(self, asked, jdk):
        release = threading.Event()
        self.proxy.plan = spoil(jars=pause(None, release))
        self.cache = self.new_cache()
        inspector = self.spawn(self.address, jdk=jdk)
        self.assertEqual(inspector.ask("own"), "true")
        threading.Timer(0.1, release.set).start()
        return inspector.finish(questions(*asked))

    def a_stale_list_changes_no_answer(self, jdk):
        self.publish(*self.class_path, startup=["Inspector.class", "Gone.class", "late/Sealed.class", "p/OnlyInB.class",
                                                "pay/Intruder.class", "p/sibling.txt", "p"])
        self.check_everything(self.from_disk(jdk), jdk, "stale")


def add_tests():
    def make_test(check, jdk):
        return lambda self: check(self, jdk)

    for check in (Fidelity.whole_jars_answer_as_on_disk_cold_warm_and_offline, Fidelity.a_pack_answers_as_on_disk,
                  Fidelity.a_stale_list_changes_no_answer):
        for jdk in jdks.all_jdks():
            setattr(Fidelity, f"test_{check.__name__}_on_jdk_{jdk.major}", make_test(check, jdk))


add_tests()
