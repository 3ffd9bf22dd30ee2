package classd.launcher.internal.trust;

/** A trusted key's signature of a snapshot for a namespace, which has proved true. */
public final class Voucher {
    public final String keyId;
    public final byte[] signature;

    Voucher(String keyId, byte[] signature) {
        this.keyId = keyId;
        this.signature = signature;
    }
}
