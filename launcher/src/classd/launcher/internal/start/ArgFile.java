package classd.launcher.internal.start;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.cache.Draft;
import classd.launcher.internal.embed.Source;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

/** Writes a file for {@code java @FILE}, which starts the application from the cache alone. */
public final class ArgFile {
    private ArgFile() {}

    public static void write(File file, CachedSnapshot snapshot, String mainClass, String[] arguments)
            throws IOException {
        if (snapshot.cache.isTemporary()) {
            throw new IOException("--argfile needs a cache that lasts; name one with --cache");
        }
        if (mainClass.startsWith("-") || mainClass.startsWith("@")) {
            throw new IOException("the main class " + mainClass + " would pass for an option");
        }
        snapshot.fetchEverything();
        List<File> jars = new ArrayList<>();
        for (Source source : FlatOrder.of(snapshot)) {
            jars.add(StandaloneJar.of(source));
        }

        List<String> words = new ArrayList<>();
        File archive = SharedArchive.of(snapshot, jars);
        if (archive != null) {
            // A JVM that cannot use the archive starts without it, but would say so on stdout.
            Collections.addAll(words, "-XX:SharedArchiveFile=" + archive, "-Xshare:auto",
                    "-Xlog:cds*=off");
        }
        Collections.addAll(words, "-cp", classPath(jars), mainClass);
        Collections.addAll(words, arguments);
        replace(file, format(words.toArray(new String[0])));
        snapshot.makeRoom();
        if (MultiRelease.JAVA < 9) {
            Log.say("Java 8 does not read @FILE; use a newer one, or: xargs java < " + file);
        }
    }

    /** Readers see the old file or the new one. A link or a device is written through. */
    private static void replace(File file, byte[] content) throws IOException {
        if (!file.getAbsoluteFile().getParentFile().isDirectory() || file.isDirectory()) {
            throw new IOException("cannot write " + file + ": it is not a file in a folder");
        }
        if (file.exists() && !Files.isRegularFile(file.toPath(), LinkOption.NOFOLLOW_LINKS)) {
            Files.write(file.toPath(), content);
        } else {
            Draft.write(file, content);
        }
    }

    static String classPath(List<File> jars) throws IOException {
        StringJoiner path = new StringJoiner(File.pathSeparator);
        for (File jar : jars) {
            if (jar.getPath().contains(File.pathSeparator)) {
                throw new IOException("a class path cannot hold " + jar + "; name another --cache");
            }
            path.add(jar.getPath());
        }
        return path.toString();
    }

    /** One word to a line, in the encoding of a command line. */
    static byte[] format(String... words) {
        StringBuilder text = new StringBuilder();
        for (String word : words) {
            String escaped = word.replace("\\", "\\\\").replace("\"", "\\\"")
                    .replace("\n", "\\n").replace("\r", "\\r");
            text.append(word.matches("[\\w./:=+-]+") ? word : '"' + escaped + '"').append('\n');
        }
        String encoding = System.getProperty("sun.jnu.encoding");
        return text.toString()
                .getBytes(encoding != null ? Charset.forName(encoding) : Charset.defaultCharset());
    }
}
