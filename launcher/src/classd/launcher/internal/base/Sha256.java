package classd.launcher.internal.base;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Digests, written as 64 lower-case hex digits. */
public final class Sha256 {
    public static final int BYTES = 32;

    private Sha256() {}

    public static MessageDigest start() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every JVM has SHA-256", e);
        }
    }

    public static String finish(MessageDigest digest) {
        StringBuilder hex = new StringBuilder(2 * BYTES);
        for (byte b : digest.digest()) {
            hex.append(Character.forDigit(b >> 4 & 15, 16)).append(Character.forDigit(b & 15, 16));
        }
        return hex.toString();
    }

    public static String of(byte[] bytes) {
        MessageDigest digest = start();
        digest.update(bytes);
        return finish(digest);
    }

    /** Gets the provider loaded and its inner loop compiled, while the network is the wait. */
    public static void warmUp() {
        MessageDigest digest = start();
        byte[] zeros = new byte[Io.BUFFER_SIZE];
        for (int i = 0; i < 8; i++) {
            digest.update(zeros);
        }
    }
}
