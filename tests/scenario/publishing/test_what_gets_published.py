"""A publish shows nothing that was not named, and says when it is probably not what was meant."""

import json

from support import jdks
from support.archives import archive, jar
from support.classfile import classes
from support.publishing import ADMIN, StoreScenario, folder_state

SECRET = archive({"id_rsa": "private"})
NO_JDK = {"JAVA_HOME": "", "PATH": "/nonexistent"}


class ClassPath(StoreScenario):
    def setUp(self):
        super().setUp()
        self.private = self.site.write("private/secrets.zip", SECRET).parent
        self.site.write("private/secrets.jar", SECRET)

    def vendor(self, entries):
        return self.site.jar("build/vendor.jar", {"a.txt": "a"}, {"Class-Path": entries})

    def test_an_entry_that_leaves_the_named_folders_is_refused_unless_it_is_a_relative_jar(self):
        self.start()
        self.vendor("")
        (self.site.folder / "build/link.jar").symlink_to(self.private / "secrets.zip")
        (self.site.folder / "build/folder").symlink_to(self.private)
        for entry in (f"{self.private}/secrets.zip", "../private/secrets.zip", f"{self.private}/secrets.jar",
                      f"file:{self.private}/secrets.jar", "../private/secrets%2ezip", "link.jar", "folder/secrets.zip"):
            with self.subTest(entry):
                said = self.failure("publish", self.url(), self.vendor(entry))
                self.assertMentions(said, entry, "vendor.jar", f"--allow-folder {self.private}")
                self.assertEqual(self.server.get("/ns/shop/app/id_rsa").status, 404)

    def test_serving_refuses_it_too_also_from_a_jar_that_was_brought_or_an_agent(self):
        self.site.jar("build/app.jar", {}, {"Class-Path": "vendor.jar"})
        self.site.jar("build/agent.jar", {}, {"Premain-Class": "A", "Boot-Class-Path": "../private/secrets.zip"})
        self.site.jar("build/plain.jar", {})
        self.vendor("../private/secrets.zip")
        self.assertMentions(self.refusal("build/app.jar"), "secrets.zip of vendor.jar")
        self.assertMentions(self.refusal("build/plain.jar", "--agent", "build/agent.jar"), "secrets.zip of agent.jar")

    def test_a_folder_can_be_allowed(self):
        vendor = self.vendor(f"{self.private}/secrets.zip")
        config = self.site.write("etc/classd.json", json.dumps({"namespaces": {"default": {
            "allow_folders": "../private", "loaders": {"app": {"path": str(vendor)}}}}}))
        for args in (["--allow-folder", "private", vendor], ["--allow-folder", "/", vendor], ["--config", config]):
            server = self.site.serve(*args)
            self.assertServes(server.get("/ns/default/app/id_rsa"), "private")
            self.assertEqual(server.warnings, [])
        self.assertEqual(self.site.run("diff", "--allow-folder", "private", vendor, vendor).returncode, 0)
        for folder, cause in (("absent", "does not exist"), ("private/secrets.zip", "not a folder"), ("", "empty")):
            self.assertMentions(self.refusal("--allow-folder", folder, vendor), "--allow-folder", cause)

    def test_a_folder_whose_name_merely_begins_alike_is_outside(self):
        self.site.write("build-keys/secrets.zip", SECRET)
        self.assertMentions(self.refusal(self.vendor("../build-keys/secrets.zip")), "--allow-folder")

    def test_a_symlink_to_a_jar_may_be_named_by_its_whole_path_as_debians_jars_do(self):
        link = self.vendor("").with_name("link.jar")
        link.symlink_to(self.site.jar("repository/far.jar", {}))
        self.assertEqual(self.site.serve(self.vendor(str(link))).source_names(), ["vendor.jar", "link.jar"])

    def test_what_was_brought_is_listed(self):
        self.start()
        self.site.write("build/lib/near.zip", archive({"near.txt": "near"}))
        far = self.site.jar("lib/far.jar", {"far.txt": "far"})
        done = self.attempt("publish", self.url(), self.vendor("lib/near.zip ../lib/far.jar"))
        self.assertMentions(done.stderr, "Class-Path of vendor.jar brings near.zip, far.jar", far)
        self.assertServes(self.server.get("/ns/shop/app/far.txt"), "far")


class Slips(StoreScenario):
    def setUp(self):
        super().setUp()
        self.start()
        self.jar = self.site.jar("shop.jar", classes("v1", "com.acme.Shop"))

    def said(self, path, *sources):
        done = self.attempt("publish", self.url(path), *sources)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stderr

    def test_a_new_loader_and_a_new_namespace_are_pointed_out_once(self):
        self.assertMentions(self.said("shop/ap", self.jar), "ap: this created a new loader", "new namespace shop")
        for path in ("shop/ap", "shop/app", "shop/ext"):
            self.assertNotIn("new", self.said(path, self.jar))
        report = self.shop.call("PUT", "/loaders/apo/sources/shop.jar", self.jar.read_bytes())
        self.assertMentions(report["warnings"][0], "apo", "new loader")

    def test_a_hierarchy_says_which_loaders_it_removes(self):
        self.said("shop/reports", self.jar)
        config = self.site.config({"shop": {"app": {"path": "shop.jar"}}})
        self.assertMentions(self.said("shop", "--config", config), "reports: this removed the loader")
        self.assertNotIn("warning", self.said("shop", "--config", config))

    def test_an_archive_that_holds_something_in_place_of_classes_is_pointed_out(self):
        for name, data in {"lib-sources.jar": jar({"a/B.java": "class B {}"}),
                           "lib-javadoc.jar": jar({"a/package-summary.html": ""}),
                           "dist.zip": archive({"dist/lib/shop.jar": self.jar.read_bytes()})}.items():
            with self.subTest(name):
                self.assertRegex(self.said("shop", self.jar, self.site.write(name, data)), f"{name} .*no classes")
                self.assertRegex(" ".join(self.shop.upload(data, name).json()["warnings"]), f"{name} .*no classes")
        self.assertRegex(self.said("shop", self.site.directory("src", {"a/B.java": ""})), "src .*no classes")
        self.assertRegex(self.said("shop", self.site.directory("lib", {"a.jar": jar({})})), r"no classes.*lib/\*")

    def test_resources_alone_and_classes_with_their_sources_are_usual(self):
        both = self.site.jar("both.jar", {**classes("v1", "a.B"), "a/B.java": ""})
        self.assertNotIn("warning", self.said("shop", both, self.site.jar("config.jar", {"log4j2.xml": ""})))

    def test_the_module_to_start_goes_with_its_module_path(self):
        module = ["--module-path", self.jar]
        self.said("shop", *module, "--module", "shop/com.acme.Shop")
        self.said("shop", *module)
        self.assertEqual(self.server.loaders("shop")["app"]["module"], "shop/com.acme.Shop")
        self.assertNotIn("warning", self.said("shop", self.jar))
        self.assertNotIn("module", self.server.loaders("shop")["app"])


class CheckWithoutAJdk(StoreScenario):
    """The server has none, as in its image."""

    @classmethod
    def setUpClass(cls):
        site = cls.shared_site()
        sources = {"Shared": "public class Shared { public static void use() {} }",
                   "Good": 'public class Good { public static void main(String[] a) { Shared.use(); "".trim(); } }'}
        files = [site.write(f"{name}.java", text) for name, text in sources.items()]
        folder = jdks.compile_java(files, site.folder / "c")
        cls.shared_class, cls.good = ((folder / f"{name}.class").read_bytes() for name in sources)

    def setUp(self):
        super().setUp()
        self.server = self.site.serve("--data", self.data, env={"CLASSD_ADMIN_TOKEN": ADMIN, **NO_JDK})
        self.jdk = {"JAVA_HOME": jdks.default().home}
        self.site.jar("shared.jar", {"Shared.class": self.shared_class})
        self.site.jar("good.jar", {"Good.class": self.good})
        self.site.jar("bad.jar", {"Good.class": self.good.replace(b"trim", b"trym")})

    def test_the_publishers_jdk_checks_the_loader_among_the_servers_others(self):
        self.classd("publish", "--check", self.url("shop/ext"), "shared.jar", **self.jdk)
        before = folder_state(self.data)
        said = self.failure("publish", "--check", self.url(), "bad.jar", **self.jdk)
        self.assertMentions(said, "NoSuchMethodError", "String.trym", "nothing is published")
        self.assertEqual(folder_state(self.data), before)
        done = self.attempt("publish", "--check", self.url(), "good.jar", **self.jdk)
        self.assertEqual((done.returncode, "warning" in done.stderr), (0, False), done.stderr)
        self.classd("publish", "--check", "--ignore", "*trym*", self.url(), "bad.jar", **self.jdk)

    def test_it_checks_a_whole_hierarchy_too(self):
        config = self.site.config({"shop": {"ext": {"path": "shared.jar"}, "app": {"path": "bad.jar"}}})
        self.assertMentions(self.failure("publish", "--check", self.url(), "--config", config, **self.jdk), "trym")

    def test_a_publish_that_brings_a_jdk_is_checked_by_the_server(self):
        self.classd("publish", self.url(), "bad.jar", "shared.jar")
        namespace = {"jdk": str(jdks.all_jdks()[0].home), "loaders": {"app": {"path": "good.jar"}}}
        config = self.site.write("with-jdk.json", json.dumps({"namespaces": {"shop": namespace}}))
        said = self.failure("publish", "--check", self.url("shop/bootstrap"), "--config", config, **self.jdk)
        self.assertMentions(said, "trym", "answered 422")

    def test_check_and_diff_of_a_url_use_the_callers_jdk(self):
        good = self.classd("publish", self.url(), "good.jar", "shared.jar")
        self.classd("publish", self.url(), "bad.jar", "shared.jar")
        for command in (["check", self.url()], ["check", self.url("shop/app")],
                        ["diff", self.url(f"shop@{good}"), self.url()]):
            done = self.attempt(*command, **self.jdk)
            self.assertEqual((done.returncode, done.stderr), (1, ""))
            self.assertMentions(done.stdout, "NoSuchMethodError", "String.trym")

    def test_with_no_jdk_on_either_side_it_says_what_was_not_checked(self):
        done = self.attempt("publish", "--check", self.url(), "good.jar", "shared.jar", **NO_JDK)
        self.assertEqual(done.returncode, 0)
        self.assertMentions(done.stderr, "no JDK", "not checked")
