package classd.launcher.internal.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.Property;
import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Json;
import classd.launcher.internal.base.Sha256;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.jar.JarFile;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Holds FlatOrder to the table that the server is held to, and the table to this JVM.
 *
 * <p>Usage: {@code FlatOrderCases TABLE FOLDER}. A case has a chain of loaders, and the "order" of
 * the last one's jars, or "none". A jar is its name and its entries; an entry is "name=content", or
 * "name" to have the jar's name as content. "changed" lists the names that get another winner.
 */
final class FlatOrderCases {
    private final Path folder;
    private final Set<String> names = new TreeSet<>();
    private final Description.Loader loader;

    private FlatOrderCases(List<?> loaders, Path folder) throws IOException {
        this.folder = folder;
        StringJoiner text = new StringJoiner(",", "{\"format\":1,\"loaders\":[", "]}");
        Object parent = null;
        for (Object each : loaders) {
            Map<Object, Object> json = new HashMap<>((Map<?, ?>) each);
            if (parent == null && !json.get("name").equals("bootstrap")) {
                text.add("{\"name\":\"bootstrap\",\"delegation\":\"parent-first\"}");
                parent = "bootstrap";
            }
            List<Object> sources = new ArrayList<>();
            for (Object jar : (List<?>) json.remove("jars")) {
                sources.add(writeJar((List<?>) jar));
            }
            json.put("sources", sources);
            json.put("parent", parent);
            json.putIfAbsent("delegation", "parent-first");
            text.add(toJson(json));
            parent = json.get("name");
        }
        loader = new Description("", text.toString().getBytes(UTF_8)).loader((String) parent);
    }

    public static void main(String[] args) throws IOException {
        String table = new String(Files.readAllBytes(Paths.get(args[0])), UTF_8);
        List<?> cases = (List<?>) Json.parse(table);
        Property.expect(false, cases.isEmpty());
        Path folder = Files.createDirectories(Paths.get(args[1]));
        for (Object each : cases) {
            Map<?, ?> json = (Map<?, ?>) each;
            System.out.println(json.get("case"));
            Object changed = json.containsKey("changed") ? json.get("changed") : new ArrayList<>();
            new FlatOrderCases((List<?>) json.get("loaders"), folder)
                    .check(json.get("order"), changed);
        }
    }

    private void check(Object expectedOrder, Object expectedChanges) throws IOException {
        Map<Description.Jar, File> files = new HashMap<>();
        loader.lineage().forEach(each -> each.jars.forEach(jar -> files.put(jar, file(jar))));
        List<Description.Jar> order = FlatOrder.of(loader, files);
        if (order == null) {
            Property.expect(expectedOrder, "none");
            return;
        }
        Property.expect(expectedOrder,
                order.stream().map(jar -> jar.name).collect(Collectors.joining(" ")));

        List<String> changes = new ArrayList<>();
        for (String name : names) {
            List<String> inHierarchy = new ArrayList<>();
            for (Description.Loader each : loader.searchOrder(name)) {
                inHierarchy.addAll(copies(each.jars, name));
            }
            List<String> onClassPath = copies(order, name);
            Property.expect(new TreeSet<>(inHierarchy), new TreeSet<>(onClassPath));
            if (!inHierarchy.get(0).equals(onClassPath.get(0))) {
                changes.add(name);
            }
        }
        Property.expect(expectedChanges, changes);
    }

    /** The contents that the JDK's own loader finds under the name, in its order. */
    private List<String> copies(List<Description.Jar> jars, String name) throws IOException {
        URL[] urls = new URL[jars.size()];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = file(jars.get(i)).toURI().toURL();
        }
        List<String> contents = new ArrayList<>();
        try (URLClassLoader stock = new URLClassLoader(urls, null)) {
            for (URL url : Collections.list(stock.findResources(name))) {
                try (InputStream in = url.openStream()) {
                    contents.add(new String(Io.readAll(in, 1000), UTF_8));
                }
            }
        }
        return contents;
    }

    private File file(Description.Jar jar) {
        return folder.resolve(jar.sha256).toFile();
    }

    /** Returns the jar as a source in a description. */
    private Map<String, Object> writeJar(List<?> words) throws IOException {
        String name = (String) words.get(0);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Object word : words.subList(1, words.size())) {
                String[] parts = ((String) word).split("=", 2);
                ZipEntry entry = new ZipEntry(parts[0]);
                entry.setTime(0); // Twins must have the same digest.
                zip.putNextEntry(entry);
                zip.write((parts.length > 1 ? parts[1] : name).getBytes(UTF_8));
                if (!parts[0].equals(JarFile.MANIFEST_NAME)) {
                    names.add(parts[0]);
                }
            }
        }
        String digest = Sha256.of(bytes.toByteArray());
        Files.write(folder.resolve(digest), bytes.toByteArray());
        Map<String, Object> source = new HashMap<>();
        source.put("name", name);
        source.put("sha256", digest);
        source.put("size", bytes.size());
        return source;
    }

    private static String toJson(Object value) {
        if (value instanceof Map) {
            return ((Map<?, ?>) value).entrySet().stream()
                    .map(member -> toJson(member.getKey()) + ":" + toJson(member.getValue()))
                    .collect(Collectors.joining(",", "{", "}"));
        }
        if (value instanceof List) {
            return ((List<?>) value).stream().map(FlatOrderCases::toJson)
                    .collect(Collectors.joining(",", "[", "]"));
        }
        return value instanceof String
                ? '"' + ((String) value).replace("\\", "\\\\") + '"' : String.valueOf(value);
    }
}
