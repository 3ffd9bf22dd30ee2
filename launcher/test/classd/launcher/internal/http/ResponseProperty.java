package classd.launcher.internal.http;

import static classd.launcher.Property.expect;
import static classd.launcher.Property.oneOf;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import classd.launcher.Property;
import classd.launcher.internal.base.Io;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Random;

/** A body comes back whole in any framing, and a framed one that is cut short never passes. */
public final class ResponseProperty implements Property {
    private enum Framing { LENGTH, CHUNKS, CLOSE }

    @Override
    public byte[] roundTrip(Random random) throws IOException {
        byte[] body = Property.bytes(random, 100);
        Framing framing = oneOf(random, Framing.values());
        int status = oneOf(random, 200, 206, 404, 503);
        String head = oneOf(random, "", "HTTP/1.1 103 Early Hints\r\nLink: x\r\n\r\n")
                + "HTTP/1.1 " + status + oneOf(random, "", " ", " Some Words") + "\r\n"
                + oneOf(random, "ETag: ", "etag:") + "\"a:b\"\r\n";
        byte[] bytes =
                (head + frame(new String(body, ISO_8859_1), framing, random)).getBytes(ISO_8859_1);

        InputStream in = new ByteArrayInputStream(bytes);
        Response response = new Response(in);
        expect(status, response.status);
        expect("\"a:b\"", response.header("etag"));
        expect(body, Io.readAll(response, body.length));
        expect(0, in.available());
        expect(framing != Framing.CLOSE, response.leavesConnectionUsable());
        if (framing != Framing.CLOSE) {
            expectRejected(Arrays.copyOf(bytes, random.nextInt(bytes.length)));
        }
        return bytes;
    }

    private static String frame(String body, Framing framing, Random random) {
        if (framing != Framing.CHUNKS) {
            String length = "Content-Length: " + body.length() + "\r\n";
            return (framing == Framing.LENGTH ? length : "") + "\r\n" + body;
        }
        StringBuilder chunks = new StringBuilder("Transfer-Encoding: chunked\r\n\r\n");
        for (int at = 0, size; at < body.length(); at += size) {
            size = 1 + random.nextInt(body.length() - at);
            chunks.append(Integer.toHexString(size)).append(oneOf(random, "", ";x=y"));
            chunks.append("\r\n").append(body, at, at + size).append("\r\n");
        }
        return chunks + "0\r\n" + oneOf(random, "", "Trailer: x\r\n") + "\r\n";
    }

    private void expectRejected(byte[] input) {
        try {
            survive(input);
        } catch (IOException expected) {
            return;
        }
        throw new AssertionError("accepted " + new String(input, ISO_8859_1));
    }

    @Override
    public void survive(byte[] input) throws IOException {
        byte[] body = Io.readAll(new Response(new ByteArrayInputStream(input)), Integer.MAX_VALUE);
        expect(true, body.length < input.length);
    }
}
