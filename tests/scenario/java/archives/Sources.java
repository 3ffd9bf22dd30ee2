import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Sources NAMES REPORT MAIN [ARG...]: runs MAIN, and at the exit reports where each class in NAMES is from. */
public final class Sources {
    private Sources() {}

    public static void main(String[] args) throws Throwable {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> report(args[0], args[1])));
        try {
            Class.forName(args[2])
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) Arrays.copyOfRange(args, 3, args.length));
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static void report(String names, String report) {
        try {
            List<String> lines = new ArrayList<>();
            for (String name : Files.readAllLines(Paths.get(names))) {
                Class<?> type = Class.forName(name, false, Sources.class.getClassLoader());
                Package itsPackage = type.getPackage();
                lines.add(name + " " + type.getProtectionDomain().getCodeSource().getLocation() + " "
                        + itsPackage.getImplementationVersion() + " " + itsPackage.isSealed());
            }
            Files.write(Paths.get(report), lines);
        } catch (IOException | ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }
}
