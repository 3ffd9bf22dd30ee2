package classd.launcher.internal.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.Sha256;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.SecureRandom;
import java.security.Signature;
import java.util.Base64;

/** A key pair for tests. Its key and its signatures follow from seeds, so a failure repeats. */
final class Signer {
    static final Signer EC = new Signer("EC", 256, "SHA256withECDSA", 1);
    static final Signer RSA = new Signer("RSA", 2048, "SHA256withRSA", 2);
    static final Signer STRANGER = new Signer("EC", 256, "SHA256withECDSA", 3);

    final byte[] der;
    final String id;
    private final KeyPair pair;
    private final String scheme;

    private Signer(String algorithm, int bits, String scheme, long seed) {
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
            generator.initialize(bits, seeded(seed));
            pair = generator.generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
        this.scheme = scheme;
        der = pair.getPublic().getEncoded();
        id = Sha256.of(der);
    }

    private static SecureRandom seeded(long seed) throws GeneralSecurityException {
        SecureRandom random = SecureRandom.getInstance("SHA1PRNG");
        random.setSeed(seed);
        return random;
    }

    String pem(int width, String lineEnd) {
        return "-----BEGIN PUBLIC KEY-----" + lineEnd
                + Base64.getMimeEncoder(width, lineEnd.getBytes(UTF_8)).encodeToString(der)
                + lineEnd + "-----END PUBLIC KEY-----" + lineEnd;
    }

    byte[] sign(String namespace, String snapshot) {
        String text = String.join("\n", "classd-signature-v1", "snapshot", namespace, snapshot, "");
        try {
            Signature signature = Signature.getInstance(scheme);
            signature.initSign(pair.getPrivate(), seeded(text.hashCode()));
            signature.update(text.getBytes(UTF_8));
            return signature.sign();
        } catch (GeneralSecurityException e) {
            throw new AssertionError(e);
        }
    }
}
