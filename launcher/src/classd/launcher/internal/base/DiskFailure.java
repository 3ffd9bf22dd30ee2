package classd.launcher.internal.base;

import java.io.File;
import java.io.IOException;

/**
 * A file of the cache could not be written, or has gone. Asking another server is no cure; freeing
 * space, trying again or another folder may be.
 */
public final class DiskFailure extends IOException {
    private static final long serialVersionUID = 1L;

    public DiskFailure(String message) {
        super(message);
    }

    public DiskFailure(File file, IOException cause) {
        super(cause instanceof DiskFailure
                ? cause.getMessage() : "cannot write " + file + ": " + Log.reason(cause), cause);
    }
}
