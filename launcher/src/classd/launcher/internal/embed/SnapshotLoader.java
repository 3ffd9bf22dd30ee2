package classd.launcher.internal.embed;

import classd.launcher.internal.snapshot.Description;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.jar.Attributes;
import java.util.jar.Manifest;

/**
 * One loader of a snapshot, resolving as docs/resolution.md says. The superclass gets none of the
 * snapshot's jars, because it would follow their Class-Path and take a failure for a miss.
 */
public final class SnapshotLoader extends URLClassLoader {
    /** The platform loader, or on Java 8 the extension loader. */
    private static final ClassLoader JDK = platformLoader();

    static {
        registerAsParallelCapable();
    }

    private final Description.Loader spec;
    private final List<SnapshotLoader> chain; // Bootstrap first. Shared by all that are in it.
    private final Sources sources; // Those of the whole chain.
    private final List<Source> own;
    private final Map<String, Package> packages = new ConcurrentHashMap<>();
    private volatile SnapshotLoader[] onlyOrder; // Once known, if every name has the same.
    private volatile boolean hasAddedUrls;

    private SnapshotLoader(Description.Loader spec, List<SnapshotLoader> chain, Sources sources,
            List<Source> own) {
        super(new URL[0], spec.depth > 0 ? chain.get(spec.depth - 1) : JDK);
        this.spec = spec;
        this.chain = chain;
        this.sources = sources;
        this.own = own;
    }

    /** Builds the snapshot's loader under its ancestors. Closing it closes the sources. */
    public static URLClassLoader chain(Sources sources) {
        List<SnapshotLoader> chain = new ArrayList<>();
        int number = 0;
        for (Description.Loader spec : sources.snapshot.loader.lineage()) {
            List<Source> own = new ArrayList<>();
            while (own.size() < spec.jars.size()) {
                own.add(sources.all.get(number++));
            }
            chain.add(new SnapshotLoader(spec, chain, sources, own));
        }
        return chain.get(chain.size() - 1);
    }

    private static ClassLoader platformLoader() {
        ClassLoader loader = getSystemClassLoader();
        while (loader.getParent() != null) {
            loader = loader.getParent();
        }
        return loader;
    }

    /** This loader and its ancestors, in the order in which they are searched after the JDK. */
    private SnapshotLoader[] searchOrder(String entryName) {
        if (onlyOrder != null) {
            return onlyOrder;
        }
        List<Description.Loader> specs = spec.searchOrder(entryName);
        SnapshotLoader[] order = new SnapshotLoader[specs.size()];
        for (int i = 0; i < order.length; i++) {
            order[i] = chain.get(specs.get(i).depth);
        }
        if (!spec.orderVaries) {
            onlyOrder = order;
        }
        return order;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            Class<?> found = findLoadedClass(name);
            if (found == null) {
                found = search(name);
            }
            if (resolve) {
                resolveClass(found);
            }
            return found;
        }
    }

    private Class<?> search(String name) throws ClassNotFoundException {
        try {
            return JDK.loadClass(name);
        } catch (ClassNotFoundException notInJdk) {
            String entryName = entryName(name);
            for (SnapshotLoader loader : searchOrder(entryName)) {
                Class<?> found = loader.ownClass(name, entryName);
                if (found != null) {
                    return found;
                }
            }
            throw new ClassNotFoundException(name);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> found = ownClass(name, entryName(name));
        if (found == null) {
            throw new ClassNotFoundException(name);
        }
        return found;
    }

    private static String entryName(String className) {
        return className.replace('.', '/').concat(".class");
    }

    /** Returns null on a miss. */
    private Class<?> ownClass(String name, String entryName) throws ClassNotFoundException {
        if (own.isEmpty() && !hasAddedUrls) {
            return null;
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            for (Source source : sources.toSearch(own, entryName)) {
                Entry entry = sources.search(source, entryName);
                try {
                    if (entry != null) {
                        return define(name, source, entry);
                    }
                } catch (IOException e) {
                    throw new ClassNotFoundException(name, e); // The JDK's answer to a flawed jar.
                }
            }
            return addedResource(entryName) != null ? super.findClass(name) : null;
        }
    }

    private Class<?> define(String name, Source source, Entry entry) throws IOException {
        URL location = source.urls.location();
        int dot = name.lastIndexOf('.');
        if (dot >= 0) {
            joinPackage(name.substring(0, dot), sources.manifest(source), location);
        }
        byte[] bytes = entry.read();
        sources.beforeDefining(name, bytes);
        CodeSource codeSource = new CodeSource(location, entry.signers());
        boolean previous = SourceUrls.setDefining(true);
        try {
            return defineClass(name, bytes, 0, bytes.length, codeSource);
        } finally {
            SourceUrls.setDefining(previous);
        }
    }

    /** Defines the package for its first class, and enforces sealing on the others. */
    private void joinPackage(String name, Manifest manifest, URL location) {
        Package known = packages.get(name);
        if (known == null) {
            try {
                packages.put(name, manifest != null ? definePackage(name, manifest, location)
                        : definePackage(name, null, null, null, null, null, null, null));
                return;
            } catch (IllegalArgumentException defined) { // By a thread, or on Java 8 a parent.
                known = getPackage(name);
            }
        }
        if (known.isSealed() && !known.isSealed(location)) {
            throw new SecurityException("sealing violation: package " + name + " is sealed");
        } else if (!known.isSealed() && manifest != null && seals(manifest, name)) {
            throw new SecurityException(
                    "sealing violation: can't seal package " + name + ": already loaded");
        }
    }

    private static boolean seals(Manifest manifest, String packageName) {
        Attributes section = manifest.getAttributes(packageName.replace('.', '/').concat("/"));
        String sealed = section != null ? section.getValue(Attributes.Name.SEALED) : null;
        if (sealed == null) {
            sealed = manifest.getMainAttributes().getValue(Attributes.Name.SEALED);
        }
        return Boolean.parseBoolean(sealed);
    }

    /** The first of this loader's own entries with the name, or null. */
    private Entry ownEntry(String name) {
        for (Source source : sources.toSearch(own, name)) {
            Entry entry = sources.search(source, name);
            if (entry != null) {
                return entry;
            }
        }
        return null;
    }

    @Override
    public URL getResource(String name) {
        URL url = JDK.getResource(name);
        for (SnapshotLoader loader : searchOrder(name)) {
            if (url == null) {
                url = loader.findResource(name);
            }
        }
        return url;
    }

    @Override
    public URL findResource(String name) {
        Entry entry = ownEntry(name);
        return entry != null ? entry.url() : addedResource(name);
    }

    @Override
    public InputStream getResourceAsStream(String name) {
        try {
            URL url = JDK.getResource(name);
            for (SnapshotLoader loader : searchOrder(name)) {
                if (url == null) {
                    Entry entry = loader.ownEntry(name);
                    if (entry != null) {
                        return entry.open();
                    }
                    url = loader.addedResource(name);
                }
            }
            return url != null ? url.openStream() : null;
        } catch (IOException e) {
            return null; // The JDK's answer to a flawed jar.
        }
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        List<URL> urls = Collections.list(JDK.getResources(name));
        for (SnapshotLoader loader : searchOrder(name)) {
            urls.addAll(Collections.list(loader.findResources(name)));
        }
        return Collections.enumeration(urls);
    }

    @Override
    public Enumeration<URL> findResources(String name) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Source source : sources.toSearch(own, name)) {
            Entry entry = sources.search(source, name);
            if (entry != null) {
                urls.add(entry.url());
            }
        }
        if (hasAddedUrls) {
            urls.addAll(Collections.list(super.findResources(name)));
        }
        return Collections.enumeration(urls);
    }

    /** Whoever asks means to read the jars, so this waits for them. */
    @Override
    public URL[] getURLs() {
        sources.fetch(own);
        List<URL> urls = new ArrayList<>();
        for (Source source : own) {
            source.fetch();
            urls.add(source.urls.location());
        }
        Collections.addAll(urls, super.getURLs());
        return urls.toArray(new URL[0]);
    }

    /** Programs reach this by reflection. What they add is searched last, by the superclass. */
    @Override
    protected void addURL(URL url) {
        super.addURL(url);
        hasAddedUrls = true;
    }

    private URL addedResource(String name) {
        return hasAddedUrls ? super.findResource(name) : null;
    }

    /** Closing the loader that was opened closes its ancestors too. */
    @Override
    public void close() throws IOException {
        if (spec == sources.snapshot.loader) {
            sources.close();
        }
        super.close();
    }

    @Override
    public String toString() {
        return "classd loader " + spec.name + "@"
                + sources.snapshot.description.id.substring(0, 12);
    }
}
