package classd.launcher.internal.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.Socket;

/** CONNECT through an HTTP proxy. The JDK's own has no timeout, and on Java 8 fails by an Error. */
final class Tunnel {
    private Tunnel() {}

    static void open(Socket proxy, Location location) throws IOException {
        String host = location.host.indexOf(':') >= 0 ? "[" + location.host + "]" : location.host;
        String target = host + ":" + location.port;
        String request = "CONNECT " + target + " HTTP/1.1\r\nHost: " + target + "\r\n\r\n";
        proxy.getOutputStream().write(request.getBytes(ISO_8859_1));
        // Unbuffered, since what follows the head belongs to TLS.
        Response response = new Response(proxy.getInputStream());
        if (response.status / 100 != 2) {
            throw new HttpFailure("HTTP " + response.status + " from the proxy", response);
        }
    }
}
