package classd.launcher.internal.base;

import static classd.launcher.Property.expect;
import static classd.launcher.Property.oneOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.Property;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;

/** Any value survives any way of writing it, and no proper prefix of an array parses. */
public final class JsonProperty implements Property {
    @Override
    public byte[] roundTrip(Random random) throws IOException {
        List<Object> value = list(random, 4);
        String text = write(value, random).trim();
        expect(value, Json.parse(text));
        String prefix = text.substring(0, random.nextInt(text.length()));
        try {
            Json.parse(prefix);
        } catch (IOException expected) {
            return text.getBytes(UTF_8);
        }
        throw new AssertionError("accepted " + prefix);
    }

    @Override
    public void survive(byte[] input) throws IOException {
        Json.parse(new String(input, UTF_8));
    }

    private static Object value(Random random, int depth) {
        switch (random.nextInt(depth > 0 ? 6 : 4)) {
            case 0:
                return oneOf(random, true, false, null);
            case 1:
                return random.nextLong() >> 8 + random.nextInt(56);
            case 2:
                return random.nextGaussian() * Math.pow(10, random.nextInt(60) - 30);
            case 3:
                return string(random);
            case 4:
                return list(random, depth - 1);
            default:
                Map<String, Object> map = new HashMap<>();
                list(random, depth - 1).forEach(item -> map.put(string(random), item));
                return map;
        }
    }

    private static List<Object> list(Random random, int depth) {
        List<Object> list = new ArrayList<>();
        for (int i = random.nextInt(5); i > 0; i--) {
            list.add(value(random, depth));
        }
        return list;
    }

    private static String string(Random random) {
        return Property.text(random, "ab \"\\/\b\f\n\r\t\0é€😀", 8);
    }

    private static String write(Object value, Random random) {
        String space = oneOf(random, "", "", " ", "\r\n\t");
        if (value instanceof List) {
            StringJoiner array = new StringJoiner(",", space + "[", space + "]");
            ((List<?>) value).forEach(item -> array.add(write(item, random)));
            return array.toString();
        } else if (value instanceof Map) {
            StringJoiner object = new StringJoiner(",", space + "{", space + "}");
            ((Map<?, ?>) value).forEach(
                    (key, item) -> object.add(write(key, random) + ":" + write(item, random)));
            return object.toString();
        }
        return space + (value instanceof String ? quote((String) value, random) : value) + space;
    }

    private static String quote(String string, Random random) {
        StringBuilder quoted = new StringBuilder("\"");
        boolean numeric = random.nextInt(4) == 0;
        for (char c : string.toCharArray()) {
            int simple = "\"\\/\b\f\n\r\t".indexOf(c);
            if (numeric || c == 0) {
                quoted.append(String.format(oneOf(random, "\\u%04x", "\\u%04X"), (int) c));
            } else {
                quoted.append(simple >= 0 ? "\\" + "\"\\/bfnrt".charAt(simple) : c);
            }
        }
        return quoted.append('"').toString();
    }
}
