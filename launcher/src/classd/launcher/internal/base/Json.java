package classd.launcher.internal.base;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Parses JSON into Map, List, String, Long, Double, Boolean and null. */
public final class Json {
    private static final int MAX_DEPTH = 32;
    private static final int MAX_LONG_DIGITS = 18;
    private static final int END = -1;

    private final char[] text;
    private int at;

    private Json(String text) {
        this.text = text.toCharArray();
    }

    public static Object parse(String text) throws IOException {
        Json parser = new Json(text);
        Object value = parser.value(0);
        if (parser.skipSpace() != END) {
            throw parser.expected("the end");
        }
        return value;
    }

    private Object value(int depth) throws IOException {
        if (depth > MAX_DEPTH) {
            throw expected("at most " + MAX_DEPTH + " levels of nesting");
        }
        switch (skipSpace()) {
            case '{':
                return object(depth);
            case '[':
                return array(depth);
            case '"':
                return string();
            case 't':
                return literal("true", Boolean.TRUE);
            case 'f':
                return literal("false", Boolean.FALSE);
            case 'n':
                return literal("null", null);
            default:
                return number();
        }
    }

    private Map<String, Object> object(int depth) throws IOException {
        Map<String, Object> members = new HashMap<>();
        require('{');
        if (!takeToken('}')) {
            do {
                String key = string();
                require(':');
                members.put(key, value(depth + 1));
            } while (takeToken(','));
            require('}');
        }
        return members;
    }

    private List<Object> array(int depth) throws IOException {
        List<Object> items = new ArrayList<>();
        require('[');
        if (!takeToken(']')) {
            do {
                items.add(value(depth + 1));
            } while (takeToken(','));
            require(']');
        }
        return items;
    }

    private String string() throws IOException {
        require('"');
        StringBuilder string = new StringBuilder();
        while (true) {
            int start = at;
            while (at < text.length && text[at] >= ' ' && text[at] != '"' && text[at] != '\\') {
                at++;
            }
            string.append(text, start, at - start);
            if (take('"')) {
                return string.toString();
            } else if (!take('\\')) {
                throw expected("a closing quote");
            }
            string.append(escape());
        }
    }

    private char escape() throws IOException {
        int simple = "\"\\/bfnrt".indexOf(peek());
        if (simple >= 0) {
            at++;
            return "\"\\/\b\f\n\r\t".charAt(simple);
        } else if (!take('u')) {
            throw expected("an escape");
        }
        int code = 0;
        for (int i = 0; i < 4; i++, at++) {
            int digit = peek() < 128 ? Character.digit(peek(), 16) : -1;
            if (digit < 0) {
                throw expected("a hex digit");
            }
            code = code << 4 | digit;
        }
        return (char) code;
    }

    private Object number() throws IOException {
        int start = at;
        take('-');
        if (!take('0')) {
            digits();
        }
        int integerEnd = at;
        if (take('.')) {
            digits();
        }
        if (take('e') || take('E')) {
            if (!take('+')) {
                take('-');
            }
            digits();
        }
        String number = new String(text, start, at - start);
        if (at == integerEnd && number.length() <= MAX_LONG_DIGITS) {
            return Long.valueOf(number);
        }
        return Double.valueOf(number);
    }

    private void digits() throws IOException {
        int start = at;
        while (peek() >= '0' && peek() <= '9') {
            at++;
        }
        if (at == start) {
            throw expected("a value");
        }
    }

    private Object literal(String word, Object value) throws IOException {
        for (int i = 0; i < word.length(); i++) {
            if (!take(word.charAt(i))) {
                throw expected(word);
            }
        }
        return value;
    }

    private int peek() {
        return at < text.length ? text[at] : END;
    }

    /** Returns the character behind the space. */
    private int skipSpace() {
        int c;
        while ((c = peek()) == ' ' || c == '\t' || c == '\r' || c == '\n') {
            at++;
        }
        return c;
    }

    private boolean take(char c) {
        if (peek() != c) {
            return false;
        }
        at++;
        return true;
    }

    private boolean takeToken(char c) {
        skipSpace();
        return take(c);
    }

    private void require(char c) throws IOException {
        if (!takeToken(c)) {
            throw expected("'" + c + "'");
        }
    }

    private IOException expected(String what) {
        return new IOException("malformed JSON: expected " + what + " at character " + at);
    }
}
