package classd.launcher.internal.lazy;

import classd.launcher.internal.embed.Entry;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.CodeSigner;
import java.util.jar.JarFile;

/** A file in the start-up pack, whose jar may not be here. */
final class PackedEntry implements Entry {
    private final PackedJar jar;
    private final PackIndex.Item item;
    private final PathReaders pathReaders;

    PackedEntry(PackedJar jar, PackIndex.Item item, PathReaders pathReaders) {
        this.jar = jar;
        this.item = item;
        this.pathReaders = pathReaders;
    }

    @Override
    public byte[] read() throws IOException {
        return jar.read(item);
    }

    @Override
    public InputStream open() throws IOException {
        return jar.open(item);
    }

    @Override
    public CodeSigner[] signers() {
        return null; // A pack has nothing of a signed jar.
    }

    @Override
    public URL url() {
        return marksJar() || pathReaders.isOneAsking()
                ? jar.source.urls.whenFetched(item.realName()) : PackedUrls.of(jar, item);
    }

    /**
     * Scanners find jars by a manifest or a descriptor such as persistence.xml, and cut the jar out
     * of the URL with getPath(), which no handler sees.
     */
    private boolean marksJar() {
        return item.name.equals(JarFile.MANIFEST_NAME)
                || item.name.startsWith("META-INF/") && item.name.endsWith(".xml");
    }
}
