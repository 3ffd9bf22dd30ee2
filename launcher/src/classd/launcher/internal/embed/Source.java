package classd.launcher.internal.embed;

import classd.launcher.FetchError;
import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.cache.CachedJar;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.cache.CheckedFile;
import classd.launcher.internal.lazy.PackIndex;
import classd.launcher.internal.lazy.PackedEntry;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.Manifest;

/**
 * One jar of a loader. It answers from the start-up pack what the pack knows, and fetches the whole
 * jar for the rest; if that fails, it throws {@link FetchError}. Thread-safe.
 */
public final class Source implements Closeable {
    public final CachedSnapshot snapshot;
    public final int number; // In the pack's index.
    public final CachedJar jar;
    public final SourceUrls urls;
    private volatile Manifest manifest;
    private volatile WholeJar whole; // Changed under opened.
    private final List<WholeJar> opened = new ArrayList<>(); // Other threads may use older ones.

    public Source(CachedSnapshot snapshot, int number, CachedJar jar) {
        this.snapshot = snapshot;
        this.number = number;
        this.jar = jar;
        urls = new SourceUrls(this);
    }

    public String name() {
        return jar.description.name;
    }

    /** Returns null if this source lacks the name. */
    public Entry find(String name) {
        PackIndex index = snapshot.packIndex();
        PackIndex.Item best = null;
        boolean packed = false;
        boolean directory = false;
        for (PackIndex.Item item = index != null ? index.named(name) : null;
                item != null; item = item.next) {
            if (item.source == number) {
                packed = true;
                directory |= item.isDirectory();
                if (isVisible(index, item, name) && (best == null || item.version > best.version)) {
                    best = item;
                }
            }
        }
        if (best != null) {
            return new PackedEntry(this, snapshot.pack, best);
        }
        // A directory is the start of a scan, which needs the jar.
        return packed && !directory ? null : wholeJar().find(name);
    }

    private boolean isVisible(PackIndex index, PackIndex.Item item, String name) {
        if (item.isDirectory() || !item.name.equals(name)) {
            return false;
        }
        return item.version == 0
                || index.isMultiRelease(number) && MultiRelease.appliesTo(name)
                        && item.version >= MultiRelease.OLDEST
                        && item.version <= MultiRelease.NEWEST;
    }

    /** The file that has exactly this name in the jar, or null unless the pack has it. */
    public PackedEntry packed(String realName) {
        PackIndex index = snapshot.packIndex();
        String name = MultiRelease.baseName(realName);
        for (PackIndex.Item item = index != null ? index.named(name) : null;
                item != null; item = item.next) {
            if (item.source == number && !item.isDirectory()
                    && MultiRelease.realName(item.name, item.version).equals(realName)) {
                return new PackedEntry(this, snapshot.pack, item);
            }
        }
        return null;
    }

    /** Null if the jar has none. Shared, and so not to be changed. */
    public Manifest manifest() throws IOException {
        if (manifest == null) {
            manifest = readManifest();
        }
        return manifest;
    }

    private Manifest readManifest() throws IOException {
        PackIndex index = snapshot.packIndex();
        if (index != null && !index.hasManifest(number)) {
            return null;
        }
        PackIndex.Item item = index != null ? index.manifest(number) : null;
        byte[] bytes = item != null ? snapshot.pack.read(item) : null;
        return bytes != null
                ? new Manifest(new ByteArrayInputStream(bytes)) : wholeJar().file.getManifest();
    }

    /** Returns when the jar is in the cache. */
    public void fetch() {
        try {
            if (!jar.isReady()) {
                jar.ensure(snapshot.remote);
            }
        } catch (IOException e) {
            throw FetchError.report(e);
        }
    }

    public WholeJar wholeJar() {
        WholeJar current = whole;
        return current != null ? current : open(null);
    }

    /** Checks the cached file again after a bad read, and mends it if need be. */
    WholeJar reopen(WholeJar suspect) {
        if (whole != suspect) {
            return whole;
        }
        if (CheckedFile.isIntact(jar.file) && suspect.isSameFile()) {
            return suspect;
        }
        jar.suspect();
        return open(suspect);
    }

    private WholeJar open(WholeJar previous) {
        fetch();
        synchronized (opened) {
            try {
                if (whole == previous) {
                    opened.add(new WholeJar(this));
                    whole = opened.get(opened.size() - 1);
                }
                return whole;
            } catch (IOException e) {
                throw FetchError.report(
                        new IOException("cannot open " + name() + ": " + Log.reason(e), e));
            }
        }
    }

    @Override
    public void close() {
        synchronized (opened) {
            for (WholeJar each : opened) {
                Io.closeQuietly(each);
            }
        }
    }
}
