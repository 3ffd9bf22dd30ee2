"""What a changed supertype, access or interface does to a program, and the ways to probe for an optional class.

Every JDK runs each program, and check must agree with all of them.
"""

import struct
from dataclasses import dataclass

from support import jdks, workloads
from support.linkage import CheckScenario, Program, compile_programs, errors, loader, run_trials, write_jar

ICCE, VERIFY, NCDFE = "IncompatibleClassChangeError", "VerifyError", "NoClassDefFoundError"
CONVERSION = "LambdaConversionException"


@dataclass
class Case:
    """The program runs with its library as it was. With the changes, and without `gone`, a JVM throws `error`."""

    program: Program
    error: str | None = None
    kind: str | None = None
    target: str | None = None
    gone: tuple = ()
    listed: str | None = None  # a provider of lib.Job
    reported: str | None = None  # where check names the fault behind the one that a JVM meets first
    is_ancient: bool = False  # its classes claim to be for Java 5, so their stack maps are ignored

    def app(self):
        version = struct.pack(">H", 49)
        return {path: data[:6] + version + data[8:] if self.is_ancient else data
                for path, data in self.program.app.items()}

    def library(self, version):
        program = self.program
        entries = dict(program.old)
        if version == "new":
            entries = {path: data for path, data in (entries | program.new).items()
                       if path not in map(program.path, self.gone)}
        if self.listed:
            entries[f"META-INF/services/{program.prefix}.lib.Job"] = f"{program.prefix}.{self.listed}"
        return entries


def protected(main, cart, member, before, after, error=VERIFY, **settings):
    """Cart extends Base, and one of Base's members becomes protected."""
    program = Program(main, [f"public class Base {{ {before} }}", "public class Sibling extends Base {}"],
                      f"public class Base {{ {after} }}", f"class Cart extends Base {{ {cart} }}")
    return Case(program, *([error, "access", "lib.Base." + member] if member else []), **settings)


def protected_method(cart, member="m", main="new Cart().use();", **settings):
    return protected(main, cart, member, "public void m() {}", "protected void m() {}", **settings)


BANK = ("public class Bank { public static Base kept; public Base own; public static void take(long n, Base b) {}"
        "public static void all(Base[] b) {} public static Sub make() { return null; } }")
BASE = "public class Base extends RuntimeException { public int n; public void m() {} }"


def orphan(body, members="", main="Cart.use(1);", **settings):
    """Sub extends Base no more."""
    cart = f"class Cart {{ {members} static void use(int n) {{ {body} }} }}"
    program = Program(main, [BASE, "public class Sub extends Base {}", BANK], "public class Sub {}", cart)
    return Case(program, **{"error": VERIFY, "kind": "supertype-change", "target": "lib.Sub", **settings})


def unimplemented(main, error=ICCE, job="public interface Job { void work(); }", app=()):
    """Impl implements Job no more."""
    program = Program(main, [job, "public class Impl implements Job { public void work() {} public void run() {} }",
                             "public class Bank { public static void test(Job j) { j.work(); }"
                             "public static void keep(Job j) {} }"],
                      "public class Impl { public void work() {} public void run() {} }", app)
    return Case(program, *([error, "supertype-change", "lib.Impl"] if error else []))


def verified(body, gone, error=NCDFE):
    """The method with this body never runs."""
    program = Program("new Cart();", [BASE, "public class Sub extends Base {}", BANK, "public interface Job {}",
                                      "public class Impl implements Job {}"],
                      app=f"class Cart {{ Job job; Object any; void idle(Sub sub, Impl impl) {{ {body} }} }}")
    return Case(program, *([error, "missing-class", gone] if error else []), gone=(gone,))


def lambda_for(changed, call, *outcome):
    bank = "public class Bank {{ public static void take(Job j) {{ {} }} }}"
    return Case(Program("Bank.take(() -> {});", ["public interface Job { void work(); }", bank.format("j.work();")],
                        [changed, bank.format(call)]), *outcome)


def provider(changed, main="for (Job job : ServiceLoader.load(Job.class)) job.hashCode();", fails=True, app=()):
    program = Program(main, ["public interface Job {}", "public class Worker implements Job {}"], changed, app)
    outcome = ["ServiceConfigurationError", "missing-provider", "lib.Worker"] if fails else []
    return Case(program, *outcome, listed="lib.Worker")


CHANGES = {
    "a protected method on the superclass": protected_method("void use() { new Base().m(); }"),
    "a protected method on a sibling": protected_method("void use() { Base b = new Sibling(); b.m(); }"),
    "a protected method in a method that never runs": protected_method(
        "void use() {} void idle(Base b) { b.m(); }"),
    "a protected method in old code": protected_method("void use() { new Base().m(); }", is_ancient=True),
    "a protected method on its own kind": protected_method(
        "void use() { m(); super.m(); Base b = this; b.m(); b = new Cart() {}; b.m(); }", None),
    "a protected method in a class that is never linked": protected_method(
        "void use() { new Base().m(); }", None, "Cart.class.getName();"),
    "a protected field": protected(
        "new Cart().use(new Base());", "void use(Base b) { b.n = 1L; }", "n", "public long n;", "protected long n;"),
    "a protected constructor": protected(
        "new Cart().use();", "void use() { new Base(); }", "<init>", "", "protected Base() {}"),
    "a protected constructor that is only called as super": protected(
        "new Cart();", "", None, "", "protected Base() {}"),

    "an orphan as an argument": orphan("Bank.take(1L, new Sub());"),
    "an orphan as a receiver": orphan("Base b = new Sub(); b.m();"),
    "an orphan whose field is read": orphan("Base b = new Sub(); n = b.n;"),
    "an orphan in a static field": orphan("Bank.kept = Bank.make();"),
    "an orphan in a field by a chain of assignments": orphan("Object o = new Bank().own = new Sub();"),
    "an orphan that is returned": orphan("", "static Base idle(double d, Sub s) { return s; }"),
    "an orphan that is thrown": orphan("if (n == 0) throw new Sub();"),
    "an orphan that is caught": orphan("try { Bank.make(); } catch (Sub s) {}"),
    "an orphan where branches join": orphan("Base b = n > 0 ? new Sub() : new Base();"),
    "an orphan in a variable of a loop": orphan("long l = 0; Base b = null; while (n-- > 0) b = new Sub();"),
    "an orphan in a variable that a handler sees": orphan(
        "Base b = null; try { b = new Sub(); Bank.make(); b = null; } catch (Error e) {}"),
    "an orphan behind a switch": orphan("Sub s = null; switch (n) { case 1: case 2: case 3: Bank.kept = s; }"),
    "an array of orphans": orphan("Bank.all(new Sub[1]);"),
    "an orphan out of an array": orphan("Sub[][] all = new Sub[1][1]; Bank.kept = all[0][0];"),
    "an orphan in old code": orphan("if (n > 0) Bank.take(1L, new Sub());", is_ancient=True),
    "an orphan in a superclass": orphan(
        "Bank.kept = new Sub();", "static class Big extends Cart {}", "new Cart.Big();"),
    "an orphan that is only an object": orphan(
        "Object o = new Sub(); o.hashCode(); Object[] all = {new Sub()}; Base b = null; b = new Base(); b.m();",
        error=None),

    "an object that lost an interface and is passed to a caller": unimplemented("Bank.test(new Impl());"),
    "an object that lost an interface and is called": unimplemented("Job j = new Impl(); j.work();"),
    "an object that lost an interface that the JDK calls": unimplemented(
        "new Thread(new Impl()).run();", job="public interface Job extends Runnable { void work(); }"),
    "an object that lost an interface that nobody calls": unimplemented("Bank.keep(new Impl());", None),
    "an object that lost an interface in a method that never runs": unimplemented(
        "new Impl(); Bank.test(() -> {}); new Cart();", None,
        app="class Cart { void idle() { Bank.test(new Impl()); } }"),

    "a missing class that only the verifier loads": verified("Bank.kept = sub;", "lib.Sub"),
    "a missing interface that only the verifier loads": verified("job = impl;", "lib.Job"),
    "a missing class that passes for an interface": verified("job = impl;", "lib.Impl", None),
    "a missing class that passes for an object": verified("any = sub;", "lib.Sub", None),

    "a lambda whose method was renamed": lambda_for(
        "public interface Job { void toil(); }", "j.toil();", "AbstractMethodError", "abstract-method", "lib.Job.toil"),
    "a lambda whose method has another result": lambda_for(
        "public interface Job { int work(); }", "j.work();", "AbstractMethodError", "abstract-method", "lib.Job.work"),
    "a lambda whose interface has a new method that nobody calls": lambda_for(
        "public interface Job { void work(); void rest(); boolean equals(Object o); }", "j.work(); j.equals(j);"),
    "a lambda whose interface became a class": lambda_for(
        "public class Job {}", "", CONVERSION, "interface-change", "lib.Job"),
    "a lambda whose interface became sealed": Case(
        Program("Job job = () -> {};", "public interface Job { void work(); }",
                "public sealed interface Job { void work(); record Only() implements Job { public void work() {} } }",
                release=17),
        "InternalError", "final", "lib.Job", reported=ICCE),
    "an orphan that a method reference is bound to": orphan("Runnable r = new Sub()::m;", error=CONVERSION),
    "an orphan as the receiver of a method reference": orphan(
        "java.util.function.Consumer<Sub> c = Base::m;", error=CONVERSION),
    "an orphan as an argument of a method reference": orphan(
        "java.util.function.BiConsumer<Long, Sub> c = Bank::take;", error=CONVERSION),
    "an orphan as an argument of a constructor reference": orphan(
        "java.util.function.Consumer<Sub> c = Cart::new;", "Cart(Base b) {}", error=CONVERSION),
    "an orphan in a method reference that is never made": orphan(
        "", "void idle() { java.util.function.Consumer<Sub> c = Base::m; }", error=None),
    "an object that lost an interface in a method reference": unimplemented(
        "java.util.function.Consumer<Impl> c = Bank::keep;", CONVERSION),
    "a reference to a protected method": protected_method(
        "void use() { java.util.function.Consumer<Base> c = Base::m; }", error=CONVERSION),
    "a reference to a protected constructor": protected(
        "new Cart().use();", "void use() { Runnable r = Base::new; }", "<init>", "", "protected Base() {}",
        error="IllegalAccessError"),
    "a reference to a method whose result is not public": Case(
        Program("Bank.make(); Runnable r = Bank::make;", [BASE, "public class Sub extends Base {}", BANK],
                "class Sub extends Base {}"),
        "IllegalAccessError", "access", "lib.Sub"),
    "a reference to a method whose result is missing": Case(
        Program("Bank.make(); Runnable r = Bank::make;", [BASE, "public class Sub extends Base {}", BANK]),
        NCDFE, "missing-class", "lib.Sub", ("lib.Sub",)),
    "a nested class that its host lists no more": Case(
        Program("Bank.Teller.open();",
                "public class Bank { private static void safe() {}"
                "public static class Teller { public static void open() { safe(); } } }",
                "public class Bank { private static void safe() {} }", release=17),
        "IllegalAccessError", "access", "lib.Bank.safe"),

    "a provider without a public constructor": provider("public class Worker implements Job { Worker() {} }"),
    "a provider that is abstract": provider("public abstract class Worker implements Job {}"),
    "a provider that is not public": provider("class Worker implements Job { public Worker() {} }"),
    "a provider of another type that a helper loads": provider(
        "public class Worker {}", "Cart.all(1, Job.class);",
        app="class Cart { static void all(int n, Class<?> c) { each(c); }"
            "static void each(Class<?> c) { for (Object o : ServiceLoader.load(c)) o.hashCode(); } }"),
    "a provider of another type that one of two loaders loads": provider(
        "public class Worker {}",
        "ServiceLoader.load(Job.class, args == null ? null : Main.class.getClassLoader()).iterator().next();"),
    "a provider of another type whose service is in a field": provider(
        "public class Worker {}", "Cart.first();",
        app="class Cart { static final Class<?> TYPE = Job.class;"
            "static void first() { ServiceLoader.load(TYPE).iterator().next(); } }"),
    "a services file that the program reads with its own code": provider(
        "public class Worker {}", "Cart.read(Job.class); ServiceLoader.load(Runnable.class);", False,
        "class Cart { static void read(Class<?> c) throws Exception { ServiceLoader.load(Readable.class);"
        'Cart.class.getResourceAsStream("/META-INF/services/" + c.getName()).close(); } }'),
    "a services file that only idle code loads": provider(
        "public class Worker {}", "new Cart(); Job.class.getName();", False,
        "class Cart { void idle() { ServiceLoader.load(Job.class).iterator().next(); } }"),
}

FOR_NAME, USE = 'Class.forName("extra.Extra");', "extra.Extra.m();"
IS_PRESENT = ("static boolean has(String name) { try { Class.forName(name, false, Cart.class.getClassLoader());"
              "return true; } catch (ClassNotFoundException e) { return false; } }")
FLAG = f"static boolean has; static {{ try {{ {FOR_NAME} has = true; }} catch (ClassNotFoundException e) {{}} }}"
CAUSE = (f"static final Throwable CAUSE; static {{ Throwable t = null; try {{ {FOR_NAME} }}"
         "catch (Throwable e) { t = e; } CAUSE = t; } static boolean has() { return CAUSE == null; }")
OPTIONAL = ("static Optional<Class<?>> find(String name) { try { return Optional.of(Class.forName(name)); }"
            "catch (ClassNotFoundException e) { return Optional.empty(); } }")
FOUND = 'Cart.find("extra.Extra").isPresent()'
ACTION = "java.security.PrivilegedAction<Boolean>"
TRY = f"try {{ {FOR_NAME} return true; }} catch (ClassNotFoundException e) {{ return false; }}"
KIND = IS_PRESENT + 'enum Kind { RICH, POOR } static Kind kind() { return has("extra.Extra") ? Kind.RICH : Kind.POOR; }'


def probe(main, cart="", *outcome, release=8):
    """Extra is gone, and so is Money.rate()."""
    program = Program(main, ["package extra; public class Extra extends lib.Money { public static void m() {} }",
                             "public class Money { public static void rate() {} }"], "public class Money {}",
                      f"class Cart {{ {cart} }}", release)
    return Case(program, *outcome, gone=("extra.Extra",))


def unguarded(main, cart=""):
    return probe(main, cart, NCDFE, "missing-class", "extra.Extra")


PROBES = {
    **{f"a probe and a use in a try that catches {caught}": probe(f"try {{ {FOR_NAME} {USE} }} catch ({caught} e) {{}}")
       for caught in ("ClassNotFoundException", "ReflectiveOperationException", "Exception")},
    "a probe by loadClass": probe(
        f'try {{ Main.class.getClassLoader().loadClass("extra.Extra"); {USE} }} catch (Exception e) {{}}'),
    "a probe whose handler returns": probe(f"try {{ {FOR_NAME} }} catch (Exception e) {{ return; }} {USE}"),
    "a probe that sets a variable": probe(
        f"boolean has = true; try {{ {FOR_NAME} }} catch (Exception e) {{ has = false; }} finally {{ Cart.n++; }}"
        f"if (has && args != null) {USE}", "static int n;"),
    "a probe that sets a static flag": probe(f"if (Cart.has) {USE}", FLAG),
    "a probe that clears a static flag": probe(
        f"if (Cart.lacks()) return; {USE}",
        f"static boolean has = true; static {{ try {{ {FOR_NAME} }} catch (Exception e) {{ has = false; }} }}"
        "static boolean lacks() { return !has; }"),
    "a probe that is made once when first needed": probe(
        f"if (Cart.has()) {USE}",
        f"static boolean asked, has; static boolean has() {{ if (!asked) {{ asked = true; try {{ {FOR_NAME}"
        "has = true; } catch (Exception e) {} } return has; }"),
    "a probe in a helper": probe(f'if (Cart.has("extra.Extra")) {USE}', IS_PRESENT),
    "a probe in a helper for a final field": probe(
        f"if (new Cart().extra) {USE}", IS_PRESENT + 'final boolean extra = has("extra.Extra");'),
    "a probe in helpers with a cache": probe(
        f'if (Cart.has("extra.Extra")) {USE}',
        "static Map<String, Class<?>> known = new HashMap<>();"
        "static Class<?> find(String name) throws Exception { Class<?> c = known.get(name); if (c != null) return c;"
        'try { return Class.forName(name); } catch (Exception e) { return Class.forName(name + "$1"); } }'
        "static boolean has(String name) { try { find(name); return true; } catch (Throwable t) { return false; } }"),
    "a probe that keeps the class or null": probe(
        f"if (Cart.TYPE != null) {USE}",
        'static final Class<?> TYPE = find("extra.Extra"); static Class<?> find(String name) {'
        "try { return Class.forName(name); } catch (Exception e) { return null; } }"),
    "a probe in a helper that throws": probe(
        f"try {{ Cart.require(); {USE} }} catch (ClassNotFoundException e) {{}}",
        f"static void require() throws ClassNotFoundException {{ {FOR_NAME} }}"),
    "a probe for the file": probe(f'if (Main.class.getResource("/extra/Extra.class") != null) {USE}'),
    "a probe for the file in a helper": probe(
        f'if (Cart.has("extra.Extra")) {USE}',
        "static boolean has(String name) { return Cart.class.getClassLoader()"
        """.getResource(name.replace('.', '/') + ".class") != null; }""", release=17),
    "a probe by a literal": probe(
        f"try {{ extra.Extra.class.getName(); }} catch (NoClassDefFoundError e) {{ return; }} {USE}"),
    "a probe before an adapter and a lambda": probe(
        "if (Cart.has) { new Cart.Adapter().go(); Runnable r = () -> extra.Extra.m(); }",
        FLAG + f"static class Adapter {{ void go() {{ {USE} Money.rate(); }} }}"),
    "a probe in a helper that tries a nested class next": probe(
        f'if (Cart.has("extra.Extra")) {USE}',
        "static Class<?> find(String name) throws Exception { try { return Class.forName(name); }"
        """catch (ClassNotFoundException e) { int dot = name.lastIndexOf('.');"""
        'return Class.forName(name.substring(0, dot) + "$" + name.substring(dot + 1)); } }'
        "static boolean has(String name) { try { find(name); return true; } catch (Exception e) { return false; } }"),
    "a probe by a literal under a handler of Throwable": probe(
        f"if (Cart.has()) {USE}",
        "static boolean has() { try { extra.Extra.class.getName(); return true; }"
        "catch (Throwable t) { return false; } }"),
    "a probe by a call": probe(
        f"if (Cart.has()) {USE}",
        f"static boolean has() {{ try {{ {USE} return true; }} catch (NoClassDefFoundError e) {{ return false; }} }}"),
    "a probe by a call in a helper": probe(
        f"try {{ Cart.touch(); }} catch (LinkageError e) {{ return; }} {USE}", f"static void touch() {{ {USE} }}"),
    "a probe by a call of a newer method": probe(f"try {{ Money.rate(); {USE} }} catch (NoSuchMethodError e) {{}}"),
    "a probe that keeps its exception": probe(f"if (Cart.has()) {USE}", CAUSE),
    "a probe that keeps a Boolean when first needed": probe(
        f"if (Cart.has()) {USE}",
        IS_PRESENT + 'static Boolean has; static boolean has() { if (has == null) has = has("extra.Extra");'
        "return has; }"),
    "a probe that gives an Optional": probe(f"if ({FOUND}) {USE}", OPTIONAL),
    "two probes that give Optionals in a loop": probe(
        f"for (int i = 0; i < 2; i++) if ({FOUND} || {FOUND}) try {{ {USE} }} catch (Exception e) {{ {USE} }}",
        OPTIONAL),
    "a probe in a privileged lambda": probe(
        f"if (java.security.AccessController.doPrivileged(({ACTION}) () -> {{ {TRY} }})) {USE}"),
    "a probe in a privileged action": probe(
        f"if (java.security.AccessController.doPrivileged(new {ACTION}() {{ public Boolean run() {{ {TRY} }} }}))"
        + USE),
    "a probe in a privileged action that captures the name": probe(
        f'if (Cart.may("extra.Extra")) {USE}',
        IS_PRESENT + "static boolean may(String name) { return java.security.AccessController.doPrivileged("
        f"new {ACTION}() {{ public Boolean run() {{ return has(name); }} }}); }}"),
    "a probe for several names": probe(
        f'if (Cart.all("lib.Money", "extra.Extra")) {USE}',
        IS_PRESENT + "static boolean all(String... names) { for (String name : names) if (!has(name)) return false;"
        "return true; }"),
    "probes whose answers are gathered": probe(
        f'boolean all = Cart.has("lib.Money"); all &= Cart.has("extra.Extra"); if (all) {USE}', IS_PRESENT),
    "a probe whose answer is an argument": probe(
        'Cart.use(1L, Cart.has("extra.Extra"));',
        IS_PRESENT + f"static void use(long n, boolean b) {{ if (b) {USE} }}"),
    "a probe that picks an enum": probe(f"if (Cart.kind() == Cart.Kind.RICH) {USE}", KIND),
    "a probe that picks an enum for a switch": probe(f"switch (Cart.kind()) {{ case RICH: {USE} default: }}", KIND),

    "a use after the test of an Optional": unguarded(f"if ({FOUND}) Cart.class.getName(); {USE}", OPTIONAL),
    "a use on both sides of a kept exception": unguarded(f"if (Cart.has() || args != null) {USE}", CAUSE),
    "a use beside the test of an argument": unguarded(
        'Cart.use(Cart.has("extra.Extra"));',
        IS_PRESENT + f"static void use(boolean b) {{ if (b) Cart.class.getName(); {USE} }}"),
    "a use behind another test after a probe": unguarded(f"if ({FOUND}) args = null; if (Cart.n == 0) {USE}",
                                                         OPTIONAL + "static int n;"),
    "a missing class under a handler for a method": unguarded(f"try {{ {USE} }} catch (NoSuchMethodError e) {{}}"),
    "a missing method under a handler for a class": probe(
        "try { Money.rate(); } catch (NoClassDefFoundError | NoSuchFieldError e) {}", "",
        "NoSuchMethodError", "missing-method", "lib.Money.rate"),
    "a use before its probe": unguarded(f"try {{ {USE} {FOR_NAME} }} catch (Exception e) {{}}"),
    "a use after a probe whose answer is dropped": unguarded(f"try {{ {FOR_NAME} }} catch (Exception e) {{}} {USE}"),
    "a use in the handler of a probe": unguarded(f"try {{ {FOR_NAME} }} catch (Exception e) {{ {USE} }}"),
    "a use after a probe that nobody catches": Case(
        probe(f"try {{ Cart.require(); {USE} }} catch (IllegalStateException e) {{}}",
              f"static void require() throws Exception {{ {FOR_NAME} }}").program,
        "ClassNotFoundException", "missing-class", "extra.Extra", ("extra.Extra",), reported=NCDFE),
    "a second use outside the flag": unguarded(f"if (Cart.has) {USE} {USE}", FLAG),
    "a use on the wrong side of a helper": unguarded(f'if (!Cart.has("extra.Extra")) {USE}', IS_PRESENT),
    "a use behind a probe for a class that is there": unguarded(f'if (Cart.has("lib.Money")) {USE}', IS_PRESENT),
    "a use behind a flag that something else sets": unguarded(
        f"Cart.force(); if (Cart.has) {USE}", FLAG + "static void force() { has = true; }"),
    "a use behind a probe of a property's value": unguarded(
        f'if (Cart.has(System.getProperty("extra.Extra", "lib.Money"))) {USE}', IS_PRESENT),
    "a probe that cannot keep the verifier from the class": unguarded(
        "if (Cart.has) Cart.kept = new extra.Extra();", FLAG + "static Money kept;"),
    "another fault beside a probe": probe(
        f"try {{ Money.rate(); {FOR_NAME} {USE} }} catch (Exception e) {{}}", "",
        "NoSuchMethodError", "missing-method", "lib.Money.rate"),
}

CASES = CHANGES | PROBES


class Changes(CheckScenario):
    """Gets one test per case from add_tests."""

    @classmethod
    def setUpClass(cls):
        compile_programs([case.program for case in CASES.values()])
        folder = cls.shared_site().folder
        cls.paths = {(title, version): (write_jar(folder / case.program.prefix / "app.jar", case.app()),
                                        write_jar(folder / case.program.prefix / version / "lib.jar",
                                                  case.library(version)))
                     for title, case in CASES.items() for version in ("old", "new") if case.program.app}
        cls.thrown = {key: set() for key in cls.paths}
        for jdk in jdks.all_jdks():
            keys = [key for key in cls.paths if CASES[key[0]].program.release <= jdk.major]
            trials = [(CASES[key[0]].program.main_class, loader(*cls.paths[key])) for key in keys]
            for key, outcome in zip(keys, run_trials(jdk, trials)):
                cls.thrown[key].add(outcome and outcome.error)

    def attempt(self, title, case):
        if not case.program.app:
            self.skipTest(f"it needs JDK {case.program.release}")
        self.assertEqual((self.thrown[title, "old"], self.thrown[title, "new"]), ({None}, {case.error}))
        report = self.check("--main", case.program.main_class, *self.paths[title, "new"], program=case.program)
        found = {(finding["error"], finding["kind"], finding["target"]) for finding in errors(report)}
        self.assertEqual(found, {(case.reported or case.error, case.kind, case.target)} if case.error else set(),
                         report)
        if title in PROBES and not case.error:
            self.assertEqual({finding["severity"] for finding in report["findings"]}, {"warning"})

    def test_no_program_has_a_finding_before_its_library_changes(self):
        jars = [path for (_, version), paths in self.paths.items() if version == "old" for path in paths]
        report = self.check(*jars)
        self.assertEqual(report["findings"], [])
        self.assertGreater(report["classes"], 3 * len(jars) // 2)


class LibraryProbes(CheckScenario):
    def test_the_helpers_of_spring_and_commons_lang_guard_a_use_and_nothing_more(self):
        libraries = [workloads.debian_jar(spec) for spec in (
            "libspring-core-java:spring3-core.jar", "libcommons-logging-java:commons-logging.jar",
            "libcommons-lang3-java:commons-lang3.jar")]
        spring = 'if (org.springframework.util.ClassUtils.isPresent("extra.Extra", null))'
        lang = 'try { org.apache.commons.lang3.ClassUtils.getClass("extra.Extra"); %s } catch (Exception e) {}'
        mains = {"Spring": f"{spring} {USE}", "SpringAfter": f"{spring} args = null; {USE}",
                 "Lang": lang % USE, "LangAfter": lang % "" + USE}
        sources = [self.site.write("Mains.java", "".join(
            f"class {name} {{ public static void main(String[] args) {{ {body} }} }}" for name, body in mains.items())),
            self.site.write("Extra.java", "package extra; public class Extra { public static void m() {} }")]
        classes = self.site.folder / "classes"
        classes.mkdir()
        jdks.default().run("javac", "-cp", ":".join(map(str, libraries)), "-d", classes, *sources)
        (classes / "extra/Extra.class").unlink()
        for name in mains:
            with self.subTest(name):
                done = jdks.default().run("java", "-cp", ":".join(map(str, [classes, *libraries])), name, check=False)
                self.assertEqual(NCDFE in done.stderr, name.endswith("After"), done.stderr)
                found = errors(self.check("--main", name, classes, *libraries))
                self.assertEqual([finding["target"] for finding in found], ["extra.Extra"] if done.returncode else [])


class Mains(CheckScenario):
    def test_check_accepts_the_main_methods_that_each_java_accepts(self):
        members = {"Instance": "public void main(String[] args) {}", "Bare": "static void main() {}",
                   "Shy": "static void main(String[] args) {}", "Private": "private static void main(String[] a) {}",
                   "Unmade": "Unmade(int n) {} void main() {}", "Nothing": "",
                   "Second": "private static void main(String[] args) {} void main() {}"}
        source = self.site.write("Mains.java", "".join(f"class {name} {{ {body} }}" for name, body in members.items()))
        classes = jdks.compile_java([source], self.site.folder / "classes")
        for jdk in {jdks.default(), jdks.newest()}:
            for name in members:
                with self.subTest(name, jdk=jdk.major):
                    starts = jdk.run("java", "-cp", classes, name, check=False).returncode == 0
                    found = errors(self.check("--main", name, classes, jdk=jdk))
                    self.assertEqual([finding["target"] for finding in found], [] if starts else [name])
        for java, kinds in (17, ["cannot-start"]), (25, []):
            found = errors(self.check("--java", java, "--main", "Instance", classes))
            self.assertEqual([finding["kind"] for finding in found], kinds)


def add_tests():
    for title, case in CASES.items():
        name = "test_" + "_".join(title.replace("'", "").lower().split())
        setattr(Changes, name, lambda self, title=title, case=case: self.attempt(title, case))


add_tests()
