package classd.launcher;

import classd.launcher.internal.start.Agent;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;

/** The command line. */
public final class Main {
    /** Its classes own the lock on the cache, which must outlast the main thread. */
    private static ClassLoader own;

    private Main() {}

    /**
     * Runs the application on this thread, and throws what it throws.
     *
     * <p>The system loader is about to become the application's, so the rest of the launcher gets a
     * loader of its own. The application then sees none of it, and may have another version.
     */
    public static void main(String[] words) throws Throwable {
        try {
            own = new OwnLoader();
        } catch (SecurityException e) {
            System.err.println("classd: the security manager does not let the launcher work; use"
                    + " classd run, or --argfile FILE and then java OPTIONS @FILE");
            System.exit(1);
        }
        Method run = own.loadClass("classd.launcher.Command")
                .getDeclaredMethod("run", String[].class, Object.class);
        run.setAccessible(true);
        try {
            run.invoke(null, words, Agent.takeInstrumentation());
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
