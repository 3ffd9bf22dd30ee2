package classd.launcher.internal.base;

import java.io.IOException;
import java.util.jar.JarFile;
import java.util.jar.Manifest;

/** Which of a multi-release jar's versions this JVM sees. */
public final class MultiRelease {
    /** The feature release of this JVM: 8, 17. */
    public static final int JAVA = parse(System.getProperty("java.specification.version"));

    public static final int OLDEST = 8;

    /** Below {@link #OLDEST} if the JVM sees only base entries. */
    public static final int NEWEST = newest();

    private static final String VERSIONS = "META-INF/versions/";

    private MultiRelease() {}

    private static int parse(String version) {
        return Integer.parseInt(version.startsWith("1.") ? version.substring(2) : version);
    }

    private static int newest() {
        int version = Math.min(JAVA, Integer.getInteger("jdk.util.jar.version", JAVA));
        boolean disabled = "false".equals(System.getProperty("jdk.util.jar.enableMultiRelease"));
        return disabled || version <= OLDEST ? 0 : version;
    }

    public static boolean isDeclaredBy(JarFile file) {
        try {
            Manifest manifest = file.getManifest();
            return manifest != null
                    && Boolean.parseBoolean(manifest.getMainAttributes().getValue("Multi-Release"));
        } catch (IOException e) {
            return false; // As in the JDK, a malformed manifest fails classes but not resources.
        }
    }

    /** The oldest Java that finds this file of a multi-release jar by its base name, or 0. */
    public static int oldestToSee(String realName) {
        String base = baseName(realName);
        if (base.equals(realName) || base.startsWith("META-INF/")) {
            return 0;
        }
        String folder = realName.substring(VERSIONS.length(), realName.length() - base.length());
        int version = folder.matches("[1-9][0-9]{0,2}/")
                ? Integer.parseInt(folder.replace("/", "")) : 0;
        // Java 8 knows no versions, although later ones honour versions/8.
        return version >= OLDEST ? Math.max(version, OLDEST + 1) : 0;
    }

    public static boolean appliesTo(String name) {
        return NEWEST >= OLDEST && !name.startsWith("META-INF/") && !name.endsWith("/");
    }

    /** The name that an entry stands for. */
    public static String baseName(String realName) {
        int slash = realName.startsWith(VERSIONS) ? realName.indexOf('/', VERSIONS.length()) : -1;
        return realName.substring(slash + 1);
    }

    /** An entry's name in the jar. Version 0 is the base. */
    public static String realName(String name, int version) {
        return version == 0 ? name : VERSIONS + version + "/" + name;
    }
}
