package classd.launcher.internal.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import classd.launcher.internal.base.Io;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Removes the least recently used items of a cache, but none that is held, promised or open. */
final class Eviction {
    /** The folders of items. They share the limit, whichever client made them. */
    private static final String[] KINDS = {"jars", "packs", "trees", "standalone", "archives"};

    private static final String TREES = "trees/";

    /** A tree's jars are links, so space comes free only with the last item that has a file. */
    private static final class Content {
        long size;
        int links;
    }

    private static final class Item implements Comparable<Item>, Runnable {
        final String name; // Like jars/{sha256}.
        final File folder;
        final long used;
        final List<Content> contents = new ArrayList<>();

        Item(String name, File folder) {
            this.name = name;
            this.folder = folder;
            used = folder.lastModified();
        }

        @Override
        public int compareTo(Item other) {
            return Long.compare(used, other.used);
        }

        /** A tree goes all at once, so that whoever waits for its lock begins a new one. */
        @Override
        public void run() {
            File doomed =
                    new File(folder.getParentFile(), "." + Long.toHexString(System.nanoTime()));
            // On a full disk there may be no room for another name.
            delete((folder.renameTo(doomed) ? doomed : folder).toPath());
        }
    }

    private final Cache cache;
    private final List<Item> items = new ArrayList<>();
    private final Map<Object, Content> contents = new HashMap<>(); // By inode.
    private long total;

    private Eviction(Cache cache) {
        this.cache = cache;
        for (String kind : KINDS) {
            for (File folder : Io.list(cache.find(kind))) {
                Item item = new Item(kind + "/" + folder.getName(), folder);
                addFiles(item, folder.toPath());
                items.add(item);
            }
        }
    }

    /** Evicts until so many more bytes fit within the limit. */
    static void makeRoom(Cache cache, long bytes) {
        new Eviction(cache).shrinkTo(cache.limit - bytes);
    }

    /** Evicts all that may go. */
    static void empty(Cache cache) {
        new Eviction(cache).shrinkTo(-1);
    }

    private void addFiles(Item item, Path file) {
        BasicFileAttributes found;
        try {
            found = Files.readAttributes(file, BasicFileAttributes.class, NOFOLLOW_LINKS);
        } catch (IOException removedMeanwhile) {
            return;
        }
        if (found.isDirectory()) {
            for (Path child : list(file)) {
                addFiles(item, child);
            }
            return;
        }
        Object key = found.fileKey() != null ? found.fileKey() : file;
        Content content = contents.get(key);
        if (content == null) {
            content = new Content();
            content.size = found.size();
            contents.put(key, content);
            total += content.size;
        }
        content.links++;
        item.contents.add(content);
    }

    private void shrinkTo(long bytes) {
        if (total <= bytes) {
            return;
        }
        Set<String> inUse = itemsInUse();
        Collections.sort(items);
        for (Item item : items) {
            if (total > bytes && !inUse.contains(item.name)) {
                evict(item);
            }
        }
    }

    private Set<String> itemsInUse() {
        Set<String> open = openTrees();
        Set<String> inUse = new HashSet<>();
        for (Item item : items) {
            if (item.name.startsWith(TREES)
                    && (open.contains(item.name) || !Hold.seize(item.folder, null))) {
                inUse.add(item.name);
                inUse.addAll(Hold.itemsOf(item.folder));
            }
        }
        return inUse;
    }

    /** A JVM that was started from an argument file holds no lock, but it keeps its jars open. */
    private Set<String> openTrees() {
        String prefix = cache.find(TREES).getPath() + "/";
        Set<String> trees = new HashSet<>();
        for (File process : Io.list(new File("/proc"))) {
            boolean isProcess = Character.isDigit(process.getName().charAt(0));
            for (File link : isProcess ? Io.list(new File(process, "fd")) : new File[0]) {
                try {
                    String path = Files.readSymbolicLink(link.toPath()).toString();
                    if (path.startsWith(prefix)) {
                        trees.add(TREES + path.substring(prefix.length()).split("/", 2)[0]);
                    }
                } catch (IOException closedMeanwhile) {
                    // Then it is not open.
                }
            }
        }
        return trees;
    }

    private void evict(Item item) {
        if (!item.name.startsWith(TREES)) {
            delete(item.folder.toPath());
        } else if (!Hold.seize(item.folder, item)) {
            return;
        }
        for (Content content : item.contents) {
            if (--content.links == 0) {
                total -= content.size;
            }
        }
    }

    /** Follows no link. */
    private static void delete(Path path) {
        if (Files.isDirectory(path, NOFOLLOW_LINKS)) {
            for (Path child : list(path)) {
                delete(child);
            }
        }
        try {
            Files.delete(path);
        } catch (IOException e) {
            // Another process has removed it or added to it, or this one may not.
        }
    }

    /** A Path keeps the bytes of a name that this JVM's encoding cannot spell. A File does not. */
    private static List<Path> list(Path folder) {
        List<Path> paths = new ArrayList<>();
        try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
            for (Path child : children) {
                paths.add(child);
            }
        } catch (IOException | DirectoryIteratorException removedMeanwhile) {
            // What was read so far will do.
        }
        return paths;
    }
}
