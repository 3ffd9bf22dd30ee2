package classd.launcher.internal.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import classd.launcher.internal.base.Io;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;

/** Folders that only this user may write, since what is in them is run. */
final class PrivateFolder {
    private static final int MAX_STATUS_BYTES = 1 << 20;

    private PrivateFolder() {}

    /** The place of a temporary cache, as classd run spells it. */
    static File temporary(int hash) {
        String parent = Settings.variable("TMPDIR");
        String digits = Long.toHexString(hash & 0xffffffffL | 1L << 32).substring(1);
        return new File(parent != null ? parent : System.getProperty("java.io.tmpdir"),
                "classd-" + user() + "-" + digits);
    }

    /** The effective user's number where the system tells it, and otherwise the name. */
    private static String user() {
        try (InputStream in = new FileInputStream("/proc/self/status")) {
            String status = new String(Io.readAll(in, MAX_STATUS_BYTES), ISO_8859_1);
            int line = status.indexOf("\nUid:");
            if (line >= 0) {
                return status.substring(line).split("\t", 4)[2];
            }
        } catch (IOException e) {
            // Not Linux.
        }
        return Cache.fileName(System.getProperty("user.name"));
    }

    /** A failure shows when the folder is used. */
    static void make(File folder) {
        try {
            if (isPosix(folder.toPath())) {
                Files.createDirectory(folder.toPath(), PosixFilePermissions.asFileAttribute(
                        PosixFilePermissions.fromString("rwx------")));
            } else {
                Files.createDirectory(folder.toPath());
            }
        } catch (IOException e) {
            // It exists already, or cannot.
        }
    }

    /** Anybody can guess a temporary cache's name, and make it first. */
    static boolean isOurs(File folder) {
        Path path = folder.toPath();
        try {
            if (!Files.isDirectory(path, NOFOLLOW_LINKS)) {
                return false;
            } else if (!isPosix(path)) {
                return true; // Windows gives each user a folder for temporary files.
            }
            String user = user();
            boolean isOwner = user.equals(String.valueOf(Files.getAttribute(path, "unix:uid")))
                    || user.equals(Files.getOwner(path).getName());
            Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(path);
            return isOwner && !permissions.contains(PosixFilePermission.GROUP_WRITE)
                    && !permissions.contains(PosixFilePermission.OTHERS_WRITE);
        } catch (IOException e) {
            return false;
        }
    }

    private static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("unix");
    }
}
