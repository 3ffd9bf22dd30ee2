package classd.launcher.internal.embed;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.CodeSigner;

/**
 * A class or a resource that a source has. An IOException here is a flaw of the jar as published;
 * a failure to fetch it is a {@link FetchError}.
 */
public abstract class Entry {
    public final Source source;

    public Entry(Source source) {
        this.source = source;
    }

    public abstract byte[] read() throws IOException;

    public abstract InputStream open() throws IOException;

    /** Known once the entry has been read. Null if it is unsigned. */
    public abstract CodeSigner[] signers();

    public abstract URL url();
}
