package classd.launcher.internal.start;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The options that this JVM was given, for a child JVM. */
final class UserOptions {
    /** A JVM takes options from these too, and they may start a debugger or an agent. */
    static final String[] VARIABLES = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};

    static final String CURE = "; start it with classd run, or with --argfile FILE and then"
            + " java OPTIONS @FILE";

    /** They open a port, which this JVM has then taken. */
    private static final String[] EXCLUSIVE = {
        "-agentlib:jdwp", "-Xrunjdwp", "-Dcom.sun.management.jmxremote.port",
    };

    private UserOptions() {}

    /** Those of the command line. The child gets the rest from the variables, as this JVM did. */
    static List<String> forChild(Internals internals, boolean hasModulePath) throws IOException {
        List<String> options = all(internals);
        for (String option : options) {
            for (String exclusive : EXCLUSIVE) {
                if (option.startsWith(exclusive)) {
                    throw new IOException("this start needs a second JVM, and the first has taken "
                            + exclusive + CURE);
                }
            }
        }
        if (hasModulePath && JavaCommand.has(options, "--module-path")) {
            throw new IOException("java takes one module path, and the snapshot has its own;"
                    + " publish your modules with it, or use --upgrade-module-path");
        }
        Pattern word = Pattern.compile("(?:[^\\s'\"]|'[^']*'|\"[^\"]*\")++");
        for (String variable : VARIABLES) {
            String value = System.getenv(variable);
            for (Matcher found = word.matcher(value != null ? value : ""); found.find(); ) {
                options.remove(found.group().replaceAll("'([^']*)'|\"([^\"]*)\"", "$1$2"));
            }
        }
        return options;
    }

    private static List<String> all(Internals internals) throws IOException {
        try {
            return new ArrayList<>(ManagementFactory.getRuntimeMXBean().getInputArguments());
        } catch (NoClassDefFoundError lacksManagement) {
            try {
                Class<?> vm = Class.forName("jdk.internal.misc.VM");
                Object options = internals.method(vm, "getRuntimeArguments").invoke(null);
                return new ArrayList<>(Arrays.asList((String[]) options));
            } catch (ReflectiveOperationException e) {
                throw new IOException("this start needs a second JVM, and without the module"
                        + " java.management the first cannot tell its options" + CURE, e);
            }
        }
    }
}
