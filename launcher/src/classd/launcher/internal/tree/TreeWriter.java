package classd.launcher.internal.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.DiskFailure;
import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.Percent;
import classd.launcher.internal.cache.Cache;
import classd.launcher.internal.cache.CheckedFile;
import classd.launcher.internal.cache.Draft;
import classd.launcher.internal.snapshot.Description.Role;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipOutputStream;

/** Writes the files of a tree. Any number of processes may, since all write the same. */
final class TreeWriter {
    static final String JAVAFX = "JavaFX-Application-Class";
    static final String SPLASH = "SplashScreen-Image";
    static final String LAUNCHER_AGENT = "Launcher-Agent-Class";

    /** Those that only java -jar honours. */
    static final String[] START_HEADERS = {
        "Add-Opens", "Add-Exports", "Enable-Native-Access", JAVAFX, LAUNCHER_AGENT, SPLASH
    };

    private static final String JAR_INDEX = "META-INF/INDEX.LIST";

    private final Plan plan;

    TreeWriter(Plan plan) {
        this.plan = plan;
    }

    /** A link to the cached jar, or a copy if a JVM could not be given the original. */
    void putJar(TreeJar jar, String path) throws IOException {
        File target = plan.file(path);
        boolean dropsIndex = hasHarmfulIndex(jar);
        if (jar.amended == null && !dropsIndex) {
            Draft.link(target, jar.file);
            plan.addFile(path, jar.source.size, CheckedFile.recordedCrc(jar.file));
            return;
        }
        try (Draft draft = new Draft(target)) {
            AmendedJar.write(draft.file, jar.file, jar.amended != null ? jar.manifestName : null,
                    jar.amended != null ? jar.amended.toBytes() : null,
                    dropsIndex ? JAR_INDEX : null);
            plan.addFile(path, draft.file.length(), CheckedFile.crcOf(draft.file));
            draft.commitOrFail();
        } catch (ZipException e) {
            throw new IOException(jar.source.name + ": " + Log.reason(e), e);
        } catch (IOException e) {
            throw new DiskFailure(target, e);
        }
    }

    /**
     * Java 17 and older follow an index in place of Class-Path. Many builds give each jar an index
     * of itself alone, and that leads nowhere.
     */
    private static boolean hasHarmfulIndex(TreeJar jar) throws IOException {
        byte[] index = jar.is(Role.MODULE) ? null : jar.read(JAR_INDEX);
        if (index == null) {
            return false;
        }
        for (String line : new String(index, UTF_8).replace('\r', '\n').split("\n")) {
            if (line.endsWith(".jar") && !line.equals(Places.lastSegment(jar.place))) {
                return true;
            }
        }
        return jar.manifest.get(TreeJar.CLASS_PATH) != null;
    }

    /**
     * Puts a jar for java -jar, which then honours the main jar's manifest itself. It has no
     * classes, and has the name and the headers of the main jar, which may be null. Returns its
     * path.
     */
    String putStub(TreeJar mainJar, boolean keepsStartHeaders) throws IOException {
        String mainClass = plan.mainClass != null ? plan.mainClass : "";
        ManifestText manifest = mainJar != null
                ? mainJar.manifestInTree().mainSection() : new ManifestText(new byte[0]);
        for (String header : keepsStartHeaders ? new String[0] : START_HEADERS) {
            manifest = manifest.with(header, "");
        }
        List<String> urls = new ArrayList<>();
        for (String path : plan.classPath) {
            urls.add("../../" + Percent.encodePath(path));
        }
        manifest = manifest.with("Main-Class", mainClass)
                .with(TreeJar.CLASS_PATH, String.join(" ", urls));

        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            add(zip, JarFile.MANIFEST_NAME, manifest.toBytes());
            String splash = manifest.get(SPLASH);
            byte[] image = splash != null ? mainJar.read(splash) : null;
            if (image != null && !splash.equals(JarFile.MANIFEST_NAME)) {
                add(zip, splash, image);
            }
        }
        String path = "stubs/" + Plan.tag(mainClass) + "/"
                + Cache.fileName(mainJar != null ? mainJar.source.name : "class-path.jar");
        Draft.write(plan.file(path), bytes.toByteArray());
        plan.addFile(path, bytes.size(), Integer.toUnsignedLong(Io.crc(bytes.toByteArray())));
        return path;
    }

    /** Stored and at a fixed local time, so that every JVM writes the same bytes. */
    private static void add(ZipOutputStream zip, String name, byte[] content) throws IOException {
        ZipEntry entry = new ZipEntry(name);
        entry.setTime(new GregorianCalendar(2000, 0, 2).getTimeInMillis());
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(content.length);
        entry.setCrc(Integer.toUnsignedLong(Io.crc(content)));
        zip.putNextEntry(entry);
        zip.write(content);
    }
}
