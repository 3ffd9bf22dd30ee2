package classd.launcher.internal.start;

import classd.launcher.internal.base.MultiRelease;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.embed.SnapshotLoader;
import classd.launcher.internal.embed.Source;
import classd.launcher.internal.snapshot.Description;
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
final class FlatOrder {
    private FlatOrder() {}

    /** @throws IOException if parent_first packages allow no such order */
    static List<Source> of(CachedSnapshot snapshot) throws IOException {
        List<Source> usual = searchOrder(snapshot, "");
        for (Description.Loader spec : snapshot.spec.lineage()) {
            if (!spec.parentFirst.isEmpty()) {
                return sort(usual, predecessors(snapshot));
            }
        }
        return usual;
    }

    private static List<Source> searchOrder(CachedSnapshot snapshot, String name) {
        List<Source> order = new ArrayList<>();
        for (SnapshotLoader loader : snapshot.loader().searchOrder(name)) {
            order.addAll(loader.sources);
        }
        return order;
    }

    /** For each source, those that win a name that it has too. */
    private static Map<Source, Set<Source>> predecessors(CachedSnapshot snapshot) {
        Map<String, List<Source>> holders = new HashMap<>();
        Map<Source, Set<Source>> predecessors = new HashMap<>();
        for (Source source : snapshot.sources) {
            predecessors.put(source, new HashSet<>());
            for (JarEntry entry : Collections.list(source.wholeJar().file.entries())) {
                String name = MultiRelease.baseName(entry.getName());
                if (!entry.isDirectory() && hasOneWinner(name)) {
                    holders.computeIfAbsent(name, key -> new ArrayList<>()).add(source);
                }
            }
        }
        holders.forEach((name, sources) -> {
            if (sources.size() > 1) {
                List<Source> order = searchOrder(snapshot, name);
                order.retainAll(sources);
                for (Source loser : order.subList(1, order.size())) {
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
    private static List<Source> sort(List<Source> usual, Map<Source, Set<Source>> predecessors)
            throws IOException {
        List<Source> waiting = new ArrayList<>(usual);
        List<Source> sorted = new ArrayList<>();
        while (!waiting.isEmpty()) {
            Source next = waiting.stream()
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
