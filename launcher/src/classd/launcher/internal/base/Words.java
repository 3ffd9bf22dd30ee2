package classd.launcher.internal.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Numbers and texts in a stream. A text follows its length, and may be null. The JDK's data streams
 * would set up method handles on newer Javas, which a warm start can do without.
 */
public final class Words {
    private static final int MAX_BYTES = 16 << 20;

    private Words() {}

    public static void writeInt(OutputStream out, int number) throws IOException {
        for (int shift = 24; shift >= 0; shift -= 8) {
            out.write(number >> shift);
        }
    }

    public static int readInt(InputStream in) throws IOException {
        byte[] bytes = new byte[4];
        Io.readFully(in, bytes, bytes.length);
        int number = 0;
        for (byte each : bytes) {
            number = number << 8 | each & 0xff;
        }
        return number;
    }

    public static void writeFlag(OutputStream out, boolean flag) throws IOException {
        writeInt(out, flag ? 1 : 0);
    }

    public static boolean readFlag(InputStream in) throws IOException {
        return readInt(in) != 0;
    }

    public static void write(OutputStream out, String word) throws IOException {
        byte[] bytes = word != null ? word.getBytes(UTF_8) : new byte[0];
        writeInt(out, word != null ? bytes.length : -1);
        out.write(bytes);
    }

    public static String read(InputStream in) throws IOException {
        int length = readInt(in);
        if (length < -1 || length > MAX_BYTES) {
            throw new IOException("a text has the length " + length);
        }
        byte[] bytes = new byte[Math.max(length, 0)];
        Io.readFully(in, bytes, bytes.length);
        return length >= 0 ? new String(bytes, UTF_8) : null;
    }

    public static void writeAll(OutputStream out, List<String> words) throws IOException {
        writeInt(out, words.size());
        for (String word : words) {
            write(out, word);
        }
    }

    public static List<String> readAll(InputStream in) throws IOException {
        List<String> words = new ArrayList<>();
        for (int left = readInt(in); left > 0; left--) {
            words.add(read(in));
        }
        return words;
    }
}
