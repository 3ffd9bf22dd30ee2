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

/** Orders a snapshot's sources as one class path, on which every name keeps its winner. */
public final class FlatOrder {
    private FlatOrder() {}

    /** @throws IOException if parent_first packages allow no such order */
    public static List<Description.Jar> of(Description.Loader loader,
            Map<Description.Jar, File> files) throws IOException {
        List<Description.Jar> usual = searchOrder(loader, "");
        for (Description.Loader each : loader.lineage()) {
            if (!each.parentFirst.isEmpty()) {
                return sort(usual, predecessors(loader, files));
            }
        }
        return usual;
    }

    private static List<Description.Jar> searchOrder(Description.Loader loader, String name) {
        List<Description.Jar> order = new ArrayList<>();
        for (Description.Loader each : loader.searchOrder(name)) {
            order.addAll(each.jars);
        }
        return order;
    }

    /** For each source, those that win a name that it has too. */
    private static Map<Description.Jar, Set<Description.Jar>> predecessors(
            Description.Loader loader, Map<Description.Jar, File> files) throws IOException {
        Map<String, List<Description.Jar>> holders = new HashMap<>();
        Map<Description.Jar, Set<Description.Jar>> predecessors = new HashMap<>();
        for (Description.Jar source : files.keySet()) {
            predecessors.put(source, new HashSet<>());
            try (JarFile file = new JarFile(files.get(source))) {
                for (JarEntry entry : Collections.list(file.entries())) {
                    String name = MultiRelease.baseName(entry.getName());
                    if (!entry.isDirectory() && hasOneWinner(name)) {
                        holders.computeIfAbsent(name, key -> new ArrayList<>()).add(source);
                    }
                }
            }
        }
        holders.forEach((name, sources) -> {
            if (sources.size() > 1) {
                List<Description.Jar> order = searchOrder(loader, name);
                order.retainAll(sources);
                for (Description.Jar loser : order.subList(1, order.size())) {
                    predecessors.get(loser).add(order.get(0));
                }
            }
        });
        return predecessors;
    }

    /** Programs read every copy of the others. */
    private static boolean hasOneWinner(String name) {
        return !name.equals(JarFile.MANIFEST_NAME) && !name.startsWith("META-INF/services/")
                && !name.equals("META-INF/spring.handlers")
                && !name.equals("META-INF/spring.schemas");
    }

    /** A topological sort that keeps to the usual order where it can. */
    private static List<Description.Jar> sort(List<Description.Jar> usual,
            Map<Description.Jar, Set<Description.Jar>> predecessors) throws IOException {
        List<Description.Jar> waiting = new ArrayList<>(usual);
        List<Description.Jar> sorted = new ArrayList<>();
        while (!waiting.isEmpty()) {
            Description.Jar next = waiting.stream()
                    .filter(source -> sorted.containsAll(predecessors.get(source)))
                    .findFirst()
                    .orElseThrow(() -> new IOException("no flat class path gives every name the"
                            + " winner that parent_first gives it; run without --argfile"));
            waiting.remove(next);
            sorted.add(next);
        }
        return sorted;
    }
}
