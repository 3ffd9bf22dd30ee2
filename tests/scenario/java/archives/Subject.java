import java.io.File;
import java.io.IOException;
import java.lang.reflect.Method;

/** A small application to train. It leaves the file "ran", does what its arguments say, and uses a second jar. */
public final class Subject {
    static {
        try {
            new File("ran").createNewFile();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private Subject() {}

    public static void main(String[] args) throws Exception {
        for (String arg : args) {
            switch (arg) {
                case "serve":
                    System.out.println("serving");
                    Thread.sleep(Long.MAX_VALUE);
                    break;
                case "fail":
                    System.exit(3);
                    break;
                case "token":
                    System.out.println(System.getenv("CLASSD_TOKEN"));
                    break;
                case "guard":
                    Class.forName("Guard").getMethod("install").invoke(null);
                    break;
                case "guard-unseen":
                    Class<?> type = Class.forName("java.lang.SecurityManager");
                    Method setter = System.class.getMethod("setSecurityManager", type);
                    setter.invoke(null, type.getConstructor().newInstance());
                    break;
                default:
                    throw new AssertionError(arg);
            }
        }
        Class<?> library = Class.forName("lib.Util");
        System.out.println(library.getField("MARK").get(null));
        if (args.length == 0) {
            System.out.println(library.getProtectionDomain().getCodeSource().getLocation());
        }
    }
}
