package classd.launcher.internal.lazy;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.embed.Source;
import classd.launcher.internal.embed.Sources;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.JarEntry;

/**
 * Writes a start-up list: each name that was found, once, in order of use. Nothing is buffered, so
 * the list is whole however the JVM ends.
 */
final class Recorder implements Sources.Listener {
    private final File file;
    private final Map<Source, Set<String>> versioned = new ConcurrentHashMap<>();
    private final Set<String> seen = new HashSet<>(); // Guarded by this, like the stream.
    private OutputStream out; // Null after a failure.

    private Recorder(File file) throws IOException {
        this.file = file;
        try {
            out = new FileOutputStream(file);
        } catch (IOException e) {
            throw new IOException("cannot record to " + Log.reason(e), e);
        }
    }

    static void start(File file, Sources sources) throws IOException {
        sources.listen(new Recorder(file));
    }

    @Override
    public void searched(Source source, String name, boolean found) {
        // A name that only a later Java has is a miss that the pack's rows cannot answer.
        if (found || isVersioned(source, name)) {
            add(name);
        }
    }

    /** Whether the source has the name for some version of Java. */
    private boolean isVersioned(Source source, String name) {
        Set<String> names = versioned.get(source);
        if (names == null) {
            names = new HashSet<>();
            for (JarEntry entry : Collections.list(source.file().entries())) {
                String base = MultiRelease.baseName(entry.getName());
                if (!base.equals(entry.getName())) {
                    names.add(base);
                }
            }
            versioned.put(source, names);
        }
        return names.contains(name);
    }

    private synchronized void add(String name) {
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
