"""Check and explain on modules, agents and JVM options. A real JVM runs every case, and must agree."""

import json
import unittest
from dataclasses import dataclass, field

from support import jdks
from support.archives import jar
from support.linkage import CheckScenario, errors
from support.module_info import module_info

MAIN = "public static void main(String[] args) throws Exception"
SOURCES = {
    "lib.api.Money": "public class Money { public static int cents() { return 1; } }",
    "lib.api.Extra": "public class Extra { public static void use() {} }",
    "lib.api.Tax": "public interface Tax { void apply(); }",
    "lib.internal.Vault": "public class Vault { public static void open() {} }",
    "vat.Vat": "public class Vat implements lib.api.Tax { public void apply() { lib.api.Money.cents(); } }",
    "vat.Factory": "public class Factory { public static lib.api.Tax provider() { return new Vat(); } }",
    "middle.Nothing": "public class Nothing {}",
    "shop.Main": f"public class Main {{ {MAIN} {{ lib.api.Money.cents(); }} }}",
    "shop.Idle": f"public class Idle {{ {MAIN} {{}} }}",
    "shop.More": f"public class More {{ {MAIN} {{ lib.api.Extra.use(); }} }}",
    "shop.Spy": f"public class Spy {{ {MAIN} {{ lib.internal.Vault.open(); }} }}",
    "shop.Inside": f"public class Inside {{ {MAIN} {{ jdk.internal.misc.VM.isBooted(); }} }}",
    "shop.Sql": f"public class Sql {{ {MAIN} {{ new java.sql.Date(0); }} }}",
    "shop.Taxes": f"""public class Taxes {{ {MAIN} {{
        for (lib.api.Tax tax : java.util.ServiceLoader.load(lib.api.Tax.class)) tax.apply(); }} }}""",
    "shop.Where": f"""public class Where {{ {MAIN} {{ for (String name : args) try {{
        String place = Class.forName(name).getResource("/" + name.replace('.', '/') + ".class").toString();
        System.out.println(place.replaceAll(".*/(.*)!.*", "$1"));
        }} catch (ClassNotFoundException absent) {{ System.out.println("nowhere"); }} }} }}""",
    "probe.Agent": "public class Agent { public static void premain(String text) { lib.api.Money.cents(); } }",
    "probe.Quiet": "public class Quiet { public static void premain(String text) {} }",
    "probe.Sql": "public class Sql { public static void premain(String text) { new java.sql.Date(0); } }",
    "probe.Late": "public class Late { public static void agentmain(String text) { lib.api.Money.cents(); } }",
}
TAX, SERVICES = "lib.api.Tax", "META-INF/services/lib.api.Tax"
LIB = ("lib.api.Money", TAX, "lib.internal.Vault")


def jars(compiled):
    def of(*names):
        return {path: compiled[path] for path in compiled if path.startswith(tuple(n.replace(".", "/") for n in names))}

    def lib(**descriptor):
        return jar({**of(*LIB), **module_info("lib", **descriptor)})

    def shop(**descriptor):
        return jar({**of("shop."), **module_info("shop", **descriptor)})

    def vat(provider, *names):
        return jar({**of(*names), **module_info("vat", ["lib"], provides={TAX: provider})})

    def agent(name, *others, **headers):
        return jar(of(name, *others), {"Premain-Class": name, **headers})

    return {
        "lib": lib(exports=["lib.api"]), "lib-open": lib(is_open=True), "lib-opens": lib(opens=["lib.api"]),
        "lib-for-shop": lib(exports=["lib.api to shop"]), "lib-for-bank": lib(exports=["lib.api to bank"]),
        "lib-exports-absent": lib(exports=["lib.api", "lib.gone"]),
        "lib-without-money": jar({**of(TAX), **module_info("lib", exports=["lib.api"])}),
        "lib-versioned": jar({**of(*LIB), **{"META-INF/versions/9/" + name: data for name, data in
                                             module_info("lib", exports=["lib.api"]).items()}},
                             {"Multi-Release": "true"}),
        "lib-1.0": jar(of(*LIB)), "named": jar(of(*LIB), {"Automatic-Module-Name": "lib"}),
        "native-1.0": jar(of("middle.")), "stray": jar({"Top.class": ""}), "middle-2": jar(of("middle.")),
        "extra": jar(of("lib.api.Extra")), "garbled": jar({"module-info.class": "text"}),
        "dom": jar({"org/w3c/dom/Mine.class": compiled["middle/Nothing.class"]}),
        "middle": jar({**of("middle."), **module_info("middle", ["lib"])}),
        "middle-transitive": jar({**of("middle."), **module_info("middle", ["transitive lib"])}),
        "shop": shop(requires=["lib"], main="shop.Main", uses=[TAX]), "shop-alone": shop(),
        "shop-untaxed": shop(requires=["lib"], main="shop.Main"), "lib-circle": lib(requires=["shop"]),
        "shop-static": shop(requires=["static lib"]), "shop-middle": shop(requires=["middle"]),
        "shop-sql": shop(requires=["java.sql"]), "shop-se": shop(requires=["java.se"]),
        "shop-lost": shop(requires=["java.lost"]),
        "plain": jar(of("shop.")), "runnable": jar(of("shop."), {"Main-Class": "shop.Idle"}),
        "vat": vat("vat.Vat", "vat.Vat"), "vat-factory": vat("vat.Factory", "vat."),
        "vat-gone": vat("vat.Gone", "vat.Vat"), "vat-foreign": vat("middle.Nothing", "vat.Vat"),
        "vat-1": jar({**of("vat.Vat"), SERVICES: "vat.Vat"}), "vat-2": jar({**of("vat.Vat"), SERVICES: "other.Vat"}),
        "vat-listed": jar({**of("vat.Vat"), SERVICES: "vat.Gone", **module_info("vat", ["lib"])}),
        "agent": agent("probe.Agent"), "agent-with-lib": agent("probe.Quiet", *LIB), "agent-sql": agent("probe.Sql"),
        "agent-gone": jar({}, {"Premain-Class": "probe.Gone"}), "agent-no-method": agent("middle.Nothing"),
        "agent-chain": agent("probe.Agent", **{"Class-Path": "lib-1.0.jar"}),
        "agent-boot": agent("probe.Quiet", **{"Boot-Class-Path": "named.jar"}),
        "self-agent": jar(of("shop.", "probe.Late"), {"Main-Class": "shop.Idle", "Launcher-Agent-Class": "probe.Late"}),
        "self-export": jar(of("shop."), {"Main-Class": "shop.Inside", "Add-Opens": "java.base/jdk.internal.misc"}),
    }


@dataclass
class Start:
    """`start` is MODULE[/CLASS], or a class of the class path. Jars are named without .jar, with blanks between."""

    start: str
    modules: str = ""
    path: str = ""
    agents: str = ""
    options: list = field(default_factory=list)

    @staticmethod
    def _files(names):
        return [name + ".jar" for name in names.split()]

    @property
    def is_module(self):
        return "/" in self.start or "." not in self.start

    def for_classd(self):
        return [*(["--module", self.start] if self.is_module else []), *self._files(self.path),
                *(f"--module-path={name}" for name in self._files(self.modules)),
                *(f"--agent={name}" for name in self._files(self.agents)),
                *(f"--jvm-option={option}" for option in self.options)]

    def for_java(self):
        words = [*self.options, *(f"-javaagent:{name}" for name in self._files(self.agents))]
        if self.modules:
            words += ["-p", ":".join(self._files(self.modules))]
        if self.modules and not self.is_module and not any("--add-modules" in word for word in words):
            words.append("--add-modules=ALL-MODULE-PATH")
        return [*words, "-cp", ":".join(self._files(self.path)), *(["-m"] if self.is_module else []), self.start]


ACCESS = "module-access", "IllegalAccessError"
ABSENT = "missing-class", "NoClassDefFoundError"
INVALID = "invalid-module", "FindException"
MISSING = "missing-module", "FindException"
SPLIT = "split-package", "boot layer"
NO_PROVIDER = "missing-provider", "ServiceConfigurationError"
RUNS = None

# How it starts, and then RUNS, or the kind of every error with what the JVM says.
CASES = [
    (Start("shop", "shop lib"), RUNS),
    (Start("shop", "shop lib-versioned"), RUNS),
    (Start("shop", "shop lib-1.0"), RUNS),
    (Start("shop", "shop named"), RUNS),
    (Start("runnable", "runnable"), RUNS),
    (Start("shop", "shop lib lib-without-money"), RUNS),
    (Start("shop", "shop lib-without-money lib"), ABSENT),
    (Start("shop/shop.Idle", "shop", path="lib"), MISSING),
    (Start("shoe/shop.Idle", "shop lib"), MISSING),
    (Start("shop/shop.Idle", "shop-lost"), MISSING),
    (Start("shop", "shop lib", options=["--add-modules=java.sql,bank"]), MISSING),
    (Start("shop", "shop-alone"), ("cannot-start", "ModuleMainClass")),
    (Start("shop/shop.Gone", "shop lib"), ("missing-class", "main class")),
    (Start("lib/shop.Idle", "lib", path="plain"), ("missing-class", "main class")),
    (Start("shop", "shop lib native-1.0"), INVALID),
    (Start("shop", "shop lib stray"), INVALID),
    (Start("shop", "shop lib garbled"), INVALID),
    (Start("shop", "shop lib vat-foreign"), INVALID),
    (Start("shop", "shop lib vat-2"), INVALID),
    (Start("shop.Idle", "lib-exports-absent", path="plain"), INVALID),

    (Start("shop", "shop lib extra"), RUNS),
    (Start("shop", "shop lib-1.0 extra"), SPLIT),
    (Start("shop.Idle", "lib extra", path="plain"), SPLIT),
    (Start("shop.Idle", "dom", path="plain", options=["--add-modules=dom"]), SPLIT),
    (Start("shop.More", path="plain lib extra"), RUNS),
    (Start("shop.More", "lib", path="plain extra"), ABSENT),
    (Start("shop.Main", "lib-without-money", path="plain lib"), ABSENT),
    (Start("shop.Main", "lib-without-money middle-2", path="plain lib", options=["--add-modules=java.sql"]), RUNS),

    (Start("shop/shop.Spy", "shop lib"), ACCESS),
    (Start("shop/shop.Spy", "shop lib", options=["--add-exports=lib/lib.internal=bank,shop"]), RUNS),
    (Start("shop/shop.Spy", "shop lib", options=["--add-opens=lib/lib.internal=shop"]), RUNS),
    (Start("shop/shop.Spy", "shop lib", options=["--add-exports=lib/lib.internal=ALL-UNNAMED"]), ACCESS),
    (Start("shop.Spy", "lib", path="plain"), ACCESS),
    (Start("shop.Spy", "lib", path="plain", options=["--add-exports=lib/lib.internal=ALL-UNNAMED"]), RUNS),
    (Start("shop/shop.Spy", "shop-untaxed lib-open"), RUNS),
    (Start("shop", "shop-untaxed lib-opens"), RUNS),
    (Start("shop", "shop lib-opens"), ("module-access", "ResolutionException")),
    (Start("shop/shop.Idle", "shop-untaxed lib-circle"), ("circular", "ResolutionException")),
    (Start("shop", "shop lib-for-shop"), RUNS),
    (Start("shop", "shop-untaxed lib-for-bank"), ACCESS),
    (Start("shop/shop.Inside", "shop lib"), ACCESS),
    (Start("shop/shop.Inside", "shop lib", options=["--add-exports=java.base/jdk.internal.misc=shop"]), RUNS),

    (Start("shop/shop.Main", "shop-middle middle-transitive lib"), RUNS),
    (Start("shop/shop.Main", "shop-middle middle lib"), ACCESS),
    (Start("shop/shop.Main", "shop-middle middle lib", options=["--add-reads=shop=lib"]), RUNS),
    (Start("shop/shop.Main", "shop-middle middle-2 lib-1.0"), RUNS),
    (Start("shop/shop.Main", "shop-alone", path="lib"), ACCESS),
    (Start("shop/shop.Main", "shop-alone", path="lib", options=["--add-reads=shop=ALL-UNNAMED"]), RUNS),
    (Start("plain/shop.Main", "plain", path="lib"), RUNS),
    (Start("shop/shop.Idle", "shop-static"), RUNS),
    (Start("shop/shop.Main", "shop-static lib"), ABSENT),
    (Start("shop/shop.Main", "shop-static lib", options=["--add-modules=lib"]), RUNS),
    (Start("shop/shop.Sql", "shop-sql"), RUNS),
    (Start("shop/shop.Sql", "shop-se"), RUNS),
    (Start("shop/shop.Sql", "shop-alone"), ABSENT),
    (Start("shop/shop.Sql", "shop-alone", options=["--add-modules=java.sql"]), ACCESS),

    (Start("shop/shop.Taxes", "shop lib vat"), RUNS),
    (Start("shop/shop.Taxes", "shop lib vat-factory"), RUNS),
    (Start("shop/shop.Taxes", "shop-untaxed lib vat"), ("module-access", "ServiceConfigurationError")),
    (Start("shop/shop.Taxes", "shop lib vat-listed"), RUNS),
    (Start("shop/shop.Taxes", "shop lib vat-listed", options=["--add-modules=vat"]), NO_PROVIDER),
    (Start("shop/shop.Taxes", "shop lib vat-gone"), NO_PROVIDER),
    (Start("shop/shop.Taxes", "shop lib-without-money vat"), ABSENT),
    (Start("shop/shop.Taxes", "shop lib-without-money vat-factory"), ABSENT),
    (Start("shop/shop.Taxes", "shop lib-without-money vat-1"), ABSENT),
    (Start("shop/shop.Idle", "shop lib-without-money vat"), RUNS),

    (Start("shop.Main", path="plain", agents="agent-with-lib"), RUNS),
    (Start("shop.Main", path="plain", agents="agent-chain"), RUNS),
    (Start("shop.Main", path="plain", agents="agent-boot"), RUNS),
    (Start("shop.Idle", path="plain lib", agents="agent"), RUNS),
    (Start("shop.Idle", path="plain lib-without-money", agents="agent"), ABSENT),
    (Start("shop.Idle", path="plain", agents="agent"), ABSENT),
    (Start("shop/shop.Idle", "shop-alone", agents="agent-sql"), ABSENT),
    (Start("shop.Idle", path="plain", agents="agent-sql"), RUNS),
    (Start("shop.Idle", path="plain", agents="agent-gone"), ("cannot-start", "ClassNotFoundException")),
    (Start("shop.Idle", path="plain", agents="agent-no-method"), ("cannot-start", "NoSuchMethodException")),
    (Start("shop.Idle", path="plain", agents="extra"), ("cannot-start", "Premain-Class")),
]


class Modules(CheckScenario):
    @classmethod
    def setUpClass(cls):
        cls.jdk = jdks.newest()
        if jdks.default().major < 9:
            raise unittest.SkipTest("no JDK here has modules")
        cls.shared = cls.shared_site()
        sources = [cls.shared.write(f"src/{name.replace('.', '/')}.java", f"package {name.rpartition('.')[0]}; {text}")
                   for name, text in SOURCES.items()]
        classes = cls.shared.folder / "classes"
        jdks.default().run("javac", "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED", "-d", classes, *sources)
        compiled = {str(path.relative_to(classes)): path.read_bytes() for path in classes.rglob("*.class")}
        for name, data in jars(compiled).items():
            cls.shared.write(name + ".jar", data)

    def setUp(self):
        self.site = self.shared

    def java(self, *words):
        return self.jdk.run("java", "-XX:-CreateCoredumpOnCrash", *words, check=False, cwd=self.site.folder)

    def report(self, start, *words):
        main = [] if start.is_module else ["--main", start.start]
        return self.check(*main, *start.for_classd(), *words, jdk=self.jdk)

    def kinds(self, report):
        return {finding["kind"] for finding in report["findings"]}

    def explain(self, name, *words):
        return json.loads(self.site.run("explain", "--json", name, *words).stdout)

    def test_there_is_an_error_exactly_where_a_jvm_fails(self):
        for start, fault in CASES:
            with self.subTest(start):
                done, found = self.java(*start.for_java()), errors(self.report(start))
                self.assertEqual(done.returncode == 0, fault is RUNS, done.stdout + done.stderr)
                self.assertEqual({finding["kind"] for finding in found}, {fault[0]} if fault else set(), found)
                if fault:
                    self.assertIn(fault[1], done.stdout + done.stderr)

    def test_explain_names_the_jar_that_a_jvm_takes_a_class_from(self):
        names = ["lib.api.Money", "lib.api.Extra", "vat.Vat", "middle.Nothing", "probe.Quiet"]
        for start in (Start("shop/shop.Where", "shop lib vat middle", path="extra lib-1.0 middle-2"),
                      Start("shop/shop.Where", "shop-static lib vat middle"),
                      Start("shop.Where", "lib-without-money lib", path="plain lib-1.0 extra", agents="agent-with-lib"),
                      Start("shop.Where", path="plain lib extra", agents="agent-with-lib"),
                      Start("shop.Where", path="plain lib", agents="agent-boot")):
            with self.subTest(start):
                explained = [self.explain(name, *start.for_classd())["source"] or "nowhere" for name in names]
                self.assertEqual(explained, self.java(*start.for_java(), *names).stdout.split())

    def test_a_class_that_modules_hide_comes_with_the_cause(self):
        for start, name, cause in ((Start("shop.More", "lib", path="plain extra"), "lib.api.Extra", "the module lib"),
                                   (Start("shop/shop.Main", "shop-static lib"), "lib.api.Money", "--add-modules=lib")):
            with self.subTest(start):
                near = self.only(self.explain(name, *start.for_classd())["near"])
                self.assertEqual(near["reason"], "module")
                report = self.report(start)
                self.assertIn(cause, near["detail"])
                self.assertIn(cause, self.only(errors(report))["cure"])
                self.assertIn("unused-module" if start.is_module else "hidden-class", self.kinds(report))

    def test_options_and_the_main_manifest_open_the_jdks_packages_to_the_class_path(self):
        start = Start("shop.Inside", path="plain")
        self.assertIn("jdk-internal", self.kinds(self.report(start)))
        start.options = ["--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED"]
        self.assertNotIn("jdk-internal", self.kinds(self.report(start)))
        self.assertNotIn("jdk-internal", self.kinds(self.check("self-export.jar", jdk=self.jdk)))
        for words in start.for_java(), ["-jar", "self-export.jar"]:
            self.assertEqual(self.java(*words).returncode, 0)

    def test_the_main_jars_own_agent_is_followed(self):
        self.assertIn("NoClassDefFoundError", self.java("-jar", "self-agent.jar").stderr)
        self.assertHas(self.only(errors(self.check("self-agent.jar", jdk=self.jdk))), referrer="probe.Late.agentmain")

    def test_modules_need_java_9(self):
        messages = [finding["message"] for finding in errors(self.report(Start("shop", "shop lib"), "--java", 8))]
        self.assertIn("app has modules, and the target is Java 8", messages)

    def test_what_ancestors_hold_starts_with_the_loader_below(self):
        config = self.site.config({"default": {
            "ext": {"module_path": ["middle-transitive.jar"], "agents": ["agent.jar"],
                    "jvm_options": ["--add-exports=lib/lib.internal=shop"]},
            "app": {"module_path": ["shop-middle.jar", "lib.jar"], "module": "shop/shop.Spy"}}})
        report = self.check("--config", config, jdk=self.jdk)
        self.assertEqual((errors(report), report["mains"]), ([], {"app": "shop.Spy"}))
        alone = self.check("--config", config, "--loader", "ext", jdk=self.jdk)
        self.assertHas(self.only(errors(alone)), kind="missing-module", target="lib")

    def test_the_stock_views_have_only_the_class_path_whatever_the_api_was_asked(self):
        server = self.site.serve(*Start("shop", "shop lib", path="lib-1.0", agents="agent").for_classd())
        for _ in range(2):
            reply = server.get("/api/v1/namespaces/default/loaders/app/classes/lib.api.Money")
            self.assertEqual(reply.headers["Classd-Source"], "lib.jar")
            self.assertEqual(server.get("/ns/default/app/lib/api/Money.class").headers["Classd-Source"], "lib-1.0.jar")
        for name in "shop/Main", "probe/Agent":
            self.assertMisses(server.get(f"/ns/default/app/{name}.class"))
        self.assertEqual([copy["source"] for copy in server.explain(name="lib.api.Money")["shadowed"]], ["lib-1.0.jar"])
