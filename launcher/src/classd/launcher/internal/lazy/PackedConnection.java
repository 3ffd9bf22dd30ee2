package classd.launcher.internal.lazy;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.MalformedURLException;
import java.net.URL;
import java.security.Permission;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** A connection to an entry of the start-up pack, which passes for one into its jar. */
final class PackedConnection extends JarURLConnection {
    private final PackedJar jar;
    private final PackIndex.Item item;
    private JarFile file;

    PackedConnection(URL url, PackedJar jar, PackIndex.Item item) throws MalformedURLException {
        super(url);
        this.jar = jar;
        this.item = item;
    }

    @Override
    public void connect() {
        connected = true;
    }

    @Override
    public InputStream getInputStream() throws IOException {
        connect();
        return jar.open(item);
    }

    @Override
    public JarFile getJarFile() throws IOException {
        connect();
        if (file == null) {
            file = PackedJarFile.of(jar);
        }
        return file;
    }

    @Override
    public JarEntry getJarEntry() {
        return PackedJar.toJarEntry(item);
    }

    @Override
    public URL getJarFileURL() {
        jar.source.fetch();
        return super.getJarFileURL();
    }

    @Override
    public long getContentLengthLong() {
        return getJarEntry().getSize();
    }

    @Override
    public String getContentType() {
        String type;
        try (InputStream in = new BufferedInputStream(jar.open(item))) {
            type = guessContentTypeFromStream(in);
        } catch (IOException e) {
            type = null;
        }
        type = type != null ? type : guessContentTypeFromName(getEntryName());
        return type != null ? type : "content/unknown";
    }

    /** The headers, among them the time of the last change, are those of the jar's file. */
    @Override
    public String getHeaderField(String name) {
        try {
            return new URL(url.toExternalForm()).openConnection().getHeaderField(name);
        } catch (IOException e) {
            return null;
        }
    }

    @Override
    public Permission getPermission() throws IOException {
        return super.getJarFileURL().openConnection().getPermission();
    }
}
