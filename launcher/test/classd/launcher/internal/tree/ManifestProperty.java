package classd.launcher.internal.tree;

import classd.launcher.Property;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Random;
import java.util.jar.Attributes;
import java.util.jar.Manifest;

/** A manifest reads as the JDK reads it, and a changed one differs only in that header. */
public final class ManifestProperty implements Property {
    private static final String VALUES = "ab /.:%\u00e9\u4e2d";

    @Override
    public byte[] roundTrip(Random random) throws IOException {
        Manifest manifest = new Manifest();
        Attributes main = manifest.getMainAttributes();
        main.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        for (String name : new String[] {"class-path", "Class-Paths", "Main-Class"}) {
            if (random.nextBoolean()) {
                main.putValue(name, Property.text(random, VALUES, 200));
            }
        }
        Attributes section = new Attributes();
        section.putValue("Class-Path", "of a section");
        manifest.getEntries().put("p/", section);
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        manifest.write(out);
        byte[] bytes = out.toString("ISO-8859-1")
                .replace("\r\n", Property.oneOf(random, "\r\n", "\n", "\r")).getBytes("ISO-8859-1");

        ManifestText text = new ManifestText(bytes);
        Property.expect(main.getValue("Class-Path"), text.get("Class-Path"));
        Property.expect(bytes, text.toBytes());

        String value = random.nextBoolean() ? "" : Property.text(random, VALUES, 200);
        main.remove(Attributes.Name.CLASS_PATH);
        if (!value.isEmpty()) {
            main.putValue("Class-Path", value);
        }
        Property.expect(manifest,
                new Manifest(new ByteArrayInputStream(text.with("Class-Path", value).toBytes())));
        return bytes;
    }

    @Override
    public void survive(byte[] input) {
        ManifestText text = new ManifestText(input);
        text.entries("Class-Path");
        Property.expect("a.jar",
                new ManifestText(text.with("Class-Path", "a.jar").toBytes()).get("Class-Path"));
    }
}
