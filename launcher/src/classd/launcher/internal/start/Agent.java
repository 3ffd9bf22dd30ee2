package classd.launcher.internal.start;

import java.lang.instrument.Instrumentation;

/** The launcher's Launcher-Agent-Class, through which Java 9 and later give access to internals. */
public final class Agent {
    private static Object instrumentation; // An Object, since a JRE may lack java.instrument.

    private Agent() {}

    public static void agentmain(String options, Instrumentation given) {
        instrumentation = given;
    }

    /** Null if the JVM gave none. Only the first caller gets it, so the application cannot. */
    public static Object takeInstrumentation() {
        Object taken = instrumentation;
        instrumentation = null;
        return taken;
    }
}
