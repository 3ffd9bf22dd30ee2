package classd.launcher.internal.cache;

import classd.launcher.FetchError;
import classd.launcher.internal.base.Io;
import classd.launcher.internal.embed.Entry;
import classd.launcher.internal.embed.SnapshotLoader;
import classd.launcher.internal.embed.Source;
import classd.launcher.internal.http.Remote;
import classd.launcher.internal.lazy.BackgroundFetch;
import classd.launcher.internal.lazy.Pack;
import classd.launcher.internal.lazy.PackIndex;
import classd.launcher.internal.lazy.PathReaders;
import classd.launcher.internal.lazy.Recorder;
import classd.launcher.internal.snapshot.Description;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** One snapshot, opened for one loader and its ancestors. Thread-safe once it is open. */
public final class CachedSnapshot implements Closeable {
    public final Cache cache;
    public final Remote remote; // For what somebody is waiting for.
    public final Description description;
    public final Description.Loader spec;
    public final List<Source> sources = new ArrayList<>(); // Numbered as in the pack's index.
    public final Pack pack; // Null if the loader has no start-up list.
    public final PathReaders pathReaders = new PathReaders();
    private final Session session;
    private final SnapshotLoader loader;
    private volatile Recorder recorder;
    private volatile boolean closed;
    private volatile boolean hasEveryJar; // Or no pack that stands in for one.

    private CachedSnapshot(Session session, Description description, String loaderName)
            throws IOException {
        this.session = session;
        this.description = description;
        cache = session.cache;
        remote = session.remote;
        spec = description.loader(loaderName);
        SnapshotLoader last = null;
        for (Description.Loader each : spec.lineage()) {
            List<Source> own = new ArrayList<>();
            for (Description.Jar jar : each.jars) {
                int number = sources.size() + own.size();
                own.add(new Source(this, number, new CachedJar(jar, cache.jar(jar))));
            }
            sources.addAll(own);
            last = new SnapshotLoader(this, each, last, own);
        }
        loader = last;
        pack = spec.startupIndex == null
                ? null : new Pack(this, cache.pack(spec.startupIndex), sources.size());
    }

    /** Returns once classes can be loaded: from a pack that is arriving, or from whole jars. */
    public static CachedSnapshot open(Settings settings) throws IOException {
        Session session = new Session(settings);
        CachedSnapshot snapshot = null;
        try {
            Description known = session.known;
            // The usual answer is "unchanged", so get ready for that while the server is asked.
            if (known != null) {
                snapshot = new CachedSnapshot(session, known, settings.address.loader);
                snapshot.openCachedPack();
            }
            Description current = session.current();
            if (current != known) {
                if (snapshot != null) {
                    Io.closeQuietly(snapshot.pack);
                    session.cache.forgetUse();
                }
                snapshot = new CachedSnapshot(session, current, settings.address.loader);
            }
            snapshot.prepare();
            snapshot.hasEveryJar = snapshot.pack == null || missingJars(snapshot.sources).isEmpty();
            return snapshot;
        } catch (IOException | RuntimeException | Error e) {
            Io.closeQuietly(snapshot);
            session.close();
            throw e;
        }
    }

    private boolean openCachedPack() {
        return pack != null && pack.openCached();
    }

    private void prepare() throws IOException {
        long total = 0;
        long missing = 0;
        for (Source source : sources) {
            total += source.jar.description.size;
            missing += source.jar.isPresent() ? 0 : source.jar.description.size;
        }
        boolean packed = openCachedPack();
        // After an update most jars are here, and the rest cost less than a new pack.
        if (!packed && pack != null && missing > total / 2 && !isOffline()) {
            makeRoom();
            if (pack.openRemote(background(), session.takeEarlyRequest())) {
                return;
            }
        }
        session.dropEarlyRequest();
        if (!packed) {
            fetch(sources);
        }
        noteCached();
        remote.closeIdle();
    }

    /** Fetches those of the jars that are missing, several at a time. */
    public void fetch(List<Source> wanted) throws IOException {
        List<CachedJar> missing = missingJars(wanted);
        if (!missing.isEmpty()) {
            makeRoom();
            ParallelFetch.run(missing, remote);
        }
    }

    /** Sees to it that no path which the class can learn will name a jar that is not there. */
    public void beforeDefining(String className, byte[] classFile) {
        if (!hasEveryJar && pathReaders.inspect(className, classFile)) {
            try {
                fetch(sources);
            } catch (IOException e) {
                throw FetchError.report(e);
            }
            hasEveryJar = true;
        }
    }

    /** Fetches every jar, and the pack if there is one. */
    public void fetchEverything() throws IOException {
        if (pack != null) {
            pack.awaitDownload();
            if (!pack.openCached() && !isOffline()) {
                pack.openRemote(remote, null);
                pack.awaitDownload();
            }
        }
        fetch(sources);
        noteCached();
    }

    private static List<CachedJar> missingJars(List<Source> sources) {
        List<CachedJar> missing = new ArrayList<>();
        for (Source source : sources) {
            if (!source.jar.isPresent()) {
                missing.add(source.jar);
            }
        }
        return missing;
    }

    /** Evicts what it takes for the whole snapshot to fit. */
    public void makeRoom() {
        long bytes = 0;
        for (CachedJar jar : missingJars(sources)) {
            bytes += jar.description.size;
        }
        cache.makeRoom(bytes);
    }

    /** Starts to fetch the jars that the pack has so far stood in for. */
    public void fetchRestInBackground() {
        if (pack != null && !isOffline() && !missingJars(sources).isEmpty()) {
            new BackgroundFetch(this, background()).start();
        }
    }

    /** For what nobody need wait for, and what the JVM's exit may cut short. */
    public Remote background() {
        return session.background();
    }

    public boolean isOffline() {
        return session.isOffline();
    }

    /** Notes that the cache can now start this snapshot without the server. */
    public void noteCached() {
        session.noteCached(description);
    }

    /** Notes that it is fit to start: only then may it replace the last good one. */
    public void approve() {
        session.approve();
    }

    public SnapshotLoader loader() {
        return loader;
    }

    /** Null unless a pack is in use. */
    public PackIndex packIndex() {
        return pack != null ? pack.index() : null;
    }

    /** Those of one loader's sources that may have the name. */
    public List<Source> candidates(List<Source> own, String name) {
        PackIndex index = packIndex();
        if (closed || own.isEmpty()) {
            return Collections.emptyList();
        } else if (index == null) {
            return own;
        }
        List<Source> candidates = new ArrayList<>();
        int first = own.get(0).number;
        for (int number : index.sourcesWith(name)) {
            if (number >= first && number < first + own.size()) {
                candidates.add(own.get(number - first));
            }
        }
        return candidates;
    }

    public void recordTo(Recorder recorder) {
        this.recorder = recorder;
    }

    /** Looks a name up in one source, and tells the recorder. Returns null on a miss. */
    public Entry find(Source source, String name) {
        Entry entry = source.find(name);
        // A name that only a later Java has is a miss that the pack's rows cannot answer.
        if (recorder != null && (entry != null || recorder.isVersioned(source, name))) {
            recorder.add(name);
        }
        return entry;
    }

    @Override
    public void close() {
        closed = true;
        Io.closeQuietly(pack);
        for (Source source : sources) {
            source.close();
        }
        session.close();
    }
}
