package classd.launcher.internal.lazy;

import classd.launcher.internal.base.Task;
import classd.launcher.internal.http.Address;
import classd.launcher.internal.http.Connection;
import classd.launcher.internal.http.Remote;
import classd.launcher.internal.http.Request;
import classd.launcher.internal.http.Response;
import java.io.IOException;

/**
 * Asks for the start-up pack while the description is still on its way, which saves a first start
 * a round trip. The answer is a guess until the description confirms it.
 */
final class EarlyPackRequest extends Task {
    private final Remote remote;
    private final String path;
    private Connection connection; // Guarded by this.
    private boolean abandoned; // Guarded by this.

    EarlyPackRequest(Remote remote, Address address) {
        super("early-pack");
        this.remote = remote;
        path = address.suffix() + "/_packs/" + address.loader;
    }

    @Override
    protected void work() throws IOException {
        Connection answered = remote.peek(path);
        synchronized (this) {
            connection = answered;
            if (abandoned) {
                abandon();
            }
        }
    }

    /** Passes the answer to the request, and returns whether that was all it needed. */
    boolean serve(Request request) {
        try {
            await();
            Response response;
            synchronized (this) {
                response = connection.response();
            }
            if (!request.accepts(response.status)) {
                return false;
            }
            request.receive(response);
            return true;
        } catch (IOException e) {
            return false; // The proper request follows, and reports a cause that lasts.
        } finally {
            abandon();
        }
    }

    synchronized void abandon() {
        abandoned = true;
        if (connection != null) {
            remote.release(connection);
            connection = null;
        }
    }
}
