package classd.launcher.internal.cache;

import classd.launcher.internal.base.DiskFailure;
import classd.launcher.internal.base.Io;
import java.io.Closeable;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardCopyOption;

/**
 * A file that is written under a name of its own and then renamed, so that other processes see all
 * of it or nothing. None is synced: after a power cut, checksums find what did not reach the disk.
 */
public final class Draft implements Closeable {
    private static final String SUFFIX = ".part";
    private static final long ABANDONED_MILLIS = 60_000;

    public final File file;
    private final File target;
    private boolean kept;

    public Draft(File target) throws DiskFailure {
        this.target = target;
        File folder = target.getAbsoluteFile().getParentFile();
        folder.mkdirs();
        // File.createTempFile would start a SecureRandom.
        File candidate;
        try {
            do {
                candidate = new File(folder, "." + Long.toHexString(System.nanoTime()) + SUFFIX);
            } while (!candidate.createNewFile());
        } catch (IOException e) {
            throw new DiskFailure(target, e);
        }
        file = candidate;
    }

    public static void write(File target, byte[] bytes) throws DiskFailure {
        try (Draft draft = new Draft(target)) {
            try (FileOutputStream out = new FileOutputStream(draft.file)) {
                out.write(bytes);
            } catch (IOException e) {
                throw new DiskFailure(target, e);
            }
            draft.commitOrFail();
        }
    }

    /** Makes a hard link, or where the file system refuses one, a copy. */
    public static void link(File target, File source) throws DiskFailure {
        try (Draft draft = new Draft(target)) {
            try {
                draft.file.delete();
                Files.createLink(draft.file.toPath(), source.toPath());
            } catch (IOException | UnsupportedOperationException refused) {
                Files.copy(source.toPath(), draft.file.toPath());
            }
            draft.commitOrFail();
        } catch (IOException e) {
            throw new DiskFailure(target, e);
        }
    }

    RandomAccessFile open() throws DiskFailure {
        try {
            return new RandomAccessFile(file, "rw");
        } catch (IOException e) {
            throw new DiskFailure(target, e);
        }
    }

    static boolean isDraft(File file) {
        return file.getName().startsWith(".") && file.getName().endsWith(SUFFIX);
    }

    /** Removes the drafts beside a finished file: those of dead processes, and of slower ones. */
    public static void sweep(File target) {
        sweepOlderThan(target, Long.MAX_VALUE);
    }

    /** Removes the drafts beside a file that nobody has written to for a while. */
    public static void sweepAbandoned(File target) {
        sweepOlderThan(target, System.currentTimeMillis() - ABANDONED_MILLIS);
    }

    private static void sweepOlderThan(File target, long time) {
        for (File file : Io.list(target.getParentFile())) {
            if (isDraft(file) && file.lastModified() < time) {
                file.delete();
            }
        }
    }

    /** Returns false if another process has swept or evicted the draft. */
    public boolean commit() throws DiskFailure {
        try {
            if (!file.renameTo(target)) {
                // Replaces the target where renameTo does not, or else says why it cannot.
                Files.move(file.toPath(), target.toPath(), StandardCopyOption.ATOMIC_MOVE);
            }
            return true;
        } catch (NoSuchFileException e) {
            return false;
        } catch (IOException e) {
            throw new DiskFailure(target, e);
        }
    }

    public void commitOrFail() throws DiskFailure {
        if (!commit()) {
            throw new DiskFailure("another process removed the draft of " + target);
        }
    }

    /** Leaves the unfinished file where it is. */
    void keep() {
        kept = true;
    }

    /** Discards the draft, unless it was committed or kept. */
    @Override
    public void close() {
        if (!kept) {
            file.delete();
        }
    }
}
