package classd.launcher;

import classd.launcher.internal.base.JsonProperty;
import classd.launcher.internal.cache.DescriptionProperty;
import classd.launcher.internal.http.AddressProperty;
import classd.launcher.internal.http.ResponseProperty;
import classd.launcher.internal.lazy.PackIndexProperty;
import classd.launcher.internal.tree.AmendedJarProperty;
import classd.launcher.internal.tree.ManifestProperty;
import classd.launcher.internal.trust.EcdsaSignatureProperty;
import classd.launcher.internal.trust.KeyFileProperty;
import classd.launcher.internal.trust.SignaturesProperty;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;

/**
 * Checks the launcher's parsers on valid inputs, and then on mutations of them.
 *
 * <p>Usage: {@code Fuzz [ROUNDS [FIRST_SEED]]}. Each round has its own seed, which a failure names.
 */
final class Fuzz {
    private static final int MUTANTS_PER_ROUND = 20;
    private static final byte[] TELLING_BYTES =
            {0, 1, 0x7f, -128, -1, '\n', '"', '\\', '{', '[', '-', '0', '9', ':', '/', '@', '%'};
    private static final Property[] PROPERTIES = {
        new JsonProperty(), new DescriptionProperty(), new PackIndexProperty(),
        new ResponseProperty(), new AddressProperty(), new ManifestProperty(),
        new AmendedJarProperty(), new KeyFileProperty(), new SignaturesProperty(),
        new EcdsaSignatureProperty()
    };

    private Fuzz() {}

    public static void main(String[] args) {
        long usualRounds = args.length > 0 ? Long.parseLong(args[0]) : 1000;
        long firstSeed = args.length > 1 ? Long.parseLong(args[1]) : 1;
        for (Property property : PROPERTIES) {
            String name = property.getClass().getSimpleName();
            long rounds = usualRounds / property.cost();
            long rejected = 0;
            for (long seed = firstSeed; seed < firstSeed + rounds; seed++) {
                try {
                    rejected += round(property, new Random(seed * 0x9e3779b97f4a7c15L));
                } catch (IOException | RuntimeException | Error e) {
                    throw new AssertionError(name + " fails with seed " + seed, e);
                }
            }
            System.out.printf("%s: %d valid inputs; %d mutants, of which %d were rejected%n",
                    name, rounds, rounds * MUTANTS_PER_ROUND, rejected);
        }
    }

    private static int round(Property property, Random random) throws IOException {
        byte[] valid = property.roundTrip(random);
        int rejected = 0;
        for (int i = 0; i < MUTANTS_PER_ROUND; i++) {
            byte[] mutant = valid;
            do {
                mutant = mutate(mutant, random);
            } while (random.nextBoolean());
            try {
                property.survive(mutant);
            } catch (IOException e) {
                Property.expect(true, e.getMessage() != null);
                rejected++;
            }
        }
        return rejected;
    }

    private static byte[] mutate(byte[] input, Random random) {
        if (input.length == 0) {
            return Property.bytes(random, 8);
        }
        int at = random.nextInt(input.length);
        int span = 1 + random.nextInt(Math.min(16, input.length - at));
        byte[] copy = input.clone();
        switch (random.nextInt(5)) {
            case 0:
                copy[at] = (byte) (copy[at] ^ 1 << random.nextInt(8));
                return copy;
            case 1:
                copy[at] = TELLING_BYTES[random.nextInt(TELLING_BYTES.length)];
                return copy;
            case 2:
                return Arrays.copyOf(input, at);
            case 3:
                return repeat(input, at, span, 0);
            default:
                return repeat(input, at, span, Property.oneOf(random, 2, 2, 2, 3, 50, 5000));
        }
    }

    private static byte[] repeat(byte[] input, int at, int span, int times) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(input, 0, at);
        for (int i = 0; i < times; i++) {
            out.write(input, at, span);
        }
        out.write(input, at + span, input.length - at - span);
        return out.toByteArray();
    }
}
