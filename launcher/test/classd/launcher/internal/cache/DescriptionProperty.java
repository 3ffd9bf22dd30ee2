package classd.launcher.internal.cache;

import static classd.launcher.Property.expect;
import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.Property;
import classd.launcher.internal.base.Sha256;
import classd.launcher.internal.snapshot.Description;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;

/** A chain of loaders comes back whole, and no source's name or digest leads out of the cache. */
public final class DescriptionProperty implements Property {
    private static final String ID = Sha256.of(new byte[0]);

    @Override
    public byte[] roundTrip(Random random) throws IOException {
        int depth = 1 + random.nextInt(3);
        String jarName = Property.text(random, "a./:é ", 8);
        long size = random.nextLong() >>> 24;
        StringJoiner loaders = new StringJoiner(",", "{'format':1,'later':[],'loaders':[", "]}");
        for (int i = depth - 1; i >= 0; i--) {
            loaders.add(String.format("{'name':'l%d','parent':%s,'delegation':'child-first',"
                    + "'parent_first':['a.b'],'startup':{'index':'%s'},'sources':[{'jdk':true},"
                    + "{'name':'%s','sha256':'%3$s','size':%s}]}",
                    i, i == depth - 1 ? null : "'l" + (i + 1) + "'", ID, jarName, size));
        }
        byte[] bytes = loaders.toString().replace('\'', '"').getBytes(UTF_8);

        List<Description.Loader> lineage = new Description(ID, bytes).loader("l0").lineage();
        expect(depth, lineage.size());
        for (Description.Loader loader : lineage) {
            expect(1, loader.jars.size());
            expect(jarName, loader.jars.get(0).name);
            expect(size, loader.jars.get(0).size);
            expect(ID, loader.startupIndex);
        }
        Description.Loader last = lineage.get(depth - 1);
        expect(lineage, last.searchOrder("a/b/c/D.class"));
        expect(Math.min(1, depth - 1), last.searchOrder("a/bc/D.class").indexOf(last));
        survive(bytes);
        return bytes;
    }

    @Override
    public void survive(byte[] input) throws IOException {
        for (Description.Loader loader : new Description(ID, input).loader("l0").lineage()) {
            for (Description.Jar jar : loader.jars) {
                expect(true, jar.sha256.matches("[0-9a-f]{64}"));
                expect(true, Cache.fileName(jar.name).matches("\\w[\\w.+-]{0,119}"));
            }
        }
    }
}
