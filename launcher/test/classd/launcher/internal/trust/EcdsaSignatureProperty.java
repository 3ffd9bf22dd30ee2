package classd.launcher.internal.trust;

import static classd.launcher.Property.expect;
import static classd.launcher.Property.oneOf;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;

import classd.launcher.Property;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Random;

/** Exactly the shortest encodings of two numbers in range are sound. */
public final class EcdsaSignatureProperty implements Property {
    private static final BigInteger ORDER = new BigInteger(
            "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551", 16); // Of P-256.

    @Override
    public byte[] roundTrip(Random random) {
        BigInteger r = inRange(random);
        BigInteger s = inRange(random);
        BigInteger wrong = oneOf(random, ZERO, ORDER, ORDER.add(r), r.negate());
        expect(false, EcdsaSignature.isSound(encode(wrong, s), ORDER));
        expect(false, EcdsaSignature.isSound(encode(r, wrong), ORDER));
        expect(false, EcdsaSignature.isSound(encode(r), ORDER));
        expect(false, EcdsaSignature.isSound(encode(r, s, ONE), ORDER));
        expect(true, EcdsaSignature.isSound(encode(r, s), ORDER));
        return encode(r, s);
    }

    private static BigInteger inRange(Random random) {
        BigInteger any = new BigInteger(1 + random.nextInt(256), random).mod(ORDER).max(ONE);
        return oneOf(random, any, any, ONE, ORDER.subtract(ONE));
    }

    private static byte[] encode(BigInteger... numbers) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(0x30);
        out.write(0);
        for (BigInteger number : numbers) {
            byte[] bytes = number.toByteArray();
            out.write(2);
            out.write(bytes.length);
            out.write(bytes, 0, bytes.length);
        }
        byte[] der = out.toByteArray();
        der[1] = (byte) (der.length - 2);
        return der;
    }

    @Override
    public void survive(byte[] input) throws IOException {
        if (!EcdsaSignature.isSound(input, ORDER)) {
            throw new IOException("unsound");
        }
        BigInteger r = new BigInteger(1, Arrays.copyOfRange(input, 4, 4 + input[3]));
        BigInteger s = new BigInteger(1, Arrays.copyOfRange(input, 6 + input[3], input.length));
        expect(true, r.min(s).signum() > 0 && r.max(s).compareTo(ORDER) < 0);
        expect(encode(r, s), input);
    }
}
