package classd.launcher.internal.start;

import classd.launcher.internal.base.MultiRelease;
import java.io.File;
import java.lang.reflect.Method;
import java.net.URL;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** The JVM's own system loader, and the part of the java command that loads a main class by it. */
public final class SystemLoader {
    // The modes of sun.launcher.LauncherHelper.
    private static final int BY_CLASS = 1;
    private static final int BY_JAR = 2;

    private final ClassLoader loader = ClassLoader.getSystemClassLoader();
    private final Object classPath; // A URLClassPath.
    private final Collection<?> urls;
    private final Collection<?> unopened;
    private final Collection<?> opened;
    private final Map<?, ?> openedByUrl;
    private final Method addUrl;
    private final Method addFile;
    private final Method loadMain;

    /** Changes nothing yet, and fails if this JVM lacks any of what the change takes. */
    public SystemLoader(Internals internals) throws ReflectiveOperationException {
        if (loader.getClass().getClassLoader() != null) {
            throw new NoSuchFieldException("it has a system loader of the user's");
        }
        classPath = internals.field(loader.getClass(), "ucp").get(loader);
        Class<?> type = classPath.getClass();
        urls = (Collection<?>) internals.field(type, "path").get(classPath);
        unopened = (Collection<?>) internals
                .field(type, MultiRelease.JAVA < 11 ? "urls" : "unopenedUrls").get(classPath);
        opened = (Collection<?>) internals.field(type, "loaders").get(classPath);
        openedByUrl = (Map<?, ?>) internals.field(type, "lmap").get(classPath);
        addUrl = internals.method(type, "addURL", URL.class);
        addFile = internals.method(loader.getClass(), "appendToClassPathForInstrumentation",
                String.class);
        loadMain = internals.method(Class.forName("sun.launcher.LauncherHelper"),
                "checkAndLoadMain", boolean.class, int.class, String.class);
    }

    /** Puts the jars in place of the launcher's. Those of the user's agents stay, behind them. */
    void replaceLauncher(List<File> jars) throws ReflectiveOperationException {
        URL launcher = SystemLoader.class.getProtectionDomain().getCodeSource().getLocation();
        // The locks are the JDK's own, in its order: an agent's threads may be loading classes.
        synchronized (loader) {
            synchronized (classPath) {
                synchronized (unopened) {
                    List<Object> before = new ArrayList<>(urls);
                    urls.clear();
                    unopened.clear();
                    opened.clear();
                    openedByUrl.clear();
                    for (File jar : jars) {
                        addFile.invoke(loader, jar.getPath());
                    }
                    for (Object url : before) {
                        if (!((URL) url).getFile().equals(launcher.getFile())) {
                            addUrl.invoke(classPath, url);
                        }
                    }
                }
            }
        }
    }

    /**
     * As under java, this honours the jar's manifest, and ends the JVM if the class cannot start.
     *
     * @param jar null to start the class as from -cp
     * @return the class whose main is to be called, which for JavaFX is one of the JDK's
     */
    Class<?> loadMain(File jar, String className) throws ReflectiveOperationException {
        return (Class<?>) (jar != null ? loadMain.invoke(null, true, BY_JAR, jar.getPath())
                : loadMain.invoke(null, true, BY_CLASS, className));
    }
}
