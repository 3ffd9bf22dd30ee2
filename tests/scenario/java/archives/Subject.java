import java.io.File;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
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

    static void ignore(long first, double second, float third) {}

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
                case "bind":
                    // The JDK generates a class for each new list of bound types.
                    MethodType type = MethodType.methodType(void.class, long.class, double.class, float.class);
                    MethodHandle ignore = MethodHandles.lookup().findStatic(Subject.class, "ignore", type);
                    MethodHandles.insertArguments(ignore, 0, 1L, 2.0, 3.0f);
                    break;
                case "policy":
                    Class.forName("java.security.Policy").getMethod("getPolicy").invoke(null);
                    break;
                case "token":
                    System.out.println(System.getenv("CLASSD_TOKEN"));
                    break;
                case "guard":
                    Class.forName("Guard").getMethod("install").invoke(null);
                    break;
                case "guard-unseen":
                    Class<?> manager = Class.forName("java.lang.SecurityManager");
                    Method setter = System.class.getMethod("setSecurityManager", manager);
                    setter.invoke(null, manager.getConstructor().newInstance());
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
