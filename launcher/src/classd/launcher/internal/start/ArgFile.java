package classd.launcher.internal.start;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.cache.CachedJar;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.cache.Draft;
import classd.launcher.internal.snapshot.Description;
import classd.launcher.internal.snapshot.FlatOrder;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes a file for {@code java @FILE}, which starts the application from the cache alone. */
public final class ArgFile {
    private final File file;
    private final CachedSnapshot snapshot;
    private final String mainClass;

    /** @throws IOException if no such file could work */
    public ArgFile(File file, CachedSnapshot snapshot, String mainClass) throws IOException {
        if (snapshot.session.cache.isTemporary()) {
            throw new IOException("--argfile needs a cache that lasts; name one with --cache");
        }
        if (mainClass.startsWith("-") || mainClass.startsWith("@")) {
            throw new IOException("the main class " + mainClass + " would pass for an option");
        }
        this.file = file;
        this.snapshot = snapshot;
        this.mainClass = mainClass;
    }

    /** @param startupList the names of the entries that a start uses, or null if nobody knows */
    public void write(String[] arguments, List<String> startupList) throws IOException {
        snapshot.fetch(snapshot.jars);
        snapshot.noteCached();
        List<File> jars = classPath();

        List<String> words = new ArrayList<>();
        File archive = SharedArchive.of(snapshot, jars, startupList);
        if (archive != null) {
            // A JVM that cannot use the archive starts without it, but would say so on stdout.
            Collections.addAll(words, "-XX:SharedArchiveFile=" + archive, "-Xshare:auto",
                    "-Xlog:cds*=off");
        }
        Collections.addAll(words, "-cp", JavaArguments.classPath(jars), mainClass);
        Collections.addAll(words, arguments);
        replace(file, JavaArguments.format(words.toArray(new String[0])));
        snapshot.makeRoom();
        if (MultiRelease.JAVA < 9) {
            Log.say("Java 8 does not read @FILE; use a newer one, or: xargs java < " + file);
        }
    }

    private List<File> classPath() throws IOException {
        Map<Description.Jar, CachedJar> cached = new HashMap<>();
        Map<Description.Jar, File> files = new HashMap<>();
        for (CachedJar jar : snapshot.jars) {
            jar.ensure(snapshot.session.remote);
            cached.put(jar.description, jar);
            files.put(jar.description, jar.file);
        }
        List<File> classPath = new ArrayList<>();
        for (Description.Jar jar : FlatOrder.of(snapshot.loader, files)) {
            classPath.add(StandaloneJar.of(cached.get(jar), snapshot.session.cache));
        }
        return classPath;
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
}
