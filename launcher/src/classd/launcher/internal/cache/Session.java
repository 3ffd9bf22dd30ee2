package classd.launcher.internal.cache;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.Sha256;
import classd.launcher.internal.base.Task;
import classd.launcher.internal.http.Refusal;
import classd.launcher.internal.http.Remote;
import classd.launcher.internal.snapshot.Description;
import classd.launcher.internal.snapshot.DescriptionRequest;
import java.io.Closeable;
import java.io.IOException;

/** One start's dealings with the server and the cache, from asking for the snapshot to the exit. */
public final class Session implements Closeable {
    public final Cache cache;
    public final Remote remote; // For what somebody is waiting for.
    public final Description known; // From the last good start, or null.
    private final Remote background;
    private final LastStart lastStart;
    private final DescriptionRequest request;
    private final Task asking;
    private volatile boolean offline;
    private Thread exitHook; // Guarded by this.
    private Description cached; // One that the cache can start. Guarded by this.
    private boolean approved; // Guarded by this.
    private boolean remembered; // Guarded by this.

    /** Starts to ask the server. */
    public Session(Settings settings) throws IOException {
        cache = Cache.open(settings);
        remote = settings.newRemote();
        background = settings.newRemote();
        lastStart = new LastStart(cache, settings.address);
        known = lastStart.read();
        request = new DescriptionRequest(settings.address, known);
        asking = new Task("snapshot") {
            @Override
            protected void work() throws IOException {
                remote.fetch(request);
            }
        };
        asking.start();
        if (cache.isTemporary()) {
            hookExit();
        }
    }

    /** The snapshot to start: the server's, or during an outage the last good one. */
    public Description current() throws IOException {
        if (known == null) {
            Sha256.warmUp();
        }
        try {
            asking.await();
        } catch (IOException e) {
            if (known == null || e instanceof Refusal) {
                throw e;
            }
            Log.say(Log.reason(e) + "; starting offline from the cache, with snapshot "
                    + known.id.substring(0, 12));
            offline = true;
            return known;
        }
        background.follow(remote);
        // An answer that cannot be read is no outage: the old version must not start in its place.
        return request.result();
    }

    public boolean isOffline() {
        return offline;
    }

    synchronized void noteCached(Description description) {
        cached = description;
        writeLastStart();
    }

    /** Notes that the snapshot is fit to start: only then may it replace the last good one. */
    public synchronized void approve() {
        approved = true;
        writeLastStart();
    }

    private void writeLastStart() {
        if (approved && cached != null && cached != known && !remembered) {
            remembered = true;
            lastStart.write(cached);
        }
    }

    /** For what nobody need wait for, and what the JVM's exit may cut short. */
    public Remote background() {
        hookExit();
        return background;
    }

    /** Even a daemon thread delays the JVM's exit by 300 ms, if it is blocked in a read. */
    private synchronized void hookExit() {
        if (exitHook == null) {
            exitHook = new ExitHook(background, cache);
            try {
                Runtime.getRuntime().addShutdownHook(exitHook);
            } catch (IllegalStateException exiting) {
                // Then the delay is all that is lost.
            }
        }
    }

    /** Static, so that the JVM's list of hooks keeps no loader alive. */
    private static final class ExitHook extends Task {
        private final Remote background;
        private final Cache cache;

        ExitHook(Remote background, Cache cache) {
            super("exit");
            this.background = background;
            this.cache = cache;
        }

        @Override
        protected void work() {
            background.close();
            cache.deleteOnExitIfTemporary();
        }
    }

    @Override
    public synchronized void close() {
        remote.close();
        background.close();
        cache.close();
        try {
            if (exitHook != null) {
                Runtime.getRuntime().removeShutdownHook(exitHook);
            }
        } catch (IllegalStateException exiting) {
            // The hook is running, and does no harm.
        }
    }
}
