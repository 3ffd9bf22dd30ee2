package classd.launcher.internal.snapshot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of which programs read every copy: the standard ones, and those under "merge". */
final class JoinedFiles {
    private static final String CLASS_NAMES =
            "alnum|alpha|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit";

    /** One member of a set: a named class, or a character, or a range of them. */
    private static final Pattern MEMBER = Pattern.compile(
            "\\[:(" + CLASS_NAMES + "):]|\\\\?(.)(?:-(?!])\\\\?(.))?", Pattern.DOTALL);

    private final List<String> patterns = new ArrayList<>(Arrays.asList(
            "META-INF/services/*", "META-INF/spring.handlers", "META-INF/spring.schemas"));

    JoinedFiles(Description.Loader loader) {
        for (Description.Loader each : loader.lineage()) {
            each.merge.forEach(pattern -> patterns.add(bytewise(pattern)));
        }
    }

    boolean contains(String name) {
        return !name.endsWith(".class")
                && patterns.stream().anyMatch(pattern -> matches(pattern, bytewise(name)));
    }

    private static String bytewise(String text) {
        return new String(text.getBytes(UTF_8), ISO_8859_1);
    }

    /** As the server's fnmatch without flags. Java's own globs stop a star at a slash. */
    private static boolean matches(String pattern, String name) {
        int at = 0;
        int afterStar = -1;
        int starEnd = 0; // Where in the name the last star's share ends.
        for (int i = 0; i < name.length() || at < pattern.length(); ) {
            if (pattern.startsWith("*", at)) {
                afterStar = ++at;
                starEnd = i;
                continue;
            }
            at = i < name.length() && at < pattern.length()
                    ? step(pattern, at, name.charAt(i++)) : -1;
            if (at < 0) {
                if (afterStar < 0 || starEnd == name.length()) {
                    return false;
                }
                at = afterStar;
                i = ++starEnd;
            }
        }
        return true;
    }

    /** Where the pattern goes on after it has matched the character, or -1. */
    private static int step(String pattern, int at, char c) {
        switch (pattern.charAt(at)) {
            case '?':
                return at + 1;
            case '[':
                return stepOverSet(pattern, at, c);
            case '\\':
                return at + 1 < pattern.length() && pattern.charAt(at + 1) == c ? at + 2 : -1;
            default:
                return pattern.charAt(at) == c ? at + 1 : -1;
        }
    }

    private static int stepOverSet(String pattern, int at, char c) {
        boolean negated = pattern.startsWith("[!", at) || pattern.startsWith("[^", at);
        boolean found = false;
        Matcher member = MEMBER.matcher(pattern);
        for (int next = at + (negated ? 2 : 1); member.find(next); next = member.end()) {
            found |= holds(member, c);
            if (pattern.startsWith("]", member.end())) {
                return found != negated ? member.end() + 1 : -1;
            }
        }
        return c == '[' ? at + 1 : -1; // Without its end, the bracket is an ordinary character.
    }

    private static boolean holds(Matcher member, char c) {
        String className = member.group(1);
        if (className != null) {
            String property = className.equals("xdigit") ? "XDigit"
                    : Character.toUpperCase(className.charAt(0)) + className.substring(1);
            return String.valueOf(c).matches("\\p{" + property + "}");
        }
        String last = member.group(3) != null ? member.group(3) : member.group(2);
        return c >= member.group(2).charAt(0) && c <= last.charAt(0);
    }
}
