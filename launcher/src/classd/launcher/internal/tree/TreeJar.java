package classd.launcher.internal.tree;

import classd.launcher.internal.base.DiskFailure;
import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.snapshot.Description;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** A cached jar, open, and what the layout finds for it. */
final class TreeJar implements Closeable {
    static final String CLASS_PATH = "Class-Path";
    static final String BOOT_CLASS_PATH = "Boot-Class-Path";

    private static final int MAX_TEXT_BYTES = 16 << 20;

    final Description.Jar source;
    final File file;
    final ZipFile zip;
    final String manifestName; // Null if it has none.
    final ManifestText manifest;

    String place; // Relative to the layout's folder.
    boolean isAlias; // An agent's jar that is on the class path too, and has that one's place.
    boolean isOnBoot; // An agent's Boot-Class-Path names it.
    boolean isStranded; // An agent needs it, and no entry leads to it any more.
    ManifestText amended; // What must stand in place of its manifest, or null.
    final List<String> escapes = new ArrayList<>(); // Lead outside, and stay since it is signed.

    TreeJar(Description.Jar source, File file) throws IOException {
        this.source = source;
        this.file = file;
        try {
            zip = new ZipFile(file);
        } catch (IOException e) {
            throw file.exists()
                    ? new IOException("cannot open " + source.name + ": " + Log.reason(e), e)
                    : new DiskFailure("another process evicted " + source.name);
        }
        try {
            manifestName = findManifest();
            manifest = new ManifestText(manifestName != null ? read(manifestName) : new byte[0]);
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    private String findManifest() {
        if (zip.getEntry(JarFile.MANIFEST_NAME) != null) {
            return JarFile.MANIFEST_NAME;
        }
        for (String name : names()) {
            if (name.equalsIgnoreCase(JarFile.MANIFEST_NAME)) {
                return name;
            }
        }
        return null;
    }

    List<String> names() {
        List<String> names = new ArrayList<>();
        for (ZipEntry entry : Collections.list(zip.entries())) {
            names.add(entry.getName());
        }
        return names;
    }

    /** Returns null if there is no such entry. */
    byte[] read(String name) throws IOException {
        ZipEntry entry = zip.getEntry(name);
        try (InputStream in = entry != null ? zip.getInputStream(entry) : null) {
            return in != null ? Io.readAll(in, MAX_TEXT_BYTES) : null;
        } catch (IOException e) {
            throw new IOException(source.name + ": " + name + ": " + Log.reason(e), e);
        }
    }

    boolean isSigned() {
        for (String name : names()) {
            if (name.regionMatches(true, 0, "META-INF/", 0, 9)
                    && name.toUpperCase(Locale.ROOT).endsWith(".SF")) {
                return true;
            }
        }
        return false;
    }

    boolean is(Description.Role role) {
        return source.role == role;
    }

    /** Gives a header of the copy these entries. */
    void amend(String header, List<String> entries) {
        amended = manifestInTree().with(header, String.join(" ", entries));
    }

    ManifestText manifestInTree() {
        return amended != null ? amended : manifest;
    }

    @Override
    public void close() {
        Io.closeQuietly(zip);
    }
}
