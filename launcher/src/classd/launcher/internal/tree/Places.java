package classd.launcher.internal.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.Percent;
import classd.launcher.internal.snapshot.Description.Role;
import java.io.File;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The first half of a layout: a place for every jar. Until {@link #finish}, every place begins with
 * as many folders as a Class-Path may climb.
 */
final class Places {
    private static final String PAD = "_/";
    private static final String PADS = "_/_/_/_/_/_/_/_/";
    private static final int MAX_PLACE_BYTES = 1024;
    private static final int MAX_NAME_BYTES = 255;
    private static final boolean FOLDS_CASE = !System.getProperty("os.name").equals("Linux");
    private static final String SPECIAL = File.separatorChar == '\\' ? "/:;\\<>\"|?*" : "/:";

    /** Where an entry of a manifest leads. */
    static final class Target {
        String place;
        boolean isCanonical = true; // A JVM tells jars apart by their URLs, and so by spelling.
    }

    /** That a jar belongs where an entry of another's manifest points. */
    private static final class Claim {
        final TreeJar lister;
        final String entry;

        Claim(TreeJar lister, String entry) {
            this.lister = lister;
            this.entry = entry;
        }
    }

    private final List<TreeJar> jars;
    private final Map<String, TreeJar> taken = new HashMap<>(); // A folder's path gives null.
    private final Map<String, List<TreeJar>> byName = new HashMap<>();
    private final Map<TreeJar, Claim> claims = new HashMap<>();
    private int sparePads = PADS.length() / PAD.length(); // No entry has climbed out of so many.

    Places(List<TreeJar> jars) {
        this.jars = jars;
        // No entry may put a file where the usual folders, or the way to them, have to be.
        takeFolders(PADS);
        for (TreeJar jar : jars) {
            if (!jar.is(Role.MODULE)) {
                byName.putIfAbsent(jar.source.name, new ArrayList<TreeJar>());
                byName.get(jar.source.name).add(jar);
            }
        }
        for (boolean byVia : new boolean[] {true, false}) {
            for (TreeJar jar : jars) {
                if (jar.is(Role.AGENT)) {
                    claimAll(jar, TreeJar.BOOT_CLASS_PATH, byVia);
                }
                if (!jar.is(Role.MODULE)) {
                    claimAll(jar, TreeJar.CLASS_PATH, byVia);
                }
            }
        }
        for (TreeJar jar : jars) {
            Deque<TreeJar> waiting = new ArrayDeque<>();
            for (TreeJar next = jar; next != null && next.place == null; next = listerOf(next)) {
                waiting.push(next);
            }
            while (!waiting.isEmpty()) {
                place(waiting.pop());
            }
        }
    }

    static String lastSegment(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    /** What an entry of this jar's manifest stands for, or null if that is not in the tree. */
    Target locate(TreeJar lister, String entry) {
        if (entry.startsWith("/") || entry.contains("//") || hasAny(entry, ":?#\\")) {
            return null;
        }
        Target target = new Target();
        StringBuilder path = new StringBuilder(lister.place);
        path.setLength(lister.place.lastIndexOf('/') + 1);
        int pads = sparePads;
        String[] segments = entry.split("/", -1);
        for (int i = 0; i < segments.length; i++) {
            String name = Percent.decode(segments[i]);
            if (segments[i].equals("..")) {
                if (path.length() == 0) {
                    return null;
                }
                path.setLength(path.lastIndexOf("/", path.length() - 2) + 1);
                pads = Math.min(pads, path.length() / PAD.length());
            } else if (!segments[i].isEmpty() && !segments[i].equals(".")) {
                if (!isName(name, segments[i])) {
                    return null;
                }
                target.isCanonical &= Percent.encodePath(name).equals(segments[i]);
                path.append(name).append(i + 1 < segments.length ? "/" : "");
            }
        }
        sparePads = pads;
        target.place = path.toString();
        return target;
    }

    /** Older JVMs fail on a malformed escape, which decodes to itself here. */
    private static boolean isName(String name, String spelling) {
        boolean hasBadEscape = Percent.decode(spelling.replace("%25", "")).indexOf('%') >= 0;
        return !hasBadEscape && !name.equals(".") && !name.equals("..")
                && !hasAny(name, "/\0\ufffd" + File.separator);
    }

    private static boolean hasAny(String text, String characters) {
        for (int i = 0; i < characters.length(); i++) {
            if (text.indexOf(characters.charAt(i)) >= 0) {
                return true;
            }
        }
        return false;
    }

    private static String key(String place) {
        return FOLDS_CASE ? place.toLowerCase(Locale.ROOT) : place;
    }

    /** Null if no jar lies there. */
    TreeJar jarAt(String place) {
        return taken.get(key(place));
    }

    private List<TreeJar> named(String name) {
        return byName.getOrDefault(name, Collections.<TreeJar>emptyList());
    }

    private TreeJar listerOf(TreeJar jar) {
        return claims.containsKey(jar) ? claims.get(jar).lister : null;
    }

    /** With byVia, only a jar that this one brought at the import; otherwise any of that name. */
    private void claimAll(TreeJar lister, String header, boolean byVia) {
        for (String entry : lister.manifest.entries(header)) {
            for (TreeJar jar : named(Percent.decode(lastSegment(entry)))) {
                if (!claims.containsKey(jar) && !wouldCloseCycle(jar, lister)
                        && (!byVia || lister.source.name.equals(jar.source.via))) {
                    claims.put(jar, new Claim(lister, entry));
                    jar.isOnBoot =
                            byVia && header.equals(TreeJar.BOOT_CLASS_PATH) && jar.is(Role.AGENT);
                    break;
                } else if (!byVia) {
                    break; // A name that several jars have says too little by itself.
                }
            }
        }
    }

    private boolean wouldCloseCycle(TreeJar jar, TreeJar lister) {
        TreeJar next = lister;
        while (next != null && next != jar) {
            next = listerOf(next);
        }
        return next == jar;
    }

    /** The jar that claims it has its place already. */
    private void place(TreeJar jar) {
        TreeJar twin = twinOnClassPath(jar);
        if (twin != null) {
            jar.place = twin.place;
            jar.isAlias = true;
            return;
        }
        String name = fileName(jar);
        Claim claim = claims.get(jar);
        Target claimed = claim != null && name.equals(jar.source.name)
                ? locate(claim.lister, claim.entry) : null;
        String folder = jar.is(Role.MODULE) ? "modules" : "lib";
        if (!(claimed != null && take(jar, claimed.place))
                && !take(jar, PADS + folder + "/" + name)) {
            takeNumbered(jar, folder, "");
        }
    }

    private TreeJar twinOnClassPath(TreeJar jar) {
        if (jar.is(Role.AGENT) && !jar.isOnBoot) {
            for (TreeJar other : named(jar.source.name)) {
                if (other == jar) {
                    break;
                } else if (other.source.sha256.equals(jar.source.sha256) && other.place != null
                        && other.place.indexOf('=') < 0) {
                    return other;
                }
            }
        }
        return null;
    }

    /** Its own name, but for what would mean something else to java or to the file system. */
    private static String fileName(TreeJar jar) {
        String suffix = jar.is(Role.MODULE) && !jar.source.name.endsWith(".jar") ? ".jar" : "";
        String name = jar.source.name + suffix;
        String safe = safe(name, jar.is(Role.AGENT) ? "=" : "");
        boolean isOdd = name.isEmpty() || name.equals("*") || name.equals(".") || name.equals("..");
        return isOdd ? "_" : name.getBytes(UTF_8).length > MAX_NAME_BYTES ? "_.jar" : safe;
    }

    private static String safe(String name, String moreSpecial) {
        char[] chars = name.toCharArray();
        for (int i = 0; i < chars.length; i++) {
            if ((SPECIAL + moreSpecial).indexOf(chars[i]) >= 0 || chars[i] == 0
                    || chars[i] > '~' && !Plan.SPELLS_EVERY_NAME) {
                chars[i] = '_';
            }
        }
        return new String(chars);
    }

    private boolean isFree(String place) {
        if (place.getBytes(UTF_8).length > MAX_PLACE_BYTES || taken.containsKey(key(place))) {
            return false;
        }
        for (int start = 0, slash; (slash = place.indexOf('/', start)) >= 0; start = slash + 1) {
            String folder = place.substring(start, slash);
            if (folder.getBytes(UTF_8).length > MAX_NAME_BYTES || !safe(folder, "=").equals(folder)
                    || jarAt(place.substring(0, slash)) != null) {
                return false;
            }
        }
        return true;
    }

    private boolean take(TreeJar jar, String place) {
        if (!isFree(place)) {
            return false;
        }
        takeFolders(place);
        taken.put(key(place), jar);
        jar.place = place;
        return true;
    }

    private void takeFolders(String place) {
        for (int slash = 0; (slash = place.indexOf('/', slash + 1)) >= 0; ) {
            taken.put(key(place.substring(0, slash)), null);
        }
    }

    private void takeNumbered(TreeJar jar, String folder, String below) {
        int number = jars.indexOf(jar) + 1;
        while (!take(jar, PADS + folder + "-" + number + "/" + below + fileName(jar))) {
            number++;
        }
    }

    /** Moves a jar to where its entries lead to no other. */
    void isolate(TreeJar jar) {
        String old = jar.place;
        taken.remove(key(old));
        takeNumbered(jar, "apart", PADS);
        for (TreeJar other : jars) {
            if (other.isAlias && other.place.equals(old)) {
                other.place = jar.place;
            }
        }
    }

    void finish() {
        for (TreeJar jar : jars) {
            jar.place = jar.place.substring(sparePads * PAD.length());
        }
    }
}
