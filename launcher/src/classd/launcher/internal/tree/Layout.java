package classd.launcher.internal.tree;

import classd.launcher.internal.snapshot.Description.Role;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/**
 * Where each jar of one class loader lies, so that it finds its neighbours where its Class-Path
 * says they are, and so that a JVM which follows those entries arrives at the snapshot's order and
 * nowhere else. This half follows each Class-Path over the places, as a JVM will.
 */
final class Layout {
    /** A jar whose entries are being followed. */
    private static final class Visit {
        final TreeJar jar;
        final Iterator<String> entries;
        final List<String> kept = new ArrayList<>();
        boolean hasDropped;

        Visit(TreeJar jar) {
            this.jar = jar;
            entries = jar.manifest.entries(TreeJar.CLASS_PATH).iterator();
        }
    }

    boolean firstLeadsToAll; // The first jar's Class-Path brings the whole class path.

    private final List<TreeJar> jars;
    private final Places places;
    private final Set<TreeJar> isolated = new HashSet<>();
    private final Set<TreeJar> open = new HashSet<>();
    private final Deque<Visit> stack = new ArrayDeque<>();
    private int expected; // The jar that the snapshot's order has next.
    private TreeJar unruly; // A signed jar that would upset the order from where it lies.

    /** @param jars the class path in order, then agents, then the module path */
    Layout(List<TreeJar> jars) {
        this.jars = jars;
        places = new Places(jars);
        while (!walkAll()) {
            places.isolate(unruly);
            isolated.add(unruly);
        }
        for (TreeJar jar : jars) {
            jar.isStranded |= jar.isOnBoot;
        }
        for (TreeJar jar : jars) {
            if (!jar.is(Role.MODULE) && !jar.isAlias) {
                followBootClassPath(jar);
            }
        }
        places.finish();
    }

    /** Returns false if a jar must move before the layout holds. */
    private boolean walkAll() {
        open.clear();
        expected = 0;
        unruly = null;
        firstLeadsToAll = true;
        for (findExpected(); expected < jars.size(); ) {
            TreeJar jar = jars.get(expected);
            boolean isStranded = jar.is(Role.AGENT) && jar.source.via != null;
            if (expected > 0 && (jar.is(Role.CLASS_PATH) || isStranded)) {
                firstLeadsToAll = false;
            }
            walkFrom(jar);
            jar.isStranded = isStranded;
        }
        return unruly == null;
    }

    private void findExpected() {
        for (; expected < jars.size(); expected++) {
            TreeJar jar = jars.get(expected);
            if (!open.contains(jar) && !jar.is(Role.MODULE) && !jar.isAlias && !jar.isOnBoot) {
                return;
            }
        }
    }

    private void walkFrom(TreeJar first) {
        open(first);
        while (!stack.isEmpty()) {
            Visit visit = stack.peek();
            if (visit.entries.hasNext()) {
                follow(visit, visit.entries.next());
            } else if (stack.pop().hasDropped) {
                visit.jar.amend(TreeJar.CLASS_PATH, visit.kept);
            }
        }
    }

    private void open(TreeJar jar) {
        jar.escapes.clear();
        jar.amended = null;
        jar.isStranded = false;
        stack.push(new Visit(jar));
        open.add(jar);
        findExpected();
    }

    private void follow(Visit visit, String entry) {
        Places.Target target = places.locate(visit.jar, entry);
        TreeJar jar = target != null ? places.jarAt(target.place) : null;
        boolean isInTurn =
                open.contains(jar) || expected < jars.size() && jar == jars.get(expected);
        if (jar == null ? target != null : target.isCanonical && isInTurn) {
            visit.kept.add(entry);
            if (jar != null && !open.contains(jar)) {
                open(jar);
            }
        } else if (visit.hasDropped || !visit.jar.isSigned()) {
            visit.hasDropped = true;
        } else if (target == null) {
            visit.jar.escapes.add(entry);
        } else if (!isolated.contains(visit.jar)) {
            unruly = visit.jar;
        }
    }

    /** A JVM reads this header of any jar that becomes an agent, and follows it for one step. */
    private void followBootClassPath(TreeJar lister) {
        List<String> entries = lister.manifest.entries(TreeJar.BOOT_CLASS_PATH);
        List<String> kept = new ArrayList<>();
        for (String entry : entries) {
            Places.Target target = places.locate(lister, entry);
            TreeJar jar = target != null ? places.jarAt(target.place) : null;
            if (jar != null && jar.isOnBoot) {
                jar.isStranded = false;
            }
            if (target != null) {
                kept.add(entry);
            } else if (lister.isSigned()) {
                kept.add(entry);
                lister.escapes.add(entry);
            }
        }
        if (kept.size() < entries.size()) {
            lister.amend(TreeJar.BOOT_CLASS_PATH, kept);
        }
    }
}
