package classd.launcher.internal.cache;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.http.Address;
import classd.launcher.internal.http.Remote;
import classd.launcher.internal.snapshot.Description;
import classd.launcher.internal.trust.KeyFile;
import classd.launcher.internal.trust.Keyring;
import classd.launcher.internal.trust.SignaturesRequest;
import classd.launcher.internal.trust.Voucher;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * Lets a session start only what a trusted key has signed. A signature is kept in its snapshot's
 * tree. That spares a request and proves nothing, so it is verified again at every start.
 */
final class SignatureCheck {
    private static final String FOLDER = "signatures-1"; // Another format takes another name.
    private static final int MAX_BYTES = 4096;
    private static final int MAX_NAMED_KEYS = 64;

    private final Keyring keyring;
    private final Address address;
    private Description vouchedFor; // Or null.
    private Voucher voucher; // Its signature.
    private File keptIn; // Where that was read, or null if a server sent it.

    SignatureCheck(List<KeyFile> files, Address address) throws IOException {
        keyring = new Keyring(files, address.namespace);
        this.address = address;
    }

    /** Names the keys, so that the server does not list a start that will be refused. */
    String header() {
        StringBuilder ids = new StringBuilder();
        for (String keyId : keyring.keyIds()) {
            ids.append(ids.length() > 0 ? "," : "").append(keyId, 0, Keyring.SHORT_ID);
        }
        return keyring.keyIds().size() <= MAX_NAMED_KEYS ? "Classd-Trust: " + ids + "\r\n" : "";
    }

    /** A quick look, which verifies nothing. */
    boolean seemsKept(Description description, Cache cache) {
        for (String keyId : keyring.keyIds()) {
            File file = fileIn(cache, description, keyId);
            if (file != null && file.exists()) {
                return true;
            }
        }
        return false;
    }

    /** Looks in the cache for a true signature, unless it has one already. */
    void recall(Description description, Cache cache) throws IOException {
        for (String keyId : keyring.keyIds()) {
            File file = fileIn(cache, description, keyId);
            byte[] kept = file != null && vouchedFor != description ? read(file) : null;
            Voucher found = kept != null ? keyring.verify(description.id, keyId, kept) : null;
            if (found != null) {
                accept(description, found, file);
            }
        }
    }

    /** Asks a server, unless the cache has vouched. Returns the id of the key that signed. */
    String require(Description description, Remote remote) throws IOException {
        if (vouchedFor != description) {
            SignaturesRequest request = new SignaturesRequest(description.id);
            remote.fetch(request);
            accept(description, keyring.findIn(request.signatures, description.id), null);
        }
        return voucher.keyId;
    }

    /** Fails unless the cache has vouched. */
    void requireOffline(Description description, IOException outage) throws IOException {
        if (vouchedFor != description) {
            throw keyring.refusal(description.id,
                    "the cache has no signature of it by a trusted key; " + Log.reason(outage));
        }
    }

    /** Call it for the snapshot that passed, while its tree is held. */
    void keepIn(Cache cache) {
        File file = fileIn(cache, vouchedFor, voucher.keyId);
        try {
            if (!file.equals(keptIn)) {
                Draft.write(file, voucher.signature);
            }
        } catch (IOException e) {
            Log.say("this snapshot will not start offline with trusted keys: " + Log.reason(e));
        }
    }

    private void accept(Description description, Voucher found, File file) {
        vouchedFor = description;
        voucher = found;
        keptIn = file;
    }

    /** Namespaces share a tree, and so do users who trust different keys. */
    private File fileIn(Cache cache, Description description, String keyId) {
        return cache.find(CachedSnapshot.treeOf(description, address.loader) + "/" + FOLDER + "/"
                + address.namespace + "-" + keyId);
    }

    private static byte[] read(File file) {
        try (InputStream in = new FileInputStream(file)) {
            return Io.readAll(in, MAX_BYTES);
        } catch (IOException absent) {
            return null;
        }
    }
}
