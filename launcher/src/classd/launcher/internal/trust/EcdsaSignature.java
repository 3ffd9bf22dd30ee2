package classd.launcher.internal.trust;

import java.math.BigInteger;
import java.util.Arrays;

/**
 * The form of a signature on P-256: the numbers r and s in DER. Some builds of Java 15 to 18 take
 * zeros for anybody's signature of anything (CVE-2022-21449), so no provider gets to see those.
 */
final class EcdsaSignature {
    private static final int SEQUENCE = 0x30;
    private static final int INTEGER = 2;
    private static final int HEAD = 2; // A tag, and a length below 128.

    private EcdsaSignature() {}

    /** Whether it has exactly two numbers, each from 1 to below the curve's order. */
    static boolean isSound(byte[] der, BigInteger order) {
        if (der.length < HEAD || der[0] != SEQUENCE || der[1] != der.length - HEAD) {
            return false;
        }
        int second = endOfNumber(der, HEAD, order);
        return second > 0 && endOfNumber(der, second, order) == der.length;
    }

    /** Returns -1 unless a number in range is there, in its shortest form. */
    private static int endOfNumber(byte[] der, int at, BigInteger order) {
        int start = at + HEAD;
        if (start > der.length || der[at] != INTEGER || der[at + 1] < 1
                || der[at + 1] > der.length - start) {
            return -1;
        }
        byte[] bytes = Arrays.copyOfRange(der, start, start + der[at + 1]);
        BigInteger number = new BigInteger(bytes);
        boolean isSound = number.signum() > 0 && number.compareTo(order) < 0
                && number.toByteArray().length == bytes.length;
        return isSound ? start + bytes.length : -1;
    }
}
