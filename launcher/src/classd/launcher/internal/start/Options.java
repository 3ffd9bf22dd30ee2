package classd.launcher.internal.start;

import classd.launcher.internal.cache.Settings;
import classd.launcher.internal.http.Address;
import java.io.File;
import java.util.Arrays;
import java.util.List;

/** The command line, parsed. Its errors quote no value, since any of them may be a token. */
public final class Options {
    public static final String USAGE = ""
            + "Usage: java -jar classd-launcher.jar [OPTION...] URL [ARG...]\n"
            + "\n"
            + "Runs an application from a classd server. URL names a namespace or one of its\n"
            + "loaders: http://host:8083/ns/shop, or http://host:8083/ns/shop@PIN/reports.\n"
            + "\n"
            + "  --main CLASS        The main class (default: the loader's, or its manifest's)\n"
            + "  --argfile FILE      Only fill the cache, and write a file for \"java @FILE\"\n"
            + "  --mirror URL        Another server to ask; may be repeated\n"
            + "  --trust FILE        Run only what a public key in FILE signed; may be repeated\n"
            + "  --fresh             Fail if no server confirms the version\n"
            + "  --cache DIR         The cache (default: $CLASSD_CACHE, or ~/.cache/classd)\n"
            + "  --cache-size SIZE   Its limit, in bytes or with K, M or G (default: 2G)\n"
            + "  --timeout SECONDS   How long a server may stay silent (default: 10)\n"
            + "  --retries N         Further tries (default: 4, or a minute for a busy server)\n"
            + "  --lazy              Start before the jars have arrived, under other loaders\n"
            + "  --record FILE       Run as with --lazy, and write a start-up list\n"
            + "  --verbose           Say what is fetched and run\n"
            + "  --help              Print this\n"
            + "\n"
            + "A token is read from CLASSD_TOKEN. CLASSD_TRUST stands in for --trust, and\n"
            + "CLASSD_INSTANCE names this instance in place of the host's name.\n";

    public final Settings settings = new Settings();
    public boolean help;
    public boolean lazy;
    public String mainClass;
    public File record;
    public File argFile;
    public String[] arguments; // The application's.
    List<String> ownWords; // Up to the URL.

    private final String[] words;
    private int next;

    /** @throws IllegalArgumentException on wrong use */
    public Options(String[] words) {
        this.words = words;
        while (next < words.length && words[next].startsWith("-")) {
            String word = words[next++];
            if (word.equals("--")) {
                break;
            } else if (word.equals("--help") || word.equals("-h")) {
                help = true;
                return;
            }
            int equals = word.indexOf('=');
            set(equals < 0 ? word : word.substring(0, equals),
                    equals < 0 ? null : word.substring(equals + 1));
        }
        if (next == words.length) {
            throw new IllegalArgumentException("a URL is needed");
        } else if (record != null && argFile != null) {
            throw new IllegalArgumentException("--argfile runs nothing for --record to record");
        } else if (lazy && argFile != null) {
            throw new IllegalArgumentException("--argfile needs every jar, so it cannot be --lazy");
        }
        lazy |= record != null;
        ownWords = Arrays.asList(words).subList(0, next + 1);
        settings.setAddress(words[next]);
        arguments = Arrays.copyOfRange(words, next + 1, words.length);
    }

    private void set(String flag, String attached) {
        switch (flag) {
            case "--main":
                mainClass = value(flag, attached);
                break;
            case "--record":
                record = file(flag, attached);
                break;
            case "--argfile":
                argFile = file(flag, attached);
                break;
            case "--lazy":
                lazy = isSet(flag, attached);
                break;
            case "--fresh":
                settings.fresh = isSet(flag, attached);
                break;
            case "--verbose":
                settings.verbose = isSet(flag, attached);
                break;
            case "--mirror":
                settings.mirrors.add(new Address(value(flag, attached)));
                break;
            case "--trust":
                settings.trust.add(file(flag, attached));
                break;
            case "--cache":
                settings.cache = file(flag, attached);
                break;
            case "--cache-size":
                settings.cacheLimit = size(value(flag, attached));
                break;
            case "--timeout":
                settings.timeoutMillis = millis(value(flag, attached));
                break;
            case "--retries":
                settings.retries = (int) count(value(flag, attached), Integer.MAX_VALUE,
                        "--retries needs a whole number, 0 or more");
                break;
            default:
                throw new IllegalArgumentException(flag.startsWith("--") ? "no option " + flag
                        : "no option " + flag + " here: those of java go before -jar");
        }
    }

    private static boolean isSet(String flag, String attached) {
        if (attached != null) {
            throw new IllegalArgumentException(flag + " takes no value");
        }
        return true;
    }

    private String value(String flag, String attached) {
        String value = attached != null ? attached : next < words.length ? words[next++] : "";
        if (value.isEmpty() || attached == null && value.startsWith("--")) {
            throw new IllegalArgumentException(flag + " needs a value");
        }
        return value;
    }

    /** The JVM has replaced any bytes that its locale does not know, and so lost the name. */
    private File file(String flag, String attached) {
        String path = value(flag, attached);
        if (path.indexOf('\ufffd') >= 0) {
            throw new IllegalArgumentException(
                    "Java cannot read the name after " + flag + " here: set LC_ALL=C.UTF-8");
        }
        return new File(path);
    }

    private static long size(String given) {
        String text = given.replaceFirst("(?i)(?<=\\d) *([KMGT])(i?B)?$", "$1");
        int unit = "KMGT".indexOf(Character.toUpperCase(text.charAt(text.length() - 1)));
        int shift = 10 * (unit + 1);
        String digits = unit < 0 ? text : text.substring(0, text.length() - 1);
        long units = count(digits, Long.MAX_VALUE >> shift, "--cache-size needs a size like 500M");
        return units << shift;
    }

    private static long count(String digits, long most, String complaint) {
        try {
            long count = Long.parseLong(digits);
            if (count >= 0 && count <= most) {
                return count;
            }
        } catch (NumberFormatException e) {
            // The complaint fits this too.
        }
        throw new IllegalArgumentException(complaint);
    }

    private static int millis(String text) {
        try {
            double seconds = Double.parseDouble(text);
            if (seconds > 0 && !Double.isInfinite(seconds)) {
                return (int) Math.ceil(seconds * 1000);
            }
        } catch (NumberFormatException e) {
            // The complaint fits this too.
        }
        throw new IllegalArgumentException("--timeout needs a positive number of seconds");
    }
}
