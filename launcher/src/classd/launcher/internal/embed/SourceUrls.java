package classd.launcher.internal.embed;

import classd.launcher.internal.base.Percent;
import classd.launcher.internal.lazy.PackedConnection;
import classd.launcher.internal.lazy.PackedEntry;
import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;

/**
 * A source's URLs: the usual file: and jar:file: ones, into the cache.
 *
 * <p>While the jar may not be there, they carry this handler. It reads from the start-up pack, and
 * fetches the jar before it lets a URL become text. So text always names a real file, whoever
 * parses it, and no global handler is needed that an application could displace.
 */
public final class SourceUrls extends URLStreamHandler {
    /** Set while the JDK defines a class: it spells out the code source, but does not read it. */
    private static final ThreadLocal<Boolean> DEFINING = new ThreadLocal<>();

    private final Source source;
    private volatile String path;

    SourceUrls(Source source) {
        this.source = source;
    }

    /** Returns the previous setting, for the caller to restore. */
    static boolean setDefining(boolean defining) {
        boolean previous = isDefining();
        DEFINING.set(defining);
        return previous;
    }

    private static boolean isDefining() {
        return Boolean.TRUE.equals(DEFINING.get());
    }

    /** The jar's own URL. */
    URL location() {
        return create("file", path(), source.jar.isReady() ? null : this);
    }

    public URL lazy(String entryName) {
        return create("jar", entryPrefix() + Percent.encodePath(entryName), this);
    }

    /** An ordinary URL, for which the jar is fetched first. */
    public URL whenFetched(String entryName) {
        source.fetch();
        return create("jar", entryPrefix() + Percent.encodePath(entryName), null);
    }

    private String path() {
        if (path == null) {
            String slashed = source.jar.file.getPath().replace(File.separatorChar, '/');
            // In a jar: URL, the first "!/" ends the path.
            path = Percent.encodePath(slashed.startsWith("/") ? slashed : "/" + slashed)
                    .replace("!", "%21");
        }
        return path;
    }

    private String entryPrefix() {
        return "file:" + path() + "!/";
    }

    private static URL create(String protocol, String file, URLStreamHandler handler) {
        try {
            return new URL(protocol, "", -1, file, handler);
        } catch (MalformedURLException e) {
            throw new AssertionError("every JVM has " + protocol + ": URLs", e);
        }
    }

    /** The same URL with the JVM's own handler. */
    private static URL plain(URL url) {
        try {
            String file = url.getRef() != null ? url.getFile() + "#" + url.getRef() : url.getFile();
            return new URL(url.getProtocol(), url.getHost(), url.getPort(), file);
        } catch (MalformedURLException e) {
            throw new AssertionError("the JVM has parsed this URL before", e);
        }
    }

    /** A URL that is resolved against one of ours inherits the handler, wherever it leads. */
    private void fetchIfOurs(URL url) {
        if (!isDefining() && url.getFile().contains(path())) {
            source.fetch();
        }
    }

    @Override
    protected URLConnection openConnection(URL url) throws IOException {
        String file = url.getFile();
        if (file.startsWith(entryPrefix())) {
            String name = Percent.decode(file.substring(entryPrefix().length()));
            PackedEntry entry = source.packed(name);
            if (entry != null) {
                return new PackedConnection(url, entry);
            }
        }
        fetchIfOurs(url);
        return plain(url).openConnection();
    }

    @Override
    protected String toExternalForm(URL url) {
        fetchIfOurs(url);
        return plain(url).toExternalForm();
    }

    @Override
    protected void parseURL(URL url, String spec, int start, int limit) {
        try {
            URL parsed = url.getFile() == null ? new URL(spec) : new URL(plain(url), spec);
            setURL(url, parsed.getProtocol(), parsed.getHost(), parsed.getPort(),
                    parsed.getAuthority(), parsed.getUserInfo(), parsed.getPath(),
                    parsed.getQuery(), parsed.getRef());
        } catch (MalformedURLException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    @Override
    protected boolean sameFile(URL ours, URL other) {
        return plain(ours).sameFile(other);
    }

    @Override
    protected int hashCode(URL url) {
        return plain(url).hashCode();
    }
}
