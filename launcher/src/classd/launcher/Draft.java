package classd.launcher;

import java.io.Closeable;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;

/**
 * A file that is written under a name of its own and then renamed, so that other processes see all
 * of it or nothing. This is why the cache needs no lock.
 */
final class Draft implements Closeable {
    static final String SUFFIX = ".part";

    final File file;
    private final File target;

    Draft(File target) throws IOException {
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
            throw new IOException("cannot write in " + folder + ": " + Log.reason(e), e);
        }
        file = candidate;
    }

    static void write(File target, byte[] bytes) throws IOException {
        try (Draft draft = new Draft(target)) {
            try (FileOutputStream out = new FileOutputStream(draft.file)) {
                out.write(bytes);
            }
            draft.commit();
        }
    }

    /** Removes the drafts beside a finished file: those of killed processes, and of slower ones. */
    static void sweep(File target) {
        for (File file : Io.list(target.getParentFile())) {
            if (file.getName().endsWith(SUFFIX) && file.getName().startsWith(".")) {
                file.delete();
            }
        }
    }

    void commit() throws IOException {
        if (file.renameTo(target)) {
            return;
        }
        boolean sweptByFasterProcess = !file.exists() && target.isFile();
        if (!sweptByFasterProcess) {
            // Replaces the target where renameTo does not, or else says why it cannot.
            Files.move(file.toPath(), target.toPath(), StandardCopyOption.ATOMIC_MOVE);
        }
    }

    /** Discards the draft, unless it was committed. */
    @Override
    public void close() {
        file.delete();
    }
}
