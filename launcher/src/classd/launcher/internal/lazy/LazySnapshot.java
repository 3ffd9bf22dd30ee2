package classd.launcher.internal.lazy;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.cache.Session;
import classd.launcher.internal.cache.Settings;
import classd.launcher.internal.embed.SnapshotLoader;
import classd.launcher.internal.embed.Sources;
import classd.launcher.internal.snapshot.Description;
import java.io.File;
import java.io.IOException;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** A snapshot's loaders, opened from the start-up pack if there is one, ahead of their jars. */
public final class LazySnapshot {
    public final CachedSnapshot cached;
    public final Sources sources;
    public final URLClassLoader loader;
    private final Session session;
    private final Pack pack; // Null if the loader has no start-up list.

    private LazySnapshot(CachedSnapshot cached, Function<IOException, Error> errors) {
        this.cached = cached;
        session = cached.session;
        pack = cached.loader.startupIndex != null ? new Pack(cached) : null;
        sources = pack != null ? PackedSources.of(cached, errors, pack)
                : new Sources(cached, errors);
        loader = SnapshotLoader.chain(sources);
    }

    /**
     * Returns once classes can be loaded: from a pack that is arriving, or from whole jars.
     *
     * @param errors makes what a lookup throws if a jar that it needs cannot be had
     */
    public static LazySnapshot open(Settings settings, Function<IOException, Error> errors)
            throws IOException {
        String name = settings.address.loader;
        Session session = new Session(settings);
        LazySnapshot snapshot = null;
        try {
            Description known = session.known;
            EarlyPackRequest earlyRequest = null;
            if (known == null) {
                earlyRequest = new EarlyPackRequest(session.background(), settings.address);
                earlyRequest.start();
            } else {
                // The usual answer is "unchanged", so get ready for that while the server is asked.
                snapshot = new LazySnapshot(new CachedSnapshot(session, known, name), errors);
                snapshot.openCachedPack();
            }
            Description current = session.current();
            if (current != known) {
                if (snapshot != null) {
                    Io.closeQuietly(snapshot.pack);
                    session.cache.forgetUse();
                }
                snapshot = new LazySnapshot(new CachedSnapshot(session, current, name), errors);
            }
            snapshot.prepare(earlyRequest);
            return snapshot;
        } catch (IOException | RuntimeException | Error e) {
            Io.closeQuietly(snapshot != null ? snapshot.pack : null);
            session.close();
            throw e;
        }
    }

    private boolean openCachedPack() {
        return pack != null && pack.openCached();
    }

    /** The request may be null. */
    private void prepare(EarlyPackRequest earlyRequest) throws IOException {
        boolean packed = openCachedPack();
        // After an update most jars are here, and the rest cost less than a new pack.
        boolean wantsPack = !packed && pack != null && !session.isOffline()
                && cached.missingBytes() > cached.totalBytes() / 2;
        // The request went to the server itself, which has failed if a mirror has answered.
        boolean usesRequest = wantsPack && !session.remote.usesMirror();
        if (earlyRequest != null && !usesRequest) {
            earlyRequest.abandon();
        }
        if (wantsPack) {
            cached.makeRoom();
            if (pack.openRemote(session.background(), usesRequest ? earlyRequest : null)) {
                return;
            }
        }
        if (!packed) {
            cached.fetch(cached.jars);
        }
        cached.noteCached();
        session.remote.closeIdle();
    }

    /** Writes a start-up list of what the loaders find from now on. */
    public void recordTo(File file) throws IOException {
        Recorder.start(file, sources);
    }

    /** Starts to fetch the jars that the pack has so far stood in for. */
    public void fetchRestInBackground() {
        if (pack != null && !session.isOffline() && !cached.hasEveryJar()) {
            new BackgroundFetch(cached, pack).start();
        }
    }

    /** Waits until the whole pack is cached, and returns its names; or null for want of one. */
    public List<String> startupList() throws IOException {
        if (pack == null) {
            return null;
        }
        pack.awaitDownload();
        if (!pack.openCached() && !session.isOffline()) {
            pack.openRemote(session.remote, null);
            pack.awaitDownload();
        }
        PackIndex index = pack.index();
        if (index == null) {
            return null;
        }
        List<String> names = new ArrayList<>();
        for (PackIndex.Item item : index.items) {
            names.add(item.name);
        }
        return names;
    }
}
