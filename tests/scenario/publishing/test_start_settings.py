"""JVM options, agents, the module path and the module belong to a snapshot, and go wherever it goes."""

import json
import os

from support import released
from support.archives import jar
from support.classfile import classes
from support.module_info import module_info
from support.origins import InBucket, InFolder
from support.publishing import description, folder_state, release, sha256

SECRET = "hunter2"
KEYS = ("jvm_options", "agents", "module_path", "module")
START = ("--module-path", "mods", "--module", "shop/shop.Main", "--agent", f"agent.jar=key={SECRET}",
         "--jvm-option", "-Xmx1g", "--jvm-option", f"-Dword={SECRET}",
         "--jvm-option", "--add-opens java.base/java.io=shop")
OPTIONS = ["-Xmx1g", f"-Dword={SECRET}", "--add-opens=java.base/java.io=shop"]


def module(mark):
    return jar({**classes(mark, "shop.Main"), **module_info("shop")})


def agent(mark):
    return jar(classes(mark, "probe.Agent"), {"Premain-Class": "probe.Agent", "Class-Path": "helper.jar"})


FILES = {"plain.jar": release("v1"), "mods/shop.jar": module("v1"), "agent.jar": agent("v1"),
         "helper.jar": release("helper")}


class Publishing:
    def setUp(self):
        super().setUp()
        for name, data in FILES.items():
            self.site.write(name, data)
        self.start("--retention-days", 0)

    def publish(self, *words):
        return self.classd("publish", self.url(), *words)

    def described(self):
        return self.server.get("/ns/shop/_snapshot").json()

    def settings(self):
        app = self.described()["loaders"][2]
        return {key: app[key] for key in KEYS if key in app}


class AnyOrigin(Publishing):
    def test_they_are_stored_verified_rolled_back_and_collected_with_their_snapshot(self):
        self.publish("plain.jar", *START)
        before = self.settings()
        self.shop.call("PUT", "/pins/old")
        self.publish("plain.jar", "--jvm-option=-Xmx2g", "--clear", "agents", "--clear", "module")
        self.assertEqual(self.settings(), {"jvm_options": ["-Xmx2g"]})
        self.restart("--retention-days", 0)
        self.shop.call("POST", "/gc")
        self.shop.call("POST", "/rollback", {"snapshot": "old"})
        self.assertEqual(self.settings(), before)
        self.assertEqual(self.shop.call("POST", "/verify")["problems"], [])
        for name, data in FILES.items():
            self.assertServes(self.server.get(f"/ns/shop/_jars/{sha256(data)}/{os.path.basename(name)}"), data)

        self.lose_blob(sha256(FILES["agent.jar"]))
        self.assertIn(sha256(FILES["agent.jar"]), json.dumps(self.shop.call("POST", "/verify")["problems"]))
        self.shop.call("DELETE", "/pins/old")
        self.shop.publish_all({"plain.jar": release("v2")})
        self.restart("--retention-days", 0)
        self.shop.call("POST", "/gc")
        self.assertEqual(self.stored_blobs() & {sha256(data) for data in FILES.values()}, set())


class Bucket(AnyOrigin, InBucket):
    def test_another_replica_serves_them(self):
        self.publish("plain.jar", *START)
        other = self.replica("other")
        self.assertEqual(other.get("/ns/shop/_snapshot").json(), self.described())
        for data in FILES.values():
            self.assertServes(other.get(f"/ns/shop/_blobs/{sha256(data)}"), data)


class Folder(AnyOrigin, InFolder):
    def test_flags_a_file_and_the_api_give_one_snapshot(self):
        snapshot = self.publish("plain.jar", *START)
        described, settings = self.described(), self.settings()
        self.assertEqual((described["format"], described["requires"]), (2, ["agents", "jvm_options", "modules"]))
        self.assertEqual((settings["jvm_options"], settings["module"]), (OPTIONS, "shop/shop.Main"))
        self.assertEqual([(item["name"], item.get("options"), item.get("via")) for item in settings["agents"]],
                         [("agent.jar", f"key={SECRET}", None), ("helper.jar", None, "agent.jar")])
        config = self.site.config({"shop": {"app": {
            "path": "plain.jar", "module_path": "mods/shop.jar", "module": "shop/shop.Main",
            "agents": f"agent.jar=key={SECRET}",
            "jvm_options": [*OPTIONS[:2], "--add-opens", "java.base/java.io=shop"]}}})
        self.assertEqual(self.publish("--config", config), snapshot)
        self.assertEqual(self.site.serve("plain.jar", *START).snapshot(), snapshot)
        self.assertEqual(self.shop.call("PUT", body=described)["snapshot"], snapshot)

    def test_without_them_the_id_is_the_one_that_the_release_gives(self):
        self.publish("plain.jar", *START)
        snapshot = self.shop.call("PATCH", "/loaders/app", dict.fromkeys(KEYS))["snapshot"]
        self.assertEqual(self.described()["format"], 1)
        self.assertEqual(self.site.serve("plain.jar", binary=released.classd()).snapshot(), snapshot)

    def test_the_release_refuses_them_and_loses_nothing(self):
        self.publish("plain.jar", *START)
        self.server.stop()
        before = folder_state(self.data)
        self.assertIn("newer classd", self.refusal("--data", self.data, binary=released.classd()))
        self.assertEqual(folder_state(self.data), before)
        self.data = self.site.folder / "old"
        self.start(binary=released.classd())
        self.assertMentions(self.failure("publish", self.url(), "plain.jar", "--jvm-option=-Xmx1g"), "jvm_options")
        self.assertEqual(self.version(), 404)

    def test_a_change_of_one_jar_or_key_keeps_the_rest(self):
        self.publish("plain.jar", *START)
        expected = self.settings()
        self.shop.publish(release("v2"), "plain.jar")
        self.shop.publish(release("more"), "more.jar")
        self.shop.call("DELETE", "/loaders/app/sources/more.jar")
        self.shop.call("PATCH", "/loaders/app", {"merge": ["*.conf"]})
        self.publish("plain.jar", "--module-path", "mods")
        self.assertEqual(self.settings(), expected)
        for key, data in ("module_path", module("v2")), ("agents", agent("v2")):
            self.shop.publish(data, expected[key][0]["name"])
            expected[key][0].update(sha256=sha256(data), size=len(data))
        self.assertEqual(self.settings(), expected)
        self.shop.call("DELETE", "/loaders/app/sources/agent.jar")
        del expected["agents"]
        self.assertEqual(self.settings(), expected)

    def test_diff_shows_them_for_a_namespace_and_for_a_loader_below(self):
        old = self.publish("plain.jar", *START)
        self.publish("plain.jar", "--module-path", "mods", "--module", "shop", "--agent", "agent.jar=other",
                     "--jvm-option", "-Xmx2g", "--jvm-option", "-Dword=new")
        for loader in "", "/app":
            done = self.attempt("diff", self.url(f"shop@{old}{loader}"), self.url("shop" + loader))
            self.assertEqual(done.returncode, 1)
            self.assertMentions(done.stdout, "- jvm_options: -Xmx1g", "+ jvm_options: -Xmx2g", "-Dword=***",
                                OPTIONS[2], "+ agents: agent.jar=***", "+ module: shop\n")
            self.assertNotIn(SECRET, done.stdout)
        old = self.shop.call("PATCH", "/loaders/plugin", {"parent": "app"})["snapshot"]
        self.shop.call("PATCH", "/loaders/app", {"jvm_options": ["-Xmx3g"]})
        change, = self.shop.call("GET", f"/loaders/plugin/diff?from={old}")["loaders"]["changed"]
        self.assertEqual((change["from"]["jvm_options"], change["to"]["jvm_options"]),
                         (["-Xmx2g", "-Dword=new"], ["-Xmx3g"]))

    def test_a_bad_value_is_refused_with_its_cause_and_without_its_secret(self):
        self.site.write("shop.zip", module("v1"))
        for words, cause in (
                (["--jvm-option", f"Dword={SECRET}"], 'begin with "-"'), (["--jvm-option", "@options"], "one by one"),
                (["--jvm-option", "-cp"], "name the jars"), (["--jvm-option", "--add-opens"], '"="'),
                (["--jvm-option", f"-Xmx1g -Dword={SECRET}"], "blank"), (["--jvm-option", ""], "empty"),
                (["--jvm-option", f"-Dword={SECRET * 5000}"], "limit"),
                (["--jvm-option", os.fsdecode(b"-Dword=\xe9")], "UTF-8"),
                (["--agent", f"absent.jar={SECRET}"], "absent.jar"), (["--agent", f"={SECRET}"], "JAR=OPTIONS"),
                (["--agent", "mods"], "must be a jar"), (["--module-path", "shop.zip"], ".jar"),
                (["--module", "shop/"], "cannot be the module"), (["--module", "shop", "--main", "a.B"], "both")):
            with self.subTest(words[1][:40]):
                message = self.failure("publish", self.url(), "plain.jar", *words)
                self.assertIn(cause, message)
                self.assertNotIn(SECRET, message)
        self.assertEqual(self.version(), 404)

    def test_a_description_must_name_what_it_requires_and_no_more_than_the_server_has(self):
        document = description({})
        document["loaders"][0]["jvm_options"] = ["-Xmx1g"]
        self.assertProblem(self.shop.request("PUT", body=document), 400, '"requires": ["jvm_options"]')
        document.update(format=2, requires=["jvm_options", "teleport"])
        self.assertProblem(self.shop.request("PUT", body=document), 400, "teleport", "newer")

    def test_what_java_would_refuse_to_start_gets_a_warning(self):
        self.site.jar("2fast.jar", {})
        done = self.attempt("publish", self.url(), "--module-path", "2fast.jar", "--module", "shop",
                            "--agent", "plain.jar")
        self.assertMentions(done.stderr, "2fast.jar cannot be a module", "lacks the module to start, shop",
                            "plain.jar has no Premain-Class")

    def test_no_log_has_a_secret(self):
        self.restart("--access-log", "-")
        self.publish("plain.jar", *START)
        self.shop.request("PATCH", "/loaders/app", {"jvm_options": [f"word={SECRET}"]})
        self.shop.call("POST", "/verify")
        broken = self.site.write("broken.json", f'{{"jvm_options": ["-Xmx1g" "-Dword={SECRET}"]}}')
        served = self.site.serve("plain.jar", *START)
        logs = [self.server.stdout, self.server.stderr, served.stdout, served.stderr, self.refusal("--config", broken),
                self.classd("history", self.url())]
        self.assertIn("audit", logs[1])
        self.assertNotIn(SECRET, "".join(logs))
