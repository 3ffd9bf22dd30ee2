package classd.launcher.internal.start;

import classd.launcher.internal.base.MultiRelease;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Reflection into the JDK. Packages are opened only to the loader of this class, which is the
 * launcher's own, so the application gains no access.
 */
public final class Internals {
    private final Object instrumentation; // Or null.
    private final Set<String> opened = ConcurrentHashMap.newKeySet(); // Names of packages.

    public Internals(Object instrumentation) {
        this.instrumentation = instrumentation;
    }

    /** A field that the class declares or inherits. */
    Field field(Class<?> type, String name) throws ReflectiveOperationException {
        for (Class<?> each = type; each != null; each = each.getSuperclass()) {
            for (Field field : each.getDeclaredFields()) {
                if (field.getName().equals(name)) {
                    return open(each, field);
                }
            }
        }
        throw new NoSuchFieldException(type.getName() + "." + name);
    }

    Method method(Class<?> type, String name, Class<?>... parameters)
            throws ReflectiveOperationException {
        return open(type, type.getDeclaredMethod(name, parameters));
    }

    /** Makes a member of this class accessible. */
    <T extends AccessibleObject> T open(Class<?> owner, T member)
            throws ReflectiveOperationException {
        if (MultiRelease.JAVA > 8) {
            openPackageOf(owner);
        }
        member.setAccessible(true);
        return member;
    }

    /** All by reflection, since this is compiled for Java 8. */
    private void openPackageOf(Class<?> owner) throws ReflectiveOperationException {
        String name = owner.getName().substring(0, Math.max(0, owner.getName().lastIndexOf('.')));
        if (opened.contains(name)) {
            return;
        }
        Method getModule = Class.class.getMethod("getModule");
        Class<?> moduleType = getModule.getReturnType();
        Object module = getModule.invoke(owner);
        if (!(Boolean) moduleType.getMethod("isNamed").invoke(module)) {
            return;
        } else if (instrumentation == null) {
            throw new IllegalAccessException("it was not started by java -jar, or lacks the module"
                    + " java.instrument");
        }
        Set<?> launcher = Collections.singleton(getModule.invoke(Internals.class));
        Instrumentation.class.getMethod("redefineModule", moduleType, Set.class, Map.class,
                Map.class, Set.class, Map.class).invoke(instrumentation, module,
                        Collections.emptySet(), Collections.emptyMap(),
                        Collections.singletonMap(name, launcher), Collections.emptySet(),
                        Collections.emptyMap());
        opened.add(name);
    }
}
