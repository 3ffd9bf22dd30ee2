package classd.launcher.internal.start;

import classd.launcher.internal.base.DiskFailure;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.Task;
import classd.launcher.internal.base.Words;
import classd.launcher.internal.cache.Hold;
import classd.launcher.internal.tree.Plan;
import classd.launcher.internal.trust.KeyFile;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Has a short-lived JVM fetch and lay out the jars. The JDK reads its settings for networking and
 * security once, and looks for their providers once, so a JVM that had done the fetching would
 * ignore what the application's main sets and what its jars provide.
 */
final class HelperProcess {
    /** How the user's JVM reaches a server, and where it keeps files. */
    private static final String[] PASSED_PROPERTIES = {
        "http.", "https.", "socks", "java.net.", "jdk.net.", "sun.net.", "javax.net.", "jdk.tls.",
        "jsse.", "java.security.properties", "java.security.egd", "jdk.security.", "sun.security.",
        "com.sun.net.", "com.sun.security.", "com.redhat.fips", "java.io.tmpdir", "user.home",
    };

    /** Even a file lock starts the JDK's networking, so main gets this long to configure that. */
    private static final long HAND_OVER_MILLIS = 2000;

    private static final String CURE = "; use --argfile or --lazy, which start no process";

    String snapshot; // Its id.
    Plan plan;

    private final Spawn process;

    private HelperProcess(Spawn process) {
        this.process = process;
    }

    /** For a JVM that is to run the application itself. */
    static HelperProcess startWithoutTrace(Internals internals)
            throws IOException, ReflectiveOperationException {
        try {
            return new HelperProcess(
                    Spawn.withoutTrace(command(), UserOptions.VARIABLES, internals));
        } catch (IOException e) {
            throw new IOException(Log.reason(e) + CURE, e);
        }
    }

    static HelperProcess start() throws IOException {
        try {
            return new HelperProcess(Spawn.plainly(command(), UserOptions.VARIABLES));
        } catch (IOException e) {
            throw new IOException(Log.reason(e) + CURE, e);
        }
    }

    /**
     * Its stdout is for the answer alone, and every other option saves time or memory. It names no
     * collector, since on Java 17 only the usual one can use the JDK's archived objects.
     */
    private static List<String> command() {
        URL url = HelperProcess.class.getProtectionDomain().getCodeSource().getLocation();
        String jar = new File(URI.create(url.toString())).getPath();
        // The boot loader is the quickest. Without -cp, the working folder could provide services.
        return Arrays.asList(JavaCommand.java(), "-XX:+IgnoreUnrecognizedVMOptions",
                "-XX:+DisplayVMOutputToStderr", "-Xlog:disable", "-XX:-UsePerfData", "-Xms16m",
                "-Xshare:auto", "-XX:+UnlockDiagnosticVMOptions", "-XX:ArchiveRelocationMode=0",
                "-Xbootclasspath/a:" + jar, "-cp", jar, "classd.launcher.internal.start.Helper");
    }

    /** Sets the snapshot and the plan. A pipe carries the request, which may hold secrets. */
    void prepare(Options options, boolean isFlat) throws IOException {
        // The helper lacks this JVM's descriptors, and so a file such as /dev/fd/63.
        List<String> keyFiles = new ArrayList<>();
        for (KeyFile file : options.settings.keyFiles()) {
            keyFiles.add(file.name);
            keyFiles.add(file.text);
        }
        String failure;
        try (InputStream in = process.output) {
            OutputStream out = process.input;
            Words.writeAll(out, passedProperties());
            Words.writeAll(out, options.ownWords);
            Words.writeAll(out, keyFiles);
            Words.writeFlag(out, isFlat);
            out.flush();
            failure = Words.read(in);
            if (failure == null) {
                snapshot = Words.read(in);
                plan = new Plan(new File(Words.read(in)), new File(Words.read(in)));
                plan.readFrom(in);
            }
        } catch (IOException e) {
            failure = "the JVM that fetches the jars ended without an answer; see whether it ran"
                    + " out of memory, or use --argfile";
        }
        if (failure != null) {
            throw new IOException(failure);
        }
    }

    private static List<String> passedProperties() {
        List<String> pairs = new ArrayList<>();
        for (String name : System.getProperties().stringPropertyNames()) {
            for (String prefix : PASSED_PROPERTIES) {
                if (name.startsWith(prefix)) {
                    pairs.add(name);
                    pairs.add(System.getProperty(name));
                }
            }
        }
        return pairs;
    }

    /** Holds the tree for the rest of this process's life, and lets the helper go. */
    void takeOver() {
        try {
            Hold.take(plan.tree);
            process.dismiss();
        } catch (DiskFailure e) {
            // The helper stays, and so does its hold.
        }
    }

    void takeOverSoon() {
        new Task("hold") {
            @Override
            protected void work() {
                pause(HAND_OVER_MILLIS);
                takeOver();
            }
        }.start();
    }
}
