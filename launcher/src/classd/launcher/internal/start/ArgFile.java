package classd.launcher.internal.start;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.cache.Draft;
import classd.launcher.internal.tree.Preparation;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.Collections;
import java.util.List;

/** Writes a file for {@code java @FILE}, which starts the application from the cache alone. */
public final class ArgFile {
    private ArgFile() {}

    public static void write(Options options) throws IOException {
        File file = options.argFile;
        if (!file.getAbsoluteFile().getParentFile().isDirectory() || file.isDirectory()) {
            throw new IOException("cannot write " + file + ": it is not a file in a folder");
        }
        options.settings.javaVersion = null; // Any java may read the file.
        Preparation prepared = new Preparation(options.mainClass, true);
        prepared.forLater(options.settings);
        List<String> words = JavaCommand.words(prepared.plan, options.settings.address.namespace,
                prepared.snapshot.description.id, Collections.<String>emptyList());
        if (options.settings.verbose) {
            Log.say("writing " + JavaCommand.describe(words));
        }
        Collections.addAll(words, options.arguments);
        replace(file, format(words));
    }

    /** One word to a line, in the encoding of a command line. */
    private static byte[] format(List<String> words) throws IOException {
        StringBuilder text = new StringBuilder();
        for (String word : words) {
            String escaped = word.replace("\\", "\\\\").replace("\"", "\\\"")
                    .replace("\n", "\\n").replace("\r", "\\r");
            text.append(JavaCommand.needsQuotes(word) ? '"' + escaped + '"' : word).append('\n');
        }
        return text.toString().getBytes(JavaCommand.encodingFor(words));
    }

    /** Readers see the old file or the new one. A link or a device is written through. */
    private static void replace(File file, byte[] content) throws IOException {
        if (file.exists() && !Files.isRegularFile(file.toPath(), LinkOption.NOFOLLOW_LINKS)) {
            Files.write(file.toPath(), content);
        } else {
            Draft.write(file, content);
        }
    }
}
