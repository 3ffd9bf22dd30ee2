import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/**
 * An application that reports what its context class loader finds. Each line of input is a question
 * and each line of output its answer, as fields separated by tabs. No answer holds a path, so runs
 * from different places can be compared.
 */
public class Inspector {
    public static void main(String[] args) throws IOException {
        new Inspector().converse();
    }

    final void converse() throws IOException {
        BufferedReader in =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = new PrintStream(System.out, true, "UTF-8");
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            List<Object> fields = new ArrayList<>();
            try {
                answer(line.split("\t", -1), fields);
            } catch (Throwable e) {
                fields.add("threw " + e);
            }
            List<String> words = new ArrayList<>();
            fields.forEach(field -> words.add(String.valueOf(field).replaceAll("\\s", " ")));
            out.println(String.join("\t", words));
        }
    }

    static ClassLoader loader() {
        return Thread.currentThread().getContextClassLoader();
    }

    void answer(String[] question, List<Object> fields) throws Exception {
        String name = question[question.length - 1];
        switch (question[0]) {
            case "class":
                fields.add(loader().loadClass(name).getField("MARK").get(null));
                break;
            case "definer":
                fields.add(chain().indexOf(loader().loadClass(name).getClassLoader()));
                break;
            case "package":
                describePackage(loader().loadClass(name).getPackage(), fields);
                break;
            case "signers":
                Object[] signers = loader().loadClass(name).getSigners();
                for (Object signer : signers == null ? new Object[0] : signers) {
                    fields.add(((X509Certificate) signer).getSubjectX500Principal().getName());
                }
                break;
            case "code-source":
                listFile(codeSource(name).toURI(), fields);
                break;
            case "code-path":
                listFile(PathCutter.fileOf(codeSource(name)), fields);
                break;
            case "cut-path":
                for (URI jar : PathCutter.jarsWith(loader(), name)) {
                    listFile(jar, fields);
                }
                break;
            case "stream":
                InputStream stream = loader().getResourceAsStream(name);
                fields.add(stream == null ? null : read(stream));
                break;
            case "resource":
                URL first = loader().getResource(name);
                fields.add(first == null ? null : read(first.openStream()));
                break;
            case "each":
                for (URL url : Collections.list(loader().getResources(name))) {
                    use(url, question[1], fields);
                }
                break;
            case "urls":
                for (URL url : ((URLClassLoader) loader()).getURLs()) {
                    listFile(url.toURI(), fields);
                }
                break;
            case "loaders":
                chain().forEach(each -> fields.add(each instanceof URLClassLoader));
                break;
            case "own":
                fields.add(getClass().getClassLoader() == loader());
                break;
            case "race":
                race(name.split(","), fields);
                break;
            default:
                throw new AssertionError("unknown question " + question[0]);
        }
    }

    /** The context class loader and its ancestors below the platform loader. */
    private static List<ClassLoader> chain() {
        ClassLoader platform = ClassLoader.getSystemClassLoader().getParent();
        List<ClassLoader> chain = new ArrayList<>();
        for (ClassLoader each = loader(); each != platform; each = each.getParent()) {
            chain.add(each);
        }
        return chain;
    }

    private static URL codeSource(String name) throws ClassNotFoundException {
        return PathCutter.CodeSources.of(loader().loadClass(name));
    }

    private static void describePackage(Package home, List<Object> fields) {
        Collections.addAll(
                fields,
                home.getImplementationVersion(),
                home.isSealed(),
                home.getImplementationTitle(),
                home.getImplementationVendor(),
                home.getSpecificationVersion(),
                home.getSpecificationTitle(),
                home.getSpecificationVendor());
    }

    /** The things that libraries do with a resource's URL. */
    private static void use(URL url, String how, List<Object> fields) throws Exception {
        switch (how) {
            case "read":
                fields.add(read(url.openStream()));
                break;
            case "reparse":
                fields.add(read(new URL(url.toString()).openStream()));
                break;
            case "uri":
                fields.add(read(url.toURI().toURL().openStream()));
                break;
            case "sibling":
                fields.add(read(new URL(url, "sibling.txt").openStream()));
                break;
            case "equal":
                URL copy = new URL(url.toString());
                Collections.addAll(fields, url.equals(copy), copy.equals(url));
                fields.add(copy.hashCode() == url.hashCode());
                break;
            case "spell":
                Collections.addAll(fields, url.getProtocol(), url.toString().split("!/")[1]);
                break;
            case "measure":
                URLConnection connection = url.openConnection();
                fields.add(connection.getContentLengthLong());
                fields.add(((JarURLConnection) connection).getJarEntry().getTime());
                break;
            case "scan":
                list(((JarURLConnection) url.openConnection()).getJarFile(), fields);
                break;
            case "cut":
                listFile(new URI(url.toString().substring("jar:".length()).split("!/")[0]), fields);
                break;
            case "mount":
                URI uri = url.toURI();
                try (FileSystem jar = FileSystems.newFileSystem(uri, Collections.emptyMap())) {
                    Collections.addAll(fields, jar.isOpen(), Files.size(Paths.get(uri)));
                }
                break;
            default:
                throw new AssertionError("unknown use " + how);
        }
    }

    private static void listFile(URI place, List<Object> fields) throws IOException {
        try (JarFile jar = new JarFile(new File(place))) {
            list(jar, fields);
        }
    }

    private static void list(JarFile jar, List<Object> fields) {
        for (JarEntry entry : Collections.list(jar.entries())) {
            fields.add(entry.getName());
        }
    }

    /** Eight threads load the same classes at once. Answers how many were defined. */
    private static void race(String[] names, List<Object> fields) throws Exception {
        ClassLoader loader = loader();
        List<Callable<List<Class<?>>>> racers = new ArrayList<>();
        for (int racer = 0; racer < 8; racer++) {
            int start = racer / 2 * names.length / 4;
            racers.add(
                    () -> {
                        List<Class<?>> loaded = new ArrayList<>();
                        for (int i = 0; i < names.length; i++) {
                            loaded.add(loader.loadClass(names[(start + i) % names.length]));
                        }
                        return loaded;
                    });
        }
        ExecutorService pool = Executors.newFixedThreadPool(racers.size());
        List<Class<?>> all = new ArrayList<>();
        try {
            for (Future<List<Class<?>>> result : pool.invokeAll(racers)) {
                all.addAll(result.get());
            }
        } finally {
            pool.shutdown();
        }
        fields.add(all.stream().distinct().count());
    }

    static String read(InputStream stream) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        try (InputStream in = stream) {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                bytes.write(buffer, 0, count);
            }
        }
        return bytes.toString("UTF-8");
    }
}
