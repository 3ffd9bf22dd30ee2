package classd.launcher.internal.lazy;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.base.Sha256;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The index of a start-up pack, as docs/packs.md lays it out. Immutable. */
final class PackIndex {
    static final int MAX_BYTES = 128 << 20;
    private static final int MAX_BLOCK_SIZE = 16 << 20;
    private static final int COUNTS_SIZE = 20;
    private static final int ROW_SIZE = 6;
    private static final int ITEM_SIZE = 19; // Without the name.
    private static final int MULTI_RELEASE = 2;
    private static final int HAS_MANIFEST = 4;
    private static final int[] NO_SOURCES = {};

    /** A packed entry. */
    static final class Item {
        private static final int DIRECTORY = 1;
        private static final int MANIFEST = 2;

        final String name; // Without a version's prefix or a final slash.
        final int source;
        final int version;
        final int flags;
        final int size;
        final int crc;
        final long seconds;
        final long offset; // In the content.
        final Item next; // Another with this name, or null.

        private Item(byte[] bytes, int at, String name, long offset, Item next) {
            source = u16(bytes, at);
            version = u16(bytes, at + 2);
            flags = bytes[at + 4];
            size = i32(bytes, at + 5);
            crc = i32(bytes, at + 9);
            seconds = i32(bytes, at + 13) & 0xffffffffL;
            this.name = name;
            this.offset = offset;
            this.next = next;
        }

        boolean isDirectory() {
            return (flags & DIRECTORY) != 0;
        }

        /** Its name in the jar. */
        String realName() {
            return MultiRelease.realName(name, version);
        }
    }

    final byte[] bytes;
    final int contentSize;
    final int blockSize;
    final List<Item> items = new ArrayList<>(); // In order of use.
    private final Map<String, Item> byName = new HashMap<>();
    private final Item[] manifests;
    private final int rowsStart;
    private final int rowCount;
    private final int digestsStart;

    /** The description says how many sources there must be. */
    PackIndex(byte[] bytes, int sourceCount) throws IOException {
        this.bytes = bytes;
        check(bytes.length >= COUNTS_SIZE && i32(bytes, 0) == sourceCount, "number of sources");
        rowCount = i32(bytes, 4);
        contentSize = i32(bytes, 12);
        blockSize = i32(bytes, 16);
        check(contentSize >= 0 && blockSize > 0 && blockSize <= MAX_BLOCK_SIZE, "size");
        rowsStart = COUNTS_SIZE + sourceCount;
        long itemsStart = rowsStart + (long) ROW_SIZE * rowCount;
        check(rowCount >= 0 && itemsStart <= bytes.length, "number of rows");
        manifests = new Item[sourceCount];
        digestsStart = readItems((int) itemsStart, i32(bytes, 8));
        check(bytes.length - digestsStart == (long) Sha256.BYTES * blockCount(), "list of blocks");
    }

    /** Returns where they end. */
    private int readItems(int start, int count) throws IOException {
        check(count >= 0, "number of entries");
        int at = start;
        long offset = 0;
        for (int i = 0; i < count; i++) {
            check(bytes.length - at >= ITEM_SIZE, "number of entries");
            int nameLength = u16(bytes, at + ITEM_SIZE - 2);
            check(bytes.length - at - ITEM_SIZE >= nameLength, "name");
            String name = new String(bytes, at + ITEM_SIZE, nameLength, UTF_8);
            Item item = new Item(bytes, at, name, offset, byName.get(name));
            check(item.source < manifests.length && item.size >= 0, "entry");
            byName.put(name, item);
            items.add(item);
            if ((item.flags & Item.MANIFEST) != 0) {
                manifests[item.source] = item;
            }
            at += ITEM_SIZE + nameLength;
            offset += item.size;
        }
        check(offset == contentSize, "size");
        return at;
    }

    /** The sources that may have the name, in ascending order. No other source has it. */
    int[] sourcesWith(String name) {
        int hash = withoutSlash(name).hashCode();
        int low = 0;
        for (int high = rowCount; low < high; ) {
            int middle = (low + high) >>> 1;
            if (hashAt(middle) + Integer.MIN_VALUE < hash + Integer.MIN_VALUE) { // Unsigned.
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        int end = low;
        while (end < rowCount && hashAt(end) == hash) {
            end++;
        }
        int[] sources = end == low ? NO_SOURCES : new int[end - low];
        for (int i = 0; i < sources.length; i++) {
            sources[i] = u16(bytes, rowsStart + (low + i) * ROW_SIZE + 4);
        }
        return sources;
    }

    /** The first of the items with this name, in any source, or null. */
    Item named(String name) {
        return byName.get(withoutSlash(name));
    }

    boolean isMultiRelease(int source) {
        return (bytes[COUNTS_SIZE + source] & MULTI_RELEASE) != 0;
    }

    boolean hasManifest(int source) {
        return (bytes[COUNTS_SIZE + source] & HAS_MANIFEST) != 0;
    }

    /** Null unless the manifest is packed. */
    Item manifest(int source) {
        return manifests[source];
    }

    int blockCount() {
        return (int) (((long) contentSize + blockSize - 1) / blockSize);
    }

    int blockLength(int block) {
        return Math.min(blockSize, contentSize - block * blockSize);
    }

    boolean isBlockDigest(int block, byte[] digest) {
        for (int i = 0; i < Sha256.BYTES; i++) {
            if (bytes[digestsStart + block * Sha256.BYTES + i] != digest[i]) {
                return false;
            }
        }
        return true;
    }

    private int hashAt(int row) {
        return i32(bytes, rowsStart + row * ROW_SIZE);
    }

    private static String withoutSlash(String name) {
        return name.endsWith("/") ? name.substring(0, name.length() - 1) : name;
    }

    private static int u16(byte[] bytes, int at) {
        return (bytes[at] & 0xff) << 8 | bytes[at + 1] & 0xff;
    }

    static int i32(byte[] bytes, int at) {
        return bytes[at] << 24 | (bytes[at + 1] & 0xff) << 16 | (bytes[at + 2] & 0xff) << 8
                | bytes[at + 3] & 0xff;
    }

    private static void check(boolean condition, String what) throws IOException {
        if (!condition) {
            throw new IOException("the pack's index has a malformed " + what);
        }
    }
}
