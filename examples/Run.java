import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;

/** Runs a main class from classd with nothing but the JDK's own URLClassLoader. */
public class Run {
    public static void main(String[] args) throws Exception {
        if (args.length < 2) {
            System.err.println("Usage: java Run.java URL MAIN_CLASS [ARG...]");
            System.exit(2);
        }
        URL[] classPath = {URI.create(args[0]).toURL()};
        ClassLoader loader = new URLClassLoader(classPath, ClassLoader.getSystemClassLoader().getParent());
        Thread.currentThread().setContextClassLoader(loader); // where ServiceLoader looks
        Object rest = Arrays.copyOfRange(args, 2, args.length);
        loader.loadClass(args[1]).getMethod("main", String[].class).invoke(null, rest);
    }
}
