package classd.launcher.internal.base;

import java.nio.file.FileSystemException;

/** The launcher's own messages. */
public final class Log {
    private Log() {}

    public static void say(String message) {
        System.err.println("classd: " + printable(message));
    }

    /** Why something failed, in words for a message. */
    public static String reason(Throwable failure) {
        String message = failure.getMessage();
        if (failure instanceof FileSystemException
                && ((FileSystemException) failure).getReason() == null) {
            return failure.getClass().getSimpleName(); // Its message is only the path.
        }
        return message != null ? message : failure.getClass().getSimpleName();
    }

    /** Messages quote servers and jars, which must not get to steer a terminal. */
    private static String printable(String text) {
        char[] chars = text.toCharArray();
        for (int i = 0; i < chars.length; i++) {
            if (Character.isISOControl(chars[i])) {
                chars[i] = '?';
            }
        }
        return new String(chars);
    }
}
