package classd.launcher.internal.trust;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import classd.launcher.internal.base.Sha256;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.interfaces.ECPublicKey;
import java.security.interfaces.RSAPublicKey;
import java.security.spec.ECFieldFp;
import java.security.spec.EllipticCurve;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;

/** A public key of one of the two kinds that Java 8 and OpenSSL both verify. */
final class TrustedKey {
    private static final int MIN_RSA_BITS = 2048;
    private static final String USABLE_KINDS =
            "; use ECDSA on P-256, or RSA of " + MIN_RSA_BITS + " bits or more";

    // Object identifiers in DER, a character for each byte.
    private static final String RSA = "\6\11\52\206\110\206\367\15\1\1\1";
    private static final String EC = "\6\7\52\206\110\316\75\2\1";
    private static final String P256 = "\6\10\52\206\110\316\75\3\1\7";

    /** A BIT STRING of 66 bytes, which begins a point that has both of its coordinates. */
    private static final String WHOLE_POINT = "\3\102\0\4";

    final String id; // The SHA-256 of its SubjectPublicKeyInfo.
    final String base64; // As a signature carries it.
    private final PublicKey key;

    private TrustedKey(PublicKey key) {
        this.key = key;
        id = Sha256.of(key.getEncoded());
        base64 = Base64.getEncoder().encodeToString(key.getEncoded());
    }

    /** @param der a SubjectPublicKeyInfo */
    static TrustedKey decode(byte[] der) throws IOException {
        String algorithm = algorithmOf(new String(der, ISO_8859_1));
        PublicKey key;
        try {
            key = KeyFactory.getInstance(algorithm).generatePublic(new X509EncodedKeySpec(der));
        } catch (NoSuchAlgorithmException e) {
            throw new IOException("this Java lacks the algorithm " + algorithm
                    + "; before Java 22, ECDSA needs the module jdk.crypto.ec", e);
        } catch (InvalidKeySpecException | RuntimeException e) {
            throw damaged(); // Providers throw all kinds, and may quote the bytes.
        }
        if (key instanceof ECPublicKey) {
            checkPoint((ECPublicKey) key);
        } else {
            checkSize((RSAPublicKey) key);
        }
        return new TrustedKey(key);
    }

    /** The JDK has no way to ask this, and which kinds it can decode varies with its release. */
    private static String algorithmOf(String der) throws IOException {
        if (der.contains(EC + P256 + WHOLE_POINT)) {
            return "EC";
        } else if (der.contains(RSA)) {
            return "RSA";
        } else if (der.contains(EC + P256)) {
            throw new IOException("the key's point is compressed; convert it with: openssl ec"
                    + " -pubin -conv_form uncompressed -in FILE");
        } else if (der.contains(EC)) {
            throw new IOException("the key is on another curve, or does not name its curve"
                    + USABLE_KINDS);
        }
        throw new IOException("the key is of another kind, or damaged" + USABLE_KINDS);
    }

    private static void checkPoint(ECPublicKey key) throws IOException {
        EllipticCurve curve = key.getParams().getCurve();
        BigInteger x = key.getW().getAffineX();
        BigInteger y = key.getW().getAffineY();
        BigInteger right = x.multiply(x).add(curve.getA()).multiply(x).add(curve.getB());
        BigInteger prime = ((ECFieldFp) curve.getField()).getP();
        if (y.multiply(y).subtract(right).mod(prime).signum() != 0) {
            throw damaged();
        }
    }

    private static void checkSize(RSAPublicKey key) throws IOException {
        int bits = key.getModulus().bitLength();
        if (bits < MIN_RSA_BITS) {
            throw new IOException("the RSA key has " + bits + " bits" + USABLE_KINDS);
        }
    }

    private static IOException damaged() {
        return new IOException("the key is damaged; copy it again");
    }

    /** @throws IOException if this JVM cannot tell, as under a policy that forbids the key */
    boolean hasSigned(byte[] text, byte[] signature) throws IOException {
        boolean isEc = key instanceof ECPublicKey;
        BigInteger order = isEc ? ((ECPublicKey) key).getParams().getOrder() : null;
        if (isEc && !EcdsaSignature.isSound(signature, order)) {
            return false;
        }
        try {
            Signature verifier = Signature.getInstance(isEc ? "SHA256withECDSA" : "SHA256withRSA");
            verifier.initVerify(key);
            verifier.update(text);
            return verifier.verify(signature);
        } catch (SignatureException malformed) {
            return false;
        } catch (GeneralSecurityException e) {
            throw new IOException("this Java cannot verify a signature: " + e, e);
        }
    }
}
