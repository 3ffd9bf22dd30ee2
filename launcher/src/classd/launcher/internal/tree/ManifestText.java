package classd.launcher.internal.tree;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/**
 * A manifest whose main headers can be changed while every other byte stays. The JDK's Manifest
 * would reorder them, and complain on stderr of one that is repeated. Immutable.
 */
final class ManifestText {
    private static final int WRAP_COLUMN = 70;

    // All of these have a character for each byte.
    private final List<String> headers = new ArrayList<>(); // With their line ends and folds.
    private final String rest; // From the empty line on.

    ManifestText(byte[] bytes) {
        String text = new String(bytes, ISO_8859_1);
        int at = 0;
        // A JVM drops a last line that has no end.
        for (int next; (next = nextLine(text, at)) > 0 && !isLineEnd(text.charAt(at)); at = next) {
            while (next > 0 && text.startsWith(" ", next)) {
                next = nextLine(text, next);
            }
            if (next < 0) {
                break;
            }
            headers.add(text.substring(at, next));
        }
        rest = at < text.length() && isLineEnd(text.charAt(at)) ? text.substring(at) : "\r\n";
    }

    private ManifestText(List<String> headers, String rest) {
        this.headers.addAll(headers);
        this.rest = rest;
    }

    private static boolean isLineEnd(char c) {
        return c == '\r' || c == '\n';
    }

    /** Where the next line begins, or -1 if this one has no end. */
    private static int nextLine(String text, int from) {
        for (int i = from; i < text.length(); i++) {
            if (isLineEnd(text.charAt(i))) {
                return text.startsWith("\r\n", i) ? i + 2 : i + 1;
            }
        }
        return -1;
    }

    private static boolean isNamed(String header, String name) {
        return header.regionMatches(true, 0, name + ": ", 0, name.length() + 2);
    }

    /** A main header's value, or null. Of several, the last counts. */
    String get(String name) {
        for (int i = headers.size() - 1; i >= 0; i--) {
            if (isNamed(headers.get(i), name)) {
                String value = headers.get(i).substring(name.length() + 2).replace("\r\n", "\n")
                        .replace('\r', '\n').replace("\n ", "").replace("\n", "");
                return new String(value.getBytes(ISO_8859_1), UTF_8);
            }
        }
        return null;
    }

    /** The entries of a header like Class-Path. */
    List<String> entries(String name) {
        List<String> entries = new ArrayList<>();
        String value = get(name);
        if (value != null) {
            for (String entry : value.replace('\t', ' ').replace('\f', ' ').split(" ")) {
                if (!entry.isEmpty()) {
                    entries.add(entry);
                }
            }
        }
        return entries;
    }

    /** With this value for a main header. An empty one removes the header. */
    ManifestText with(String name, String value) {
        List<String> changed = new ArrayList<>();
        for (String header : headers) {
            if (!isNamed(header, name)) {
                changed.add(header);
            }
        }
        if (!value.isEmpty()) {
            String line = new String((name + ": " + value).getBytes(UTF_8), ISO_8859_1);
            StringBuilder folded = new StringBuilder();
            for (int at = 0; at < line.length(); at += WRAP_COLUMN - 1) {
                folded.append(at > 0 ? " " : "")
                        .append(line, at, Math.min(at + WRAP_COLUMN - 1, line.length()))
                        .append("\r\n");
            }
            changed.add(folded.toString());
        }
        return new ManifestText(changed, rest);
    }

    ManifestText mainSection() {
        return new ManifestText(headers, "\r\n");
    }

    byte[] toBytes() {
        String main = String.join("", headers);
        // Otherwise a CR and the LF of the empty line would pass for one line end.
        String joint = main.endsWith("\r") && rest.startsWith("\n") ? "\n" : "";
        return (main + joint + rest).getBytes(ISO_8859_1);
    }
}
