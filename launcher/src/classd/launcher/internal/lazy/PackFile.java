package classd.launcher.internal.lazy;

import classd.launcher.internal.base.Io;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;

/**
 * An inflated pack on disk, which may be read while it is written. It holds the index's CRC-32 and
 * length, the index, and the content. Thread-safe.
 */
final class PackFile implements Closeable {
    private static final int HEADER_SIZE = 8;

    final PackIndex index;
    private final RandomAccessFile file; // Guarded by this, like the rest.
    private long readable; // Bytes of content.
    private boolean growing;

    private PackFile(PackIndex index, RandomAccessFile file, boolean growing) {
        this.index = index;
        this.file = file;
        this.growing = growing;
        readable = growing ? 0 : index.contentSize;
    }

    /** Opens a finished one. Returns null if it is absent or its index is damaged. */
    static PackFile open(File path, int sourceCount) {
        RandomAccessFile file = null;
        try {
            file = new RandomAccessFile(path, "r");
            int crc = file.readInt();
            int length = file.readInt();
            if (length >= 0 && length <= Math.min(PackIndex.MAX_BYTES, file.length())) {
                byte[] bytes = new byte[length];
                file.readFully(bytes);
                if (Io.crc(bytes) == crc) {
                    return new PackFile(new PackIndex(bytes, sourceCount), file, false);
                }
            }
        } catch (IOException e) {
            // As good as absent.
        }
        Io.closeQuietly(file);
        return null;
    }

    /** Starts one without content. The writer must call {@link #finish} whatever happens. */
    static PackFile create(File path, PackIndex index) throws IOException {
        RandomAccessFile file = new RandomAccessFile(path, "rw");
        try {
            file.writeInt(Io.crc(index.bytes));
            file.writeInt(index.bytes.length);
            file.write(index.bytes);
        } catch (IOException e) {
            Io.closeQuietly(file);
            throw e;
        }
        return new PackFile(index, file, true);
    }

    /** Stores a verified block, which readers do not see until it is released. */
    synchronized void write(int block, byte[] bytes) throws IOException {
        seekContent((long) block * index.blockSize);
        file.write(bytes, 0, index.blockLength(block));
    }

    synchronized void release(int blocks) {
        readable = Math.min((long) blocks * index.blockSize, index.contentSize);
        notifyAll();
    }

    /** Nothing more will be released. */
    synchronized void finish() {
        growing = false;
        notifyAll();
    }

    /**
     * Waits for an item. Returns null if it will never come.
     *
     * @throws IOException if the file is damaged
     */
    synchronized byte[] read(PackIndex.Item item) throws IOException {
        long end = item.offset + item.size;
        boolean interrupted = false;
        while (growing && readable < end) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        if (readable < end) {
            return null;
        }
        byte[] bytes = new byte[item.size];
        seekContent(item.offset);
        file.readFully(bytes);
        if (Io.crc(bytes) != item.crc) {
            throw new IOException(item.name + " fails its checksum");
        }
        return bytes;
    }

    private void seekContent(long offset) throws IOException {
        file.seek(HEADER_SIZE + index.bytes.length + offset);
    }

    @Override
    public synchronized void close() {
        readable = 0;
        finish();
        Io.closeQuietly(file);
    }
}
