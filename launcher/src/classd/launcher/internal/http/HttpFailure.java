package classd.launcher.internal.http;

import java.io.IOException;

/** An error status that is an outage, and no {@link Refusal}. */
final class HttpFailure extends IOException {
    private static final long serialVersionUID = 1L;
    private static final long LONGEST_RETRY_AFTER_SECONDS = 30;

    final boolean isBusy; // Whether it is worth waiting out, like a rolling restart.
    final long retryAfterMillis;

    HttpFailure(String message, Response response) {
        super(message);
        isBusy = response.status == 429 || response.status >= 502 && response.status <= 504;
        retryAfterMillis = 1000 * seconds(response.header("retry-after"));
    }

    private static long seconds(String header) {
        try {
            return Math.max(0, Math.min(Long.parseLong(header), LONGEST_RETRY_AFTER_SECONDS));
        } catch (NumberFormatException absentOrDate) {
            return 0;
        }
    }
}
