package classd.launcher.internal.lazy;

import static classd.launcher.Property.expect;
import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.Property;
import classd.launcher.internal.base.Sha256;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Random;
import java.util.SortedSet;
import java.util.TreeSet;

/** An index gives back its rows and entries, and one that parses is safe to use. */
public final class PackIndexProperty implements Property {
    private static final int SOURCES = 4;

    @Override
    public byte[] roundTrip(Random random) throws IOException {
        int count = random.nextInt(12);
        String[] names = new String[count];
        int[] sources = random.ints(count, 0, SOURCES).toArray();
        int[] sizes = random.ints(count, 0, 100_000).toArray();
        SortedSet<Long> rows = new TreeSet<>();
        ByteArrayOutputStream entryBytes = new ByteArrayOutputStream();
        DataOutputStream entries = new DataOutputStream(entryBytes);
        int contentSize = 0;
        for (int i = 0; i < count; i++) {
            // "Aa" and "BB" have one hash.
            names[i] = Property.oneOf(random, "Aa", "BB", Property.text(random, "az.é😀", 12));
            rows.add(Integer.toUnsignedLong(names[i].hashCode()) << 16 | sources[i]);
            entries.writeShort(sources[i]);
            entries.writeShort(i);
            entries.writeByte(random.nextInt(4));
            entries.writeInt(sizes[i]);
            entries.writeInt(-i);
            entries.writeInt(-1);
            entries.writeShort(names[i].getBytes(UTF_8).length);
            entries.write(names[i].getBytes(UTF_8));
            contentSize += sizes[i];
        }

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        for (int number : new int[] {SOURCES, rows.size(), count, contentSize, 65536}) {
            out.writeInt(number);
        }
        out.write(new byte[SOURCES]);
        for (long row : rows) {
            out.writeInt((int) (row >> 16));
            out.writeShort((int) row);
        }
        entryBytes.writeTo(out);
        out.write(new byte[(contentSize + 65535) / 65536 * Sha256.BYTES]);

        PackIndex index = new PackIndex(bytes.toByteArray(), SOURCES);
        long offset = 0;
        for (int i = 0; i < count; offset += sizes[i++]) {
            PackIndex.Item item = index.named(names[i] + "/");
            while (item.version != i) {
                item = item.next;
            }
            expect(new Object[] {names[i], sources[i], sizes[i], -i, 0xffffffffL, offset},
                    new Object[] {item.name, item.source, item.size, item.crc, item.seconds,
                        item.offset});
            expect(sourcesWith(rows, names[i]), index.sourcesWith(names[i]));
            expect(sourcesWith(rows, names[i] + "x"), index.sourcesWith(names[i] + "x"));
        }
        return bytes.toByteArray();
    }

    private static int[] sourcesWith(SortedSet<Long> rows, String name) {
        return rows.stream().filter(row -> (int) (row >> 16) == name.hashCode())
                .mapToInt(Long::shortValue).toArray();
    }

    @Override
    public void survive(byte[] input) throws IOException {
        PackIndex index = new PackIndex(input, SOURCES);
        for (PackIndex.Item item : index.items) {
            expect(true, item.offset + item.size <= index.contentSize);
            index.sourcesWith(item.name);
            index.isMultiRelease(item.source);
            index.manifest(item.source);
        }
        int covered = 0;
        for (int block = 0; block < index.blockCount(); block++) {
            index.isBlockDigest(block, new byte[Sha256.BYTES]);
            covered += index.blockLength(block);
        }
        expect(index.contentSize, covered);
    }
}
