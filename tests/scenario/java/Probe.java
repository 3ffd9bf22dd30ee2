import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.Authenticator;
import java.net.PasswordAuthentication;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Builds class loaders and reports what they find. Each line of input is a command and each line of
 * output its answer, as fields separated by tabs. An answer begins with "found", "miss" or "error".
 */
public final class Probe {
    private final Map<String, URLClassLoader> loaders = new HashMap<>();
    private final Map<ClassLoader, String> names = new IdentityHashMap<>();

    private Probe() {}

    public static void main(String[] args) throws IOException {
        Probe probe = new Probe();
        BufferedReader in =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = new PrintStream(System.out, true, "UTF-8");
        for (String line = in.readLine(); line != null; line = in.readLine()) {
            out.println(probe.answer(line.split("\t", -1)));
        }
    }

    private String answer(String[] command) {
        try {
            List<String> fields = new ArrayList<>();
            fields.add("found");
            return run(command, fields) ? String.join("\t", fields) : "miss";
        } catch (Exception | LinkageError e) {
            return "error\t" + e.toString().replaceAll("\\s", " ");
        }
    }

    /** Adds the answer to fields; false is a miss. */
    private boolean run(String[] command, List<String> fields) throws Exception {
        switch (command[0]) {
            case "loader":
                addLoader(command);
                return true;
            case "authenticate":
                authenticate(command[1], command[2]);
                return true;
            case "close":
                closeLoaders();
                return true;
            case "close-one":
                loaders.remove(command[1]).close();
                return true;
            case "uncache":
                new URL("jar:file:/any.jar!/").openConnection().setDefaultUseCaches(false);
                return true;
            case "class":
                return describeClass(loaders.get(command[1]), command[2], fields);
            case "resource":
                URL url = loaders.get(command[1]).getResource(command[2]);
                return url != null && fields.add(read(url));
            case "resources":
                for (URL each : Collections.list(loaders.get(command[1]).getResources(command[2]))) {
                    fields.add(read(each));
                }
                return true;
            default:
                throw new IllegalArgumentException("unknown command " + command[0]);
        }
    }

    /** loader NAME PARENT CHILD_FIRST PACKAGE[,PACKAGE...] URL... */
    private void addLoader(String[] command) throws IOException {
        URL[] urls = new URL[command.length - 5];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new URL(command[i + 5]);
        }
        ClassLoader parent =
                command[2].isEmpty()
                        ? ClassLoader.getSystemClassLoader().getParent()
                        : loaders.get(command[2]);
        URLClassLoader loader =
                Boolean.parseBoolean(command[3])
                        ? new ChildFirstLoader(
                                urls,
                                parent,
                                loaders.get("bootstrap"),
                                Arrays.asList(command[4].split(",")))
                        : new URLClassLoader(urls, parent);
        loaders.put(command[1], loader);
        names.put(loader, command[1]);
    }

    private static void authenticate(String user, String password) {
        Authenticator.setDefault(
                new Authenticator() {
                    @Override
                    protected PasswordAuthentication getPasswordAuthentication() {
                        return new PasswordAuthentication(user, password.toCharArray());
                    }
                });
    }

    private void closeLoaders() throws IOException {
        for (URLClassLoader loader : loaders.values()) {
            loader.close();
        }
        loaders.clear();
        names.clear();
    }

    private boolean describeClass(ClassLoader loader, String name, List<String> fields)
            throws ReflectiveOperationException {
        Class<?> type;
        try {
            type = loader.loadClass(name);
        } catch (ClassNotFoundException e) {
            if (e.getCause() != null) {
                throw e;
            }
            return false;
        }
        Package home = type.getPackage();
        String version = home == null ? null : home.getImplementationVersion();
        fields.add((String) type.getField("MARK").get(null));
        fields.add(names.get(type.getClassLoader()));
        fields.add(version == null ? "" : version);
        fields.add(String.valueOf(home != null && home.isSealed()));
        if (type.getSigners() != null) {
            for (Object signer : type.getSigners()) {
                fields.add(((X509Certificate) signer).getSubjectX500Principal().getName());
            }
        }
        return true;
    }

    private static String read(URL url) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        try (InputStream in = url.openStream()) {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                bytes.write(buffer, 0, count);
            }
        }
        return Base64.getEncoder().encodeToString(bytes.toByteArray());
    }
}
