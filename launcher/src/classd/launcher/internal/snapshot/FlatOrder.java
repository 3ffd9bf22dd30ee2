package classd.launcher.internal.snapshot;

import classd.launcher.internal.base.MultiRelease;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * Orders a snapshot's jars as one class path, on which every name keeps its winner on every Java.
 * The server's flat_order.c does the same for the jar view, and both are tested against
 * tests/unit/flat_order_cases.json.
 */
public final class FlatOrder {
    /** Stands for the jars of one digest: a JVM gets the same bytes from any of these twins. */
    private static final class Node {
        final Set<Node> required = new HashSet<>(); // Those that win a name that it has too.
        final Set<Node> preferred = new HashSet<>(); // The same for joined files.
    }

    private final Description.Loader loader;
    private final Map<String, Node> nodes = new HashMap<>(); // By digest.
    private final Set<String> fileNames = new HashSet<>();

    /** For each name, the jars that have it, each with the oldest Java that sees it there. */
    private final Map<String, Map<Node, Integer>> holders = new HashMap<>();

    private FlatOrder(Description.Loader loader) {
        this.loader = loader;
    }

    /** Returns null if parent_first packages allow no such order. */
    public static List<Description.Jar> of(Description.Loader loader,
            Map<Description.Jar, File> files) throws IOException {
        FlatOrder order = new FlatOrder(loader);
        List<Description.Jar> usual = order.searchOrder("");
        if (!loader.orderVaries) {
            return usual;
        }
        for (Description.Jar jar : usual) {
            if (order.nodes.putIfAbsent(jar.sha256, new Node()) == null) {
                order.addEntries(order.nodes.get(jar.sha256), files.get(jar));
            }
        }
        order.addDemands();
        return order.sort(usual);
    }

    private List<Description.Jar> searchOrder(String name) {
        List<Description.Jar> order = new ArrayList<>();
        for (Description.Loader each : loader.searchOrder(name)) {
            order.addAll(each.jars);
        }
        return order;
    }

    private void addEntries(Node node, File file) throws IOException {
        try (JarFile jar = new JarFile(file)) {
            boolean multiRelease = MultiRelease.isDeclaredBy(jar);
            for (JarEntry entry : Collections.list(jar.entries())) {
                String name = entry.getName();
                if (entry.isDirectory()) { // A JVM finds "d/" under "d" too.
                    addHolder(name.substring(0, name.length() - 1), node, 0);
                    continue;
                }
                fileNames.add(name);
                addHolder(name, node, 0);
                int oldest = multiRelease ? MultiRelease.oldestToSee(name) : 0;
                if (oldest > 0) {
                    fileNames.add(MultiRelease.baseName(name));
                    addHolder(MultiRelease.baseName(name), node, oldest);
                }
            }
        }
    }

    private void addHolder(String name, Node node, int oldestJava) {
        holders.computeIfAbsent(name, key -> new HashMap<>(2)).merge(node, oldestJava, Math::min);
    }

    private void addDemands() {
        JoinedFiles joined = new JoinedFiles(loader);
        for (String name : fileNames) {
            // Every jar has a manifest, and only the JDK may define a class under java.
            boolean isContested = holders.get(name).size() > 1
                    && !name.equals(JarFile.MANIFEST_NAME)
                    && !(name.startsWith("java/") && name.endsWith(".class"));
            if (isContested) {
                for (int java : new HashSet<>(holders.get(name).values())) {
                    addDemands(name, java, joined.contains(name));
                }
            }
        }
    }

    private void addDemands(String name, int java, boolean isJoined) {
        Node winner = null;
        for (Description.Jar jar : searchOrder(name)) {
            Node node = nodes.get(jar.sha256);
            if (holders.get(name).getOrDefault(node, Integer.MAX_VALUE) > java) {
                continue;
            }
            if (winner == null) {
                winner = node;
            } else if (node != winner) {
                (isJoined ? node.preferred : node.required).add(winner);
            }
        }
    }

    /** A topological sort that keeps to the usual order where it can. */
    private List<Description.Jar> sort(List<Description.Jar> usual) {
        List<Description.Jar> waiting = new ArrayList<>(usual);
        List<Description.Jar> sorted = new ArrayList<>();
        Set<Node> placed = new HashSet<>();
        while (!waiting.isEmpty()) {
            Description.Jar next = nextToPlace(waiting, placed);
            if (next == null) {
                return null;
            }
            waiting.remove(next);
            sorted.add(next);
            placed.add(nodes.get(next.sha256));
        }
        return sorted;
    }

    /** The first jar that waits for none; else the first that only prefers to; else null. */
    private Description.Jar nextToPlace(List<Description.Jar> waiting, Set<Node> placed) {
        Description.Jar secondBest = null;
        for (Description.Jar jar : waiting) {
            Node node = nodes.get(jar.sha256);
            if (!placed.containsAll(node.required)) {
                continue;
            }
            if (placed.contains(node) || placed.containsAll(node.preferred)) {
                return jar;
            }
            secondBest = secondBest != null ? secondBest : jar;
        }
        return secondBest;
    }
}
