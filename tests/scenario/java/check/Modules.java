import java.lang.reflect.Method;
import java.util.Set;

/** Prints each module of the boot layer with its loader. It reflects, so that it compiles for Java 8. */
public final class Modules {
    public static void main(String[] args) throws Exception {
        Class<?> layer = Class.forName("java.lang.ModuleLayer");
        Class<?> type = Class.forName("java.lang.Module");
        Method name = type.getMethod("getName");
        Method loaderOf = type.getMethod("getClassLoader");
        for (Object module : (Set<?>) layer.getMethod("modules").invoke(layer.getMethod("boot").invoke(null))) {
            Object loader = loaderOf.invoke(module);
            String place = loader == null ? "bootstrap" : loader == ClassLoader.getSystemClassLoader() ? "app" : "ext";
            System.out.println(name.invoke(module) + " " + place);
        }
    }
}
