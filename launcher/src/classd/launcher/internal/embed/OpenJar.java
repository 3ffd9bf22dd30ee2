package classd.launcher.internal.embed;

import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.cache.CachedJar;
import classd.launcher.internal.cache.CheckedFile;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** A cached jar, open. JarFile verifies its signatures. Thread-safe. */
final class OpenJar implements Closeable {
    final JarFile file;
    final boolean multiRelease;
    private final CachedJar cached;
    private final long modified;

    OpenJar(CachedJar cached) throws IOException {
        this.cached = cached;
        modified = cached.file.lastModified();
        file = cached.open();
        multiRelease = MultiRelease.NEWEST >= MultiRelease.OLDEST
                && MultiRelease.isDeclaredBy(file);
    }

    /** Whether the file in the cache is undamaged, and still the one that was opened. */
    boolean isIntact() {
        return CheckedFile.isIntact(cached.file) && cached.file.lastModified() == modified;
    }

    /** The entry that this JVM sees under the name, or null. */
    JarEntry find(String name) {
        if (multiRelease && MultiRelease.appliesTo(name)) {
            for (int version = MultiRelease.NEWEST; version >= MultiRelease.OLDEST; version--) {
                JarEntry entry = file.getJarEntry(MultiRelease.realName(name, version));
                if (entry != null && !entry.isDirectory()) {
                    return entry;
                }
            }
        }
        return file.getJarEntry(name);
    }

    JarEntry exactly(String realName) throws IOException {
        JarEntry entry = file.getJarEntry(realName);
        if (entry == null) {
            throw new FileNotFoundException(cached.description.name + " has no " + realName);
        }
        return entry;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
