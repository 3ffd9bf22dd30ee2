package classd.launcher.internal.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.http.Address;
import classd.launcher.internal.snapshot.Description;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * The snapshot that an address last stood for, of those that the cache can start. The file has four
 * lines: a CRC-32 of the others, the address, the id and the description.
 */
final class LastStart {
    private static final int MAX_BYTES = 2 * Description.MAX_BYTES;

    private final File file; // Null if the cache has no root.
    private final String address;

    LastStart(Cache cache, Address address) {
        file = cache.lastStart(address);
        this.address = address.toString();
    }

    boolean isLaterThan(LastStart other) {
        return time() > other.time();
    }

    private long time() {
        return file != null ? file.lastModified() : 0;
    }

    /** Returns null if there is none, or if it is damaged. */
    Description read() {
        if (file == null) {
            return null;
        }
        try (InputStream in = new FileInputStream(file)) {
            String text = new String(Io.readAll(in, MAX_BYTES), ISO_8859_1);
            String[] lines = text.split("\n", 4);
            if (lines.length == 4 && text.equals(format(lines[2], lines[3]))) {
                return new Description(lines[2], lines[3].getBytes(ISO_8859_1));
            }
            return null;
        } catch (IOException e) {
            return null;
        }
    }

    void write(Description description) {
        String text = format(description.id, new String(description.bytes, ISO_8859_1));
        try {
            Draft.write(file, text.getBytes(ISO_8859_1));
        } catch (IOException e) {
            Log.say("this snapshot will not start offline: " + Log.reason(e));
        }
    }

    private String format(String id, String description) {
        String body = address + "\n" + id + "\n" + description;
        return Integer.toHexString(Io.crc(body.getBytes(ISO_8859_1))) + "\n" + body;
    }
}
