package classd.launcher.internal.start;

import classd.launcher.internal.base.MultiRelease;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.jar.Attributes;
import java.util.jar.Manifest;

/** An application's entry point, chosen as the java command chooses it. */
public final class MainMethod {
    /** From this release on, main may be an instance's, not public, and without parameters. */
    private static final int FLEXIBLE_SINCE = 25;

    private final Method method;
    private final Constructor<?> constructor; // Null if the method is static.

    /** Loads the class, but does not initialise it. */
    public MainMethod(String className, ClassLoader loader) throws IOException {
        try {
            Class<?> type = Class.forName(className.replace('/', '.'), false, loader);
            method = find(type);
            method.setAccessible(true);
            constructor = isStatic(method) ? null : type.getDeclaredConstructor();
        } catch (ClassNotFoundException e) {
            throw new IOException("the snapshot has no main class " + className
                    + (e.getCause() != null ? " that can be read: " + e.getCause() : ""), e);
        } catch (NoSuchMethodException e) {
            throw new IOException(className + " has no public static void main(String[])", e);
        } catch (LinkageError | SecurityException e) {
            throw new IOException("cannot load the main class " + className + ": " + e, e);
        }
    }

    /** The class that a loader's first manifest names. The manifest may be null. */
    public static String classIn(Manifest manifest, String loaderName) throws IOException {
        Attributes attributes = manifest != null ? manifest.getMainAttributes() : new Attributes();
        String name = attributes.getValue("Start-Class");
        name = name != null ? name : attributes.getValue(Attributes.Name.MAIN_CLASS);
        if (name == null) {
            throw new IOException("loader " + loaderName
                    + " has no main class in its settings or its first manifest; use --main");
        }
        return name.trim();
    }

    private static Method find(Class<?> type) throws NoSuchMethodException {
        boolean flexible = MultiRelease.JAVA >= FLEXIBLE_SINCE;
        Method method = flexible ? inherited(type, String[].class) : null;
        if (method == null) {
            method = flexible ? inherited(type) : type.getMethod("main", String[].class);
        }
        if (method == null || method.getReturnType() != void.class
                || !flexible && !isStatic(method)) {
            throw new NoSuchMethodException();
        }
        return method;
    }

    /** A main with these parameters that is not private, or null. */
    private static Method inherited(Class<?> type, Class<?>... parameters) {
        try {
            return type.getMethod("main", parameters);
        } catch (NoSuchMethodException notPublic) {
            for (Class<?> each = type; each != null; each = each.getSuperclass()) {
                for (Method method : each.getDeclaredMethods()) {
                    if (method.getName().equals("main")
                            && !Modifier.isPrivate(method.getModifiers())
                            && Arrays.equals(method.getParameterTypes(), parameters)) {
                        return method;
                    }
                }
            }
            return null;
        }
    }

    private static boolean isStatic(Method method) {
        return Modifier.isStatic(method.getModifiers());
    }

    /** Throws whatever the application throws. */
    public void invoke(String[] arguments) throws Throwable {
        try {
            Object instance = null;
            if (constructor != null) {
                constructor.setAccessible(true);
                instance = constructor.newInstance();
            }
            method.invoke(instance,
                    method.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
