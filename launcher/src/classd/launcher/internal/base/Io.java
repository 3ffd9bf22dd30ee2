package classd.launcher.internal.base;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.EOFException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.CRC32;

/** Streams and files. All of it is java.io, since an application's interrupt closes a channel. */
public final class Io {
    public static final int BUFFER_SIZE = 64 * 1024;

    private Io() {}

    /** Reads to the end, which must come within {@code limit} bytes. */
    public static byte[] readAll(InputStream in, int limit) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        for (int count; (count = in.read(buffer)) >= 0; ) {
            if (count > limit - all.size()) {
                throw new IOException("more than the limit of " + limit + " bytes");
            }
            all.write(buffer, 0, count);
        }
        return all.toByteArray();
    }

    public static void readFully(InputStream in, byte[] into, int length) throws IOException {
        for (int done = 0; done < length; ) {
            int count = in.read(into, done, length - done);
            if (count < 0) {
                throw new EOFException("the data is truncated");
            }
            done += count;
        }
    }

    public static void copy(InputStream in, OutputStream out) throws IOException {
        byte[] buffer = new byte[8192];
        for (int count; (count = in.read(buffer)) >= 0; ) {
            out.write(buffer, 0, count);
        }
    }

    public static int crc(byte[] bytes) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, bytes.length);
        return (int) crc.getValue();
    }

    /** For things that were only read, or are being given up. Accepts null. */
    public static void closeQuietly(Closeable resource) {
        try {
            if (resource != null) {
                resource.close();
            }
        } catch (IOException ignored) {
            // Nothing depends on it any more.
        }
    }

    public static File[] list(File folder) {
        File[] files = folder.listFiles();
        return files != null ? files : new File[0];
    }
}
