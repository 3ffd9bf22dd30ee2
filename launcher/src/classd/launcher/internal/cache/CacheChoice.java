package classd.launcher.internal.cache;

import classd.launcher.internal.base.DiskFailure;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.snapshot.Description;
import java.io.IOException;

/**
 * Finds room for a snapshot: in the user's cache, else in what eviction frees of it, else in a
 * temporary one.
 *
 * @param <T> what is made of the snapshot, and takes over the duty to close it
 */
public abstract class CacheChoice<T> {
    /** With other processes that evict, or finish the same jar. */
    private static final int MAX_RACES = 8;

    /** With less than this beyond its jars, a disk that refuses a write counts as full. */
    private static final long SPARE_BYTES = 1 << 20;

    private boolean wasFull;

    /** Brings into the cache all that it takes. It may be called again after a DiskFailure. */
    protected abstract T fill(CachedSnapshot snapshot) throws IOException;

    /** @param mustLast whether the files are needed after this process, as by an argument file */
    public final T run(Session session, boolean mustLast) throws IOException {
        Description description = session.current();
        Cache usual = session.cache;
        DiskFailure cause;
        try {
            return fillIn(usual, session.temporary, session, description);
        } catch (DiskFailure e) {
            cause = e;
        }
        String failure =
                "cannot write to the cache " + usual.folder + " (" + cause.getMessage() + ")";
        String cure = wasFull ? "; free some space, or name another --cache"
                : "; name another with --cache";
        if (mustLast) {
            throw new IOException(failure + ", and --argfile needs one that lasts" + cure, cause);
        }
        Cache temporary = usual.temporary(true);
        try {
            T result = fillIn(temporary, usual, session, description);
            Log.say(failure + "; using a temporary one, " + temporary.folder);
            return result;
        } catch (DiskFailure e) {
            throw new IOException(failure + ", nor to a temporary one" + cure, e);
        }
    }

    private T fillIn(Cache cache, Cache lender, Session session, Description description)
            throws IOException {
        Description.Loader loader = description.loader(session.address.loader);
        if (cache.root == null) {
            throw new DiskFailure("it is not a folder that this user can write");
        }
        boolean hasEmptied = false;
        for (int tries = 1; ; tries++) {
            CachedSnapshot snapshot = null;
            boolean isFilled = false;
            try {
                snapshot = new CachedSnapshot(session, cache, lender, description, loader);
                T result = fill(snapshot);
                isFilled = true;
                return result;
            } catch (DiskFailure e) {
                // The JDK tells a full disk from other causes only in the user's language.
                long needed = SPARE_BYTES + (snapshot != null ? snapshot.missingBytes() : 0);
                boolean isFull = cache.root.canWrite() && cache.root.getUsableSpace() < needed;
                wasFull |= isFull;
                if (isFull && hasEmptied || tries == MAX_RACES || !cache.root.canWrite()) {
                    throw e;
                } else if (isFull) {
                    Eviction.empty(cache);
                    hasEmptied = true;
                }
            } finally {
                if (snapshot != null && !isFilled) {
                    snapshot.close();
                }
            }
        }
    }
}
