package classd.launcher.internal.http;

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
    private static final int IMPATIENT_TIMEOUT_MILLIS = 2000;
    private static final int IMPATIENT_RETRIES = 2;
    private static final long FIRST_PAUSE_MILLIS = 100;
    private static final long LONGEST_PAUSE_MILLIS = 5000;

    /** The server, or a mirror. */
    private static final class Host {
        final String url; // Up to the namespace.
        final String token;

        Host(Address address, String usualNamespace, String usualToken) {
            url = address.server + "/ns/"
                    + (address.namespace != null ? address.namespace : usualNamespace);
            token = address.token != null ? address.token : usualToken;
        }
    }

    private final HttpClient http = new HttpClient();
    private final List<Host> hosts = new ArrayList<>(); // The server comes first.
    private final int timeoutMillis;
    private final int retries;
    private volatile int lastGood; // The host to try first.

    /** The token, which may be null, goes to each host whose address has none. */
    public Remote(Address server, List<Address> mirrors, String token, int timeoutMillis,
            int retries) {
        hosts.add(new Host(server, server.namespace, token));
        for (Address mirror : mirrors) {
            hosts.add(new Host(mirror, server.namespace, token));
        }
        this.timeoutMillis = timeoutMillis;
        this.retries = retries;
    }

    /** Starts with the host that last answered the other. */
    public void follow(Remote other) {
        lastGood = other.lastGood;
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

    private void fetchInRounds(Request request) throws IOException {
        boolean impatient = request.isImpatient();
        int timeout = impatient ? Math.min(timeoutMillis, IMPATIENT_TIMEOUT_MILLIS) : timeoutMillis;
        int lastRound = impatient ? Math.min(retries, IMPATIENT_RETRIES) : retries;
        IOException[] failures = new IOException[hosts.size()];
        for (int round = 0; ; round++) {
            boolean hopeful = false;
            for (int turn = 0, first = lastGood; turn < hosts.size(); turn++) {
                int i = (first + turn) % hosts.size();
                if (failures[i] instanceof Refusal) {
                    continue;
                }
                try {
                    attempt(hosts.get(i), request, timeout);
                    lastGood = i;
                    return;
                } catch (Refusal e) {
                    failures[i] = e;
                    if (i == 0 && !request.isImmutable()) {
                        throw giveUp(request, failures, 1);
                    }
                } catch (IOException e) {
                    failures[i] = e;
                    hopeful |= !(impatient && isUnreachable(e));
                }
            }
            if (!hopeful || round == lastRound || http.isClosed()) {
                throw giveUp(request, failures, round + 1);
            }
            pause(round);
        }
    }

    private void attempt(Host host, Request request, int timeout) throws IOException {
        Location location = new Location(host.url + request.path);
        Connection connection = http.get(location, host.token, request.headers(), timeout);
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
        return http.get(new Location(server.url + path), server.token, "", timeoutMillis);
    }

    public void release(Connection connection) {
        http.release(connection);
    }

    private static IOException rejection(Host host, Response response) {
        int status = response.status;
        String detail = response.header("classd-error");
        if (detail == null && status == 401) {
            detail = host.token == null ? "set CLASSD_TOKEN" : "the token was not accepted";
        } else if (detail != null && host.token != null) {
            detail = detail.replace(host.token, "***");
        }
        String message = "HTTP " + status + (detail != null ? " (" + detail + ")" : "");
        boolean definite = status == 401 || status == 403 || status == 404;
        return definite ? new Refusal(message) : new IOException(message);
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

    /** Jitter keeps a fleet from coming back in step. An interrupt is kept for later. */
    private static void pause(int round) {
        long longest = Math.min(FIRST_PAUSE_MILLIS << Math.min(round, 16), LONGEST_PAUSE_MILLIS);
        boolean interrupted = Thread.interrupted();
        try {
            Thread.sleep(longest - (long) (Math.random() * longest / 2));
        } catch (InterruptedException e) {
            interrupted = true;
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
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
