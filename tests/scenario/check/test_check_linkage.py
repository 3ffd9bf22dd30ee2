"""What a real JVM throws, check names; and what it runs, check passes. Each case is tried on every JDK."""

import struct
from collections.abc import Callable
from dataclasses import dataclass

from support import jdks
from support.linkage import CheckScenario, Program, compile_programs, errors, loader, run_trials, write_jar

MISMATCH = "app.jar was built against another version of lib.jar"
ICCE = "IncompatibleClassChangeError"


def upgraded(program):
    return {**program.old, **program.new}


def without(*names):
    return lambda program: {path: data for path, data in program.old.items() if path not in map(program.path, names)}


def edited(name, edit):
    return lambda program: {**program.old, program.path(name): edit(program.old[program.path(name)])}


def versioned(major, minor=0):
    return lambda data: data[:4] + struct.pack(">HH", minor, major) + data[8:]


def misplaced(name, other):
    return lambda program: {**program.old, program.path(name): program.old[program.path(other)]}


@dataclass
class Fault:
    """A program, how its library is broken, and the one error that this must give."""

    program: Program
    kind: str
    error: str | None  # None where it depends on the JDK
    target: str
    referrer: str = "app.Main.main"
    source: str = "app.jar"
    cure: str = MISMATCH
    broken: Callable = upgraded


MONEY, OTHER = "public class Money {}", "public class Other {}"
PAYABLE = "public interface Payable {}"
CART_IS_MONEY, CART_IS_PAYABLE = "class Cart extends Money {}", "class Cart implements Payable {}"
SAME_PACKAGE = "app.jar was probably built against another version"


def money(members):
    return f"public class Money {{ {members} }}"


def unsound(kind, error, cure, broken):
    """Such a class is an error in its own jar, whether it is instantiated, extended or implemented."""
    def fault(name, *app):
        program = Program("new Cart();" if app else "new Money();", [MONEY, PAYABLE, OTHER], app=app)
        return Fault(program, kind, error, name, name, "lib.jar", cure, broken(name))

    return {"class": fault("lib.Money"), "superclass": fault("lib.Money", CART_IS_MONEY),
            "interface": fault("lib.Payable", CART_IS_PAYABLE)}


def missing_class(main, referrer="app.Main.main", lib=MONEY, app=()):
    return Fault(Program(main, [lib, OTHER], app=app), "missing-class", "NoClassDefFoundError", "lib.Money", referrer,
                 cure=SAME_PACKAGE, broken=without("lib.Money"))


def missing_rate(main, referrer, app=(), lib=()):
    """Money.rate() is gone, and `main` gets to a call of it in some roundabout way."""
    program = Program(main, [money("public static int rate() { return 1; }"), *lib], MONEY, app)
    return Fault(program, "missing-method", "NoSuchMethodError", "lib.Money.rate", referrer)


FAULTS = {
    "a missing class": missing_class("new Money();"),
    "a missing superclass": missing_class("new Cart();", "app.Cart", app=CART_IS_MONEY),
    "a missing element class": missing_class("Object o = new Money[1][1];"),
    "a missing class in a literal": missing_class("Money.class.getName();"),
    "a missing class in a lambda's type": missing_class(
        "Cart.run();", "app.Cart.run", "public interface Money { void pay(); }",
        "class Cart { static void run() { Money m = () -> {}; } }"),
    "a missing exception that an uncalled method catches": missing_class(
        "new Cart();", "app.Cart.idle", "public class Money extends RuntimeException {}",
        "class Cart { void idle() { try { toString(); } catch (Money m) {} } }"),

    "a missing method": missing_rate("Money.rate();", "app.Main.main"),
    "a missing method in a lambda": missing_rate("Runnable r = () -> Money.rate(); r.run();", "app.Main.lambda$main$0"),
    "a missing method in a method reference": missing_rate("Runnable r = Money::rate;", "app.Main"),
    "a missing method in a static initializer": missing_rate(
        "int n = Cart.RATE;", "app.Cart.<clinit>", "class Cart { static int RATE = Money.rate(); }"),
    "a missing method in the initializer of an interface with a default": missing_rate(
        "new Cart();", "app.Rated.<clinit>",
        ["interface Rated { int RATE = Money.rate(); default void idle() {} }", "class Cart implements Rated {}"]),
    "a missing method behind a virtual call": missing_rate(
        "Job job = new Cart(); job.work();", "app.Cart.work",
        ["interface Job { void work(); }", "class Cart implements Job { public void work() { Money.rate(); } }"]),
    "a missing method in a default that only a lambda inherits": missing_rate(
        "Job job = (Rated) () -> {}; job.work();", "app.Rated.work",
        ["interface Job { void work(); }",
         "interface Rated extends Job { void idle(); default void work() { Money.rate(); } }"]),
    "a missing method that the JDK calls back": missing_rate(
        "String.valueOf(new Cart());", "app.Cart.toString",
        'class Cart { public String toString() { return "" + Money.rate(); } }'),
    "a changed return type": Fault(
        Program("new Money().cents();", money("public int cents() { return 1; }"),
                money("public long cents() { return 1; }")),
        "missing-method", "NoSuchMethodError", "lib.Money.cents"),
    "a constructor that only the superclass has": Fault(
        Program("new Money();", MONEY, money("public Money(int cents) {}")),
        "missing-method", "NoSuchMethodError", "lib.Money.<init>"),
    "a static method that moved to an interface": Fault(
        Program("Money.rate();", money("public static void rate() {}"),
                ["public interface Payable { static void rate() {} }", "public class Money implements Payable {}"]),
        "missing-method", "NoSuchMethodError", "lib.Money.rate"),
    "a missing field": Fault(
        Program("new Money().cents = 1;", money("public int cents;"), money("public long cents;")),
        "missing-field", "NoSuchFieldError", "lib.Money.cents"),

    "a method that became static": Fault(
        Program("new Money().pay();", money("public void pay() {}"), money("public static void pay() {}")),
        "static-change", ICCE, "lib.Money.pay"),
    "a field that is static no more": Fault(
        Program("Money.rate = 1;", money("public static int rate;"), money("public int rate;")),
        "static-change", ICCE, "lib.Money.rate"),
    "a called class that became an interface": Fault(
        Program("Bank.open().pay();",
                [money("public void pay() {}"),
                 "public class Bank { public static Money open() { return new Money(); } }"],
                ["public interface Money { void pay(); }",
                 "public class Bank { public static Money open() { return () -> {}; } }"]),
        "interface-change", ICCE, "lib.Money"),
    "an implemented interface that became a class": Fault(
        Program("new Cart();", PAYABLE, "public class Payable {}", CART_IS_PAYABLE),
        "interface-change", ICCE, "lib.Payable", "app.Cart"),

    "a class that is public no more": Fault(
        Program("Money.class.getName();", MONEY, "class Money {}"), "access", "IllegalAccessError", "lib.Money"),
    "a method that became private": Fault(
        Program("new Money().pay();", money("public void pay() {}"), money("private void pay() {}")),
        "access", "IllegalAccessError", "lib.Money.pay"),
    "a method that became protected": Fault(
        Program("Money.pay();", money("public static void pay() {}"), money("protected static void pay() {}")),
        "access", "IllegalAccessError", "lib.Money.pay"),
    "a field that became package-private": Fault(
        Program("new Money().cents++;", money("public int cents;"), money("int cents;")),
        "access", "IllegalAccessError", "lib.Money.cents"),
    "a written field that became final": Fault(
        Program("new Money().cents = 1;", money("public int cents;"), money("public final int cents = 0;")),
        "access", "IllegalAccessError", "lib.Money.cents"),
    "an interface's new method whose namesake is not public": Fault(
        Program("Bank.take(new Cart());", [PAYABLE, "public class Bank { public static void take(Payable p) {} }"],
                ["public interface Payable { void pay(); }",
                 "public class Bank { public static void take(Payable p) { p.pay(); } }"],
                "class Cart implements Payable { void pay() {} }"),
        "access", "IllegalAccessError", "app.Cart.pay", "app.Cart"),

    "an extended class that became final": Fault(
        Program("new Cart();", MONEY, "public final class Money {}", CART_IS_MONEY),
        "final", None, "lib.Money", "app.Cart"),
    "an overridden method that became final": Fault(
        Program("new Cart();", money("public void pay() {}"), money("public final void pay() {}"),
                "class Cart extends Money { public void pay() {} }"),
        "final", None, "lib.Money.pay", "app.Cart.pay"),
    "an interface that became sealed": Fault(
        Program("new Cart();", PAYABLE, "public sealed interface Payable { record Cash() implements Payable {} }",
                CART_IS_PAYABLE, release=17),
        "final", ICCE, "lib.Payable", "app.Cart"),
    "a class that became abstract": Fault(
        Program("new Money();", MONEY, "public abstract class Money {}"),
        "abstract-class", "InstantiationError", "lib.Money"),
    "an interface's new method that a class lacks": Fault(
        Program("Bank.take(new Cart());", [PAYABLE, "public class Bank { public static void take(Payable p) {} }"],
                ["public interface Payable { void pay(); }",
                 "public class Bank { public static void take(Payable p) { p.pay(); } }"], CART_IS_PAYABLE),
        "abstract-method", "AbstractMethodError", "app.Cart.pay", "app.Cart"),
    "a call of a super method that became abstract": Fault(
        Program("new Cart().pay();", money("public void pay() {}"),
                "public abstract class Money { public abstract void pay(); }",
                "class Cart extends Money { public void pay() { super.pay(); } }"),
        "abstract-method", "AbstractMethodError", "lib.Money.pay", "app.Cart.pay"),
    "two defaults for one method": Fault(
        Program("new Cart().pay();", [PAYABLE, "public interface Money { default void pay() {} }"],
                "public interface Payable { default void pay() {} }", "class Cart implements Money, Payable {}"),
        "default-conflict", None, "app.Cart.pay", "app.Cart"),
    "two classes that extend each other": Fault(
        Program("new Money();", [MONEY, "public class Other extends Money {}"],
                [OTHER, "public class Money extends Other {}"]),
        "circular", "ClassCircularityError", "lib.Money", "lib.Money", "lib.jar", "use versions that match",
        lambda program: {**upgraded(program), program.path("lib.Other"): program.old[program.path("lib.Other")]}),
}

UNSOUND = {
    "a misplaced": unsound("wrong-path", "NoClassDefFoundError", "put it at lib/Other.class",
                           lambda name: misplaced(name, "lib.Other")),
    "a too new": unsound("too-new", "UnsupportedClassVersionError", "run on Java 90",
                         lambda name: edited(name, versioned(134))),
    "a truncated": unsound("malformed", "ClassFormatError", "build lib.jar again",
                           lambda name: edited(name, lambda data: data[:-3])),
}
FAULTS |= {f"{how} {what}": fault for how, faults in UNSOUND.items() for what, fault in faults.items()}
FAULTS |= {
    title: Fault(Program("new Money();", MONEY), kind, error, "lib.Money", "lib.Money", "lib.jar", cure,
                 edited("lib.Money", edit))
    for title, kind, error, cure, edit in [
        ("an empty class file", "malformed", "ClassFormatError", "build lib.jar again", lambda data: b""),
        ("bytes behind a class", "malformed", "ClassFormatError", "build lib.jar again", lambda data: data + b"\0"),
        ("a preview of an older Java", "too-new", "UnsupportedClassVersionError", "Java 12", versioned(56, 0xFFFF)),
    ]
}

HEALTHY = {
    "members that moved up to a superclass": Program(
        "new Money().pay(); new Money().cents++; Money.rate();",
        money("public int cents; public void pay() {} public static void rate() {}"),
        ["class Base { public int cents; public void pay() {} public static void rate() {} }",
         "public class Money extends Base {}"]),
    "a method and a field that moved to an interface": Program(
        "new Money().pay(); Money.UNIT.length();", money('public static String UNIT = ""; public void pay() {}'),
        ['public interface Payable { String UNIT = "".trim(); default void pay() {} }',
         "public class Money implements Payable {}"]),
    "an interface's new default method": Program(
        "Bank.take(new Cart());", [PAYABLE, "public class Bank { public static void take(Payable p) {} }"],
        ["public interface Payable { default void pay() {} }",
         "public class Bank { public static void take(Payable p) { p.pay(); } }"], CART_IS_PAYABLE),
    "a default that a subinterface overrides": Program(
        "new Cart().pay(); ((Payable) new Cart()).pay();",
        ["public interface Payable { default void pay() {} }",
         "public interface Money extends Payable { default void pay() { Payable.super.pay(); } }"],
        app="class Cart implements Payable, Money {}"),
    "an interface's method that an abstract class leaves to its subclass": Program(
        "Money m = new Cart(); m.pay(); Payable p = m; p.hashCode(); p.toString();",
        ["public interface Payable { void pay(); }", "public abstract class Money implements Payable {}"],
        app="class Cart extends Money { public void pay() {} }"),
    "arrays": Program(
        "int[][] a = new int[2][2]; a.clone()[0].clone().hashCode(); Money[] m = {}; m.clone().getClass();"
        "Object o = m; if (o instanceof long[]) o = (Money[][]) o; byte[].class.getName();", MONEY),
    "signature-polymorphic calls": Program(
        'int n = (int) java.lang.invoke.MethodHandles.identity(int.class).invokeExact(1);'
        'java.lang.invoke.MethodHandles.identity(Money.class).invoke(new Money());', MONEY),
    "variable handles": Program(
        "var h = java.lang.invoke.MethodHandles.arrayElementVarHandle(int[].class); int[] a = {0};"
        "h.compareAndSet(a, 0, 0, 1); int n = (int) h.getVolatile(a, 0);", release=17),
    "nestmates": Program(
        "new Cart().total();",
        app="class Cart { private int n; int total() { return new Line().cost() + new Tax() {}.due(); }"
            "private class Line { private int cost() { return n; } }"
            "interface Tax { private int rate() { return 1; } default int due() { return rate(); } } }", release=17),
    "lambdas and method references": Program(
        "java.util.function.Supplier<Money> s = Money::new; java.util.function.IntFunction<Money[]> f = Money[]::new;"
        "Arrays.asList(s.get()).forEach(Money::pay); f.apply(1); Runnable r = () -> s.get(); r.run();"
        "Object o = (Runnable & java.io.Serializable) () -> {}; Comparator.comparing(String::length).reversed();",
        money("public void pay() {}")),
    "records, sealed types and joined strings": Program(
        'Payable p = new Payable.Cash(1, new Money()); String s = p + "/" + p.hashCode() + p.equals(p);',
        [MONEY, "public sealed interface Payable { record Cash(int n, Money m) implements Payable {} }"], release=17),
    "protected members from a subclass": Program(
        "new Cart().use();",
        money("protected Money() {} protected int cents; protected void pay() {} protected static void rate() {}"),
        app=["class Cart extends Money implements Cloneable { void use() throws Exception {"
             "cents++; pay(); super.pay(); Money.rate(); clone(); new Big().pay(); Runnable r = this::pay; } }",
             "class Big extends Cart {}"]),
    "a final method that a namesake cannot override": Program(
        "new Cart().pay(); new Cart().own();", money("final void pay() {} private final void own() {}"),
        app="class Cart extends Money { void pay() {} void own() {} }"),
    "switches, wide instructions and long constants": Program(
        "int n = args.length; n += 1000; long big = 1L << 40; double d = 0.1 * big;"
        "switch (n) { case 1: case 2: case 3: n++; } switch (n) { case -9: case 9000: n--; }"
        'switch (Money.EURO) { case EURO: n++; } switch ("a") { case "b": n++; }', "public enum Money { EURO }"),
    "names beyond ASCII": Program("new Money().größe𝒳();", money("public void größe𝒳() {}")),
    "the initializer of an interface without defaults": Program(
        "new Cart();", ["public interface Payable { int RATE = 1 / new int[0].length; }"], app=CART_IS_PAYABLE),
}


class Linkage(CheckScenario):
    """Gets one test per case from add_tests."""

    @classmethod
    def setUpClass(cls):
        libraries = [(fault.program, fault.broken) for fault in FAULTS.values()]
        libraries += [(program, upgraded) for program in HEALTHY.values()]
        compile_programs([program for program, _ in libraries])
        folder = cls.shared_site().folder
        cls.paths = {}
        for program, change in libraries:
            if program.app:
                app = write_jar(folder / program.prefix / "app.jar", program.app)
                for version, entries in ("old", program.old), ("new", change(program)):
                    cls.paths[program, version] = app, write_jar(folder / program.prefix / version / "lib.jar", entries)
        cls.outcomes = {}
        for jdk in jdks.all_jdks():
            keys = [key for key in cls.paths if key[0].release <= jdk.major]
            outcomes = run_trials(jdk, [(key[0].main_class, loader(*cls.paths[key])) for key in keys])
            cls.outcomes[jdk] = dict(zip(keys, outcomes))

    def jdks_for(self, program):
        if not program.app:
            self.skipTest(f"it needs JDK {program.release}")
        return [jdk for jdk in jdks.all_jdks() if program.release <= jdk.major]

    def attempt(self, jdk, program, version):
        """What the JVM threw, and the report."""
        report = self.check("--main", program.main_class, *self.paths[program, version], program=program, jdk=jdk)
        return self.outcomes[jdk][program, version], report

    def assertPassesBoth(self, jdk, program, version):
        thrown, report = self.attempt(jdk, program, version)
        self.assertEqual((thrown, report["findings"]), (None, []))
        self.assertGreaterEqual(report["classes"], len(program.app))

    def try_fault(self, fault):
        for jdk in self.jdks_for(fault.program):
            with self.subTest(jdk=jdk.major):
                thrown, report = self.attempt(jdk, fault.program, "new")
                self.assertIsNotNone(thrown)
                self.assertEqual(thrown.error, fault.error or thrown.error, thrown)
                found = [finding for finding in errors(report) if finding["target"] == fault.target]
                self.assertEqual({finding["kind"] for finding in errors(report)}, {fault.kind}, report)
                self.assertHas(self.only(found), error=thrown.error, referrer=fault.referrer, source=fault.source,
                               loader="app", reach="reached")
                self.assertIn(fault.cure, found[0]["cure"])
                self.assertPassesBoth(jdk, fault.program, "old")

    def try_healthy(self, program):
        for jdk in self.jdks_for(program):
            with self.subTest(jdk=jdk.major):
                self.assertPassesBoth(jdk, program, "new")


def add_tests():
    def add(title, attempt, case):
        name = "test_" + "_".join(title.replace("'", "").replace(",", "").replace("-", " ").split())
        setattr(Linkage, name, lambda self: attempt(self, case))

    for title, fault in FAULTS.items():
        add(f"check names what a jvm throws for {title}", Linkage.try_fault, fault)
    for title, program in HEALTHY.items():
        add(f"check is silent about {title}", Linkage.try_healthy, program)


add_tests()
