"""A program that fails in each way that a library's change can cause, and what real JVMs print of it."""

import functools
import json
import struct

from . import jdks
from .archives import jar
from .classfile import subclass
from .paths import scratch_dir

APP = {
    "Main": """public class Main { public static void main(String[] args) throws Exception {
        String[] ways = {"gone", "reflection", "method", "overload", "field", "abstract", "static", "new"};
        for (String way : ways) {
            try { fail(way); } catch (Throwable e) {
                System.out.println(way);
                Beans.wrap(e).printStackTrace(System.out);
                System.out.print("\\f");
            }
        } }
        static void fail(String way) throws Exception { switch (way) {
            case "gone": new lib.Gone(); break;
            case "reflection": Class.forName("lib.Driver"); break;
            case "method": Till.open(); Cart.total(); Cart.tax(); break;
            case "overload": lib.Money.cents(1); break;
            case "field": lib.Money.rate++; break;
            case "abstract": lib.Jobs.run(new Worker()); break;
            case "static": lib.Money.round(); break;
            default: new lib.Modern();
        } } }""",
    "Cart": """class Cart { static void total() { lib.Money.cents(1, ""); }
        static void tax() { lib.Money.cents(2, ""); } }""",
    "Beans": """class Beans { static Throwable wrap(Throwable cause) {
        return new IllegalStateException("no bean in class path resource [app/shop.xml]", new Exception(cause)); } }""",
    "Till": 'class Till { static void open() { lib.Money.cents(3, ""); } }',
    "Worker": "class Worker implements lib.Job { public void work() {} }",
}
GOOD = {
    "Gone": "public class Gone {}", "Driver": "public class Driver {}", "Modern": "public class Modern {}",
    "Money": """public class Money { public static int rate; public static void round() {}
        public static long cents(int a, String b) { return 0; } public static long cents(int a) { return 0; } }""",
    "Job": "public interface Job { void work(); }",
    "Jobs": "public class Jobs { public static void run(Job job) { job.work(); } }",
}
BAD = {
    "Modern": "public class Modern {}",
    "Money": "public class Money { public void round() {} }",
    "Job": "public interface Job { void work(); void rest(); }",
    "Jobs": "public class Jobs { public static void run(Job job) { job.rest(); } }",
}
FUTURE_MAJOR = 144  # Java 100


def _compiled(package, sources, class_path=()):
    folder = scratch_dir()
    for name, text in sources.items():
        (folder / f"{name}.java").write_text(f"package {package}; {text}")
    return jdks.compile_java(sorted(folder.iterdir()), scratch_dir(), class_path)


def _entries(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in sorted(folder.rglob("*.class"))}


@functools.cache
def entries():
    """Those of app.jar, and of lib.jar before and after its change."""
    good = _compiled("lib", GOOD)
    bad = _entries(_compiled("lib", BAD))
    modern = bad["lib/Modern.class"]
    bad["lib/Modern.class"] = modern[:6] + struct.pack(">H", FUTURE_MAJOR) + modern[8:]
    return _entries(_compiled("app", APP, [good])), _entries(good), bad


@functools.cache
def stack_traces(jdk):
    """By each of Main's ways, what the JVM prints with the changed library."""
    folder = scratch_dir()
    app, _, bad = entries()
    (folder / "app.jar").write_bytes(jar(app))
    (folder / "lib.jar").write_bytes(jar(bad))
    printed = jdk.run("java", "-cp", "app.jar:lib.jar", "app.Main", cwd=folder).stdout
    return dict(report.split("\n", 1) for report in printed.split("\f")[:-1])


def orphans(package, count):
    """The entries of so many classes whose superclass is missing."""
    return {path: data for number in range(count)
            for path, data in subclass(f"{package}.C{number}", f"{package}.Gone").items()}


def as_logged(trace):
    """Amid 100 kilobytes of a container's log, which has a prefix before each line."""
    noise = [f"INFO  com.acme.web.Server (Server.java:{number}) - served /orders/{number}" for number in range(500)]
    frames = [f"\tat org.framework.Layer{number}.invoke(Layer{number}.java:12) ~[web.jar:5.3]" for number in range(200)]
    first, rest = trace.split("\n", 1)
    lines = [*noise, "ERROR com.acme.web.Server - the request failed", first, *frames, *rest.splitlines(), *noise[:50]]
    return "\n".join(f"shop-1  | 2027-01-02T12:00:01.{number:03}Z {line}" for number, line in enumerate(lines))


# The ways in which a stack trace comes out of a log.
FORMS = {
    "plain": lambda trace: trace,
    "on one line": lambda trace: " ".join(trace.split()),
    "in JSON": lambda trace: json.dumps({"level": "error", "trace": trace}),
    "in JSON within JSON": lambda trace: json.dumps({"log": json.dumps({"trace": trace})}),
    "in cautious JSON": lambda trace: json.dumps(trace).replace("/", r"\/").replace("'", r"\u0027"),
    "in syslog": lambda trace: trace.replace("\n", "#012").replace("\t", "#011"),
    "in colour": lambda trace: "\n".join(f"\x1b[1;31m{line}\x1b[0m" for line in trace.splitlines()),
    "from a web page": lambda trace: trace.expandtabs().replace(" ", "\N{NO-BREAK SPACE}"),
    "logged": as_logged,
}
