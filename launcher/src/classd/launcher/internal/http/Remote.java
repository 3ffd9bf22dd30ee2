package classd.launcher.internal.http;

import classd.launcher.internal.base.DiskFailure;
import classd.launcher.internal.base.Log;
import java.io.Closeable;
import java.io.IOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;

/** A namespace on a server and its mirrors: whom to ask, and when to give up. Thread-safe. */
public final class Remote implements Closeable {
    /** A few retries, and for a minute while a server says that it is busy. */
    public static final int USUAL_RETRIES = -1;

    private static final int RETRIES = 4;
    private static final int RETRIES_WITH_FALLBACK = 2;
    private static final long BUSY_PATIENCE_NANOS = 60_000_000_000L; // Outlasts a rolling restart.
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 5000;

    /** The server, or a mirror. */
    private static final class Host {
        final String url; // Up to the namespace.
        final String token;

        Host(Address address, Address server, String usualToken) {
            url = address.server + "/ns/"
                    + (address.namespace != null ? address.namespace : server.namespace);
            boolean isWeaker =
                    server.server.startsWith("https:") && !address.server.startsWith("https:");
            token = address.token != null ? address.token : isWeaker ? null : usualToken;
        }

        String authorization() {
            return token != null ? "Authorization: Bearer " + token + "\r\n" : "";
        }
    }

    private final HttpClient http = new HttpClient();
    private final List<Host> hosts = new ArrayList<>(); // The server comes first.
    private final String identity;
    private final int timeoutMillis;
    private final int retries;
    private volatile int lastGood; // The host to try first.
    private boolean hasSaidWaiting; // Guarded by this.

    /**
     * The token, which may be null, goes to each host whose address has none, but never to an http
     * mirror of an https server.
     *
     * @param identity headers that say who asks, for requests whose answer may depend on that
     */
    public Remote(Address server, List<Address> mirrors, String token, String identity,
            int timeoutMillis, int retries) {
        hosts.add(new Host(server, server, token));
        for (Address mirror : mirrors) {
            hosts.add(new Host(mirror, server, token));
        }
        this.identity = identity;
        this.timeoutMillis = timeoutMillis;
        this.retries = retries;
    }

    /** Starts with the host that last answered the other. */
    public void follow(Remote other) {
        lastGood = other.lastGood;
    }

    /** The host that answered last, without any token. */
    public String lastUrl() {
        return hosts.get(lastGood).url;
    }

    /** The server has the number 0, and its mirrors follow. */
    public int hostCount() {
        return hosts.size();
    }

    /** The number of the host that answered last. */
    public int lastHost() {
        return lastGood;
    }

    /** Whether the last answer came from a mirror. */
    public boolean usesMirror() {
        return lastGood != 0;
    }

    /**
     * Asks each host in turn, in rounds with growing pauses between them.
     *
     * @throws Refusal if the server refuses, and no mirror may or can make up for it
     */
    public void fetch(Request request) throws IOException {
        // The JDK looks for TLS and name services through the context loader, which may be ours.
        Thread thread = Thread.currentThread();
        ClassLoader context = thread.getContextClassLoader();
        thread.setContextClassLoader(Remote.class.getClassLoader());
        try {
            fetchInRounds(request);
        } finally {
            thread.setContextClassLoader(context);
        }
    }

    /** One attempt at the host with this number, for a caller that sets its own pace. */
    public void fetchFrom(int host, Request request) throws IOException {
        try {
            attempt(hosts.get(host), request);
            lastGood = host;
        } catch (IOException e) {
            IOException[] failures = new IOException[hosts.size()];
            failures[host] = e;
            throw giveUp(request, failures, 1);
        }
    }

    /** For how long the server has asked to be left alone, in a fetch that ended with this. */
    public static long retryAfterMillis(IOException failure) {
        Throwable cause = failure.getCause();
        return cause instanceof HttpFailure ? ((HttpFailure) cause).retryAfterMillis : 0;
    }

    private void fetchInRounds(Request request) throws IOException {
        boolean hasFallback = request.hasFallback();
        int most = retries == USUAL_RETRIES ? RETRIES : retries;
        most = hasFallback ? Math.min(most, RETRIES_WITH_FALLBACK) : most;
        Long busySince = null;
        IOException[] failures = new IOException[hosts.size()];
        for (int round = 0; !askEach(request, failures); round++) {
            HttpFailure busy = hasFallback ? null : firstBusy(failures);
            if (busy != null && busySince == null) {
                busySince = System.nanoTime();
            }
            boolean isWaitedOut = retries == USUAL_RETRIES && busySince != null
                    && System.nanoTime() - busySince < BUSY_PATIENCE_NANOS;
            if (!isHopeful(failures, hasFallback) || round >= most && !isWaitedOut
                    || http.isClosed()) {
                throw giveUp(request, failures, round + 1);
            }
            if (busy != null && (round >= most || busy.retryAfterMillis > 0)) {
                sayWaiting(busy);
            }
            pause(pauseMillis(round, busy != null ? busy.retryAfterMillis : 0));
        }
    }

    /** Returns whether a host answered, and notes why each before it did not. */
    private boolean askEach(Request request, IOException[] failures) throws IOException {
        for (int turn = 0, first = lastGood; turn < hosts.size(); turn++) {
            int i = (first + turn) % hosts.size();
            if (failures[i] instanceof Refusal) {
                continue;
            }
            try {
                attempt(hosts.get(i), request);
                lastGood = i;
                return true;
            } catch (DiskFailure e) {
                throw e;
            } catch (IOException e) {
                failures[i] = e;
                if (e instanceof Refusal && i == 0 && !request.isImmutable()) {
                    throw giveUp(request, failures, 1);
                }
            }
        }
        return false;
    }

    private static HttpFailure firstBusy(IOException[] failures) {
        for (IOException failure : failures) {
            if (failure instanceof HttpFailure && ((HttpFailure) failure).isBusy) {
                return (HttpFailure) failure;
            }
        }
        return null;
    }

    private static boolean isHopeful(IOException[] failures, boolean hasFallback) {
        for (IOException failure : failures) {
            if (!(failure instanceof Refusal || hasFallback && isUnreachable(failure))) {
                return true;
            }
        }
        return false;
    }

    private synchronized void sayWaiting(HttpFailure busy) {
        if (!hasSaidWaiting) {
            hasSaidWaiting = true;
            Log.say("waiting for the server, which answers " + busy.getMessage());
        }
    }

    private void attempt(Host host, Request request) throws IOException {
        Location location = new Location(host.url + request.path);
        String asker = host.authorization() + (request.isImmutable() ? "" : identity);
        Connection connection =
                http.get(location, asker, request.headers(), timeoutMillis, request.holdMillis());
        try {
            Response response = connection.response();
            if (!request.accepts(response.status)) {
                throw rejection(host, response);
            }
            request.receive(response);
        } finally {
            http.release(connection);
        }
    }

    /** One attempt at the server itself, whatever it answers. The caller releases the result. */
    public Connection peek(String path) throws IOException {
        Host server = hosts.get(0);
        return http.get(new Location(server.url + path), server.authorization() + identity, "",
                timeoutMillis, 0);
    }

    public void release(Connection connection) {
        http.release(connection);
    }

    private static IOException rejection(Host host, Response response) {
        int status = response.status;
        String detail = response.header("classd-error");
        boolean isDenial = status == 401 || status == 403 || status == 404;
        boolean isFinal = isDenial && detail != null; // An ingress without a backend says 404 too.
        if (isDenial && detail == null) {
            detail = "that is not classd's answer, so the URL is wrong or no server is behind it";
        } else if (detail != null && host.token != null) {
            detail = detail.replace(host.token, "***");
        }
        String message = "HTTP " + status + (detail != null ? " (" + detail + ")" : "");
        return isFinal ? new Refusal(message) : new HttpFailure(message, response);
    }

    private static boolean isUnreachable(IOException failure) {
        return failure instanceof ConnectException || failure instanceof NoRouteToHostException
                || failure instanceof UnknownHostException
                || failure instanceof SocketTimeoutException;
    }

    private IOException giveUp(Request request, IOException[] failures, int rounds) {
        StringBuilder message = new StringBuilder("cannot fetch ").append(request.subject);
        if (rounds > 1) {
            message.append(" in ").append(rounds).append(" tries");
        }
        for (int i = 0; i < failures.length; i++) {
            if (failures[i] != null) {
                message.append(i == 0 ? " from " : "; nor from ").append(hosts.get(i).url);
                message.append(": ").append(Log.reason(failures[i]));
            }
        }
        IOException failure = failures[0] instanceof Refusal
                ? new Refusal(message.toString()) : new IOException(message.toString());
        failure.initCause(failures[0]);
        return failure;
    }

    /** Jitter keeps a fleet from coming back in step. */
    private static long pauseMillis(int round, long leastMillis) {
        long half = Math.min(FIRST_PAUSE_MILLIS << Math.min(round, 16), LONGEST_PAUSE_MILLIS) / 2;
        return Math.max(half, leastMillis) + Math.floorMod(System.nanoTime(), half);
    }

    /** Waits for so long, or until this is closed. */
    public void pause(long millis) {
        http.pause(millis);
    }

    public void closeIdle() {
        http.closeIdle();
    }

    public boolean isClosed() {
        return http.isClosed();
    }

    /** Fails the fetches that are under way, and all later ones. */
    @Override
    public void close() {
        http.close();
    }
}
