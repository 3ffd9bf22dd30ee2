package classd.launcher.internal.start;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.cache.Cache;
import classd.launcher.internal.cache.CachedJar;
import classd.launcher.internal.cache.CheckedFile;
import classd.launcher.internal.cache.Draft;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collections;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Makes a jar fit for a plain class path. There the JVM follows Class-Path, and an entry such as
 * /usr/share/java/x.jar would put this machine's file ahead of the snapshot's.
 */
final class StandaloneJar {
    private static final String JAR_INDEX = "META-INF/INDEX.LIST";

    private StandaloneJar() {}

    /** The cached jar itself if it leads nowhere, or else a copy that does not. */
    static File of(CachedJar cached, Cache cache) throws IOException {
        String name = cached.description.name;
        try (JarFile jar = cached.open()) {
            boolean reachesOut = reachesOut(jar.getManifest());
            if (!reachesOut && jar.getEntry(JAR_INDEX) == null) {
                return cached.file;
            }
            if (reachesOut && isSigned(jar)) {
                Log.say(name + " is signed and so keeps its Class-Path, which the JVM will follow"
                        + " on this machine");
                return cached.file;
            }
            File target =
                    cache.item("standalone", cached.description.sha256, cached.file.getName());
            if (!CheckedFile.isIntact(target)) {
                try (Draft draft = new Draft(target)) {
                    copy(jar, draft.file, reachesOut);
                    if (!CheckedFile.commit(draft, target)) {
                        throw new IOException("another process evicted the copy of " + name);
                    }
                }
            }
            return target;
        }
    }

    /** A bare file name is harmless: a cached jar has no neighbours but itself. */
    private static boolean reachesOut(Manifest manifest) {
        String classPath = manifest == null
                ? null : manifest.getMainAttributes().getValue(Attributes.Name.CLASS_PATH);
        return classPath != null && !classPath.trim().isEmpty()
                && !classPath.matches("(?:\\s*+\\w[\\w.+-]*+)++\\s*");
    }

    private static boolean isSigned(JarFile jar) {
        return jar.stream().map(entry -> entry.getName().toUpperCase(Locale.ROOT))
                .anyMatch(name -> name.startsWith("META-INF/") && name.endsWith(".SF"));
    }

    private static void copy(JarFile jar, File to, boolean dropClassPath) throws IOException {
        Set<String> seen = new HashSet<>(Collections.singleton(JAR_INDEX));
        try (ZipOutputStream out =
                new ZipOutputStream(new BufferedOutputStream(new FileOutputStream(to)))) {
            out.setLevel(Deflater.BEST_SPEED);
            for (JarEntry listed : Collections.list(jar.entries())) {
                String name = listed.getName();
                if (!seen.add(name)) {
                    continue;
                }
                ZipEntry original = jar.getEntry(name); // The last, if the name repeats.
                ZipEntry entry = new ZipEntry(name);
                entry.setTime(original.getTime());
                out.putNextEntry(entry);
                if (dropClassPath && name.equalsIgnoreCase(JarFile.MANIFEST_NAME)) {
                    out.write(withoutClassPath(jar.getManifest()));
                } else {
                    try (InputStream in = jar.getInputStream(original)) {
                        Io.copy(in, out);
                    }
                }
            }
        }
    }

    private static byte[] withoutClassPath(Manifest original) throws IOException {
        Manifest manifest = new Manifest(original);
        manifest.getMainAttributes().remove(Attributes.Name.CLASS_PATH);
        // Without a version, Manifest writes no main attributes at all.
        manifest.getMainAttributes().putIfAbsent(Attributes.Name.MANIFEST_VERSION, "1.0");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        manifest.write(bytes);
        return bytes.toByteArray();
    }
}
