package classd.launcher.internal.start;

import classd.launcher.internal.base.Percent;
import classd.launcher.internal.tree.Plan;
import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** A loader below the system loader: a plain URLClassLoader, unless it is child-first. */
final class ChildLoader extends URLClassLoader {
    static {
        registerAsParallelCapable();
    }

    private final Plan.Child spec;

    /** Only finds what the JDK and the loader bootstrap have, which wins even here. */
    private final ClassLoader bootstrap;

    private ChildLoader(Plan plan, Plan.Child spec, ClassLoader parent, ClassLoader bootstrap)
            throws MalformedURLException {
        super(urls(plan, spec.classPath), parent);
        this.spec = spec;
        this.bootstrap = bootstrap;
    }

    /** Builds the plan's children, and returns the last. */
    static ClassLoader chain(Plan plan) throws MalformedURLException {
        ClassLoader loader = getSystemClassLoader();
        ClassLoader bootstrap =
                new URLClassLoader(urls(plan, plan.bootstrapPath), loader.getParent());
        for (Plan.Child child : plan.children) {
            loader = child.childFirst ? new ChildLoader(plan, child, loader, bootstrap)
                    : new URLClassLoader(urls(plan, child.classPath), loader);
        }
        return loader;
    }

    /** Spelled as in a Class-Path, so that a jar which both name is opened once. */
    private static URL[] urls(Plan plan, List<String> paths) throws MalformedURLException {
        URL[] urls = new URL[paths.size()];
        for (int i = 0; i < urls.length; i++) {
            String path = plan.file(paths.get(i)).getPath().replace(File.separatorChar, '/');
            urls[i] = new URL("file", "",
                    Percent.encodePath(path.startsWith("/") ? path : "/" + path));
        }
        return urls;
    }

    private boolean prefersOwn(String entryName) {
        for (String prefix : spec.parentFirst) {
            if (entryName.startsWith(prefix)) {
                return false;
            }
        }
        return true;
    }

    /** The URL of this loader's own entry, if that one wins; or null. */
    private URL winningOwn(String entryName) {
        URL own = prefersOwn(entryName) ? findResource(entryName) : null;
        return own != null && bootstrap.getResource(entryName) == null ? own : null;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            if (findLoadedClass(name) == null && !name.startsWith("java.")
                    && winningOwn(name.replace('.', '/').concat(".class")) != null) {
                findClass(name);
            }
            return super.loadClass(name, resolve);
        }
    }

    @Override
    public URL getResource(String name) {
        URL own = winningOwn(name);
        return own != null ? own : super.getResource(name);
    }

    @Override
    public Enumeration<URL> getResources(String name) throws IOException {
        List<URL> urls = Collections.list(getParent().getResources(name));
        int ahead = prefersOwn(name)
                ? Collections.list(bootstrap.getResources(name)).size() : urls.size();
        urls.addAll(Math.min(ahead, urls.size()), Collections.list(findResources(name)));
        return Collections.enumeration(urls);
    }

    @Override
    public String toString() {
        return "classd loader " + spec.name;
    }
}
