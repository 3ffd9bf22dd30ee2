package classd.launcher.internal.http;

import static classd.launcher.Property.expect;
import static classd.launcher.Property.oneOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.Property;
import classd.launcher.internal.base.Percent;
import java.io.IOException;
import java.util.Random;

/** A URL comes apart into what it was made of, and its token stays out of all that is printed. */
public final class AddressProperty implements Property {
    @Override
    public byte[] roundTrip(Random random) {
        String scheme = oneOf(random, "http://", "https://");
        String host = oneOf(random, "class_d", "127.0.0.1:8083", "[::1]", "[::1]:1")
                + oneOf(random, "", "/behind/proxy");
        String token = "SECRET" + Property.text(random, "aZ9/+=%:@", 8);
        String encoded = Percent.encodeSegment(token);
        String server = oneOf(random, host + "/t/" + encoded, encoded + "@" + host,
                encoded + ":@" + host, "user:" + encoded + "@" + host);
        String namespace = "/ns/shop" + oneOf(random, "", "@v1.2", "@0123456789ab");
        String url = scheme + server + namespace
                + oneOf(random, "", "/", "/app", "/app/", "/app.jar");

        Address address = new Address(url);
        expect(token, address.token);
        expect(scheme + host + namespace + "/app", address.toString());
        return url.getBytes(UTF_8);
    }

    @Override
    public void survive(byte[] input) throws IOException {
        Address address;
        try {
            address = new Address(new String(input, UTF_8));
        } catch (IllegalArgumentException e) {
            expect(false, e.getMessage().contains("SECRET"));
            throw new IOException(e);
        }
        // Nothing that was accepted can break out of its line of a request.
        expect(true, Location.isVisibleAscii(address.toString() + address.token));
        new Location(address.toString());
    }
}
