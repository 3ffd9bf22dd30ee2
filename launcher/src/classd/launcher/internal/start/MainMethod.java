package classd.launcher.internal.start;

import classd.launcher.internal.base.MultiRelease;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/** An application's entry point, chosen as the java command chooses it. */
public final class MainMethod {
    /** From this release on, main may be an instance's, not public, and without parameters. */
    private static final int FLEXIBLE_SINCE = 25;

    private final Class<?> type;
    private final Method method;
    private final Constructor<?> constructor; // Null if the method is static.

    /** @param isChecked whether java has accepted the class, perhaps under --enable-preview */
    MainMethod(Class<?> type, boolean isChecked, Internals internals) throws IOException {
        this.type = type;
        try {
            Method found = find(type, isChecked || MultiRelease.JAVA >= FLEXIBLE_SINCE);
            method = internals.open(found.getDeclaringClass(), found);
            constructor = isStatic(method) ? null : internals.open(type, constructorOf(type));
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new IOException("cannot start the main class " + type.getName() + ": " + e, e);
        }
    }

    /** For a loader of the launcher's own. This loads the class, but does not initialise it. */
    public static MainMethod in(ClassLoader loader, String className, Internals internals)
            throws IOException {
        try {
            return new MainMethod(Class.forName(className, false, loader), false, internals);
        } catch (ClassNotFoundException e) {
            throw new IOException("the snapshot has no main class " + className
                    + (e.getCause() != null ? " that can be read: " + e.getCause() : "")
                    + "; name another with --main, or ask classd explain", e);
        } catch (UnsupportedClassVersionError e) {
            throw new IOException(className + " needs a newer Java than this one, Java "
                    + MultiRelease.JAVA + ": " + e.getMessage(), e);
        } catch (LinkageError | SecurityException e) {
            throw new IOException("cannot load the main class " + className + ": " + e, e);
        }
    }

    private static Method find(Class<?> type, boolean flexible) throws IOException {
        Method method = inherited(type, flexible, String[].class);
        if (flexible && !isValid(method)) {
            method = inherited(type, true);
        }
        if (!isValid(method) || !flexible && !isStatic(method)) {
            throw new IOException(type.getName() + " has no public static void main(String[])");
        }
        return method;
    }

    /** A main with these parameters, or null. */
    private static Method inherited(Class<?> type, boolean anyAccess, Class<?>... parameters) {
        try {
            return type.getMethod("main", parameters);
        } catch (NoSuchMethodException notPublic) {
            for (Class<?> each = type; anyAccess && each != null; each = each.getSuperclass()) {
                for (Method method : each.getDeclaredMethods()) {
                    if (method.getName().equals("main")
                            && Arrays.equals(method.getParameterTypes(), parameters)) {
                        return method;
                    }
                }
            }
            return null;
        }
    }

    private static boolean isValid(Method method) {
        return method != null && method.getReturnType() == void.class
                && !Modifier.isPrivate(method.getModifiers());
    }

    private static boolean isStatic(Method method) {
        return Modifier.isStatic(method.getModifiers());
    }

    private static Constructor<?> constructorOf(Class<?> type) throws IOException {
        for (Constructor<?> each : type.getDeclaredConstructors()) {
            if (each.getParameterCount() == 0 && !Modifier.isPrivate(each.getModifiers())
                    && !Modifier.isAbstract(type.getModifiers())) {
                return each;
            }
        }
        throw new IOException(type.getName() + " has an instance main, so it must be a concrete"
                + " class with a constructor that takes nothing and is not private");
    }

    /** Throws whatever the application throws. */
    public void invoke(String[] arguments) throws Throwable {
        // Calling an inherited static method would initialise only the class that declares it.
        Class.forName(type.getName(), true, type.getClassLoader());
        try {
            method.invoke(constructor != null ? constructor.newInstance() : null,
                    method.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
