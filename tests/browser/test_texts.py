"""Every text that the console offers for copying is taken from the clipboard, and run as it is."""

import os
import re
import signal

from harness.console import ConsoleTest
from harness.deployments import READER, DeployedTest, in_every_deployment
from harness.depot import ODD_JAR, SECRET, program, write_depot
from support import jdks
from support.archives import jar
from support.client import answers, free_port
from support.paths import classd_binary, launcher_jar, scratch_dir
from support.process import Process
from support.publishing import ADMIN, release
from support.server import wait_until
from support.signing import pair

RUN, LAUNCHER, OPEN = "classd run", "The launcher", "The launcher in your own program"
STOCK, CURL_CLASS, CURL_JAR = "A stock URLClassLoader", "curl, for its main class", "curl, for one of its jars"


def copied_texts(page):
    """What each Copy button puts on the clipboard, by the title beside it."""
    page.browser.devtools("Browser.grantPermissions", permissions=["clipboardReadWrite", "clipboardSanitizedWrite"])
    texts = {}
    for title, button, shown in page.browser.script("""return [...document.querySelectorAll(".snippet")].map((each) =>
            [each.querySelector("figcaption").firstChild.data, ...each.querySelectorAll("button"),
             each.querySelector("pre").textContent])"""):
        page.browser.script("arguments[0].scrollIntoView({block: 'center'})", button)
        page.browser.click(button)
        page.wait(lambda shown=shown: page.browser.script("return navigator.clipboard.readText()") == shown,
                  f"{title} to be copied")
        texts[title] = shown
    return texts


def start_bash(text, folder, env):
    """As a user would, who has classd and a JDK on the path."""
    home = jdks.default().home
    options = " ".join([*jdks.QUICK_START, env.get("JAVA_TOOL_OPTIONS", "")])
    variables = {**env, "PATH": f"{classd_binary().parent}:{home}/bin:{os.environ['PATH']}", "JAVA_HOME": home,
                 "JAVA_TOOL_OPTIONS": options, "CLASSD_CACHE": scratch_dir()}
    return Process(["bash", "-ec", text], folder, folder, variables, start_new_session=True)


class TextTest(DeployedTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.deployment.classd("publish", f"{cls.deployment.url}/ns/depot", "--config", write_depot(cls.deployment.site))
        cls.deployment.agree_on("depot")

    def bash(self, text, folder):
        done = start_bash(text, folder, self.deployment.env).finish()
        self.assertEqual(done.status, 0, f"{text}\n{done.stderr}")
        return done.lines

    def run_texts(self, page, ns, loader, titles, prints=None, loads=None, fetches=None):
        """The page offers exactly these titles. A start `prints` a line, a program `loads` a class, and curl `fetches`
        a file, which is given as its name and its bytes."""
        page.open(f"ns/{ns}/loader?name={loader}")
        texts = copied_texts(page)
        self.assertEqual(list(texts), titles)
        for title, text in texts.items():
            with self.subTest(loader=loader, text=title):
                self.assertEqual([token for token in (READER, ADMIN, SECRET) if token in text], [])
                folder = scratch_dir()
                if title in (RUN, LAUNCHER):
                    self.assertEqual(self.bash(text, folder), [prints])
                elif title in (OPEN, STOCK):
                    (folder / "Load.java").write_text(text)
                    commands = "\n".join(re.findall(r"^// (.*)", text, re.MULTILINE)).replace("CLASS...", loads)
                    self.assertEqual(self.bash(commands, folder), [f"class {loads}"])
                else:
                    self.bash(text, folder)
                    self.assertEqual([(path.name, path.read_bytes()) for path in folder.iterdir()], [fetches])

    def file(self, path):
        file = self.deployment.site.folder / path
        return file.name, file.read_bytes()

    def main_class(self, package):
        [(name, data)] = program(package).items()
        return name.split("/")[-1], data


@in_every_deployment
class Deployed(TextTest):
    def test_an_application(self):
        page = self.open()
        self.run_texts(page, "depot", "app", [RUN, LAUNCHER, STOCK, CURL_CLASS],
                       "depot null null", "json.Parser", self.main_class("depot"))
        self.assertEqual("Set CLASSD_TOKEN first" in page.text(), bool(self.deployment.token))
        self.assertEqual("plain http" in page.text(), bool(self.deployment.token))

    def test_a_loader_with_nothing_to_start(self):
        page = self.open()
        self.run_texts(page, "depot", "ext", [OPEN, STOCK, CURL_JAR], None, "json.Parser", self.file("json-2.9.jar"))
        self.assertMentions(page.text(".absent"), "classd run and the launcher", "no main class")


class Kinds(TextTest):
    def setUp(self):
        super().setUp()
        self.page = self.open()

    def check(self, loader, titles, *expected, ns="depot"):
        """Gives the reasons for what is not offered. A start that is not offered must indeed fail."""
        self.run_texts(self.page, ns, loader, titles, *expected)
        for title, command in ((RUN, "classd run"), (LAUNCHER, f"java -jar {launcher_jar()}")):
            if title not in titles:
                done = start_bash(f"{command} {self.deployment.url}/ns/{ns}/{loader}", scratch_dir(), {}).finish()
                self.assertEqual(done.status, 1, f"{title} of {loader}")
        return self.page.text(".absent")

    def test_bootstrap(self):
        self.check("bootstrap", [OPEN, STOCK, CURL_JAR], None, "boot.Shim", self.file("boot.jar"))

    def test_a_child_does_not_start_its_parents_main_class(self):
        self.check("library", [OPEN, STOCK, CURL_JAR], None, "util.B", self.file("a/util.jar"))

    def test_a_main_class_from_the_manifest(self):
        self.check("manifest", [RUN, LAUNCHER, STOCK, CURL_CLASS], "tool null null", "tool.Tool",
                   self.main_class("tool"))
        self.assertIn("tool.Tool From the manifest", self.page.text())

    def test_a_main_class_that_is_not_there(self):
        self.check("missing", [OPEN, STOCK, CURL_JAR], None, "depot.Main", self.file("depot.jar"))
        self.assertIn("It cannot start: the snapshot has no main class depot.Gone", self.page.text())

    def test_names_that_mean_something_to_a_shell(self):
        self.check("odd-main", [RUN, LAUNCHER, STOCK, CURL_CLASS], "odd null null", "odd.Plain", self.main_class("odd"))
        self.check("odd-jar", [OPEN, STOCK, CURL_JAR], None, "odd.Plain", self.file(f"odd/{ODD_JAR}"))

    def test_a_module_with_its_parents_options_and_agent(self):
        self.check("modular", [RUN, LAUNCHER, STOCK, CURL_JAR], f"modular {SECRET} key={SECRET}", "depot.Main",
                   self.file("depot.jar"))

    def test_what_needs_a_new_jvm_is_not_offered_to_a_running_one(self):
        for loader in ("tuned", "no-class"):
            absent = self.check(loader, [STOCK, CURL_JAR], None, "depot.Main", self.file("depot.jar"))
            self.assertIn("A running JVM cannot take", absent)
        self.assertIn("module bare names no main class", self.page.text())

    def test_a_hierarchy_that_fits_no_single_class_path(self):
        expected = "tool null null", "second.B", self.main_class("tool")
        self.assertIn("run would not work", self.check("tangled", [LAUNCHER, OPEN, STOCK, CURL_CLASS], *expected))
        self.assertIn("launcher would not work", self.check("tangled-tuned", [STOCK, CURL_CLASS], *expected))

    def test_a_pin_or_an_id_of_a_namespace_that_has_only_pins_and_trusts_a_key(self):
        url, key = f"{self.deployment.url}/ns/staged", pair("release")
        self.deployment.classd("publish", f"{url}@v1.0", "--sign", key.private, "tool.jar")
        self.deployment.classd("trust", url, key.public)
        for ns in ("staged@v1.0", f"staged@{self.deployment.snapshot('staged@v1.0')[:12]}"):
            self.check("app", [RUN, LAUNCHER, STOCK, CURL_CLASS], "tool null null", "tool.Tool",
                       self.main_class("tool"), ns=ns)
            self.assertMentions(self.page.text(), "This snapshot is signed", "CLASSD_TRUST")
        self.assertIn("nor a parent has a jar", self.check("bootstrap", [], ns="staged@v1.0"))

    def test_a_snapshot_that_only_another_key_has_signed_is_not_called_signed(self):
        url = f"{self.deployment.url}/ns/rotated"
        self.deployment.classd("publish", url, "--sign", pair("old").private, "tool.jar")
        first = self.deployment.snapshot("rotated")
        self.deployment.classd("publish", url, "--sign", pair("release").private, "--trust", pair("old").public,
                               "tool.jar", "boot.jar")
        self.deployment.classd("trust", url, pair("release").public)
        self.page.open(f"ns/rotated@{first}/loader?name=app")
        self.assertIn("None of the namespace's keys has signed this snapshot", self.page.text())


def write_sources(folder):
    (folder / "lib").mkdir()
    (folder / "shop.jar").write_bytes(release("shop"))
    (folder / "lib/money.jar").write_bytes(jar({"money.txt": "money"}))
    return folder


@in_every_deployment
class FirstPublish(DeployedTest):
    def test_the_text_of_an_empty_server_publishes(self):
        [text] = copied_texts(self.open()).values()
        done = start_bash(text, write_sources(scratch_dir()), {**self.deployment.env, "CLASSD_TOKEN": ADMIN}).finish()
        self.assertEqual(done.status, 0, done.stderr)
        self.assertServes(self.deployment.get("/ns/shop/app/money.txt"), "money")


class FirstServe(ConsoleTest):
    def test_the_text_of_an_empty_server_without_a_store_serves(self):
        [text] = copied_texts(self.console(self.site.serve("--config", self.site.config({})))).values()
        port = free_port()
        shell = start_bash(text, write_sources(scratch_dir()), {"CLASSD_LISTEN": f"127.0.0.1:{port}"})
        self.addCleanup(shell.finish)
        self.addCleanup(os.killpg, shell.process.pid, signal.SIGTERM)
        wait_until(lambda: answers(port, "/ns/default/app/money.txt"), "the new server")
        self.assertTrue(answers(port, "/ns/default/app/version.txt"))
