package classd.launcher.internal.http;

import classd.launcher.internal.base.Log;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.SSLSocketFactory;

/** TLS with the JVM's trust store. A class of its own, so that plain HTTP loads none of it. */
final class Tls {
    private static SSLSocketFactory factory;

    private Tls() {}

    /** Shakes hands, and checks the certificate against the location's host. */
    static Socket over(Socket transport, Location location) throws IOException {
        SSLSocket socket =
                (SSLSocket) factory().createSocket(transport, location.host, location.port, true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        socket.setSSLParameters(parameters);
        try {
            socket.startHandshake();
        } catch (SSLException e) {
            throw new SSLException("the TLS handshake failed: " + Log.reason(e), e);
        }
        return socket;
    }

    /** Not the default context: using that would fix it before the application has set it up. */
    private static synchronized SSLSocketFactory factory() throws IOException {
        if (factory == null) {
            try {
                SSLContext context = SSLContext.getInstance("TLS");
                context.init(null, null, null);
                factory = context.getSocketFactory();
            } catch (GeneralSecurityException e) {
                throw new SSLException("cannot set up TLS: " + Log.reason(e), e);
            }
        }
        return factory;
    }
}
