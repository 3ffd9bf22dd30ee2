package classd.launcher.internal.start;

import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.List;
import java.util.StringJoiner;

/** Spells the arguments of a java command. */
final class JavaArguments {
    private JavaArguments() {}

    static String classPath(List<File> jars) throws IOException {
        StringJoiner path = new StringJoiner(File.pathSeparator);
        for (File jar : jars) {
            if (jar.getPath().contains(File.pathSeparator)) {
                throw new IOException("a class path cannot hold " + jar + "; name another --cache");
            }
            path.add(jar.getPath());
        }
        return path.toString();
    }

    /** The content of an @FILE: one word to a line, in the encoding of a command line. */
    static byte[] format(String... words) {
        StringBuilder text = new StringBuilder();
        for (String word : words) {
            String escaped = word.replace("\\", "\\\\").replace("\"", "\\\"")
                    .replace("\n", "\\n").replace("\r", "\\r");
            text.append(word.matches("[\\w./:=+-]+") ? word : '"' + escaped + '"').append('\n');
        }
        String encoding = System.getProperty("sun.jnu.encoding");
        return text.toString()
                .getBytes(encoding != null ? Charset.forName(encoding) : Charset.defaultCharset());
    }
}
