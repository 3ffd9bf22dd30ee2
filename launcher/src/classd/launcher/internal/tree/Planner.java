package classd.launcher.internal.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.cache.CachedJar;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.snapshot.Description;
import classd.launcher.internal.snapshot.Description.Role;
import classd.launcher.internal.snapshot.FlatOrder;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Lays out the cached jars of one loader, and decides how java starts from them. */
final class Planner {
    private static final int MAX_CLASS_PATH_BYTES = 100_000; // Linux takes 128 KiB in one argument.

    private final Plan plan;
    private final Description.Loader loader;
    private final TreeWriter writer;
    private final Map<Description.Jar, TreeJar> jars = new LinkedHashMap<>();
    private final Map<Description.Jar, File> files = new HashMap<>();
    private final Map<TreeJar, String> paths = new HashMap<>();
    private TreeJar mainJar; // The first of the loader's own class path, or null.

    private Planner(Plan plan, Description.Loader loader) {
        this.plan = plan;
        this.loader = loader;
        writer = new TreeWriter(plan);
    }

    /**
     * Fills the plan. The snapshot's jars must be intact.
     *
     * @param isFlat whether the system loader must have all of them, as for a command
     */
    static void layOut(Plan plan, CachedSnapshot snapshot, boolean isFlat, String askedMain)
            throws IOException {
        Planner planner = new Planner(plan, snapshot.loader);
        try {
            for (CachedJar jar : snapshot.everyJar) {
                planner.jars.put(jar.description, new TreeJar(jar.description, jar.file));
                planner.files.put(jar.description, jar.file);
            }
            planner.layOut(isFlat, askedMain);
        } finally {
            for (TreeJar jar : planner.jars.values()) {
                jar.close();
            }
        }
    }

    /** The last loader whose jars the system loader has: app, or else the last usual one. */
    static Description.Loader systemLoaderOf(Description.Loader loader) {
        Description.Loader system = loader;
        while (system.parent != null && !system.name.equals("app") && !system.name.equals("ext")) {
            system = system.parent;
        }
        return system;
    }

    private void layOut(boolean isFlat, String askedMain) throws IOException {
        mainJar = loader.jars.isEmpty() ? null : jars.get(loader.jars.get(0));
        new EntryPoint(plan, loader, jars).find(askedMain, mainJar);
        plan.module = loader.module;
        for (Description.Loader each : loader.lineage()) {
            plan.jvmOptions.addAll(each.jvmOptions);
        }
        // The java command shows a splash screen before there is a JVM.
        plan.needsNewJvm = loader.needsNewJvm() || hasStartHeader(TreeWriter.SPLASH);
        // The JDK looks for the classes that these headers name on the system class path.
        boolean mustBeFlat = isFlat || plan.needsNewJvm
                || hasStartHeader(TreeWriter.LAUNCHER_AGENT, TreeWriter.JAVAFX);

        Description.Loader system = mustBeFlat ? loader : systemLoaderOf(loader);
        List<Description.Jar> order;
        while ((order = FlatOrder.of(system, files)) == null) {
            if (mustBeFlat) {
                throw new IOException("no flat class path gives every name the winner that"
                        + " parent_first gives it; remove the duplicate jar"
                        + (isFlat ? ", or run the launcher's jar without --argfile" : ""));
            }
            system = system.parent;
        }
        boolean firstLeadsToAll = putSystemLoader(order, system == loader ? "jars/" : "system/");
        for (Description.Loader each : loader.lineage()) {
            if (each.depth > system.depth) {
                putChild(each);
            }
        }
        chooseStart(firstLeadsToAll && system == loader && !order.isEmpty()
                && jars.get(order.get(0)) == mainJar);
    }

    private boolean hasStartHeader(String... headers) {
        if (mainJar != null && plan.mainClass != null
                && plan.mainClass.equals(EntryPoint.mainClassOf(mainJar))) {
            for (String header : headers) {
                if (mainJar.manifest.get(header) != null) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Returns whether the first jar's Class-Path brings all the others. */
    private boolean putSystemLoader(List<Description.Jar> order, String folder) throws IOException {
        List<TreeJar> placed = treeJars(order);
        for (Role role : new Role[] {Role.AGENT, Role.MODULE}) {
            for (TreeJar jar : jars.values()) {
                if (jar.is(role)) {
                    placed.add(jar);
                }
            }
        }
        Layout layout = put(placed, folder);
        for (TreeJar jar : placed) {
            String path = paths.get(jar);
            if (jar.is(Role.MODULE)) {
                plan.modulePath.add(path);
            } else if (jar.isStranded && jar.isOnBoot) {
                plan.bootClassPath.add(path);
            } else if (jar.is(Role.CLASS_PATH) || jar.isStranded) {
                plan.classPath.add(path);
            } else if (jar.source.via == null) {
                plan.agents.add(
                        jar.source.options != null ? path + "=" + jar.source.options : path);
            }
        }
        plan.bootstrapPath.addAll(pathsOf(treeJars(loader.lineage().get(0).jars)));
        return layout.firstLeadsToAll;
    }

    /** Its folder is its own, so that no Class-Path leads to another loader's jars. */
    private void putChild(Description.Loader child) throws IOException {
        List<TreeJar> placed = treeJars(child.jars);
        put(placed, "child-" + child.depth + "/");
        plan.children.add(
                new Plan.Child(child.name, child.childFirst, child.parentFirst, pathsOf(placed)));
    }

    private Layout put(List<TreeJar> placed, String folder) throws IOException {
        Layout layout = new Layout(placed);
        for (TreeJar jar : placed) {
            String path = folder + jar.place;
            paths.put(jar, path);
            if (!jar.isAlias) {
                writer.putJar(jar, path);
            }
            for (String entry : jar.escapes) {
                plan.escapes.add(path);
                plan.escapes.add(entry);
            }
        }
        return layout;
    }

    private List<TreeJar> treeJars(List<Description.Jar> sources) {
        List<TreeJar> found = new ArrayList<>();
        for (Description.Jar source : sources) {
            found.add(jars.get(source));
        }
        return found;
    }

    private List<String> pathsOf(List<TreeJar> placed) {
        List<String> found = new ArrayList<>();
        for (TreeJar jar : placed) {
            found.add(paths.get(jar));
        }
        return found;
    }

    /** Only java -jar honours a manifest, so it is used wherever there is something to honour. */
    private void chooseStart(boolean mainJarLeadsToAll) throws IOException {
        boolean namesMain = mainJar != null && plan.mainClass != null
                && plan.mainClass.equals(EntryPoint.binaryName(mainJar.manifest.get("Main-Class")));
        boolean hasHeaders = hasStartHeader(TreeWriter.START_HEADERS);
        if (namesMain && mainJarLeadsToAll) {
            plan.mainJar = paths.get(mainJar);
            plan.commandJar = plan.mainJar;
            return;
        }
        if (plan.children.isEmpty() && (hasHeaders || isTooLong())) {
            plan.commandJar = writer.putStub(mainJar, hasHeaders);
        }
        if (hasHeaders) {
            plan.mainJar =
                    namesMain || plan.commandJar == null ? paths.get(mainJar) : plan.commandJar;
        }
    }

    private boolean isTooLong() {
        int bytes = 0;
        for (String path : plan.classPath) {
            bytes += plan.file(path).getPath().getBytes(UTF_8).length + 1;
        }
        return bytes > MAX_CLASS_PATH_BYTES;
    }
}
