package classd.launcher;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.lazy.LazySnapshot;
import classd.launcher.internal.snapshot.Description;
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
            LazySnapshot snapshot = LazySnapshot.open(options.settings, FetchError.REPORTER);
            String className = mainClass(options.mainClass, snapshot);
            if (options.argFile != null) {
                ArgFile argFile = new ArgFile(options.argFile, snapshot.cached, className);
                argFile.write(options.arguments, snapshot.startupList());
                snapshot.cached.session.approve();
                return;
            }
            if (options.record != null) {
                snapshot.recordTo(options.record);
            }
            main = new MainMethod(className, snapshot.loader);
            snapshot.cached.session.approve();
            Thread.currentThread().setContextClassLoader(snapshot.loader);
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

    /** The class that the user names, or else the loader, or else its first source's manifest. */
    private static String mainClass(String named, LazySnapshot snapshot) throws IOException {
        Description.Loader loader = snapshot.cached.loader;
        String name = named != null ? named : loader.main;
        return name != null
                ? name.trim() : MainMethod.classIn(snapshot.sources.firstManifest(), loader.name);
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
