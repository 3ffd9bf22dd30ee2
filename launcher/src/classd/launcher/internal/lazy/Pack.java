package classd.launcher.internal.lazy;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.Task;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.http.Remote;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;

/**
 * A loader's start-up pack, from the cache or arriving. It is only ever a short cut: whatever it
 * fails to give, the jars give. Thread-safe.
 */
final class Pack implements Closeable {
    private final CachedSnapshot snapshot;
    private final File path;
    private volatile PackFile file; // Changed under this.
    private Task download; // Guarded by this, like the rest. Null unless one is under way.
    private boolean downloaded;

    Pack(CachedSnapshot snapshot) {
        this.snapshot = snapshot;
        path = new File(snapshot.use("packs/" + snapshot.loader.startupIndex), "pack");
    }

    synchronized boolean openCached() {
        if (file == null) {
            file = PackFile.open(path, snapshot.jars.size());
        }
        return file != null;
    }

    /** Returns when the index is here, or false if it will not come. The request may be null. */
    synchronized boolean openRemote(Remote remote, EarlyPackRequest earlyRequest) {
        downloaded = true;
        download = new Download(remote, earlyRequest);
        download.start();
        boolean interrupted = false;
        while (file == null && download != null) {
            try {
                wait();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
        return file != null;
    }

    /** Whether this process has asked the server for it. */
    synchronized boolean wasDownloaded() {
        return downloaded;
    }

    /** Null if the pack is not open. */
    PackIndex index() {
        PackFile current = file;
        return current != null ? current.index : null;
    }

    /** Waits for an item's bytes. Returns null if they must come from the jar after all. */
    byte[] read(PackIndex.Item item) {
        for (PackFile current = file; ; ) {
            try {
                return current != null ? current.read(item) : null;
            } catch (IOException e) {
                current = replace(current, e);
            }
        }
    }

    private synchronized PackFile replace(PackFile damaged, IOException damage) {
        if (file == damaged) {
            Log.say("the cached start-up pack is damaged: " + Log.reason(damage));
            file = null;
            damaged.close();
            path.delete();
            if (!downloaded && !snapshot.session.isOffline()) {
                openRemote(snapshot.session.background(), null);
            }
        }
        return file;
    }

    /** Waits until no download is under way. */
    void awaitDownload() throws IOException {
        Task running;
        synchronized (this) {
            running = download;
        }
        if (running != null) {
            running.await();
        }
    }

    private synchronized void publish(PackFile growing) {
        file = growing;
        notifyAll();
    }

    private synchronized void downloadEnded() {
        download = null;
        notifyAll();
    }

    private final class Download extends Task {
        private final Remote remote;
        private final EarlyPackRequest earlyRequest;

        Download(Remote remote, EarlyPackRequest earlyRequest) {
            super("pack");
            this.remote = remote;
            this.earlyRequest = earlyRequest;
        }

        @Override
        protected void work() {
            try (PackDownload request = new PackDownload(snapshot, path) {
                @Override
                void opened(PackFile growing) {
                    publish(growing);
                }

                @Override
                void cached() {
                    snapshot.noteCached();
                }
            }) {
                if (earlyRequest == null || !earlyRequest.serve(request)) {
                    remote.fetch(request);
                }
            } catch (IOException e) {
                if (!remote.isClosed()) {
                    Log.say(Log.reason(e) + "; going on with whole jars");
                }
            } finally {
                downloadEnded();
            }
        }
    }

    @Override
    public void close() {
        Io.closeQuietly(file);
    }
}
