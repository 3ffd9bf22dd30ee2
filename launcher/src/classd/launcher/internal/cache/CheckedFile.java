package classd.launcher.internal.cache;

import static java.nio.charset.StandardCharsets.US_ASCII;

import classd.launcher.internal.base.DiskFailure;
import classd.launcher.internal.base.Io;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.CRC32;

/**
 * Cache files with their CRC-32 beside them. It covers the whole file, because damage to a jar's
 * directory would otherwise pass for a missing class. It costs a fraction of a SHA-256.
 */
public final class CheckedFile {
    private static final int MAX_CHECKSUM_BYTES = 8;

    private CheckedFile() {}

    /**
     * Commits a draft whose content is known to be right. Returns false if another process has
     * removed the draft, and has not left a good file in its place.
     */
    public static boolean commit(Draft draft, File target) throws DiskFailure {
        try {
            Draft.write(checksumFile(target), checksum(draft.file));
        } catch (IOException e) {
            if (draft.file.exists() && !isIntact(target)) {
                throw new DiskFailure(target, e);
            }
        }
        if (!draft.commit()) {
            return isIntact(target);
        }
        Draft.sweep(target);
        return true;
    }

    public static boolean isIntact(File file) {
        try (InputStream in = new FileInputStream(checksumFile(file))) {
            return Arrays.equals(Io.readAll(in, MAX_CHECKSUM_BYTES), checksum(file));
        } catch (IOException e) {
            return false;
        }
    }

    /** The CRC that an intact file has beside it. */
    public static long recordedCrc(File file) throws DiskFailure {
        try (InputStream in = new FileInputStream(checksumFile(file))) {
            return Long.parseLong(new String(Io.readAll(in, MAX_CHECKSUM_BYTES), US_ASCII), 16);
        } catch (IOException | NumberFormatException e) {
            throw new DiskFailure("another process evicted " + file);
        }
    }

    private static File checksumFile(File file) {
        return new File(file.getParentFile(), ".crc");
    }

    private static byte[] checksum(File file) throws IOException {
        return Long.toHexString(crcOf(file)).getBytes(US_ASCII);
    }

    public static long crcOf(File file) throws IOException {
        CRC32 crc = new CRC32();
        byte[] buffer = new byte[Io.BUFFER_SIZE];
        try (InputStream in = new FileInputStream(file)) {
            for (int count; (count = in.read(buffer)) >= 0; ) {
                crc.update(buffer, 0, count);
            }
        }
        return crc.getValue();
    }
}
