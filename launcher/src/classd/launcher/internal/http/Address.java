package classd.launcher.internal.http;

import classd.launcher.internal.base.Percent;

/** What a user's URL names: a server and, within it, a namespace, a snapshot and a loader. */
public final class Address {
    private static final int MIN_ID_PREFIX = 12;

    final String server; // With a proxy's own path, and without any token.
    final String token; // Or null.
    public final String namespace; // Null if the URL ends at the server.
    final String selector; // An id, a prefix of one or a pin; null for the current snapshot.
    public final String loader;

    /** @throws IllegalArgumentException if the URL has another shape */
    public Address(String url) {
        Location location = new Location(url);
        String path = location.target.endsWith("/") ? location.target : location.target + '/';
        if (path.indexOf('?') >= 0 || path.indexOf('#') >= 0) {
            throw new IllegalArgumentException("the URL must have no query or fragment");
        }
        int names = path.indexOf("/ns/");
        String prefix = path.substring(0, names >= 0 ? names : path.length() - 1);
        int mark = prefix.indexOf("/t/");
        server = location.origin() + (mark >= 0 ? prefix.substring(0, mark) : prefix);
        token = mark >= 0 ? checkToken(Percent.decode(prefix.substring(mark + 3)))
                : tokenIn(location.userInfo);

        String[] segments = names >= 0 ? path.substring(names + 4).split("/") : new String[0];
        if (segments.length > 2) {
            throw new IllegalArgumentException(
                    "the URL must end at its loader, like http://host:8083/ns/shop/app");
        }
        String first = segments.length > 0 ? Percent.decode(segments[0]) : null;
        int at = first != null ? first.indexOf('@') : -1;
        namespace = checkName(at >= 0 ? first.substring(0, at) : first, "namespace");
        selector = checkName(at >= 0 ? first.substring(at + 1) : null, "snapshot or pin");
        String last = segments.length > 1 ? segments[1] : "app";
        loader = checkName(last.endsWith(".jar") ? last.substring(0, last.length() - 4) : last,
                "loader");
    }

    /** The password, or else the user. */
    private static String tokenIn(String userInfo) {
        if (userInfo == null) {
            return null;
        }
        int colon = userInfo.indexOf(':');
        String password = userInfo.substring(colon + 1);
        String token = password.isEmpty() && colon >= 0 ? userInfo.substring(0, colon) : password;
        return checkToken(Percent.decode(token));
    }

    /** Returns null for an empty token. */
    public static String checkToken(String token) {
        if (!Location.isVisibleAscii(token)) {
            throw new IllegalArgumentException("a token has only printable ASCII, without spaces");
        }
        return token.isEmpty() ? null : token;
    }

    private static String checkName(String name, String kind) {
        if (name != null && (name.isEmpty() || !Percent.isAlphanumeric(name.charAt(0))
                || !Percent.encodeSegment(name).equals(name))) {
            throw new IllegalArgumentException("the URL has a malformed " + kind);
        }
        return name;
    }

    /** Whether the snapshot can be the one that this address asks for. */
    public boolean admits(String id) {
        boolean namesId = selector != null && selector.length() >= MIN_ID_PREFIX
                && Percent.isLowerHex(selector);
        return !namesId || id.startsWith(selector);
    }

    /** What follows the namespace's name in a path. */
    public String suffix() {
        return selector != null ? "@" + selector : "";
    }

    @Override
    public String toString() {
        return server + "/ns/" + namespace + suffix() + "/" + loader;
    }
}
