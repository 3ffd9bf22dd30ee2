package classd.launcher;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.lazy.Recorder;
import classd.launcher.internal.start.ArgFile;
import classd.launcher.internal.start.MainMethod;
import classd.launcher.internal.start.Options;
import java.io.IOException;

/** The command line. */
public final class Main {
    private static final int FAILURE = 1;
    private static final int WRONG_USE = 2;

    private Main() {}

    /** Runs the application on this thread, and throws what it throws. */
    public static void main(String[] words) throws Throwable {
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

        MainMethod main;
        try {
            CachedSnapshot snapshot = CachedSnapshot.open(options.settings);
            String className = MainMethod.className(options.mainClass, snapshot);
            if (options.argFile != null) {
                ArgFile.write(options.argFile, snapshot, className, options.arguments);
                snapshot.approve();
                return;
            }
            if (options.record != null) {
                snapshot.recordTo(new Recorder(options.record));
            }
            main = new MainMethod(className, snapshot.loader());
            snapshot.approve();
            Thread.currentThread().setContextClassLoader(snapshot.loader());
            snapshot.fetchRestInBackground();
        } catch (IOException e) {
            Log.say(Log.reason(e));
            System.exit(FAILURE);
            return;
        } catch (FetchError alreadyReported) {
            System.exit(FAILURE);
            return;
        }
        main.invoke(options.arguments);
        failIfSwallowed();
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
