package classd.launcher.internal.trust;

import static classd.launcher.Property.expect;
import static classd.launcher.Property.oneOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.Property;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;

/** A file gives its keys however it was saved. It never gives none, and no error quotes it. */
public final class KeyFileProperty implements Property {
    private static final int QUOTE_LENGTH = 12;

    @Override
    public byte[] roundTrip(Random random) throws IOException {
        StringBuilder text = new StringBuilder();
        List<String> ids = new ArrayList<>();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            Signer signer = oneOf(random, Signer.EC, Signer.RSA, Signer.STRANGER);
            String lineEnd = oneOf(random, "\n", "\r\n", "\r", " \n\t");
            text.append(oneOf(random, "", "\ufeff", Property.text(random, "é #:-\n", 30) + "\n"));
            text.append(signer.pem(oneOf(random, 64, 76, 4000), lineEnd));
            ids.add(signer.id);
        }
        expect(ids, idsIn(text.toString()));
        return text.toString().getBytes(UTF_8);
    }

    @Override
    public void survive(byte[] input) throws IOException {
        String text = new String(input, UTF_8);
        try {
            expect(false, idsIn(text).isEmpty());
        } catch (IOException e) {
            String message = e.getMessage();
            expect(true, message.contains("keys.pem"));
            for (int at = 0; at + QUOTE_LENGTH <= message.length(); at++) {
                expect(false, text.contains(message.substring(at, at + QUOTE_LENGTH)));
            }
            throw e;
        }
    }

    private static List<String> idsIn(String text) throws IOException {
        return new KeyFile("keys.pem", text).keys().stream().map(key -> key.id)
                .collect(Collectors.toList());
    }

    @Override
    public int cost() {
        return 4;
    }
}
