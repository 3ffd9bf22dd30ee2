package classd.launcher.internal.start;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.base.Sha256;
import classd.launcher.internal.cache.CachedJar;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.cache.CheckedFile;
import classd.launcher.internal.cache.Draft;
import java.io.File;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * A class-data-sharing archive of a class path, for this JDK. It is dumped from a list of classes,
 * so none of the application's code runs.
 */
final class SharedArchive {
    private static final int POSSIBLE_SINCE = 11;
    private static final int MAX_UNLISTED_CLASSES = 20_000;
    private static final long DUMP_MINUTES = 5;
    private static final File JAVA_HOME = new File(System.getProperty("java.home"));

    private SharedArchive() {}

    /** Returns null if this JDK cannot make one. The start-up list may be null. */
    static File of(CachedSnapshot snapshot, List<File> jars, List<String> startupList) {
        if (MultiRelease.JAVA < POSSIBLE_SINCE) {
            return null;
        }
        File target = snapshot.session.cache.item("archives", key(snapshot, jars), "classes.jsa");
        try {
            if (!CheckedFile.isIntact(target)) {
                dump(jars, startupList != null ? startupList : classEntries(snapshot), target);
            }
            return target;
        } catch (IOException e) {
            if (CheckedFile.isIntact(target)) { // A faster process has swept our drafts away.
                return target;
            }
            Log.say("going on without a class-data archive: " + Log.reason(e));
            return null;
        }
    }

    /** All that the JVM checks before it accepts an archive. */
    private static String key(CachedSnapshot snapshot, List<File> jars) {
        StringBuilder key = new StringBuilder(snapshot.description.id);
        key.append('\n').append(JAVA_HOME);
        key.append('\n').append(System.getProperty("java.vm.version"));
        for (File jar : jars) {
            key.append('\n').append(jar).append('\n').append(jar.lastModified());
        }
        return Sha256.of(key.toString().getBytes(UTF_8));
    }

    private static void dump(List<File> jars, List<String> entryNames, File target)
            throws IOException {
        try (Draft archive = new Draft(target);
                Draft classList = new Draft(target);
                Draft arguments = new Draft(target);
                Draft log = new Draft(target)) {
            Files.write(classList.file.toPath(), classNames(entryNames), UTF_8);
            Files.write(arguments.file.toPath(), JavaArguments.format("-Xshare:dump",
                    "-XX:SharedClassListFile=" + classList.file,
                    "-XX:SharedArchiveFile=" + archive.file,
                    "-cp", JavaArguments.classPath(jars)));
            int status = await(new ProcessBuilder(
                    new File(JAVA_HOME, "bin/java").getPath(), "@" + arguments.file)
                    .redirectErrorStream(true).redirectOutput(log.file).start());
            if (status != 0 || archive.file.length() == 0) {
                String output = new String(Files.readAllBytes(log.file.toPath()), UTF_8).trim();
                throw new IOException("java -Xshare:dump exited with " + status + ": "
                        + output.substring(output.lastIndexOf('\n') + 1));
            }
            if (!CheckedFile.commit(archive, target)) {
                throw new IOException("another process evicted it");
            }
        }
    }

    private static int await(Process process) throws IOException {
        try {
            if (!process.waitFor(DUMP_MINUTES, TimeUnit.MINUTES)) {
                throw new IOException("java -Xshare:dump took over " + DUMP_MINUTES + " minutes");
            }
            return process.exitValue();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        } finally {
            process.destroyForcibly();
        }
    }

    /** The JDK's own list, whose archive this one replaces, and then the application's classes. */
    private static List<String> classNames(List<String> entryNames) throws IOException {
        File jdkList = new File(JAVA_HOME, "lib/classlist");
        List<String> lines = new ArrayList<>();
        if (jdkList.isFile()) {
            lines.addAll(Files.readAllLines(jdkList.toPath(), UTF_8));
        }
        Set<String> names = new LinkedHashSet<>();
        for (String entryName : entryNames) {
            // The list's syntax has no way to quote, and an error in it fails the dump.
            if (entryName.matches("[\\w$/]{1,1000}\\.class")) {
                names.add(entryName.substring(0, entryName.length() - ".class".length()));
            }
        }
        lines.addAll(names);
        return lines;
    }

    /** Stands in for a start-up list. */
    private static List<String> classEntries(CachedSnapshot snapshot) throws IOException {
        List<String> names = new ArrayList<>();
        for (CachedJar jar : snapshot.jars) {
            try (JarFile file = jar.open()) {
                for (JarEntry entry : Collections.list(file.entries())) {
                    if (names.size() < MAX_UNLISTED_CLASSES && entry.getName().endsWith(".class")) {
                        names.add(entry.getName());
                    }
                }
            }
        }
        return names;
    }
}
