package classd.launcher.internal.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Json;
import classd.launcher.internal.http.Request;
import classd.launcher.internal.http.Response;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Asks for the signatures that a server holds for a snapshot. */
public final class SignaturesRequest extends Request {
    private static final int MAX_BYTES = 2 << 20;

    public List<?> signatures; // After a fetch. Nothing in it has been checked.

    public SignaturesRequest(String snapshot) {
        super("the signatures of snapshot " + snapshot.substring(0, 12),
                "@" + snapshot + "/_signatures");
    }

    @Override
    public void receive(Response response) throws IOException {
        signatures = parse(Io.readAll(response, MAX_BYTES));
    }

    static List<?> parse(byte[] body) throws IOException {
        Object document = Json.parse(new String(body, UTF_8));
        Object list = document instanceof Map ? ((Map<?, ?>) document).get("signatures") : null;
        if (!(list instanceof List)) {
            throw new IOException("the answer has no list of \"signatures\"");
        }
        return (List<?>) list;
    }
}
