package classd.launcher.internal.tree;

import classd.launcher.internal.base.DiskFailure;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.base.Percent;
import classd.launcher.internal.cache.CacheChoice;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.cache.Session;
import classd.launcher.internal.cache.Settings;
import classd.launcher.internal.snapshot.Description;
import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;

/** Gets from a URL to a whole tree, which this process then holds until it ends. */
public final class Preparation extends CacheChoice<CachedSnapshot> {
    public CachedSnapshot snapshot;
    public Plan plan;

    private final String askedMain;
    private final boolean isFlat;

    /**
     * @param askedMain the user's --main, or null
     * @param isFlat whether the plan is for a command, where the system loader has every jar
     */
    public Preparation(String askedMain, boolean isFlat) {
        this.askedMain = askedMain;
        this.isFlat = isFlat;
    }

    /** For a start on this JVM's release. */
    public void forStart(Settings settings) throws IOException {
        prepare(settings, false);
        if (plan.java > MultiRelease.JAVA) {
            throw new IOException(plan.javaCause + " needs Java " + plan.java
                    + ", and this is Java " + MultiRelease.JAVA
                    + "; run the launcher with a newer one");
        }
        remember();
    }

    /** For a start by any java, after this process has ended. */
    public void forLater(Settings settings) throws IOException {
        prepare(settings, true);
        remember();
        snapshot.hold.promise();
    }

    private void prepare(Settings settings, boolean mustLast) throws IOException {
        try (Session session = new Session(settings)) {
            if (session.known != null) {
                loadKnown(session);
            }
            snapshot = run(session, mustLast);
        }
        checkPath();
        checkEscapes();
    }

    /** The usual answer is "unchanged", so its files are checked while the server is asked. */
    private void loadKnown(Session session) throws IOException {
        String name = session.address.loader;
        File tree = session.cache.find(CachedSnapshot.treeOf(session.known, name));
        if (tree != null) {
            Description.Loader loader = session.known.loader(name);
            plan = Plan.load(tree, folderIn(tree, loader), planName(loader));
        }
    }

    private void remember() {
        snapshot.noteCached();
        snapshot.session.approve();
    }

    private static File folderIn(File tree, Description.Loader loader) {
        boolean isAscii = true;
        for (Description.Loader each : loader.lineage()) {
            for (Description.Jar jar : each.everyJar) {
                for (int i = 0; i < jar.name.length(); i++) {
                    isAscii &= jar.name.charAt(i) <= '~';
                }
            }
        }
        return Plan.folderIn(tree, isAscii);
    }

    private String planName(Description.Loader loader) {
        boolean mayNest = Planner.systemLoaderOf(loader) != loader || loader.orderVaries;
        return Plan.name(isFlat || !mayNest, askedMain);
    }

    @Override
    protected CachedSnapshot fill(CachedSnapshot held) throws IOException {
        File tree = held.hold.tree;
        File folder = folderIn(tree, held.loader);
        String name = planName(held.loader);
        // A tree that was evicted before it was held has lost its plan, which is written last.
        if (plan == null || !plan.tree.equals(tree) || !plan.file(name).exists()) {
            plan = Plan.load(tree, folder, name);
        }
        if (plan != null) {
            held.session.note("nothing to fetch: all is in " + held.cache.folder);
            return held;
        }
        fetch(held);
        Plan made = new Plan(tree, folder);
        Planner.layOut(made, held, isFlat, askedMain);
        made.save(name);
        held.makeRoom(); // The tree's copies count too.
        plan = made;
        return held;
    }

    private static void fetch(CachedSnapshot held) throws IOException {
        try {
            held.ensure(held.everyJar);
        } catch (IOException e) {
            if (e instanceof DiskFailure || !held.session.isOffline()
                    || held.loader.startupIndex == null) {
                throw e;
            }
            throw new IOException(Log.reason(e) + "; the cache may have enough for --lazy", e);
        }
    }

    private void checkPath() throws IOException {
        String path = plan.folder.getPath();
        char separator =
                path.indexOf('=') >= 0 && !plan.agents.isEmpty() ? '=' : File.pathSeparatorChar;
        if (path.indexOf(separator) >= 0) {
            throw new IOException("java would split the path " + path + " at its \"" + separator
                    + "\"; name another --cache");
        }
    }

    private void checkEscapes() throws IOException {
        for (int i = 0; i + 1 < plan.escapes.size(); i += 2) {
            File jar = plan.file(plan.escapes.get(i));
            File outside = localFile(jar, plan.escapes.get(i + 1));
            if (outside != null && outside.exists()) {
                throw new IOException("the manifest of " + jar.getName() + " would load " + outside
                        + " from this machine, and the jar is signed, so it cannot be changed;"
                        + " publish it with a relative Class-Path");
            }
        }
    }

    /** The file that an entry of a jar's manifest names, or null. */
    private static File localFile(File jar, String entry) {
        try {
            URL url = new URL(jar.toURI().toURL(), entry);
            return url.getProtocol().equals("file")
                    ? new File(Percent.decode(url.getFile())) : null;
        } catch (MalformedURLException e) {
            return null;
        }
    }
}
