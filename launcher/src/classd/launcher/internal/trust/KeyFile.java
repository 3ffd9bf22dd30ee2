package classd.launcher.internal.trust;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** A file of public keys in PEM. No error quotes it, since it may hold a private key by mistake. */
public final class KeyFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final String BEGIN = "-----BEGIN ";
    private static final String BEGIN_KEY = BEGIN + "PUBLIC KEY-----";
    private static final String END = "-----END ";
    private static final String END_KEY = END + "PUBLIC KEY-----";
    private static final String BEGIN_PARAMETERS = BEGIN + "EC PARAMETERS-----";
    private static final String END_PARAMETERS = END + "EC PARAMETERS-----";

    /** As CI systems and Kubernetes keep a secret. */
    private static final String BEGIN_IN_BASE64 = "LS0tLS1CRUdJTi";

    public final String name;
    public final String text;

    public KeyFile(String name, String text) {
        this.name = name;
        this.text = text;
    }

    /** Leaves the JDK's security settings unread, which {@link #keys} does not. */
    public static KeyFile read(File file) throws IOException {
        String name = file.getPath();
        // A message names the file, and this "name" may be a secret.
        if (name.contains(BEGIN) || name.contains(BEGIN_IN_BASE64) || name.contains("\n")) {
            throw new IOException("give the name of a key's file, not the key itself");
        } else if (name.indexOf('\ufffd') >= 0) {
            throw new IOException("Java cannot read the name " + name + ": set LC_ALL=C.UTF-8");
        }
        try (InputStream in = new FileInputStream(file)) {
            return new KeyFile(name, textOf(Io.readAll(in, MAX_BYTES)));
        } catch (IOException e) {
            String named = e instanceof FileNotFoundException ? "" : name + ": ";
            throw new IOException("cannot read the trusted keys in " + named + Log.reason(e), e);
        }
    }

    /** Windows tools put a byte-order mark first, and no UTF-8 has either byte of UTF-16's. */
    private static String textOf(byte[] bytes) {
        boolean isWide = bytes.length > 0 && (bytes[0] & 0xff) >= 0xfe;
        return new String(bytes, isWide ? UTF_16 : UTF_8);
    }

    /** At least one. */
    List<TrustedKey> keys() throws IOException {
        try {
            List<TrustedKey> keys = new ArrayList<>();
            for (byte[] block : blocks()) {
                keys.add(keyIn(block, keys.size() + 1));
            }
            return keys;
        } catch (IOException e) {
            throw new IOException("cannot trust " + name + ": " + e.getMessage(), e);
        }
    }

    private static TrustedKey keyIn(byte[] block, int number) throws IOException {
        try {
            return TrustedKey.decode(block);
        } catch (IOException e) {
            throw new IOException("PEM block " + number + ": " + e.getMessage(), e);
        }
    }

    private List<byte[]> blocks() throws IOException {
        if (text.indexOf('\0') >= 0) {
            throw new IOException("it is not UTF-8 text, as PEM is; save it as UTF-8, or"
                    + " convert DER with: openssl pkey -pubin -inform DER -in FILE");
        } else if (text.contains("PRIVATE KEY-----")) {
            throw new IOException("it holds a private key, which only the signer should have; the"
                    + " public one is printed by: openssl pkey -pubout -in FILE");
        }
        List<byte[]> blocks = new ArrayList<>();
        StringBuilder body = null; // Null outside a key.
        // Files that were joined have a BOM in the middle.
        for (String untrimmed : text.replace('\ufeff', ' ').replace('\r', '\n').split("\n")) {
            String line = untrimmed.trim();
            if (body == null && (line.equals(BEGIN_PARAMETERS) || line.equals(END_PARAMETERS))) {
                continue; // The key names its curve itself.
            } else if (body == null && line.equals(BEGIN_KEY)) {
                body = new StringBuilder();
            } else if (body == null && line.startsWith(BEGIN)) {
                throw new IOException(describeOtherBlock(line));
            } else if (body == null && line.startsWith(END)) {
                // Whoever put that key there takes it to be trusted.
                throw new IOException("a PEM block lacks its BEGIN line; copy the key again");
            } else if (body != null && line.equals(END_KEY)) {
                blocks.add(decode(body.toString(), blocks.size() + 1));
                body = null;
            } else if (body != null) {
                body.append(line);
            }
        }
        if (body != null) {
            throw damaged(blocks.size() + 1);
        } else if (blocks.isEmpty()) {
            throw new IOException(describeTextWithoutKey());
        }
        return blocks;
    }

    private String describeTextWithoutKey() {
        if (text.startsWith(BEGIN_IN_BASE64)) {
            return "it is a PEM file in base64; decode it with base64 -d";
        } else if (text.contains("ssh-") || text.contains("ecdsa-sha2-")
                || text.contains("SSH2 PUBLIC KEY")) {
            return "it is a public key in OpenSSH's format, and one in PEM is needed";
        }
        return "it holds no public key in PEM; classd key FILE makes a pair";
    }

    private static String describeOtherBlock(String line) {
        if (line.startsWith(BEGIN + "CERTIFICATE-")) {
            return "it holds a certificate, not a public key; that is printed by: openssl x509"
                    + " -pubkey -noout -in FILE";
        } else if (line.startsWith(BEGIN + "RSA PUBLIC KEY-")) {
            return "it holds an RSA key in the older form; convert it with: openssl rsa"
                    + " -RSAPublicKey_in -pubout -in FILE";
        } else if (line.startsWith(BEGIN_KEY)) {
            return "a PEM block has lost its line ends; copy the key again";
        }
        return "it holds a PEM block that is not a PUBLIC KEY";
    }

    private static byte[] decode(String base64, int number) throws IOException {
        try {
            return Base64.getDecoder().decode(base64);
        } catch (IllegalArgumentException quotesTheText) {
            throw damaged(number);
        }
    }

    private static IOException damaged(int number) {
        return new IOException(
                "PEM block " + number + " is damaged or cut short; copy the key again");
    }
}
