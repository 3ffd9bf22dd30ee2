import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.CRC32;

/** An application that runs the errands in its arguments, in order: VERB or VERB=VALUE. */
public final class Errand {
    private Errand() {}

    public static void main(String[] args) throws Exception {
        for (String arg : args) {
            String[] parts = arg.split("=", 2);
            if (parts[0].equals("echo")) {
                System.out.println(Arrays.toString(args));
                return;
            }
            run(parts[0], parts[parts.length - 1]);
        }
    }

    private static void run(String verb, String value) throws Exception {
        switch (verb) {
            case "mark":
                System.out.println(mark(value));
                break;
            case "sum":
                System.out.println(sum(value));
                break;
            case "swallow":
                try {
                    System.out.println(mark(value));
                } catch (Throwable ignored) {
                    // As DriverManager does.
                }
                break;
            case "property":
                System.out.println(System.getProperty(value));
                break;
            case "interrupt":
                System.out.println(Thread.currentThread().isInterrupted());
                Thread.currentThread().interrupt();
                break;
            case "wait":
                System.in.read();
                break;
            case "copy":
                for (int next = System.in.read(); next >= 0; next = System.in.read()) {
                    System.out.write(next);
                }
                System.out.flush();
                break;
            case "complain":
                System.err.println(value);
                break;
            case "exit":
                System.exit(Integer.parseInt(value));
                break;
            case "throw":
                throw new IOException(value);
            case "later":
                Thread main = Thread.currentThread();
                new Thread(() -> markAfter(main, value)).start();
                break;
            case "hook":
                Runtime.getRuntime().addShutdownHook(new Thread(() -> markAfter(null, value)));
                break;
            default:
                throw new AssertionError("unknown errand " + verb);
        }
    }

    /** Treats a missing class as an optional feature, so that a failure disguised as one shows. */
    private static Object mark(String name) throws ReflectiveOperationException {
        try {
            ClassLoader loader = Thread.currentThread().getContextClassLoader();
            return Class.forName(name, true, loader).getField("MARK").get(null);
        } catch (ClassNotFoundException | NoClassDefFoundError e) {
            return "absent";
        }
    }

    private static void markAfter(Thread other, String name) {
        try {
            if (other != null) {
                other.join();
            }
            System.out.println(mark(name));
        } catch (InterruptedException | ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private static Object sum(String name) throws IOException {
        try (InputStream in = Errand.class.getClassLoader().getResourceAsStream(name)) {
            if (in == null) {
                return "absent";
            }
            CRC32 crc = new CRC32();
            byte[] buffer = new byte[8192];
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                crc.update(buffer, 0, count);
            }
            return crc.getValue();
        }
    }
}

/** Main classes that say which of them was chosen. Like many, they are not public. */
final class First {
    public static void main(String[] args) {
        System.out.println("first");
    }
}

final class Second {
    public static void main(String[] args) {
        System.out.println("second");
    }
}

final class FailsToInitialize {
    static final int NUMBER = Integer.parseInt("no number");

    public static void main(String[] args) {}
}
