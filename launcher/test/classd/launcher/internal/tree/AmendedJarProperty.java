package classd.launcher.internal.tree;

import classd.launcher.Property;
import classd.launcher.internal.base.Io;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** The JDK finds in an amended jar what it found in the original, but for the two changes. */
public final class AmendedJarProperty implements Property {
    private static final int ZIP64_ENTRIES = 66_000;
    private static final byte[] CONTENT = {'n', 'e', 'w'};

    private boolean hasTriedZip64;

    /** Each try writes two files. */
    @Override
    public int cost() {
        return 20;
    }

    @Override
    public byte[] roundTrip(Random random) throws IOException {
        if (!hasTriedZip64) { // It is too large to be mutated.
            hasTriedZip64 = true;
            check(random, ZIP64_ENTRIES);
        }
        return check(random, random.nextInt(4));
    }

    private static byte[] check(Random random, int more) throws IOException {
        Map<String, byte[]> entries = new LinkedHashMap<>();
        for (int i = 0; i < more + 2; i++) {
            entries.put("\u00e9" + i, Property.bytes(random, 20));
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        bytes.write(Property.bytes(random, Property.oneOf(random, 0, 40))); // As a script would be.
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            zip.setComment(Property.oneOf(random, "", "PK\5\6 and what follows looks like an end"));
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                zip.putNextEntry(new ZipEntry(entry.getKey()));
                zip.write(entry.getValue());
            }
        }
        entries.put("\u00e91", CONTENT);
        entries.remove("\u00e90");

        File copy = amend(bytes.toByteArray());
        try (ZipFile zip = new ZipFile(copy)) {
            Property.expect(entries.keySet().toArray(),
                    Collections.list(zip.entries()).stream().map(ZipEntry::getName).toArray());
            for (Map.Entry<String, byte[]> entry : entries.entrySet()) {
                ZipEntry found = zip.getEntry(entry.getKey());
                try (InputStream in = zip.getInputStream(found)) {
                    Property.expect(entry.getValue(), Io.readAll(in, 100));
                }
                Property.expect(Io.crc(entry.getValue()), (int) found.getCrc());
            }
        } finally {
            copy.delete();
        }
        return bytes.toByteArray();
    }

    private static File amend(byte[] jar) throws IOException {
        File source = File.createTempFile("source", ".jar");
        File copy = new File(source + ".copy");
        try {
            Files.write(source.toPath(), jar);
            AmendedJar.write(copy, source, "\u00e91", CONTENT, "\u00e90");
            return copy;
        } catch (IOException e) {
            copy.delete();
            throw e;
        } finally {
            source.delete();
        }
    }

    @Override
    public void survive(byte[] input) throws IOException {
        amend(input).delete();
    }
}
