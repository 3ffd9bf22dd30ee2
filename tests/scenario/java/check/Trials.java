import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * Runs main classes, each under loaders of its own, and prints "ran" or what was thrown.
 * A line of the file holds a main class and then its loaders, parents first, between tabs.
 */
public final class Trials {
    private static final ClassLoader JDK = ClassLoader.getSystemClassLoader().getParent();

    public static void main(String[] args) throws Exception {
        for (String line : Files.readAllLines(Paths.get(args[0]))) {
            String[] words = line.split("\t");
            ClassLoader loader = JDK;
            for (int i = 1; i < words.length; i++) {
                loader = loaderOf(words[i].split(";"), loader);
            }
            System.out.println(outcome(words[0], loader));
        }
    }

    /** The fields are whether it is child-first, a package that is parent-first, and the jars. */
    private static ClassLoader loaderOf(String[] fields, ClassLoader parent) throws Exception {
        URL[] urls = new URL[fields.length - 2];
        for (int i = 0; i < urls.length; i++) {
            urls[i] = new File(fields[i + 2]).toURI().toURL();
        }
        List<String> parentFirst = fields[1].isEmpty() ? Collections.emptyList() : Arrays.asList(fields[1]);
        return Boolean.parseBoolean(fields[0])
                ? new ChildFirstLoader(urls, parent, JDK, parentFirst)
                : new URLClassLoader(urls, parent);
    }

    private static String outcome(String mainClass, ClassLoader loader) {
        Thread.currentThread().setContextClassLoader(loader);
        try {
            loader.loadClass(mainClass).getMethod("main", String[].class).invoke(null, (Object) new String[0]);
            return "ran";
        } catch (Throwable thrown) {
            // Java 8 wraps what goes wrong in linking a lambda.
            while (thrown instanceof InvocationTargetException || thrown instanceof BootstrapMethodError) {
                thrown = thrown.getCause();
            }
            return thrown.getClass().getSimpleName() + "\t" + String.valueOf(thrown.getMessage()).replace('\n', ' ');
        }
    }
}
