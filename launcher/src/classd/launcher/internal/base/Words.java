package classd.launcher.internal.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Texts in a stream, each behind its length. Unlike writeUTF, they may be null or long. */
public final class Words {
    private static final int MAX_BYTES = 16 << 20;

    private Words() {}

    public static void write(DataOutputStream out, String word) throws IOException {
        byte[] bytes = word != null ? word.getBytes(UTF_8) : new byte[0];
        out.writeInt(word != null ? bytes.length : -1);
        out.write(bytes);
    }

    public static String read(DataInputStream in) throws IOException {
        int length = in.readInt();
        if (length < -1 || length > MAX_BYTES) {
            throw new IOException("a text has the length " + length);
        }
        byte[] bytes = new byte[Math.max(length, 0)];
        in.readFully(bytes);
        return length >= 0 ? new String(bytes, UTF_8) : null;
    }

    public static void writeAll(DataOutputStream out, List<String> words) throws IOException {
        out.writeInt(words.size());
        for (String word : words) {
            write(out, word);
        }
    }

    public static List<String> readAll(DataInputStream in) throws IOException {
        List<String> words = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            words.add(read(in));
        }
        return words;
    }
}
