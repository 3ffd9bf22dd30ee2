package classd.launcher.internal.start;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.base.Task;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;

/** A process with pipes for its stdin and stdout, which ends when its stdin does. */
final class Spawn {
    private static final int PIPE = -1;
    private static final int STDERR = 2;

    final OutputStream input;
    final InputStream output;
    private final Internals internals; // Null if the JDK waits for the process itself.
    private final long pid;

    private Spawn(OutputStream input, InputStream output, Internals internals, long pid) {
        this.input = input;
        this.output = output;
        this.internals = internals;
        this.pid = pid;
    }

    /** By the JDK's public means. */
    static Spawn plainly(List<String> command, String[] unset) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(command);
        for (String variable : unset) {
            builder.environment().remove(variable);
        }
        Process process = builder.redirectError(ProcessBuilder.Redirect.INHERIT).start();
        // A thread of the JDK waits for the process, and would delay the exit by 300 ms.
        Runtime.getRuntime().addShutdownHook(new Task("dismiss") {
            @Override
            protected void work() {
                Io.closeQuietly(process.getOutputStream());
            }
        });
        return new Spawn(process.getOutputStream(), process.getInputStream(), null, 0);
    }

    /**
     * Leaves the JDK as the application must find it. Since Java 9, ProcessBuilder sets up the
     * common pool, and later logging too, so this makes only the native call that lies beneath it.
     */
    static Spawn withoutTrace(List<String> command, String[] unset, Internals internals)
            throws IOException, ReflectiveOperationException {
        if (MultiRelease.JAVA == 8 || File.separatorChar == '\\') {
            return plainly(command, unset);
        }
        Class<?> type = Class.forName("java.lang.ProcessImpl");
        Method forkAndExec = internals.method(type, "forkAndExec", int.class, byte[].class,
                byte[].class, byte[].class, int.class, byte[].class, int.class, byte[].class,
                int[].class, boolean.class);
        int mechanism =
                ((Enum<?>) internals.field(type, "launchMechanism").get(null)).ordinal() + 1;
        Object helperPath = internals.field(type, "helperpath").get(null);
        Constructor<FileDescriptor> descriptor = internals.open(FileDescriptor.class,
                FileDescriptor.class.getDeclaredConstructor(int.class));
        int[] variables = {0};
        Object environment = environmentWithout(unset, variables, internals);
        int[] streams = {PIPE, PIPE, STDERR};
        try {
            int pid = (Integer) forkAndExec.invoke(blankInstance(type, internals), mechanism,
                    helperPath, strings(command.subList(0, 1)),
                    strings(command.subList(1, command.size())), command.size() - 1, environment,
                    variables[0], null, streams, false);
            OutputStream input = new FileOutputStream(descriptor.newInstance(streams[0]));
            InputStream output = new FileInputStream(descriptor.newInstance(streams[1]));
            return new Spawn(new BufferedOutputStream(input), new BufferedInputStream(output),
                    internals, pid);
        } catch (InvocationTargetException e) {
            throw new IOException("cannot run " + command.get(0) + ": "
                    + e.getCause().getMessage(), e);
        }
    }

    /**
     * The native method takes a receiver, but does not use it. Unsafe would be shorter, but
     * reflection parses its methods' annotations, which takes as long as starting a JVM.
     */
    private static Object blankInstance(Class<?> type, Internals internals)
            throws ReflectiveOperationException {
        Class<?> factory = Class.forName("jdk.internal.reflect.ReflectionFactory");
        Method make = internals.method(factory, "newConstructorForSerialization", Class.class,
                Constructor.class);
        Object instance = internals.method(factory, "getReflectionFactory").invoke(null);
        return ((Constructor<?>) make.invoke(instance, type, Object.class.getConstructor()))
                .newInstance();
    }

    /** Null stands for this process's own. Otherwise {@code count} gets the number of variables. */
    private static Object environmentWithout(String[] unset, int[] count, Internals internals)
            throws ReflectiveOperationException {
        Map<String, String> variables = new ProcessBuilder().environment();
        boolean differs = false;
        for (String name : unset) {
            differs |= variables.remove(name) != null;
        }
        return !differs ? null : internals.method(Class.forName("java.lang.ProcessEnvironment"),
                "toEnvironmentBlock", Map.class, int[].class).invoke(null, variables, count);
    }

    /** As C has them, one behind the other. */
    private static byte[] strings(List<String> words) throws IOException {
        return (String.join("\0", words) + "\0").getBytes(System.getProperty("sun.jnu.encoding"));
    }

    /** Ends the process, and leaves no zombie. */
    void dismiss() {
        Io.closeQuietly(input);
        try {
            if (internals != null) {
                internals.method(Class.forName("java.lang.ProcessHandleImpl"),
                        "waitForProcessExit0", long.class, boolean.class).invoke(null, pid, true);
            }
        } catch (ReflectiveOperationException e) {
            // The zombie holds nothing but its id, and goes with this process.
        }
    }
}
