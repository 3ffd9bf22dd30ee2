package classd.launcher.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Percent;
import classd.launcher.internal.http.Address;
import java.io.File;
import java.io.IOException;

/**
 * Where things are in a disk cache, which classd run shares. docs/cache.md describes it. Each item
 * has a folder, whose time says when it was last used.
 */
public final class Cache {
    private static final String FORMAT = "v1";
    private static final int MAX_FILE_NAME = 120;

    public final File folder; // As the user knows it.
    final File root; // Canonical, and with the format's name. Null if there can be none.
    final long limit;

    private Cache(File folder, boolean isUsable, long limit) {
        this.folder = folder;
        this.limit = limit;
        root = isUsable ? rootIn(folder) : null;
    }

    static Cache open(Settings settings) {
        String variable = Settings.variable("CLASSD_CACHE");
        File named = settings.cache != null || variable == null
                ? settings.cache : new File(variable);
        File folder = named != null ? named : usualFolder();
        // A user without a home has "?" for one.
        boolean isUsable = (named != null || folder.isAbsolute()) && isLegible(folder);
        if (isUsable && !folder.exists()) {
            folder.getAbsoluteFile().getParentFile().mkdirs();
            PrivateFolder.make(folder); // The jars may be ones that need a token.
        }
        return new Cache(folder, isUsable, settings.cacheLimit);
    }

    /** A variable's bytes may be unknown to the locale, and the name is then another folder's. */
    private static boolean isLegible(File folder) {
        return folder.getPath().indexOf('\ufffd') < 0;
    }

    /**
     * The stand-in for this cache while it cannot be written. Unless {@code make}, one that is not
     * there has no root.
     */
    Cache temporary(boolean make) {
        int hash = Io.crc((root != null ? root : folder).getPath().getBytes(UTF_8));
        File substitute = PrivateFolder.temporary(hash);
        if (make) {
            PrivateFolder.make(substitute);
        }
        boolean isUsable = substitute.exists() && PrivateFolder.isOurs(substitute);
        return new Cache(substitute, isUsable, limit);
    }

    private static File usualFolder() {
        String caches = Settings.variable("XDG_CACHE_HOME");
        String home = Settings.variable("HOME");
        return caches != null && new File(caches).isAbsolute() ? new File(caches, "classd")
                : new File(home != null ? home : System.getProperty("user.home"), ".cache/classd");
    }

    private static File rootIn(File folder) {
        File root = new File(folder, FORMAT);
        root.mkdirs();
        try {
            return root.isDirectory() ? root.getCanonicalFile() : null;
        } catch (IOException e) {
            return null;
        }
    }

    /** The folder of an item such as "jars/{sha256}". Null if this cache has no root. */
    public File find(String item) {
        return root != null ? new File(root, item) : null;
    }

    /** The same, marked as used now. */
    File use(String item) {
        File found = new File(root, item);
        found.setLastModified(System.currentTimeMillis());
        return found;
    }

    File lastStart(Address address) {
        String url = address.toString();
        return find("starts/" + Integer.toHexString(url.hashCode()) + "-" + fileName(url));
    }

    /** Programs read versions from the names of their jars, so this keeps as much as is safe. */
    public static String fileName(String untrusted) {
        char[] name = untrusted.substring(Math.max(0, untrusted.length() - MAX_FILE_NAME))
                .toCharArray();
        for (int i = 0; i < name.length; i++) {
            if (!Percent.isAlphanumeric(name[i]) && (i == 0 || "._-+".indexOf(name[i]) < 0)) {
                name[i] = '_';
            }
        }
        return name.length > 0 ? new String(name) : "_";
    }
}
