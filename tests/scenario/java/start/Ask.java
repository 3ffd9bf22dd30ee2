package start;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Scanner;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ForkJoinPool;
import java.util.jar.Manifest;

/** An application that prints one line for each argument: the value of that {@link Expression}, or what it throws. */
public final class Ask {
    private Ask() {}

    public static void main(String[] questions) {
        for (String question : questions) {
            String answer;
            try {
                answer = show(new Expression(question).evaluate());
            } catch (InvocationTargetException e) {
                answer = e.getCause().getClass().getSimpleName();
            } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
                answer = e.getClass().getSimpleName();
            }
            System.out.println(answer);
        }
    }

    private static String show(Object value) {
        if (value instanceof Enumeration) {
            return show(Collections.list((Enumeration<?>) value));
        }
        if (value instanceof Object[]) {
            return show(Arrays.asList((Object[]) value));
        }
        if (value instanceof Iterable && !(value instanceof Path)) {
            List<String> items = new ArrayList<>();
            for (Object item : (Iterable<?>) value) {
                items.add(show(item));
            }
            return String.join(" ", items);
        }
        String text = String.valueOf(value);
        return value != null && text.startsWith(value.getClass().getName() + "@") ? value.getClass().getName() : text;
    }

    public static ClassLoader loader() {
        return Ask.class.getClassLoader();
    }

    public static Object module() throws ReflectiveOperationException {
        return Expression.call(Ask.class, "getModule");
    }

    public static String text(InputStream stream) {
        try (Scanner scanner = new Scanner(stream, "UTF-8").useDelimiter("\\A")) {
            return scanner.hasNext() ? scanner.next().trim() : "";
        }
    }

    /** The text of every resource of this name, in the loader's order. */
    public static List<String> every(String name) throws IOException {
        List<String> texts = new ArrayList<>();
        for (URL url : Collections.list(loader().getResources(name))) {
            URLConnection connection = url.openConnection();
            connection.setUseCaches(false);
            texts.add(text(connection.getInputStream()));
        }
        return texts;
    }

    /** A header of the first manifest that the loader finds, which is where many programs look for their version. */
    public static String header(String name) throws IOException {
        try (InputStream stream = loader().getResourceAsStream("META-INF/MANIFEST.MF")) {
            return new Manifest(stream).getMainAttributes().getValue(name);
        }
    }

    public static File jar(Class<?> type) throws URISyntaxException {
        return new File(type.getProtectionDomain().getCodeSource().getLocation().toURI());
    }

    /** Where a class's jar lies, seen from the folder of this one's. */
    public static Path place(Class<?> type) throws URISyntaxException {
        return jar(Ask.class).toPath().normalize().getParent().relativize(jar(type).toPath().normalize());
    }

    /** The last part of each entry of a search path. */
    public static List<String> names(String path) {
        List<String> names = new ArrayList<>();
        for (String entry : path.split(File.pathSeparator)) {
            names.add(new File(entry).getName());
        }
        return names;
    }

    public static String set(String property, String value) {
        System.setProperty(property, value);
        return value;
    }

    public static boolean same(Object one, Object other) {
        return one == other;
    }

    /** Those of the items whose text holds the part. */
    public static Set<String> containing(Collection<?> items, String part) {
        Set<String> found = new TreeSet<>();
        for (Object item : items) {
            if (show(item).contains(part)) {
                found.add(show(item));
            }
        }
        return found;
    }

    /** The threads of the caller's group. */
    public static Set<String> threads() {
        Thread[] threads = new Thread[100];
        Set<String> names = new TreeSet<>();
        for (Thread thread : Arrays.copyOf(threads, Thread.enumerate(threads))) {
            names.add(thread.getName());
        }
        return names;
    }

    public static Object onCommonPool(String expression) throws InterruptedException, ExecutionException {
        CompletableFuture<Object> answer = new CompletableFuture<>();
        ForkJoinPool.commonPool().execute(() -> {
            try {
                answer.complete(new Expression(expression).evaluate());
            } catch (ReflectiveOperationException | RuntimeException | Error e) {
                answer.complete(e);
            }
        });
        // Thread.sleep, because a thread that waits in get() may run the task itself.
        while (!answer.isDone()) {
            Thread.sleep(1);
        }
        return answer.get();
    }

    /** Asks a new JVM that has this one's java.class.path. */
    public static String child(String question) throws IOException {
        String java = Paths.get(System.getProperty("java.home"), "bin", "java").toString();
        return text(new ProcessBuilder(java, "-cp", System.getProperty("java.class.path"), Ask.class.getName(), question)
                .redirectErrorStream(true).start().getInputStream()).replace('\n', ' ');
    }

    /** The packages that the application has been granted and others have not. check is isOpen or isExported. */
    public static Set<String> granted(String check) throws ReflectiveOperationException {
        Set<String> packages = new TreeSet<>();
        for (Object module : (Set<?>) new Expression("ModuleLayer.boot().modules()").evaluate()) {
            Method toAll = module.getClass().getMethod(check, String.class);
            Method toOne = module.getClass().getMethod(check, String.class, module.getClass());
            Object own = module();
            for (Object name : (Set<?>) Expression.call(module, "getPackages")) {
                if (module != own && (Boolean) toOne.invoke(module, name, own) && !(Boolean) toAll.invoke(module, name)) {
                    packages.add((String) name);
                }
            }
        }
        return packages;
    }
}
