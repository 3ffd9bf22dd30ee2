"""`jdk` in a namespace: a real JDK in the standard loaders, for every JDK that is present."""

import io
import json
import re
import shutil
import zipfile

from support import javap, jdks
from support.archives import MANIFEST
from support.classfile import classes
from support.linkage import CheckScenario, errors, summary, tool_classes
from support.packs import Pack
from support.probe import Probe
from support.publishing import StoreScenario

STRING = "java/lang/String.class"
IN_EXT = {True: "java/sql/Driver.class", False: "com/sun/nio/zipfs/ZipPath.class"}  # By whether it has modules
JAVAC = "com/sun/tools/javac/Main.class"
PROVIDERS = "META-INF/services/java.nio.file.spi.FileSystemProvider"  # Java 8's zipfs.jar has one.


def write_config(site, home, **loaders):
    return site.write("classd.json", json.dumps({"namespaces": {"default": {"jdk": str(home), "loaders": loaders}}}))


def jdk_sources(server, namespace="default"):
    """(loader, source) for each of the JDK's."""
    return [(name, source) for name, loader in server.loaders(namespace).items()
            for source in loader["sources"] if source.get("jdk")]


class WithJdk:
    """Becomes one test class for each JDK."""

    jdk = None

    @classmethod
    def setUpClass(cls):
        cls.modular = cls.jdk.major > 8
        site = cls.shared_site()
        site.jar("shop.jar", {**classes("shop", "p.Shop"), PROVIDERS: "# none\n"})
        site.jar("plugin.jar", {STRING: "impostor", IN_EXT[cls.modular]: "impostor", JAVAC: "own"})
        site.write("startup.txt", f"p/Shop.class\n{STRING}\n{JAVAC}\n")
        config = write_config(site, cls.jdk.home, app={"path": "shop.jar", "startup": "startup.txt"},
                              plugin={"path": "plugin.jar", "delegation": "child-first"})
        cls.server = site.serve("--config", config, env={"JAVA_HOME": "", "PATH": site.folder})

    def owner(self, loader, name):
        return self.server.get(f"/ns/default/{loader}/{name}").headers["Classd-Loader"]

    def jar_of(self, source):
        return self.server.get(f"/ns/default/_jars/{source['sha256']}/{source['name']}").body

    def test_a_jdk_class_comes_from_its_loader_with_the_jvms_own_bytes(self):
        with Probe(self.jdk) as probe:
            probe.loader("empty")
            for name, loader in (STRING, "bootstrap"), (IN_EXT[self.modular], "ext"):
                self.assertServes(self.server.get("/ns/default/app/" + name), probe.resource("empty", name))
                self.assertEqual(self.owner("app", name), loader)
        self.assertMisses(self.server.get("/ns/default/bootstrap/" + IN_EXT[self.modular]))

    def test_each_module_or_jar_is_under_the_loader_that_the_jvm_reports(self):
        served = {source["name"]: loader for loader, source in jdk_sources(self.server)}
        if self.modular:
            every = ",".join(line.partition("@")[0] for line in self.jdk.run("java", "--list-modules").stdout.split())
            lines = self.jdk.run("java", "--add-modules", every, "-cp", tool_classes(), "Modules").stdout.splitlines()
            self.assertEqual(served, dict(line.split() for line in lines))
            return
        settings = self.jdk.run("java", "-XshowSettings:properties", "-version").stderr
        boot = settings.partition("sun.boot.class.path =")[2].partition("=")[0].split()[:-1]
        lib = self.jdk.home / "jre/lib"
        expected = [(name, "bootstrap") for path in boot if (lib / (name := path.rpartition("/")[2])).is_file()]
        expected += [(path.name, "ext") for path in sorted(lib.glob("ext/*.jar"))]
        self.assertEqual(list(served.items()), expected)

    def test_ext_reaches_the_modules_of_app_but_not_its_jars(self):
        self.assertEqual(self.owner("ext", JAVAC), "app" if self.modular else None)
        self.assertMisses(self.server.get("/ns/default/ext/p/Shop.class"))

    def test_a_child_first_loader_does_not_replace_the_jdks_classes(self):
        self.assertEqual([self.owner("plugin", name) for name in (STRING, IN_EXT[self.modular], JAVAC)],
                         ["bootstrap", "ext", "app" if self.modular else "plugin"])

    def test_the_jar_view_leaves_the_jdk_out(self):
        with zipfile.ZipFile(io.BytesIO(self.server.get("/ns/default/app.jar").body)) as view:
            names, manifest = view.namelist(), view.read(MANIFEST).decode().replace("\r\n ", "")
        self.assertEqual([name for name in names if name.endswith(".class")], [])
        class_path = re.search(r"^Class-Path: (.*)", manifest, re.MULTILINE)[1].split()
        self.assertEqual([url.rpartition("/")[2] for url in class_path], ["shop.jar"])

    def test_a_joined_file_leaves_the_jdk_out(self):
        self.assertServes(self.server.get("/ns/default/app/" + PROVIDERS), "# none\n")

    def test_a_pack_leaves_the_jdk_out(self):
        pack = Pack(self.server.get("/ns/default/_packs/app").body)
        self.assertEqual(len(pack.sources), 1)
        self.assertEqual([item for item in pack.listing() if item[1].endswith(".class")], [(0, "p/Shop.class")])

    def test_check_uses_the_snapshots_jdk(self):
        report = self.server.api("namespaces/default/loaders/app/check")
        self.assertHas(report, jdk={"java": self.jdk.major, "home": None}, classes=1, findings=[])

    def test_every_class_parses_with_its_code_and_links(self):
        """Under bootstrap, the JDK's jars are ordinary sources, which are read in full."""
        paths, names = [], set()
        for _, source in jdk_sources(self.server):
            paths.append(self.site.write(f"jdk/{source['name']}.zip", self.jar_of(source)))
            with zipfile.ZipFile(paths[-1]) as archive:
                names |= {name for name in archive.namelist() if name.endswith(".class")}
        config = self.site.config({"jdk": {"bootstrap": {"path": list(map(str, paths))}}})
        report = self.check("--config", config, "--java", self.jdk.major, JAVA_HOME="", PATH=self.site.folder)
        self.assertEqual(report["classes"], len(names - {"module-info.class"}))
        self.assertEqual(errors(report), [])

    def test_details_of_a_sample_agree_with_javap(self):
        source = next(source for _, source in jdk_sources(self.server) if source["name"] in ("java.base", "rt.jar"))
        with zipfile.ZipFile(io.BytesIO(self.jar_of(source))) as archive:
            names = ["java.lang.Object", *javap.sample(archive.namelist())]
        javap.assert_agreement(self, jdks.newest(), self.server, "namespaces/default/loaders/app", names)


for each in jdks.all_jdks():
    globals()[f"Jdk{each.major}"] = type(f"Jdk{each.major}", (WithJdk, CheckScenario), {"jdk": each})


class SmallImages(StoreScenario, CheckScenario):
    """With images that jlink has cut down to java.base."""

    @classmethod
    def setUpClass(cls):
        cls.jdk = jdks.default()
        cls.home = cls.shared_site().folder / "compressed"
        if cls.jdk.major > 8:
            cls.jdk.run("jlink", "--add-modules", "java.base", "--compress", 2, "--output", cls.home)

    def setUp(self):
        super().setUp()
        if self.jdk.major == 8:
            self.skipTest("it needs the jlink of a later JDK")
        self.site.jar("shop.jar", classes("1", "p.Shop"))
        self.config = write_config(self.site, self.home, app={"path": "shop.jar"})

    def test_a_compressed_image_gives_the_jvms_own_bytes(self):
        server = self.site.serve("--config", self.config)
        self.assertEqual([(loader, source["name"]) for loader, source in jdk_sources(server)],
                         [("bootstrap", "java.base")])
        with Probe(jdks.Jdk(self.jdk.major, self.home)) as probe:
            self.assertServes(server.get("/ns/default/app/" + STRING), probe.resource(probe.loader("empty"), STRING))

    def test_check_reads_a_compressed_image_and_misses_the_modules_that_it_lacks(self):
        source = self.site.write("Shop.java", "class Shop { java.util.List<?> a = new java.util.ArrayList<>();"
                                              "Object b = new java.sql.Date(0); }")
        jdks.compile_java([source], self.site.folder / "classes")
        report = self.check("classes", JAVA_HOME=self.home)
        self.assertEqual(summary(report), [("warning", "missing-package", "java.sql")])

    def test_publishing_sources_keeps_the_jdk(self):
        server = self.start()
        self.classd("publish", "--config", self.config, "--namespace", "default", self.url())
        before = jdk_sources(server, "shop")
        self.assertEqual(len(before), 1)
        self.site.jar("next.jar", classes("2", "p.Shop"))
        for loader in "app", "bootstrap":
            self.classd("publish", "--check", self.url(f"shop/{loader}"), "next.jar")
        self.assertEqual(jdk_sources(server, "shop"), before)
        self.assertEqual([server.source_names(loader, "shop") for loader in ("bootstrap", "app")],
                         [["java.base", "next.jar"], ["next.jar"]])

    def test_a_diff_shows_a_jdk_among_the_sources_and_not_class_by_class(self):
        server = self.site.serve("--config", self.config)
        report = json.loads(self.attempt("diff", "--json", "shop.jar", server.url + "/ns/default").stdout)
        self.assertEqual(([source["name"] for source in report["sources"]["added"]], report["classes"]["added"]),
                         (["java.base"], []))

    def test_a_folder_that_is_no_whole_jdk_is_refused(self):
        config = write_config(self.site, "cut", app={"path": "shop.jar"})
        self.assertMentions(self.refusal("--config", config), "jdk", "has neither lib/modules nor")
        image = self.site.write("cut/lib/modules", b"")
        shutil.copyfile(self.home / "lib/modules", image)
        for size in 5_000_000, 100_000, 10:
            with open(image, "r+b") as file:
                file.truncate(size)
            self.assertMentions(self.refusal("--config", config), "cut/lib/modules", "not a whole module image")
