package start;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Evaluates a chain of calls, such as {@code java.nio.charset.Charset.forName('UTF-8').name()}, by reflection. So one
 * program, compiled for Java 8, can put any question to any JDK. Strings are in single quotes, and a call without a
 * class is to a method of {@link Ask}.
 */
final class Expression {
    private static final List<String> PACKAGES = Arrays.asList("", "java.lang.", "java.util.");

    private final String text;
    private int at;

    Expression(String text) {
        this.text = text;
    }

    Object evaluate() throws ReflectiveOperationException {
        Object value = operand();
        while (skip(".")) {
            value = invoke(value.getClass(), value, word(), arguments());
        }
        return value;
    }

    private Object operand() throws ReflectiveOperationException {
        if (skip("'")) {
            int start = at;
            at = text.indexOf('\'', start) + 1;
            return text.substring(start, at - 1);
        }
        if (skip("null")) {
            return null;
        }
        if (skip("true")) {
            return true;
        }
        if (skip("new ")) {
            return construct(type(word()), arguments());
        }
        String first = word();
        if (text.startsWith("(", at)) {
            return invoke(Ask.class, null, first, arguments());
        }
        Class<?> type = type(first);
        skip(".");
        String member = word();
        if (text.startsWith("(", at)) {
            return invoke(type, null, member, arguments());
        }
        return member.equals("class") ? type : type.getField(member).get(null);
    }

    /** Reads on to the first word that begins with a capital. */
    private Class<?> type(String first) throws ClassNotFoundException {
        String name = first;
        for (String last = first; !Character.isUpperCase(last.charAt(0)) && skip("."); name += "." + last) {
            last = word();
        }
        for (String prefix : PACKAGES) {
            try {
                return Class.forName(prefix + name, false, Expression.class.getClassLoader());
            } catch (ClassNotFoundException e) {
                // It may be in the next.
            }
        }
        throw new ClassNotFoundException(name);
    }

    private Object[] arguments() throws ReflectiveOperationException {
        List<Object> values = new ArrayList<>();
        skip("(");
        while (!skip(")")) {
            skip(", ");
            values.add(evaluate());
        }
        return values.toArray();
    }

    private String word() {
        int start = at;
        while (at < text.length() && Character.isJavaIdentifierPart(text.charAt(at))) {
            at++;
        }
        if (at == start) {
            throw new AssertionError("no name at column " + at + " of " + text);
        }
        return text.substring(start, at);
    }

    private boolean skip(String token) {
        boolean found = text.startsWith(token, at);
        at += found ? token.length() : 0;
        return found;
    }

    static Object call(Object target, String name, Object... arguments) throws ReflectiveOperationException {
        return invoke(target.getClass(), target, name, arguments);
    }

    private static Object construct(Class<?> type, Object[] arguments) throws ReflectiveOperationException {
        for (Constructor<?> constructor : type.getConstructors()) {
            Object[] fitted = fit(constructor, arguments);
            if (fitted != null) {
                return constructor.newInstance(fitted);
            }
        }
        throw new AssertionError("no constructor of " + type + " takes " + Arrays.toString(arguments));
    }

    private static Object invoke(Class<?> type, Object target, String name, Object[] arguments)
            throws ReflectiveOperationException {
        List<Class<?>> types = new ArrayList<>();
        types.add(type);
        for (int next = 0; next < types.size(); next++) {
            Class<?> each = types.get(next);
            for (Method method : each.getMethods()) {
                boolean wanted = method.getName().equals(name) && Modifier.isStatic(method.getModifiers()) == (target == null);
                Object[] fitted = wanted ? fit(method, arguments) : null;
                try {
                    if (fitted != null) {
                        return method.invoke(target, fitted);
                    }
                } catch (IllegalAccessException e) {
                    // The class is the JDK's own affair, and a public type above it has the method too.
                }
            }
            types.addAll(Arrays.asList(each.getInterfaces()));
            if (each.getSuperclass() != null) {
                types.add(each.getSuperclass());
            }
        }
        throw new NoSuchMethodException(type.getName() + "." + name);
    }

    /** The arguments, with an empty array for varargs; null if they do not suit. */
    private static Object[] fit(Executable callee, Object[] arguments) {
        Class<?>[] types = callee.getParameterTypes();
        if (arguments.length != types.length - (callee.isVarArgs() ? 1 : 0)) {
            return null;
        }
        for (int i = 0; i < arguments.length; i++) {
            Class<?> type = types[i] == boolean.class ? Boolean.class : types[i];
            if (arguments[i] == null ? type.isPrimitive() : !type.isInstance(arguments[i])) {
                return null;
            }
        }
        Object[] fitted = Arrays.copyOf(arguments, types.length);
        if (callee.isVarArgs()) {
            fitted[arguments.length] = Array.newInstance(types[arguments.length].getComponentType(), 0);
        }
        return fitted;
    }
}
