package start.spy;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** An agent that notes how it was started, and whether it then saw the main class being loaded. */
public final class Agent implements ClassFileTransformer {
    public static final List<String> STARTS = new CopyOnWriteArrayList<>();
    public static volatile boolean sawMain;
    public static volatile Instrumentation instrumentation;

    private Agent() {}

    public static void premain(String options, Instrumentation given) {
        STARTS.add("premain(" + options + ")");
        instrumentation = given;
        given.addTransformer(new Agent());
    }

    public static void agentmain(String options, Instrumentation given) {
        STARTS.add("agentmain(" + options + ")");
        instrumentation = given;
        given.addTransformer(new Agent());
    }

    @Override
    public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
        if ("start/Ask".equals(name)) {
            sawMain = true;
        }
        return null;
    }
}
