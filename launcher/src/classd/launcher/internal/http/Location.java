package classd.launcher.internal.http;

import java.util.Locale;

/**
 * An http or https URL, split up. Unlike {@link java.net.URI} it accepts a host with an underscore,
 * and its errors never quote the URL, which may hold a token.
 */
final class Location {
    final boolean secure;
    final String userInfo; // Or null.
    final String host;
    final int port;
    final String target; // The path and query.
    private final String authority;

    /** @throws IllegalArgumentException if this is no such URL */
    Location(String url) {
        secure = url.regionMatches(true, 0, "https://", 0, 8);
        if (!secure && !url.regionMatches(true, 0, "http://", 0, 7) || !isVisibleAscii(url)) {
            throw new IllegalArgumentException("not a URL like http://host:8083/ns/shop");
        }
        String rest = url.substring(secure ? 8 : 7);
        int end = 0;
        while (end < rest.length() && "/?#".indexOf(rest.charAt(end)) < 0) {
            end++;
        }
        target = rest.substring(end);
        int at = rest.lastIndexOf('@', end);
        userInfo = at < 0 ? null : rest.substring(0, at);
        authority = rest.substring(at + 1, end).toLowerCase(Locale.ROOT);

        int colon = authority.lastIndexOf(':');
        boolean hasPort = colon > authority.lastIndexOf(']');
        String name = hasPort ? authority.substring(0, colon) : authority;
        boolean bracketed = name.startsWith("[") && name.endsWith("]");
        host = bracketed ? name.substring(1, name.length() - 1) : name;
        port = hasPort ? parsePort(authority.substring(colon + 1)) : secure ? 443 : 80;
        if (host.isEmpty() || port < 1 || port > 65535) {
            throw new IllegalArgumentException("the URL lacks a valid host and port");
        }
    }

    private static int parsePort(String digits) {
        try {
            return Integer.parseInt(digits);
        } catch (NumberFormatException e) {
            return -1;
        }
    }

    /** Whether the text can go into a request as it is. */
    static boolean isVisibleAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) <= ' ' || text.charAt(i) > '~') {
                return false;
            }
        }
        return true;
    }

    /** The value of a Host header. */
    String authority() {
        return authority;
    }

    String origin() {
        return (secure ? "https://" : "http://") + authority;
    }

    /** Where a redirect leads. */
    Location resolve(String reference) {
        if (reference.startsWith("//")) {
            return new Location((secure ? "https:" : "http:") + reference);
        }
        return new Location(reference.startsWith("/") ? origin() + reference : reference);
    }
}
