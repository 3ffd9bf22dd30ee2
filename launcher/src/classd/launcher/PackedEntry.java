package classd.launcher;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.CodeSigner;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** A file in the start-up pack, whose jar may not be here. */
final class PackedEntry extends Entry {
    private final Pack pack;
    private final PackIndex.Item item;

    PackedEntry(Source source, Pack pack, PackIndex.Item item) {
        super(source);
        this.pack = pack;
        this.item = item;
    }

    @Override
    byte[] read() throws IOException {
        byte[] bytes = pack.read(item);
        return bytes != null ? bytes : source.wholeJar().read(realName());
    }

    @Override
    InputStream open() throws IOException {
        return new ByteArrayInputStream(read());
    }

    @Override
    CodeSigner[] signers() {
        return null; // A pack has nothing of a signed jar.
    }

    @Override
    URL url() {
        // Whoever asks for a manifest's URL is usually after the jar around it.
        if (item.name.equals(JarFile.MANIFEST_NAME)) {
            return source.urls.whenFetched(realName());
        }
        return source.urls.lazy(realName());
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
