package classd.launcher.internal.http;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.Task;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;

/** Resolves a host's name on a thread of its own, since the JDK's look-up takes no timeout. */
final class NameLookup extends Task {
    private final String host;
    private InetAddress[] addresses; // Published by the end of the thread.

    private NameLookup(String host) {
        super("lookup");
        this.host = host;
    }

    static InetAddress[] addressesOf(String host, int timeoutMillis) throws IOException {
        NameLookup lookup = new NameLookup(host);
        lookup.start();
        if (!lookup.endsWithin(timeoutMillis)) {
            throw new UnknownHostException("the look-up of " + host + " timed out");
        }
        lookup.await();
        return lookup.addresses;
    }

    @Override
    protected void work() throws IOException {
        try {
            addresses = InetAddress.getAllByName(host);
        } catch (UnknownHostException e) {
            throw new UnknownHostException("unknown host " + Log.reason(e));
        }
    }
}
