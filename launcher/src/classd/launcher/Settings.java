package classd.launcher;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** What a user chooses, by flags or through {@link Classd}. A snapshot copies what it keeps. */
final class Settings {
    Address address;
    final List<Address> mirrors = new ArrayList<>();
    String token = variable("CLASSD_TOKEN");
    File cache; // Null for the default.
    long cacheLimit = 2L << 30;
    int timeoutMillis = 10_000;
    int retries = 4;

    /** @throws IllegalArgumentException unless the URL names a namespace */
    void setAddress(String url) {
        address = new Address(url);
        if (address.namespace == null) {
            throw new IllegalArgumentException(
                    "the URL must name a namespace, like http://host:8083/ns/shop");
        }
        token = token != null ? Address.checkToken(token) : null;
    }

    /** An environment variable, or null if it is unset or blank. */
    static String variable(String name) {
        String value = System.getenv(name);
        return value == null || value.trim().isEmpty() ? null : value.trim();
    }
}
