package classd.launcher.internal.trust;

import static classd.launcher.Property.expect;
import static classd.launcher.Property.oneOf;
import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.Property;
import classd.launcher.internal.base.Sha256;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** The one true signature is found among near misses, and nothing else ever passes for it. */
public final class SignaturesProperty implements Property {
    private static final String ID = Sha256.of(new byte[0]);
    private static final String OTHER_ID = Sha256.of(new byte[1]);

    private Keyring keyring;
    private byte[] genuine; // Of the last valid input.

    @Override
    public byte[] roundTrip(Random random) throws IOException {
        keyring = new Keyring(Arrays.asList(new KeyFile("a", Signer.EC.pem(64, "\n")),
                new KeyFile("b", Signer.RSA.pem(64, "\n"))), "shop");
        Signer signer = oneOf(random, Signer.EC, Signer.RSA);
        genuine = signer.sign("shop", ID);
        List<String> items = new ArrayList<>(Arrays.asList("null", "{}",
                item(Signer.STRANGER, "shop", ID, Signer.STRANGER.sign("shop", ID)),
                item(signer, oneOf(random, "shop", "test"), ID, signer.sign("test", ID)),
                item(signer, "shop", oneOf(random, ID, OTHER_ID), signer.sign("shop", OTHER_ID)),
                item(signer, "shop", ID, genuine).replace("{", "{'archive':{},")));
        Collections.shuffle(items, random);
        items.subList(random.nextInt(items.size()), items.size()).clear();
        try {
            throw new AssertionError("vouched for by key " + find(document(items)).keyId);
        } catch (IOException refusal) {
            expect(true, refusal.getMessage().startsWith("refusing snapshot"));
        }
        items.add(random.nextInt(items.size() + 1), item(signer, "shop", ID, genuine));
        expect(signer.id, find(document(items)).keyId);
        return document(items);
    }

    private static String item(Signer signer, String namespace, String snapshot, byte[] signature) {
        Base64.Encoder base64 = Base64.getEncoder();
        return String.format("{'format':1,'namespace':'%s','snapshot':'%s','key':'%s',"
                + "'signature':'%s'}", namespace, snapshot, base64.encodeToString(signer.der),
                base64.encodeToString(signature));
    }

    private static byte[] document(List<String> items) {
        return ("{'signatures':" + items + "}").replace('\'', '"').getBytes(UTF_8);
    }

    private Voucher find(byte[] body) throws IOException {
        return keyring.findIn(SignaturesRequest.parse(body), ID);
    }

    @Override
    public void survive(byte[] input) throws IOException {
        expect(genuine, find(input).signature);
    }

    @Override
    public int cost() {
        return 20;
    }
}
