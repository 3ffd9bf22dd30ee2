package classd.launcher.internal.lazy;

import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.embed.Entry;
import classd.launcher.internal.embed.Source;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.CodeSigner;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** A file in the start-up pack, whose jar may not be here. */
public final class PackedEntry extends Entry {
    private final Pack pack;
    private final PackIndex.Item item;

    public PackedEntry(Source source, Pack pack, PackIndex.Item item) {
        super(source);
        this.pack = pack;
        this.item = item;
    }

    @Override
    public byte[] read() throws IOException {
        byte[] bytes = pack.read(item);
        return bytes != null ? bytes : source.wholeJar().read(realName());
    }

    @Override
    public InputStream open() throws IOException {
        return new ByteArrayInputStream(read());
    }

    @Override
    public CodeSigner[] signers() {
        return null; // A pack has nothing of a signed jar.
    }

    @Override
    public URL url() {
        return marksJar() || source.snapshot.pathReaders.isOneAsking()
                ? source.urls.whenFetched(realName()) : source.urls.lazy(realName());
    }

    /**
     * Scanners find jars by a manifest or a descriptor such as persistence.xml, and cut the jar out
     * of the URL with getPath(), which no handler sees.
     */
    private boolean marksJar() {
        return item.name.equals(JarFile.MANIFEST_NAME)
                || item.name.startsWith("META-INF/") && item.name.endsWith(".xml");
    }

    String realName() {
        return MultiRelease.realName(item.name, item.version);
    }

    JarEntry toJarEntry() {
        JarEntry entry = new JarEntry(realName());
        entry.setSize(item.size);
        entry.setCrc(item.crc & 0xffffffffL);
        entry.setTime(item.seconds * 1000);
        return entry;
    }
}
