package classd.launcher;

import classd.launcher.internal.base.Log;
import java.io.IOException;
import java.util.function.Function;

/**
 * A jar that a lookup needs could not be fetched, so the loader cannot say whether the name exists.
 *
 * <p>This is neither a {@link ClassNotFoundException} nor a {@link LinkageError}: programs read
 * both as absence, and the JVM remembers a {@code LinkageError} for good. The lookup can be
 * repeated. Since some callers swallow every {@link Throwable}, the message also goes to stderr.
 */
public final class FetchError extends Error {
    private static final long serialVersionUID = 1L;

    /** How the loaders make one, since nothing internal uses this package. */
    static final Function<IOException, Error> REPORTER = new Function<IOException, Error>() {
        @Override
        public Error apply(IOException cause) {
            return report(cause);
        }
    };

    private static volatile String lastMessage;

    private FetchError(IOException cause) {
        super(Log.reason(cause), cause);
    }

    /** Says what failed, and returns the error to throw. */
    static FetchError report(IOException cause) {
        Log.say(Log.reason(cause));
        lastMessage = Log.reason(cause);
        return new FetchError(cause);
    }

    /** The message of the last one in this JVM, or null. */
    static String lastMessage() {
        return lastMessage;
    }
}
