package classd.launcher.internal.embed;

import classd.launcher.FetchError;
import classd.launcher.internal.cache.CachedSnapshot;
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

    public final List<Source> sources;
    private final CachedSnapshot snapshot;
    private final Description.Loader spec;
    private final SnapshotLoader parent; // Null for bootstrap.
    private final Map<String, Package> packages = new ConcurrentHashMap<>();
    private volatile boolean hasAddedUrls;

    public SnapshotLoader(CachedSnapshot snapshot, Description.Loader spec, SnapshotLoader parent,
            List<Source> sources) {
        super(new URL[0], parent != null ? parent : JDK);
        this.snapshot = snapshot;
        this.spec = spec;
        this.parent = parent;
        this.sources = sources;
    }

    private static ClassLoader platformLoader() {
        ClassLoader loader = getSystemClassLoader();
        while (loader.getParent() != null) {
            loader = loader.getParent();
        }
        return loader;
    }

    /** This loader and its ancestors, in the order in which they are searched after the JDK. */
    public List<SnapshotLoader> searchOrder(String entryName) {
        List<SnapshotLoader> order =
                parent != null ? parent.searchOrder(entryName) : new ArrayList<>();
        boolean behindBootstrap = parent != null && spec.prefersOwn(entryName);
        order.add(behindBootstrap ? 1 : order.size(), this);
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
        if (sources.isEmpty() && !hasAddedUrls) {
            return null;
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loaded = findLoadedClass(name);
            if (loaded != null) {
                return loaded;
            }
            Entry entry = ownEntry(entryName);
            if (entry == null) {
                return addedResource(entryName) != null ? super.findClass(name) : null;
            }
            try {
                return define(name, entry);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e); // The JDK's answer to a flawed jar.
            }
        }
    }

    private Class<?> define(String name, Entry entry) throws IOException {
        URL location = entry.source.urls.location();
        int dot = name.lastIndexOf('.');
        if (dot >= 0) {
            joinPackage(name.substring(0, dot), entry.source.manifest(), location);
        }
        byte[] bytes = entry.read();
        snapshot.beforeDefining(name, bytes);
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
    Entry ownEntry(String name) {
        for (Source source : snapshot.candidates(sources, name)) {
            Entry entry = snapshot.find(source, name);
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
        for (Source source : snapshot.candidates(sources, name)) {
            Entry entry = snapshot.find(source, name);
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
        try {
            snapshot.fetch(sources);
        } catch (IOException e) {
            throw FetchError.report(e);
        }
        List<URL> urls = new ArrayList<>();
        for (Source source : sources) {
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
        if (this == snapshot.loader()) {
            snapshot.close();
        }
        super.close();
    }

    @Override
    public String toString() {
        return "classd loader " + spec.name + "@" + snapshot.description.id.substring(0, 12);
    }
}
