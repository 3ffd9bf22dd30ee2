package classd.launcher.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.DiskFailure;
import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Task;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * A tree's file "hold" lists the items that its snapshot needs. While anybody has a shared lock on
 * it, or its time is in the future, neither the tree nor those items are evicted.
 *
 * <p>A process loses its lock when it closes any descriptor of the file. So all of its users share
 * one Hold, and nothing else opens the file. {@link #HELD} guards everything.
 */
public final class Hold implements Closeable {
    private static final long PROMISE_MILLIS = 3_600_000;
    private static final long CLOCK_SLACK_MILLIS = 1000;
    private static final long LOCK_PAUSE_MILLIS = 10;
    private static final int MAX_BYTES = 16 << 20;
    private static final Map<File, Hold> HELD = new HashMap<>();

    public final File tree;
    private final RandomAccessFile file;
    private int users;

    private Hold(File tree, RandomAccessFile file) {
        this.tree = tree;
        this.file = file;
    }

    /** The lock lasts until each taker has closed the hold, or the process ends. */
    public static Hold take(File tree) throws DiskFailure {
        synchronized (HELD) {
            Hold hold = HELD.get(tree);
            try {
                hold = hold != null ? hold : new Hold(tree, openShared(tree));
            } catch (IOException e) {
                throw new DiskFailure(tree, e);
            }
            HELD.put(tree, hold);
            hold.users++;
            return hold;
        }
    }

    private static File fileOf(File tree) {
        return new File(tree, "hold");
    }

    private static RandomAccessFile openShared(File tree) throws IOException {
        File path = fileOf(tree);
        if (!path.exists()) {
            Files.createDirectories(tree.toPath());
            path.createNewFile();
        }
        Object identity = identity(path);
        RandomAccessFile file = new RandomAccessFile(path, path.canWrite() ? "rw" : "r");
        try {
            lockShared(file);
            // An evictor renames the tree before it lets go of its lock.
            if (!Objects.equals(identity, identity(path))) {
                throw new IOException("another process evicted it");
            }
            return file;
        } catch (IOException e) {
            Io.closeQuietly(file);
            throw e;
        }
    }

    private static Object identity(File path) throws IOException {
        return Files.readAttributes(path.toPath(), BasicFileAttributes.class).fileKey();
    }

    /** A lock that waits would close the file if the thread were interrupted. */
    private static void lockShared(RandomAccessFile file) {
        try {
            // Windows enforces locks, so this one lies behind the content.
            while (file.getChannel().tryLock(MAX_BYTES, 1, true) == null) {
                Task.pause(LOCK_PAUSE_MILLIS);
            }
        } catch (IOException e) {
            // A file system without locks lets nobody seize the tree either.
        } catch (OverlappingFileLockException e) {
            // Another copy of the launcher holds it, in this JVM.
        }
    }

    /** Adds to the list those of the items that it lacks. */
    void list(Collection<String> items) throws DiskFailure {
        synchronized (HELD) {
            try {
                Set<String> listed = read(file);
                StringBuilder lines = new StringBuilder();
                for (String item : items) {
                    if (listed.add(item)) {
                        lines.append(item).append('\n');
                    }
                }
                if (lines.length() > 0) {
                    append(lines.toString());
                }
            } catch (IOException e) {
                throw new DiskFailure(fileOf(tree), e);
            }
        }
    }

    private void append(String lines) throws IOException {
        long time = fileOf(tree).lastModified();
        file.seek(Math.max(0, file.length() - 1));
        int last = file.read();
        file.write((last < 0 || last == '\n' ? lines : "\n" + lines).getBytes(UTF_8));
        if (time > System.currentTimeMillis()) { // A promise.
            fileOf(tree).setLastModified(time);
        }
    }

    private static Set<String> read(RandomAccessFile file) throws IOException {
        byte[] bytes = new byte[(int) Math.min(file.length(), MAX_BYTES)];
        file.seek(0);
        file.readFully(bytes);
        return new HashSet<>(Arrays.asList(new String(bytes, UTF_8).split("\n")));
    }

    /** Keeps the tree for an hour, for a java that is yet to start and will take no lock. */
    public void promise() {
        fileOf(tree).setLastModified(System.currentTimeMillis() + PROMISE_MILLIS);
    }

    /** The items that a tree needs. */
    static Set<String> itemsOf(File tree) {
        synchronized (HELD) {
            Hold own = HELD.get(tree);
            try (RandomAccessFile other =
                    own == null ? new RandomAccessFile(fileOf(tree), "r") : null) {
                return read(own != null ? own.file : other);
            } catch (IOException e) {
                return Collections.emptySet();
            }
        }
    }

    /**
     * Runs the action, which may be null, under an exclusive lock. Returns false instead if the
     * tree is held or promised.
     */
    static boolean seize(File tree, Runnable action) {
        synchronized (HELD) {
            if (HELD.containsKey(tree)) {
                return false;
            }
            try (RandomAccessFile file = new RandomAccessFile(fileOf(tree), "rw")) {
                boolean isFree = file.getChannel().tryLock() != null && fileOf(tree).lastModified()
                        <= System.currentTimeMillis() + CLOCK_SLACK_MILLIS;
                if (isFree && action != null) {
                    action.run();
                }
                return isFree;
            } catch (IOException | OverlappingFileLockException e) {
                return false;
            }
        }
    }

    /** Call it once for each {@link #take}. */
    @Override
    public void close() {
        synchronized (HELD) {
            if (--users == 0) {
                HELD.remove(tree);
                Io.closeQuietly(file);
            }
        }
    }
}
