package classd.launcher;

import java.io.IOException;
import java.util.Objects;
import java.util.Random;

/** What must hold for one parser. */
public interface Property {
    /** Makes a valid input, checks that it parses to what it was made from, and returns it. */
    byte[] roundTrip(Random random) throws IOException;

    /** Parses any input and uses the result. It may throw an IOException, and nothing else. */
    void survive(byte[] input) throws IOException;

    /** How many times fewer rounds it gets than the others. */
    default int cost() {
        return 1;
    }

    static void expect(Object expected, Object actual) {
        if (!Objects.deepEquals(expected, actual)) {
            throw new AssertionError("expected " + expected + ", got " + actual);
        }
    }

    static byte[] bytes(Random random, int most) {
        byte[] bytes = new byte[random.nextInt(most + 1)];
        random.nextBytes(bytes);
        return bytes;
    }

    /** Between 1 and {@code most} of the alphabet's code points. */
    static String text(Random random, String alphabet, int most) {
        int[] choices = alphabet.codePoints().toArray();
        StringBuilder text = new StringBuilder();
        random.ints(1 + random.nextInt(most), 0, choices.length)
                .forEach(i -> text.appendCodePoint(choices[i]));
        return text.toString();
    }

    @SafeVarargs
    static <T> T oneOf(Random random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
