package classd.launcher.internal.cache;

import classd.launcher.internal.snapshot.Description;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The jars of one loader and its ancestors, whether or not they are cached yet. Thread-safe. */
public final class CachedSnapshot {
    public final Session session;
    public final Description description;
    public final Description.Loader loader;
    public final List<CachedJar> jars = new ArrayList<>(); // In the order of the lineage.

    public CachedSnapshot(Session session, Description description, String loaderName)
            throws IOException {
        this.session = session;
        this.description = description;
        loader = description.loader(loaderName);
        for (Description.Loader each : loader.lineage()) {
            for (Description.Jar jar : each.jars) {
                jars.add(new CachedJar(jar, session.cache.jar(jar)));
            }
        }
    }

    public boolean hasEveryJar() {
        return missing(jars).isEmpty();
    }

    public long totalBytes() {
        return bytes(jars);
    }

    public long missingBytes() {
        return bytes(missing(jars));
    }

    /** Fetches those of the jars that are missing, several at a time. */
    public void fetch(List<CachedJar> wanted) throws IOException {
        List<CachedJar> missing = missing(wanted);
        if (!missing.isEmpty()) {
            makeRoom();
            ParallelFetch.run(missing, session.remote);
        }
    }

    /** Evicts what it takes for all the jars to fit. */
    public void makeRoom() {
        session.cache.makeRoom(missingBytes());
    }

    /** Notes that the cache can now start this snapshot without the server. */
    public void noteCached() {
        session.noteCached(description);
    }

    private static List<CachedJar> missing(List<CachedJar> jars) {
        List<CachedJar> missing = new ArrayList<>();
        for (CachedJar jar : jars) {
            if (!jar.isPresent()) {
                missing.add(jar);
            }
        }
        return missing;
    }

    private static long bytes(List<CachedJar> jars) {
        long sum = 0;
        for (CachedJar jar : jars) {
            sum += jar.description.size;
        }
        return sum;
    }
}
