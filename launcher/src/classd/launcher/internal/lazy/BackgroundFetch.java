package classd.launcher.internal.lazy;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.Task;
import classd.launcher.internal.cache.CachedJar;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.http.Remote;
import java.io.IOException;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.Set;

/** Fetches the jars behind a start-up pack, one at a time, while the application runs. */
final class BackgroundFetch extends Task {
    private static final long FIRST_PAUSE_MILLIS = 100;

    /** A first start needs the link and the processors for itself. */
    private static final long FIRST_START_MILLIS = 1500;

    private final CachedSnapshot snapshot;
    private final Pack pack;
    private final Remote remote;

    BackgroundFetch(CachedSnapshot snapshot, Pack pack) {
        super("background");
        this.snapshot = snapshot;
        this.pack = pack;
        remote = snapshot.session.background();
    }

    @Override
    protected void work() {
        try {
            sleep(FIRST_PAUSE_MILLIS);
            pack.awaitDownload();
            snapshot.makeRoom();
            fetch(withResources(pack.index()));
            if (pack.wasDownloaded()) {
                sleep(FIRST_START_MILLIS);
            }
            fetch(snapshot.jars);
            snapshot.noteCached();
        } catch (IOException | InterruptedException e) {
            if (!remote.isClosed()) {
                Log.say("the cache stays incomplete: " + Log.reason(e));
            }
        } finally {
            remote.closeIdle();
        }
    }

    private void fetch(Collection<CachedJar> jars) throws IOException {
        for (CachedJar jar : jars) {
            if (remote.isClosed()) {
                throw new IOException("the loader is closed");
            } else if (!jar.isPresent()) {
                jar.ensure(remote);
            }
        }
    }

    /** These may be needed soon: the text of a resource's URL waits for the jar. */
    private Set<CachedJar> withResources(PackIndex index) {
        Set<CachedJar> jars = new LinkedHashSet<>();
        if (index != null) {
            for (PackIndex.Item item : index.items) {
                if (!item.name.endsWith(".class") && !item.name.startsWith("META-INF/")) {
                    jars.add(snapshot.jars.get(item.source));
                }
            }
        }
        return jars;
    }
}
