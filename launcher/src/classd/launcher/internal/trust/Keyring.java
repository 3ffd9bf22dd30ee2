package classd.launcher.internal.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The keys that may sign what runs from one namespace. */
public final class Keyring {
    private static final Long FORMAT = 1L;
    public static final int SHORT_ID = 12;

    /** A server holds one for each key, so only a forged list makes a client try more. */
    private static final int MAX_FALSE_SIGNATURES = 32;

    private final Map<String, TrustedKey> keys = new LinkedHashMap<>(); // By id.
    private final String namespace;

    public Keyring(List<KeyFile> files, String namespace) throws IOException {
        this.namespace = namespace;
        for (KeyFile file : files) {
            for (TrustedKey key : file.keys()) {
                keys.put(key.id, key);
            }
        }
    }

    public Set<String> keyIds() {
        return keys.keySet();
    }

    /** Returns null unless this is that key's signature of the snapshot, for this namespace. */
    public Voucher verify(String snapshot, String keyId, byte[] signature) throws IOException {
        String text = "classd-signature-v1\nsnapshot\n" + namespace + "\n" + snapshot + "\n";
        boolean isTrue = keys.get(keyId).hasSigned(text.getBytes(UTF_8), signature);
        return isTrue ? new Voucher(keyId, signature) : null;
    }

    /**
     * Finds a true signature of the snapshot in a server's list, which may hold anything.
     *
     * @throws IOException if there is none; it says what came nearest
     */
    public Voucher findIn(List<?> signatures, String snapshot) throws IOException {
        String nearest = null;
        boolean hasOtherKey = false;
        int falseCount = 0;
        for (int i = 0; i < signatures.size() && falseCount < MAX_FALSE_SIGNATURES; i++) {
            Map<?, ?> claim = claimAbout(snapshot, signatures.get(i));
            TrustedKey key = claim != null ? keyOf(claim) : null;
            if (key == null) {
                hasOtherKey |= claim != null;
            } else if (namespace.equals(claim.get("namespace"))) {
                Voucher voucher = verify(snapshot, key.id, signatureOf(claim));
                if (voucher != null) {
                    return voucher;
                }
                falseCount++;
                nearest = "its signature by key " + key.id.substring(0, SHORT_ID) + " is false";
            } else if (falseCount == 0) {
                nearest = "it is signed for another namespace, not for " + namespace;
            }
        }
        throw refusal(snapshot, nearest != null ? nearest
                : hasOtherKey ? "it is signed only by keys that are not trusted"
                : "it is not signed");
    }

    public IOException refusal(String snapshot, String cause) {
        return new IOException("refusing snapshot " + snapshot.substring(0, SHORT_ID)
                + " of namespace " + namespace + ": " + cause);
    }

    /** Returns null unless the item is a signature of this snapshot, and not of an archive. */
    private static Map<?, ?> claimAbout(String snapshot, Object item) {
        Map<?, ?> claim = item instanceof Map ? (Map<?, ?>) item : null;
        return claim != null && FORMAT.equals(claim.get("format")) && !claim.containsKey("archive")
                && snapshot.equals(claim.get("snapshot")) ? claim : null;
    }

    /** A key that a server sends is only compared, and never decoded. */
    private TrustedKey keyOf(Map<?, ?> claim) {
        for (TrustedKey key : keys.values()) {
            if (key.base64.equals(claim.get("key"))) {
                return key;
            }
        }
        return null;
    }

    /** One that cannot be read is as false as an empty one. */
    private static byte[] signatureOf(Map<?, ?> claim) {
        Object text = claim.get("signature");
        try {
            return Base64.getDecoder().decode(text instanceof String ? (String) text : "");
        } catch (IllegalArgumentException e) {
            return new byte[0];
        }
    }
}
