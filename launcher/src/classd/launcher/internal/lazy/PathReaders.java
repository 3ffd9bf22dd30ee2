package classd.launcher.internal.lazy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Classes that may open a jar by the path of a URL. No handler sees {@code URL.getPath()}, so while
 * a pack stands in for jars, such classes are recognized by their constants before they can run.
 * Thread-safe.
 */
final class PathReaders {
    private final Set<String> resourceReaders = ConcurrentHashMap.newKeySet();

    /** Returns true if the class can learn the code source of any other, and so needs every jar. */
    boolean inspect(String className, byte[] classFile) {
        String bytes = new String(classFile, ISO_8859_1);
        if (!bytes.contains("java/net/URL")) {
            return false;
        }
        if ((has(bytes, "getPath") || has(bytes, "getFile")) && bytes.contains("etResource")) {
            resourceReaders.add(className);
        }
        return has(bytes, "java/security/CodeSource") && has(bytes, "getLocation");
    }

    /** A constant's text comes behind two bytes with its length. */
    private static boolean has(String bytes, String constant) {
        return bytes.contains("\0" + (char) constant.length() + constant);
    }

    /** Whether a resource's URL is asked for by, or on behalf of, a class that reads paths. */
    boolean isOneAsking() {
        if (resourceReaders.isEmpty()) {
            return false;
        }
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            if (resourceReaders.contains(frame.getClassName())) {
                return true;
            }
        }
        return false;
    }
}
