package classd.launcher;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.CodeSigner;

/**
 * A class or a resource that a source has. An IOException here is a flaw of the jar as published;
 * a failure to fetch it is a {@link FetchError}.
 */
abstract class Entry {
    final Source source;

    Entry(Source source) {
        this.source = source;
    }

    abstract byte[] read() throws IOException;

    abstract InputStream open() throws IOException;

    /** Known once the entry has been read. Null if it is unsigned. */
    abstract CodeSigner[] signers();

    abstract URL url();
}
