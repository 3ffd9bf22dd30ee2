package classd.launcher.internal.embed;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.MultiRelease;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.CodeSigner;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** A source's cached jar, open. JarFile verifies its signatures. Thread-safe. */
public final class WholeJar implements Closeable {
    private static final int MAX_BUFFERED_BYTES = 4 << 20;

    public final JarFile file;
    private final Source source;
    private final long modified;
    private final boolean multiRelease;

    WholeJar(Source source) throws IOException {
        this.source = source;
        modified = source.jar.file.lastModified();
        file = new JarFile(source.jar.file);
        multiRelease = MultiRelease.NEWEST >= MultiRelease.OLDEST && declaresVersions(file);
    }

    private static boolean declaresVersions(JarFile file) {
        try {
            Manifest manifest = file.getManifest();
            return manifest != null
                    && Boolean.parseBoolean(manifest.getMainAttributes().getValue("Multi-Release"));
        } catch (IOException e) {
            return false; // As in the JDK, a malformed manifest fails classes but not resources.
        }
    }

    /** Whether the file in the cache is still the one that was opened. */
    boolean isSameFile() {
        return source.jar.file.lastModified() == modified;
    }

    /** Returns null if the jar lacks the name. */
    Entry find(String name) {
        if (multiRelease && MultiRelease.appliesTo(name)) {
            for (int version = MultiRelease.NEWEST; version >= MultiRelease.OLDEST; version--) {
                JarEntry entry = file.getJarEntry(MultiRelease.realName(name, version));
                if (entry != null && !entry.isDirectory()) {
                    return new Found(entry, entry.getName());
                }
            }
        }
        JarEntry entry = file.getJarEntry(name);
        return entry == null ? null : new Found(entry, multiRelease ? entry.getName() : name);
    }

    /** Reads an entry by its name in the jar. */
    public byte[] read(String realName) throws IOException {
        return exactly(realName).read();
    }

    private Found exactly(String realName) throws IOException {
        JarEntry entry = file.getJarEntry(realName);
        if (entry == null) {
            throw new FileNotFoundException(source.name() + " has no " + realName);
        }
        return new Found(entry, realName);
    }

    private final class Found extends Entry {
        private JarEntry entry;
        private final String nameInUrl;

        Found(JarEntry entry, String nameInUrl) {
            super(WholeJar.this.source);
            this.entry = entry;
            this.nameInUrl = nameInUrl;
        }

        /** A second failure is the published jar's own, and a JVM lets a wrong CRC pass. */
        @Override
        public byte[] read() throws IOException {
            try {
                byte[] bytes = inflate(file);
                if (Io.crc(bytes) == (int) entry.getCrc()) {
                    return bytes;
                }
            } catch (IOException | SecurityException e) {
                // The file may have been damaged since it was opened.
            }
            WholeJar sound = source.reopen(WholeJar.this);
            entry = sound.exactly(entry.getName()).entry;
            return inflate(sound.file);
        }

        private byte[] inflate(JarFile jar) throws IOException {
            try (InputStream in = jar.getInputStream(entry)) {
                long size = entry.getSize();
                if (size < 0 || size > MAX_BUFFERED_BYTES) {
                    return Io.readAll(in, Integer.MAX_VALUE - 8);
                }
                byte[] bytes = new byte[(int) size];
                Io.readFully(in, bytes, bytes.length);
                return bytes;
            }
        }

        @Override
        public InputStream open() throws IOException {
            return entry.getSize() > MAX_BUFFERED_BYTES
                    ? file.getInputStream(entry) : new ByteArrayInputStream(read());
        }

        @Override
        public CodeSigner[] signers() {
            return entry.getCodeSigners();
        }

        @Override
        public URL url() {
            return source.urls.whenFetched(nameInUrl);
        }
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
