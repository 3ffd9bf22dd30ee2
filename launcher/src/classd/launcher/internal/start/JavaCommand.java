package classd.launcher.internal.start;

import classd.launcher.internal.tree.Plan;
import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** The words that java is given, as classd run gives them. */
final class JavaCommand {
    private static final List<String> ABOUT_MODULES = Arrays.asList("--add-exports",
            "--add-modules", "--add-opens", "--add-reads", "--enable-native-access",
            "--limit-modules", "--patch-module", "--upgrade-module-path");

    private JavaCommand() {}

    /** The java that runs this JVM. */
    static String java() {
        return new File(System.getProperty("java.home"), "bin/java").getPath();
    }

    /** All that comes between "java" and the application's own arguments. */
    static List<String> words(Plan plan, String namespace, String snapshot,
            List<String> userOptions) {
        List<String> words = new ArrayList<>(plan.jvmOptions);
        words.add("-Dclassd.namespace=" + namespace);
        words.add("-Dclassd.snapshot=" + snapshot);
        for (String path : plan.bootClassPath) {
            words.add("-Xbootclasspath/a:" + plan.file(path));
        }
        for (String agent : plan.agents) {
            words.add("-javaagent:" + plan.folder + File.separator + agent);
        }
        words.addAll(userOptions);
        addModules(words, plan);
        addStart(words, plan);
        return words;
    }

    /** Without a root, java would resolve nothing on the module path. */
    private static void addModules(List<String> words, Plan plan) {
        if (plan.module != null && plan.mainClass != null) {
            words.add("--add-modules=" + plan.module.split("/")[0]);
        }
        if (!plan.modulePath.isEmpty()) {
            if (plan.module == null && !has(words, "--add-modules")) {
                words.add("--add-modules=ALL-MODULE-PATH");
            }
            Collections.addAll(words, "-p", joined(plan, plan.modulePath));
        }
    }

    /** Whether the option is there, with or without a value. */
    static boolean has(List<String> words, String option) {
        for (String word : words) {
            if (word.equals(option) || word.startsWith(option + "=")) {
                return true;
            }
        }
        return false;
    }

    private static void addStart(List<String> words, Plan plan) {
        if (plan.startsByJar()) {
            Collections.addAll(words, "-jar", plan.file(plan.commandJar).getPath());
            return;
        }
        List<String> classPath = plan.commandJar != null
                ? Collections.singletonList(plan.commandJar) : plan.classPath;
        // Without -cp, CLASSPATH would count. An empty one is the working folder, but for -m.
        if (classPath.isEmpty() && plan.mainClass != null) {
            classPath = Collections.singletonList("nothing");
        }
        Collections.addAll(words, "-cp", joined(plan, classPath));
        if (plan.mainClass != null) {
            words.add(plan.mainClass);
        } else {
            Collections.addAll(words, "-m", plan.module);
        }
    }

    private static String joined(Plan plan, List<String> paths) {
        List<String> files = new ArrayList<>();
        for (String path : paths) {
            files.add(plan.file(path).getPath());
        }
        return String.join(File.pathSeparator, files);
    }

    static boolean needsQuotes(String word) {
        return !word.matches("[\\w./:=+-]+");
    }

    /** For a person, as a shell would read them, but without values that may be secrets. */
    static String describe(List<String> words) {
        List<String> shown = new ArrayList<>();
        for (String word : words) {
            int length = publicLength(word);
            String text = word.substring(0, length) + (length < word.length() ? "***" : "");
            shown.add(needsQuotes(word) ? "'" + text.replace("'", "'\\''") + "'" : text);
        }
        return String.join(" ", shown);
    }

    private static int publicLength(String word) {
        int equals = word.indexOf('=');
        boolean isPublic = equals < 0 || !word.startsWith("-") || word.startsWith("-Dclassd.")
                || ABOUT_MODULES.contains(word.substring(0, equals));
        return isPublic ? word.length() : equals + 1;
    }

    /** The encoding of a command line. Fails if it would turn a character of these into "?". */
    static Charset encodingFor(List<String> words) throws IOException {
        Charset encoding = Charset.forName(System.getProperty("sun.jnu.encoding"));
        if (!encoding.newEncoder().canEncode(String.join(" ", words))) {
            throw new IOException("an option or an argument has a character that " + encoding
                    + " lacks; set LC_ALL=C.UTF-8");
        }
        return encoding;
    }
}
