package classd.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.Set;

/**
 * Writes a start-up list: each name that was found, once, in order of use. Nothing is buffered, so
 * the list is whole however the JVM ends.
 */
final class Recorder {
    private final File file;
    private final Set<String> seen = new HashSet<>();
    private OutputStream out; // Null after a failure.

    Recorder(File file) throws IOException {
        this.file = file;
        try {
            out = new FileOutputStream(file);
        } catch (IOException e) {
            throw new IOException("cannot record to " + Log.reason(e), e);
        }
    }

    synchronized void add(String name) {
        boolean fitsOnLine = !name.isEmpty() && name.indexOf('\n') < 0 && name.indexOf('\r') < 0;
        try {
            if (out != null && fitsOnLine && seen.add(name)) {
                out.write((name + "\n").getBytes(UTF_8));
            }
        } catch (IOException e) {
            Log.say("the list in " + file + " is incomplete: " + Log.reason(e));
            Io.closeQuietly(out);
            out = null;
        }
    }
}
