package classd.launcher.internal.lazy;

import classd.launcher.internal.cache.Draft;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;

/**
 * Stands in for a jar that may not be here: Clojure, for one, opens the jar of each class only to
 * read one entry's time. Anything that the pack cannot answer fetches the jar.
 */
final class PackedJarFile extends JarFile {
    /** An archive of no entries, since a JarFile cannot be made without opening one. */
    private static final byte[] EMPTY_ZIP = Arrays.copyOf(new byte[] {'P', 'K', 5, 6}, 22);

    private final PackedJar jar;

    private PackedJarFile(File empty, PackedJar jar) throws IOException {
        super(empty, false);
        this.jar = jar;
        super.close();
    }

    static JarFile of(PackedJar jar) throws IOException {
        File empty = jar.cache.find("empty.jar");
        try {
            return new PackedJarFile(empty, jar);
        } catch (IOException missingOrDamaged) {
            Draft.write(empty, EMPTY_ZIP);
            return new PackedJarFile(empty, jar);
        }
    }

    private JarFile whole() {
        return jar.source.file();
    }

    @Override
    public ZipEntry getEntry(String name) {
        PackIndex.Item item = jar.exactly(name);
        return item != null ? PackedJar.toJarEntry(item) : whole().getEntry(name);
    }

    @Override
    public InputStream getInputStream(ZipEntry entry) throws IOException {
        PackIndex.Item item = jar.exactly(entry.getName());
        return item != null ? jar.open(item) : whole().getInputStream(entry);
    }

    @Override
    public Manifest getManifest() throws IOException {
        Manifest manifest = jar.manifest();
        return manifest != null ? new Manifest(manifest) : null;
    }

    @Override
    public Enumeration<JarEntry> entries() {
        return whole().entries();
    }

    @Override
    public Stream<JarEntry> stream() {
        return whole().stream();
    }

    @Override
    public int size() {
        return whole().size();
    }

    @Override
    public String getComment() {
        return whole().getComment();
    }

    @Override
    public String getName() {
        return jar != null ? whole().getName() : super.getName(); // Null in the constructor.
    }

    /** The whole jar is the source's to close. */
    @Override
    public void close() {}
}
