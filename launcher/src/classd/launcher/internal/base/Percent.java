package classd.launcher.internal.base;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Percent-encoding. */
public final class Percent {
    /** What the JDK leaves alone in the URLs of a class path. */
    private static final String PATH_MARKS = "/$+!&'()*,:@~_-.";

    private Percent() {}

    public static String encodePath(String path) {
        return encode(path, PATH_MARKS);
    }

    public static String encodeSegment(String segment) {
        return encode(segment, "~_-.");
    }

    public static boolean isAlphanumeric(int c) {
        return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9';
    }

    private static String encode(String text, String marks) {
        StringBuilder encoded = new StringBuilder(text.length());
        for (byte b : text.getBytes(UTF_8)) {
            if (isAlphanumeric(b) || b > 0 && marks.indexOf(b) >= 0) {
                encoded.append((char) b);
            } else {
                encoded.append('%');
                encoded.append(Character.forDigit(b >> 4 & 15, 16));
                encoded.append(Character.forDigit(b & 15, 16));
            }
        }
        return encoded.toString();
    }

    /** A malformed escape stands for itself. */
    public static String decode(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        ByteArrayOutputStream decoded = new ByteArrayOutputStream(bytes.length);
        for (int i = 0; i < bytes.length; i++) {
            int escaped = bytes[i] == '%' && i + 2 < bytes.length
                    ? Character.digit(bytes[i + 1], 16) << 4 | Character.digit(bytes[i + 2], 16)
                    : -1;
            decoded.write(escaped >= 0 ? escaped : bytes[i]);
            i += escaped >= 0 ? 2 : 0;
        }
        return new String(decoded.toByteArray(), UTF_8);
    }

    /** Not in Sha256, which a warm start does without, and which brings three more classes. */
    public static boolean isLowerHex(String text) {
        for (int i = 0; i < text.length(); i++) {
            if ("0123456789abcdef".indexOf(text.charAt(i)) < 0) {
                return false;
            }
        }
        return true;
    }
}
