package classd.launcher.internal.tree;

import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.snapshot.Description;
import classd.launcher.internal.snapshot.Description.Role;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Which class starts a loader, and how new a Java it takes to get that far. */
public final class EntryPoint {
    private static final String BOOT_LAUNCHER_PACKAGE = "org.springframework.boot.loader.";
    private static final String[] JDK_PACKAGES = {"java.", "javax.", "jdk.", "sun.", "com.sun."};
    private static final int MAJOR_VERSION_OF_JAVA_0 = 44;
    private static final int FIRST_JAVA_WITH_MODULES = 9;

    private final Plan plan;
    private final Description.Loader loader;
    private final Map<Description.Jar, TreeJar> jars;

    EntryPoint(Plan plan, Description.Loader loader, Map<Description.Jar, TreeJar> jars) {
        this.plan = plan;
        this.loader = loader;
        this.jars = jars;
    }

    /** As java reads it: without blanks around it, and with dots for slashes. Null for none. */
    public static String binaryName(String written) {
        return written == null || written.trim().isEmpty()
                ? null : written.trim().replace('/', '.');
    }

    public static String entryName(String className) {
        return className.replace('.', '/') + ".class";
    }

    /**
     * Whether Start-Class may count in place of this Main-Class, which may be null. It does if the
     * jar lacks that class, as when Spring Boot's launcher was dropped at the import.
     */
    public static boolean mayYieldToStartClass(String mainClass) {
        return mainClass == null || mainClass.startsWith(BOOT_LAUNCHER_PACKAGE);
    }

    public static IOException noMainClass(Description.Loader loader) {
        return new IOException("loader " + loader.name
                + " has no main class in its settings or its first manifest; use --main");
    }

    /** The class that a jar's manifest starts, or null. */
    static String mainClassOf(TreeJar jar) {
        String main = binaryName(jar.manifest.get("Main-Class"));
        String start = binaryName(jar.manifest.get("Start-Class"));
        boolean yields = start != null && mayYieldToStartClass(main)
                && (main == null || jar.zip.getEntry(entryName(main)) == null);
        return yields ? start : main;
    }

    /** Sets the plan's main class, and the Java that it needs. Both arguments may be null. */
    void find(String askedMain, TreeJar mainJar) throws IOException {
        needModulesAndAgents();
        if (loader.module != null && askedMain == null) {
            int slash = loader.module.indexOf('/');
            needClass(slash >= 0 ? loader.module.substring(slash + 1) : null);
            return;
        }
        String named = askedMain != null ? askedMain : loader.main;
        String name = named != null || mainJar == null ? binaryName(named) : mainClassOf(mainJar);
        if (name == null) {
            throw noMainClass(loader);
        } else if (name.startsWith("-") || name.startsWith("@")) {
            throw new IOException("the main class " + name + " would pass for an option");
        } else if (!needClass(name) && !mayBeTheJdks(name)) {
            throw new IOException("the snapshot has no main class " + name
                    + "; name another with --main, or ask classd explain");
        }
        plan.mainClass = name;
    }

    private static boolean mayBeTheJdks(String name) {
        for (String prefix : JDK_PACKAGES) {
            if (name.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }

    /** A JVM reads every module's descriptor and each agent's class before the main class. */
    private void needModulesAndAgents() {
        for (TreeJar jar : jars.values()) {
            if (jar.is(Role.AGENT) && jar.source.via == null) {
                needClass(binaryName(jar.manifest.get("Premain-Class")));
            } else if (jar.is(Role.MODULE)) {
                needJava(FIRST_JAVA_WITH_MODULES, "a module path");
                needJavaFor(jar, "module-info.class", jar.source.name);
            }
        }
    }

    /** Returns whether some Java finds the class, which may be null. */
    private boolean needClass(String name) {
        if (name == null) {
            return false;
        }
        String entry = entryName(name);
        List<TreeJar> order = new ArrayList<>();
        for (Description.Loader each : loader.searchOrder(entry)) {
            for (Description.Jar jar : each.everyJar) {
                order.add(jars.get(jar));
            }
        }
        for (TreeJar jar : order) {
            if (jar.zip.getEntry(entry) != null) {
                needJavaFor(jar, entry, name);
                return true;
            }
        }
        for (TreeJar jar : order) {
            if (Boolean.parseBoolean(jar.manifest.get("Multi-Release"))) {
                for (String versioned : jar.names()) {
                    if (MultiRelease.baseName(versioned).equals(entry)) {
                        return true;
                    }
                }
            }
        }
        return false;
    }

    private void needJavaFor(TreeJar jar, String entry, String cause) {
        try {
            byte[] bytes = jar.read(entry);
            if (bytes != null && bytes.length >= 8 && bytes[0] == (byte) 0xca
                    && bytes[1] == (byte) 0xfe) {
                int major = (bytes[6] & 0xff) << 8 | bytes[7] & 0xff;
                needJava(major - MAJOR_VERSION_OF_JAVA_0, cause);
            }
        } catch (IOException e) {
            // A class that cannot be read is left for java to complain of.
        }
    }

    private void needJava(int java, String cause) {
        if (java > plan.java) {
            plan.java = java;
            plan.javaCause = cause;
        }
    }
}
