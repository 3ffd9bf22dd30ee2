package classd.launcher.internal.lazy;

import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.cache.Cache;
import classd.launcher.internal.embed.Source;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.jar.JarEntry;
import java.util.jar.Manifest;

/** What the start-up pack holds of one source, whose jar may not be here. Thread-safe. */
final class PackedJar {
    final Source source;
    final Cache cache;
    private final Pack pack;
    private volatile Manifest manifest;

    PackedJar(Source source, Pack pack, Cache cache) {
        this.source = source;
        this.pack = pack;
        this.cache = cache;
    }

    /** The file that this JVM sees under the name, or null unless the pack has it. */
    PackIndex.Item find(String name) {
        PackIndex index = pack.index();
        PackIndex.Item best = null;
        for (PackIndex.Item item = first(index, name); item != null; item = own(item.next)) {
            if (isVisible(index, item, name) && (best == null || item.version > best.version)) {
                best = item;
            }
        }
        return best;
    }

    /** Whether the pack shows that this JVM sees nothing under the name. */
    boolean rulesOut(String name) {
        PackIndex index = pack.index();
        PackIndex.Item first = first(index, name);
        for (PackIndex.Item item = first; item != null; item = own(item.next)) {
            // A directory is the start of a scan, which needs the jar.
            if (item.isDirectory() || isVisible(index, item, name)) {
                return false;
            }
        }
        return first != null;
    }

    /** The file that has exactly this name in the jar, or null unless the pack has it. */
    PackIndex.Item exactly(String realName) {
        PackIndex.Item item = first(pack.index(), MultiRelease.baseName(realName));
        while (item != null && (item.isDirectory() || !item.realName().equals(realName))) {
            item = own(item.next);
        }
        return item;
    }

    private PackIndex.Item first(PackIndex index, String name) {
        return index != null ? own(index.named(name)) : null;
    }

    /** Skips the items of other sources. */
    private PackIndex.Item own(PackIndex.Item first) {
        PackIndex.Item item = first;
        while (item != null && item.source != source.number) {
            item = item.next;
        }
        return item;
    }

    private boolean isVisible(PackIndex index, PackIndex.Item item, String name) {
        if (item.isDirectory() || !item.name.equals(name)) {
            return false;
        }
        return item.version == 0
                || index.isMultiRelease(source.number) && MultiRelease.appliesTo(name)
                        && item.version >= MultiRelease.OLDEST
                        && item.version <= MultiRelease.NEWEST;
    }

    byte[] read(PackIndex.Item item) throws IOException {
        byte[] bytes = pack.read(item);
        return bytes != null ? bytes : source.read(item.realName());
    }

    InputStream open(PackIndex.Item item) throws IOException {
        return new ByteArrayInputStream(read(item));
    }

    static JarEntry toJarEntry(PackIndex.Item item) {
        JarEntry entry = new JarEntry(item.realName());
        entry.setSize(item.size);
        entry.setCrc(item.crc & 0xffffffffL);
        entry.setTime(item.seconds * 1000);
        return entry;
    }

    /** Null if the jar has none. Shared, and so not to be changed. */
    Manifest manifest() throws IOException {
        if (manifest == null) {
            manifest = readManifest();
        }
        return manifest;
    }

    private Manifest readManifest() throws IOException {
        PackIndex index = pack.index();
        if (index != null && !index.hasManifest(source.number)) {
            return null;
        }
        PackIndex.Item item = index != null ? index.manifest(source.number) : null;
        byte[] bytes = item != null ? pack.read(item) : null;
        return bytes != null ? new Manifest(new ByteArrayInputStream(bytes)) : source.manifest();
    }
}
