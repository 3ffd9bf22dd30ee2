package classd.launcher.internal.start;

import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.tree.Plan;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarFile;

/** Makes the running JVM what java would have made of a plan, up to the call of main. */
public final class Launch {
    private static final int NATIVE_ACCESS_SINCE = 22;

    private Launch() {}

    /** Tells the application where it came from, unless the user has. */
    public static void identify(String namespace, String snapshot) {
        System.getProperties().putIfAbsent("classd.namespace", namespace);
        System.getProperties().putIfAbsent("classd.snapshot", snapshot);
    }

    static MainMethod here(Plan plan, String[] arguments, SystemLoader system, Internals internals)
            throws IOException {
        boolean byJar = plan.mainJar != null && plan.mainJar.equals(plan.commandJar);
        List<File> jars = new ArrayList<>();
        List<String> paths = new ArrayList<>();
        for (String path : byJar ? Collections.singletonList(plan.mainJar) : plan.classPath) {
            jars.add(plan.file(path));
            paths.add(plan.file(path).getPath());
        }
        File mainJar = plan.mainJar != null ? plan.file(plan.mainJar) : null;
        StringBuilder command = new StringBuilder(byJar ? mainJar.getPath() : plan.mainClass);
        for (String argument : arguments) {
            command.append(' ').append(argument);
        }
        System.setProperty("java.class.path", String.join(File.pathSeparator, paths));
        System.setProperty("sun.java.command", command.toString());
        try {
            system.replaceLauncher(jars);
            if (plan.children.isEmpty()) {
                return new MainMethod(system.loadMain(mainJar, plan.mainClass), true, internals);
            }
            ClassLoader loader = ChildLoader.chain(plan);
            Thread.currentThread().setContextClassLoader(loader);
            if (mainJar != null) {
                try (JarFile jar = new JarFile(mainJar, false)) {
                    grantAccess(jar.getManifest().getMainAttributes(), internals);
                }
            }
            return MainMethod.in(loader, plan.mainClass, internals);
        } catch (ReflectiveOperationException e) {
            throw new IOException("cannot start " + plan.mainClass + ": "
                    + (e.getCause() != null ? e.getCause() : e), e);
        }
    }

    /** Honours the headers of a main jar that is not on the system class path. */
    public static void grantAccess(Attributes headers, Internals internals) throws IOException {
        try {
            for (String name : new String[] {"Add-Exports", "Add-Opens"}) {
                if (MultiRelease.JAVA > 8 && headers.getValue(name) != null) {
                    Method add = internals.method(Class.forName("sun.launcher.LauncherHelper"),
                            "addExportsOrOpens", String.class, boolean.class);
                    add.invoke(null, headers.getValue(name), name.equals("Add-Opens"));
                }
            }
            String nativeAccess = headers.getValue("Enable-Native-Access");
            if (MultiRelease.JAVA >= NATIVE_ACCESS_SINCE && nativeAccess != null) {
                if (!nativeAccess.equals("ALL-UNNAMED")) {
                    throw new IOException("Enable-Native-Access in a manifest must be ALL-UNNAMED");
                }
                internals.method(Class.forName("jdk.internal.module.Modules"),
                        "addEnableNativeAccessToAllUnnamed").invoke(null);
            }
        } catch (ReflectiveOperationException e) {
            throw new IOException("this JVM cannot give the access that the manifest asks for ("
                    + e.getMessage() + "); use classd run", e);
        }
    }
}
