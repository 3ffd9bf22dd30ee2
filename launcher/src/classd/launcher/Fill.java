package classd.launcher;

import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.Set;

/** Fetches the jars behind a start-up pack, one at a time, while the application runs. */
final class Fill extends Task {
    private static final long DELAY_MILLIS = Long.getLong("fill", 200);

    private final Snapshot snapshot;
    private final Remote remote;

    Fill(Snapshot snapshot, Remote remote) {
        super("fill");
        this.snapshot = snapshot;
        this.remote = remote;
    }

    @Override
    void work() throws IOException {
        try {
            sleep(DELAY_MILLIS);
        } catch (InterruptedException e) {
            return;
        }
        if (snapshot.pack != null) {
            snapshot.pack.awaitDownload();
        }
        snapshot.makeRoom();
        try {
            for (Source source : byUrgency()) {
                if (remote.isClosed()) {
                    return;
                } else if (!source.jar.isPresent()) {
                    source.jar.ensure(remote);
                }
            }
            snapshot.remember();
        } catch (IOException e) {
            if (!remote.isClosed()) {
                Log.say("the cache stays incomplete: " + Log.reason(e));
            }
        } finally {
            remote.closeIdle();
        }
    }

    /** Jars with packed resources come first: the text of a resource's URL needs the jar. */
    private Set<Source> byUrgency() {
        Set<Source> order = new LinkedHashSet<>();
        PackIndex index = snapshot.packIndex();
        if (index != null) {
            for (PackIndex.Item item : index.items) {
                if (!item.name.endsWith(".class") && !item.name.startsWith("META-INF/")) {
                    order.add(snapshot.sources.get(item.source));
                }
            }
        }
        order.addAll(snapshot.sources);
        return order;
    }
}
