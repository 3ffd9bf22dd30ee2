package classd.launcher.internal.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.Io;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.ZipException;

/**
 * Copies a jar with another manifest, or without an entry. A JVM finds entries through the zip
 * directory alone, so the copy has every byte of the old entries, then the new manifest, and then
 * a directory that points to it. Nothing is inflated.
 */
final class AmendedJar {
    private static final int LOCAL = 0x04034b50;
    private static final int RECORD = 0x02014b50;
    private static final int END = 0x06054b50;
    private static final int END64 = 0x06064b50;
    private static final int LOCATOR = 0x07064b50;
    private static final int LOCAL_BYTES = 30;
    private static final int RECORD_BYTES = 46;
    private static final int END_BYTES = 22;
    private static final int END64_BYTES = 56;
    private static final int LOCATOR_BYTES = 20;
    private static final int SEARCHED_BYTES = 65636; // As far back as a JVM looks for the end.
    private static final int MAX_U16 = 0xffff;
    private static final long MAX_U32 = 0xffffffffL;
    private static final short PLAIN_VERSION = 10;
    private static final short ZIP64_VERSION = 45;

    private final RandomAccessFile in;
    private long start; // Of the archive, which may follow a script.
    private long directoryOffset; // From that start.
    private ByteBuffer directory;

    private AmendedJar(RandomAccessFile in) {
        this.in = in;
    }

    /**
     * @param replaced the name of the entry that gets {@code content}, or null
     * @param dropped the name of an entry to leave out, or null
     * @throws ZipException if the jar is malformed
     */
    static void write(File target, File source, String replaced, byte[] content, String dropped)
            throws IOException {
        try (RandomAccessFile in = new RandomAccessFile(source, "r");
                OutputStream out = new FileOutputStream(target)) {
            AmendedJar jar = new AmendedJar(in);
            jar.findDirectory();
            jar.copyEntries(out);
            jar.finish(out, replaced, content, dropped);
        }
    }

    private static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static ZipException malformed() {
        return new ZipException("its zip directory is malformed; build the jar again");
    }

    private ByteBuffer read(long position, int length) throws IOException {
        ByteBuffer bytes = allocate(length);
        in.seek(position);
        in.readFully(bytes.array());
        return bytes;
    }

    private void findDirectory() throws IOException {
        int length = (int) Math.min(in.length(), SEARCHED_BYTES + LOCATOR_BYTES);
        long base = in.length() - length;
        ByteBuffer tail = read(base, length);
        for (int at = length - END_BYTES; at >= 0; at--) {
            if (tail.getInt(at) != END) {
                continue;
            }
            long at64 = findZip64End(tail, at, base);
            ByteBuffer end64 = at64 >= 0 ? read(at64, END64_BYTES) : null;
            long size = end64 != null ? end64.getLong(40) : tail.getInt(at + 12) & MAX_U32;
            directoryOffset = end64 != null ? end64.getLong(48) : tail.getInt(at + 16) & MAX_U32;
            long position = (end64 != null ? at64 : base + at) - size;
            // A comment may hold what looks like an end.
            if (size >= RECORD_BYTES && size <= Integer.MAX_VALUE && directoryOffset >= 0
                    && position >= directoryOffset && read(position, 4).getInt() == RECORD) {
                start = position - directoryOffset;
                directory = read(position, (int) size);
                return;
            }
        }
        throw malformed();
    }

    /** Its position, or -1. A script that the offsets leave out misleads the locator. */
    private long findZip64End(ByteBuffer tail, int end, long base) throws IOException {
        int locator = end - LOCATOR_BYTES;
        if (locator < 0 || tail.getInt(locator) != LOCATOR) {
            return -1;
        }
        long last = base + locator - END64_BYTES;
        for (long at : new long[] {tail.getLong(locator + 8), last}) {
            if (at >= 0 && at <= last && read(at, 4).getInt() == END64) {
                return at;
            }
        }
        return -1;
    }

    private void copyEntries(OutputStream out) throws IOException {
        byte[] buffer = new byte[Io.BUFFER_SIZE];
        in.seek(start);
        for (long left = directoryOffset; left > 0; left -= buffer.length) {
            int count = (int) Math.min(left, buffer.length);
            in.readFully(buffer, 0, count);
            out.write(buffer, 0, count);
        }
    }

    private void finish(OutputStream out, String replaced, byte[] content, String dropped)
            throws IOException {
        ByteArrayOutputStream records = new ByteArrayOutputStream();
        long offset = directoryOffset;
        int count = 0;
        for (int at = 0, next; at < directory.capacity(); at = next) {
            next = recordEnd(at);
            String name = new String(directory.array(), at + RECORD_BYTES, u16(at + 28), UTF_8);
            if (name.equals(dropped)) {
                continue;
            }
            count++;
            if (name.equals(replaced)) {
                offset += addEntry(out, records, at, content, offset);
            } else {
                records.write(directory.array(), at, next - at);
            }
        }
        records.writeTo(out);
        writeEnd(out, count, records.size(), offset);
    }

    private int u16(int at) {
        return directory.getShort(at) & MAX_U16;
    }

    private int recordEnd(int at) throws ZipException {
        int left = directory.capacity() - at;
        if (left < RECORD_BYTES || directory.getInt(at) != RECORD) {
            throw malformed();
        }
        int length = RECORD_BYTES + u16(at + 28) + u16(at + 30) + u16(at + 32);
        if (length > left) {
            throw malformed();
        }
        return at + length;
    }

    /** Stores the content under the name and time of an old record. Returns the bytes written. */
    private int addEntry(OutputStream out, OutputStream records, int old, byte[] content,
            long offset) throws IOException {
        if (offset >= MAX_U32) {
            throw new ZipException("its Class-Path cannot be changed, since it has 4 GiB or more");
        }
        int nameLength = u16(old + 28);
        byte[] shared = allocate(LOCAL_BYTES - 4).putShort(PLAIN_VERSION).putInt(0)
                .putInt(directory.getInt(old + 12)).putInt(Io.crc(content))
                .putInt(content.length).putInt(content.length).putShort((short) nameLength).array();
        out.write(allocate(LOCAL_BYTES).putInt(LOCAL).put(shared).array());
        out.write(directory.array(), old + RECORD_BYTES, nameLength);
        out.write(content);
        records.write(allocate(RECORD_BYTES).putInt(RECORD).putShort(PLAIN_VERSION).put(shared)
                .putInt(RECORD_BYTES - 4, (int) offset).array());
        records.write(directory.array(), old + RECORD_BYTES, nameLength);
        return LOCAL_BYTES + nameLength + content.length;
    }

    private static void writeEnd(OutputStream out, int count, int size, long offset)
            throws IOException {
        if (count >= MAX_U16 || offset >= MAX_U32) {
            out.write(allocate(END64_BYTES + LOCATOR_BYTES).putInt(END64).putLong(END64_BYTES - 12)
                    .putShort(ZIP64_VERSION).putShort(ZIP64_VERSION).putLong(0)
                    .putLong(count).putLong(count).putLong(size).putLong(offset)
                    .putInt(LOCATOR).putInt(0).putLong(offset + size).putInt(1).array());
        }
        short shortCount = (short) Math.min(count, MAX_U16);
        out.write(allocate(END_BYTES).putInt(END).putInt(0).putShort(shortCount)
                .putShort(shortCount).putInt(size).putInt((int) Math.min(offset, MAX_U32)).array());
    }
}
