package start;

import java.io.IOException;

/** Main classes of every form that some JDK starts or refuses. Each prints which of its methods ran. */
public final class Mains {
    private Mains() {}

    static void say(String words) {
        System.out.println(words);
    }

    static class Base {
        static String field = "unset";

        static {
            say("Base is initialised");
        }

        public static void main(String[] args) {
            say(field);
        }
    }

    static final class Inherits extends Base {
        static {
            field = "set by the subclass";
        }
    }

    public static class Plain {
        public static void main(String... args) {
            say("plain " + String.join("|", args));
        }
    }

    interface Interface {
        static void main(String[] args) {
            say("interface");
        }
    }

    static final class IntBesideVoid {
        static int main(String[] args) {
            say("int");
            return 0;
        }

        void main() {
            say("void");
        }
    }

    static final class InstanceBesideStatic {
        InstanceBesideStatic() {
            say("constructed");
        }

        static void main() {
            say("static, without arguments");
        }

        protected void main(String[] args) {
            say("instance, with arguments");
        }
    }

    static final class PrivateBesideStatic {
        private static void main(String[] args) {
            say("private");
        }

        static void main() {
            say("static, without arguments");
        }
    }

    interface HasDefault {
        default void main() {
            say("default, of " + getClass().getSimpleName());
        }
    }

    static final class InheritsDefault implements HasDefault {}

    /** A refused class must not be initialised. */
    static class Refused {
        static {
            say("initialised");
        }
    }

    static final class NoMain extends Refused {}

    static final class ReturnsInt extends Refused {
        public static int main(String[] args) {
            return 0;
        }
    }

    static final class PrivateConstructor extends Refused {
        private PrivateConstructor() {}

        public void main(String[] args) {}
    }

    abstract static class Abstract extends Refused {
        public void main(String[] args) {}
    }

    final class Inner {
        public void main(String[] args) {}
    }

    static final class Throws {
        public static void main(String[] args) throws IOException {
            Thread main = Thread.currentThread();
            new Thread(() -> sayAfter(main, "another thread goes on")).start();
            Runtime.getRuntime().addShutdownHook(new Thread(() -> say("the hook runs")));
            throw new IOException("sold out", new IllegalStateException("no stock"));
        }
    }

    static final class HandlesItsOwn {
        public static void main(String[] args) {
            Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> say(thread.getName() + " threw " + thrown));
            throw new IllegalStateException("sold out");
        }
    }

    static final class Returns {
        public static void main(String[] args) {
            Thread main = Thread.currentThread();
            new Thread(() -> {
                sayAfter(main, "main has ended");
                throw new IllegalStateException("in another thread");
            }, "other").start();
        }
    }

    static final class FailsToInitialise {
        static final int NUMBER = Integer.parseInt("no number");

        public static void main(String[] args) {}
    }

    static final class Copies {
        public static void main(String[] args) throws IOException {
            for (int next = System.in.read(); next >= 0; next = System.in.read()) {
                System.out.write(next);
            }
            System.out.flush();
            System.err.println("copied");
            System.exit(42);
        }
    }

    /** Loads the class that it is given on a virtual thread whose interrupt is set. */
    static final class Interrupted {
        public static void main(String[] args) throws ReflectiveOperationException, InterruptedException {
            Runnable load = () -> {
                say("asking");
                Thread.currentThread().interrupt();
                try {
                    String name = Class.forName(args[0]).getName();
                    say(name + (Thread.interrupted() ? ", and still interrupted" : ", but the interrupt is lost"));
                } catch (ClassNotFoundException e) {
                    throw new AssertionError(e);
                }
            };
            ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, load)).join();
        }
    }

    private static void sayAfter(Thread other, String words) {
        try {
            other.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        say(words);
    }
}
