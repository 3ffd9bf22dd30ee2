package classd.launcher.internal.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.Json;
import classd.launcher.internal.base.Sha256;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A snapshot's description: its loaders, and the digests of all that they hold. */
public final class Description {
    public static final int MAX_BYTES = 16 << 20;
    private static final long FORMAT = 1;

    /** One jar. The name is the publisher's, and not to be trusted as a path. */
    public static final class Jar {
        public final String name;
        public final String sha256;
        public final long size;

        private Jar(Map<?, ?> json) throws IOException {
            name = required(json, "name", String.class);
            sha256 = digest(json, "sha256");
            size = required(json, "size", Long.class);
            if (size < 0) {
                throw malformed("size");
            }
        }
    }

    /** One loader. */
    public static final class Loader {
        public final String name;
        final Loader parent; // Null for bootstrap.
        final boolean childFirst;
        public final List<String> parentFirst = new ArrayList<>(); // Like "org/slf4j/".
        public final String main; // Or null.
        public final String startupIndex; // The digest of its start-up pack's index, or null.
        public final List<Jar> jars = new ArrayList<>();

        private Loader(Map<?, ?> json, Map<String, Loader> earlier) throws IOException {
            name = required(json, "name", String.class);
            String parentName = optional(json, "parent", String.class);
            parent = earlier.get(parentName);
            if (parentName != null && parent == null) {
                throw malformed("parent");
            }
            String delegation = required(json, "delegation", String.class);
            childFirst = delegation.equals("child-first");
            if (!childFirst && !delegation.equals("parent-first")) {
                throw malformed("delegation");
            }
            for (String name : items(json, "parent_first", String.class)) {
                parentFirst.add(name.replace('.', '/') + '/');
            }
            main = optional(json, "main", String.class);
            Map<?, ?> startup = optional(json, "startup", Map.class);
            startupIndex = startup == null ? null : digest(startup, "index");
            for (Map<?, ?> source : items(json, "sources", Map.class)) {
                if (!Boolean.TRUE.equals(source.get("jdk"))) {
                    jars.add(new Jar(source));
                }
            }
        }

        /** Whether this loader searches itself for the entry before it asks its parent. */
        public boolean prefersOwn(String entryName) {
            for (String prefix : parentFirst) {
                if (entryName.startsWith(prefix)) {
                    return false;
                }
            }
            return childFirst;
        }

        /** The ancestors, bootstrap first, and then this loader. */
        public List<Loader> lineage() {
            List<Loader> loaders = new ArrayList<>();
            for (Loader spec = this; spec != null; spec = spec.parent) {
                loaders.add(spec);
            }
            Collections.reverse(loaders);
            return loaders;
        }
    }

    public final String id;
    public final byte[] bytes;
    private final Map<String, Loader> loaders = new HashMap<>();

    /** The caller has checked the bytes against the id. */
    public Description(String id, byte[] bytes) throws IOException {
        this.id = id;
        this.bytes = bytes;
        Object document = Json.parse(new String(bytes, UTF_8));
        Map<?, ?> json = document instanceof Map ? (Map<?, ?>) document : Collections.emptyMap();
        long format = required(json, "format", Long.class);
        if (format != FORMAT) {
            throw new IOException("the snapshot has format " + format + " and this launcher reads "
                    + FORMAT + "; download a newer one from the server's /launcher.jar");
        }
        for (Map<?, ?> loader : items(json, "loaders", Map.class)) {
            Loader spec = new Loader(loader, loaders);
            loaders.put(spec.name, spec);
        }
    }

    public Loader loader(String name) throws IOException {
        Loader spec = loaders.get(name);
        if (spec == null) {
            List<String> names = new ArrayList<>(loaders.keySet());
            Collections.sort(names);
            throw new IOException("the snapshot has no loader \"" + name + "\", only " + names);
        }
        return spec;
    }

    private static <T> T optional(Map<?, ?> json, String key, Class<T> type) throws IOException {
        Object value = json.get(key);
        if (value != null && !type.isInstance(value)) {
            throw malformed(key);
        }
        return type.cast(value);
    }

    private static <T> T required(Map<?, ?> json, String key, Class<T> type) throws IOException {
        T value = optional(json, key, type);
        if (value == null) {
            throw malformed(key);
        }
        return value;
    }

    /** An absent list is empty. */
    private static <T> List<T> items(Map<?, ?> json, String key, Class<T> type) throws IOException {
        List<T> items = new ArrayList<>();
        List<?> list = optional(json, key, List.class);
        for (Object item : list != null ? list : Collections.emptyList()) {
            if (!type.isInstance(item)) {
                throw malformed(key);
            }
            items.add(type.cast(item));
        }
        return items;
    }

    private static String digest(Map<?, ?> json, String key) throws IOException {
        String digest = required(json, key, String.class);
        if (!Sha256.isDigest(digest)) {
            throw malformed(key);
        }
        return digest;
    }

    private static IOException malformed(String key) {
        return new IOException("the snapshot's description has a missing or wrong \"" + key + "\"");
    }
}
