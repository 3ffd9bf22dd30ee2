package classd.launcher.internal.cache;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.Percent;
import classd.launcher.internal.http.Address;
import classd.launcher.internal.snapshot.Description;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Where things are in the disk cache, and which of them go when it is full. Each item has a folder,
 * whose time says when it was last used: the JVM rejects a class-data archive if a jar's own time
 * changes.
 */
public final class Cache implements Closeable {
    private static final String FORMAT = "v1";

    /** The folders of items. They share the limit, whichever of them this process uses. */
    private static final String[] KINDS = {"jars", "packs", "standalone", "archives"};

    private static final int MAX_FILE_NAME = 120;

    private final File root;
    private final long limit;
    private final File temporary; // The folder to remove in the end, or null.
    private final Set<File> inUse = new HashSet<>(); // Guarded by this.

    private Cache(File folder, long limit, boolean isTemporary) throws IOException {
        root = new File(folder, FORMAT).getCanonicalFile();
        this.limit = limit;
        temporary = isTemporary ? folder : null;
    }

    static Cache open(Settings settings) throws IOException {
        File folder = settings.cache != null ? settings.cache : defaultFolder();
        File root = new File(folder, FORMAT);
        // A user without a home has "?" for one.
        if (settings.cache != null || folder.isAbsolute() || variableFolder() != null) {
            root.mkdirs();
            if (root.isDirectory() && root.canWrite()) {
                return new Cache(folder, settings.cacheLimit, false);
            }
        }
        File substitute = Files.createTempDirectory("classd-").toFile();
        Log.say("cannot write to the cache " + folder + "; using a temporary one, " + substitute);
        return new Cache(substitute, settings.cacheLimit, true);
    }

    private static File variableFolder() {
        String named = Settings.variable("CLASSD_CACHE");
        return named != null ? new File(named) : null;
    }

    private static File defaultFolder() {
        if (variableFolder() != null) {
            return variableFolder();
        }
        String caches = Settings.variable("XDG_CACHE_HOME");
        String home = Settings.variable("HOME");
        File folder = caches != null && new File(caches).isAbsolute() ? new File(caches, "classd")
                : new File(home != null ? home : System.getProperty("user.home"), ".cache/classd");
        // The jars may be ones that need a token.
        if (folder.isAbsolute() && folder.mkdirs()) {
            folder.setExecutable(false, false);
            folder.setExecutable(true, true);
        }
        return folder;
    }

    public boolean isTemporary() {
        return temporary != null;
    }

    File jar(Description.Jar jar) {
        return item("jars", jar.sha256, fileName(jar.name));
    }

    File lastStart(Address address) {
        String url = address.toString();
        String name = Integer.toHexString(url.hashCode()) + "-" + fileName(url);
        return new File(new File(root, "starts"), name);
    }

    /** A small file that is never evicted. */
    public File permanent(String name) {
        return new File(root, name);
    }

    /**
     * An item's file. This also marks the item as used now, and as one that this process will not
     * evict.
     *
     * @param kind one of {@link #KINDS}
     */
    public synchronized File item(String kind, String key, String name) {
        File folder = new File(new File(root, kind), key);
        inUse.add(folder);
        folder.setLastModified(System.currentTimeMillis());
        return new File(folder, name);
    }

    /** Lets the items that were asked for so far be evicted. */
    public synchronized void forgetUse() {
        inUse.clear();
    }

    /** Programs read versions from the names of their jars, so this keeps as much as is safe. */
    static String fileName(String untrusted) {
        char[] name = untrusted.substring(Math.max(0, untrusted.length() - MAX_FILE_NAME))
                .toCharArray();
        for (int i = 0; i < name.length; i++) {
            if (!Percent.isAlphanumeric(name[i]) && (i == 0 || "._-+".indexOf(name[i]) < 0)) {
                name[i] = '_';
            }
        }
        return name.length > 0 ? new String(name) : "_";
    }

    /** Evicts the least recently used items until so many more bytes fit within the limit. */
    synchronized void makeRoom(long bytes) {
        long total = bytes;
        List<Item> evictable = new ArrayList<>();
        for (String kind : KINDS) {
            for (File folder : Io.list(new File(root, kind))) {
                Item item = new Item(folder);
                total += item.size;
                if (!inUse.contains(folder)) {
                    evictable.add(item);
                }
            }
        }
        Collections.sort(evictable);
        for (int i = 0; i < evictable.size() && total > limit; i++) {
            delete(evictable.get(i).folder);
            total -= evictable.get(i).size;
        }
    }

    private static final class Item implements Comparable<Item> {
        final File folder;
        final long used;
        final long size;

        Item(File folder) {
            this.folder = folder;
            used = folder.lastModified();
            long sum = 0;
            for (File file : Io.list(folder)) {
                sum += file.length();
            }
            size = sum;
        }

        @Override
        public int compareTo(Item other) {
            return Long.compare(used, other.used);
        }
    }

    /** Deleting a link succeeds at once, so none is followed. */
    private static void delete(File file) {
        if (!file.delete() && !Files.isSymbolicLink(file.toPath())) {
            for (File child : Io.list(file)) {
                delete(child);
            }
            file.delete();
        }
    }

    /** The files go after all shutdown hooks, since the application's own may yet load classes. */
    void deleteOnExitIfTemporary() {
        if (temporary != null) {
            deleteOnExit(temporary);
        }
    }

    private static void deleteOnExit(File file) {
        file.deleteOnExit(); // The JVM deletes in reverse order.
        for (File child : Io.list(file)) {
            deleteOnExit(child);
        }
    }

    /** Removes a temporary cache. */
    @Override
    public void close() {
        if (temporary != null) {
            delete(temporary);
        }
    }
}
