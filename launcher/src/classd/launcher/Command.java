package classd.launcher;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.lazy.LazyStart;
import classd.launcher.internal.start.ArgFile;
import classd.launcher.internal.start.ExactStart;
import classd.launcher.internal.start.Internals;
import classd.launcher.internal.start.MainMethod;
import classd.launcher.internal.start.Options;
import java.io.IOException;

/** What {@link Main} runs in the launcher's own loader. */
final class Command {
    private static final int FAILURE = 1;
    private static final int WRONG_USE = 2;

    private Command() {}

    /** @param instrumentation null if the JVM gave none */
    static void run(String[] words, Object instrumentation) throws Throwable {
        Options options;
        try {
            options = new Options(words);
        } catch (IllegalArgumentException e) {
            Log.say(e.getMessage() + "; see --help");
            System.exit(WRONG_USE);
            return;
        }
        if (options.help) {
            System.out.print(Options.USAGE);
            return;
        }

        Internals internals = new Internals(instrumentation);
        MainMethod main;
        try {
            if (options.argFile != null) {
                ArgFile.write(options);
                return;
            }
            main = options.lazy ? LazyStart.prepare(options, internals, FetchError.REPORTER)
                    : ExactStart.prepare(options, internals);
        } catch (IOException e) {
            Log.say(Log.reason(e));
            System.exit(FAILURE);
            return;
        } catch (FetchError alreadyReported) {
            System.exit(FAILURE);
            return;
        }
        main.invoke(options.arguments);
        if (options.lazy) {
            failIfSwallowed();
        }
    }

    /** DriverManager, for one, swallows every error. The result may be wrong, and is no success. */
    private static void failIfSwallowed() {
        String message = FetchError.lastMessage();
        if (message != null) {
            // Unlike an exit, this leaves the application's other threads to finish.
            throw FetchError.report(
                    new IOException("the application went on after a failure: " + message));
        }
    }
}
