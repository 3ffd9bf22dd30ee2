package classd.launcher.internal.cache;

import classd.launcher.internal.http.Address;
import classd.launcher.internal.http.Remote;
import java.io.File;
import java.util.ArrayList;
import java.util.List;

/** What a user chooses, by flags or from a program. A session copies what it keeps. */
public final class Settings {
    public Address address;
    public final List<Address> mirrors = new ArrayList<>();
    public String token = variable("CLASSD_TOKEN");
    public File cache; // Null for the default.
    public long cacheLimit = 2L << 30;
    public int timeoutMillis = 10_000;
    public int retries = Remote.USUAL_RETRIES;
    public boolean fresh;
    public boolean verbose;

    /** @throws IllegalArgumentException unless the URL names a namespace */
    public void setAddress(String url) {
        address = new Address(url);
        if (address.namespace == null) {
            throw new IllegalArgumentException(
                    "the URL must name a namespace, like http://host:8083/ns/shop");
        }
        token = token != null ? Address.checkToken(token) : null;
    }

    Remote newRemote() {
        return new Remote(address, mirrors, token, timeoutMillis, retries);
    }

    /** An environment variable, or null if it is unset or blank. */
    static String variable(String name) {
        String value = System.getenv(name);
        return value == null || value.trim().isEmpty() ? null : value.trim();
    }
}
