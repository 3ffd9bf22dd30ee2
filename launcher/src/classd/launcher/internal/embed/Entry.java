package classd.launcher.internal.embed;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.security.CodeSigner;

/**
 * A class or a resource that a source has. An IOException here is a flaw of the jar as published;
 * a failure to fetch it is an Error.
 */
public interface Entry {
    byte[] read() throws IOException;

    InputStream open() throws IOException;

    /** Known once the entry has been read. Null if it is unsigned. */
    CodeSigner[] signers();

    URL url();
}
