import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;

/**
 * The JDK has no child-first loader, so this one changes the order of delegation as a servlet
 * container does. Searching its own class path is still the JDK's work.
 */
final class ChildFirstLoader extends URLClassLoader {
    private final ClassLoader bootstrap;
    private final List<String> parentFirst;

    ChildFirstLoader(
            URL[] urls, ClassLoader parent, ClassLoader bootstrap, List<String> parentFirst) {
        super(urls, parent);
        this.bootstrap = bootstrap;
        this.parentFirst = parentFirst;
    }

    private boolean prefersOwn(String path) {
        for (String name : parentFirst) {
            if (path.startsWith(name.replace('.', '/') + "/")) {
                return false;
            }
        }
        return bootstrap.getResource(path) == null && findResource(path) != null;
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        synchronized (getClassLoadingLock(name)) {
            if (findLoadedClass(name) == null && prefersOwn(name.replace('.', '/') + ".class")) {
                return findClass(name);
            }
            return super.loadClass(name, resolve);
        }
    }

    @Override
    public URL getResource(String name) {
        return prefersOwn(name) ? findResource(name) : super.getResource(name);
    }
}
