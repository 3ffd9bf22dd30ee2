package classd.launcher.internal.start;

import classd.launcher.internal.base.Task;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs a java command on this process's streams, and ends as it ends. */
final class ChildJvm extends Task {
    private static final int ENDED_BY_SIGTERM = 128 + 15;

    private Process process; // Guarded by this, like the rest.
    private boolean isExiting;

    private ChildJvm() {
        super("child");
    }

    /** Never returns, unless the command cannot be started. */
    static void run(List<String> command) throws IOException {
        JavaCommand.encodingFor(command);
        refuseDescriptors(command);
        ChildJvm hook = new ChildJvm();
        Runtime.getRuntime().addShutdownHook(hook);
        Process child = hook.spawn(command);
        if (child != null) {
            int status = statusOf(child);
            hook.forget();
            System.exit(status);
        }
    }

    /** A JVM passes on only the three streams, and the child has other files by those numbers. */
    private static void refuseDescriptors(List<String> command) throws IOException {
        Matcher found = Pattern.compile("(/dev|/proc/self)/fd/([3-9]|\\d\\d)\\d*")
                .matcher(String.join(" ", command));
        if (found.find()) {
            throw new IOException("this start needs a second JVM, which cannot be given "
                    + found.group() + UserOptions.CURE);
        }
    }

    /** Returns null if a signal came first. */
    private synchronized Process spawn(List<String> command) throws IOException {
        process = isExiting ? null : new ProcessBuilder(command).inheritIO().start();
        return process;
    }

    private synchronized void forget() {
        process = null;
    }

    /** As a shutdown hook: passes the signal on, and waits for the child's own hooks. */
    @Override
    protected void work() {
        Process child;
        synchronized (this) {
            isExiting = true;
            child = process;
        }
        if (child != null) {
            child.destroy();
            int status = statusOf(child);
            if (status != ENDED_BY_SIGTERM) { // Otherwise this JVM's own names the real signal.
                Runtime.getRuntime().halt(status);
            }
        }
    }

    private static int statusOf(Process child) {
        while (true) {
            try {
                return child.waitFor();
            } catch (InterruptedException e) {
                // Only the child's end may end the wait.
            }
        }
    }
}
