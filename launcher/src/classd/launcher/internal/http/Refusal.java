package classd.launcher.internal.http;

import java.io.IOException;

/** A server's definite no. Unlike an outage it is not retried, and no cache stands in for it. */
public final class Refusal extends IOException {
    private static final long serialVersionUID = 1L;

    Refusal(String message) {
        super(message);
    }
}
