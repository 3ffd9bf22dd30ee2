package classd.launcher.internal.snapshot;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Sha256;
import classd.launcher.internal.http.Address;
import classd.launcher.internal.http.Request;
import classd.launcher.internal.http.Response;
import java.io.IOException;

/** Asks which snapshot an address stands for. The answer's digest is the root of all trust. */
public final class DescriptionRequest extends Request {
    private final Address address;
    private final Description known; // From the last good start, or null.
    private final boolean hasFallback;
    private String id;
    private byte[] bytes;

    public DescriptionRequest(Address address, Description known, boolean hasFallback) {
        super("the snapshot", address.suffix() + "/_snapshot");
        this.address = address;
        this.known = known;
        this.hasFallback = hasFallback;
    }

    /** After a fetch: the known description if it is still the one, or else the new one. */
    public Description result() throws IOException {
        return bytes == null ? known : new Description(id, bytes);
    }

    @Override
    protected String headers() {
        return known != null ? "If-None-Match: \"" + known.id + "\"\r\n" : "";
    }

    @Override
    protected boolean isImmutable() {
        return false;
    }

    @Override
    protected boolean hasFallback() {
        return hasFallback;
    }

    @Override
    public boolean accepts(int status) {
        return status == 200 || status == 304 && known != null;
    }

    @Override
    public void receive(Response response) throws IOException {
        if (response.status == 304) {
            return;
        }
        byte[] body = Io.readAll(response, Description.MAX_BYTES);
        String digest = Sha256.of(body);
        // A proxy may weaken an ETag or replace it, so either header will do.
        String etag = response.header("etag");
        boolean claimed = digest.equals(response.header("classd-snapshot"))
                || etag != null && etag.contains(digest);
        if (!claimed || !address.admits(digest)) {
            throw new IOException("the description's SHA-256 digest is not the snapshot's id;"
                    + " check the URL, and any proxy on the way");
        }
        id = digest;
        bytes = body;
    }
}
