package classd.launcher.internal.tree;

import static java.nio.charset.StandardCharsets.UTF_8;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Sha256;
import classd.launcher.internal.base.Words;
import classd.launcher.internal.cache.CheckedFile;
import classd.launcher.internal.cache.Draft;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a tree holds, and how java starts from it. It is kept in the tree, so that a later start
 * need not open a jar. Paths are relative to {@link #folder}.
 */
public final class Plan {
    /** Another way to lay a tree out, or to write its plan, takes another name. */
    private static final String LAYOUT = "launcher-1";

    /** In another locale than a UTF-8 one, names outside ASCII need a layout of their own. */
    static final boolean SPELLS_EVERY_NAME = File.separatorChar == '\\'
            || "UTF-8".equalsIgnoreCase(System.getProperty("sun.jnu.encoding"));

    private static final int MAX_BYTES = 64 << 20;

    public final File tree;
    public final File folder;

    public final List<String> jvmOptions = new ArrayList<>();
    public final List<String> agents = new ArrayList<>(); // Each as it follows "-javaagent:".
    public final List<String> bootClassPath = new ArrayList<>(); // What no agent's own can bring.
    public final List<String> modulePath = new ArrayList<>();
    public final List<String> classPath = new ArrayList<>(); // Of the system loader.
    public final List<String> bootstrapPath = new ArrayList<>(); // The part that is bootstrap's.
    public final List<Child> children = new ArrayList<>(); // Each is the parent of the next.
    public String module; // The loader's, or null.
    public String mainClass; // Null if the module starts.
    public String mainJar; // If its manifest names the main class and is to be honoured; or null.
    public String commandJar; // It stands for the class path in a command, and may be a stub.
    public boolean needsNewJvm;

    int java; // The oldest release that can start it, or 0 if that is not known.
    String javaCause; // What needs that release.
    final List<String> escapes = new ArrayList<>(); // Pairs of a signed jar and an outside entry.
    private final List<String> files = new ArrayList<>(); // Pairs of a path and its checksum.

    /** A loader below the system loader. */
    public static final class Child {
        public final String name;
        public final boolean childFirst;
        public final List<String> parentFirst; // Like "org/slf4j/".
        public final List<String> classPath;

        Child(String name, boolean childFirst, List<String> parentFirst, List<String> classPath) {
            this.name = name;
            this.childFirst = childFirst;
            this.parentFirst = parentFirst;
            this.classPath = classPath;
        }
    }

    public Plan(File tree, File folder) {
        this.tree = tree;
        this.folder = folder;
    }

    /** @param isAscii whether all the names of the snapshot's jars are */
    static File folderIn(File tree, boolean isAscii) {
        return new File(tree, isAscii || SPELLS_EVERY_NAME ? LAYOUT : LAYOUT + "/ascii");
    }

    /** Each main class that a user asks for has a plan of its own. */
    static String name(boolean isFlat, String askedMain) {
        return (isFlat ? "plan" : "nested-plan") + (askedMain != null ? "-" + tag(askedMain) : "");
    }

    static String tag(String className) {
        return Sha256.of(className.getBytes(UTF_8)).substring(0, 16);
    }

    public File file(String path) {
        return new File(folder, path);
    }

    /** Whether a command has "-jar", and not a class path and a main class. */
    public boolean startsByJar() {
        return commandJar != null && mainClass != null;
    }

    void addFile(String path, long size, long crc) {
        files.add(path);
        files.add(checksum(size, crc));
    }

    private static String checksum(long size, long crc) {
        return size + " " + crc;
    }

    /** Returns null unless the plan is there, and every file of it is whole. */
    static Plan load(File tree, File folder, String name) {
        try (InputStream file = new FileInputStream(new File(folder, name))) {
            int crc = Words.readInt(file);
            byte[] bytes = Io.readAll(file, MAX_BYTES);
            if (crc != Io.crc(bytes)) {
                return null;
            }
            Plan plan = new Plan(tree, folder);
            plan.readFrom(new ByteArrayInputStream(bytes));
            return plan.isWhole() ? plan : null;
        } catch (IOException e) {
            return null; // Whatever is wrong, laying the tree out again mends it.
        }
    }

    private boolean isWhole() throws IOException {
        for (int i = 0; i + 1 < files.size(); i += 2) {
            File file = file(files.get(i));
            if (!checksum(file.length(), CheckedFile.crcOf(file)).equals(files.get(i + 1))) {
                return false;
            }
        }
        return true;
    }

    void save(String name) throws IOException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        writeTo(body);
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        Words.writeInt(all, Io.crc(body.toByteArray()));
        body.writeTo(all);
        Draft.write(file(name), all.toByteArray());
    }

    private List<List<String>> lists() {
        return Arrays.asList(jvmOptions, agents, bootClassPath, modulePath, classPath,
                bootstrapPath, escapes, files);
    }

    public void writeTo(OutputStream out) throws IOException {
        for (List<String> list : lists()) {
            Words.writeAll(out, list);
        }
        for (String word : new String[] {module, mainClass, mainJar, commandJar, javaCause}) {
            Words.write(out, word);
        }
        Words.writeFlag(out, needsNewJvm);
        Words.writeInt(out, java);
        Words.writeInt(out, children.size());
        for (Child child : children) {
            Words.write(out, child.name);
            Words.writeFlag(out, child.childFirst);
            Words.writeAll(out, child.parentFirst);
            Words.writeAll(out, child.classPath);
        }
    }

    public void readFrom(InputStream in) throws IOException {
        for (List<String> list : lists()) {
            list.addAll(Words.readAll(in));
        }
        module = Words.read(in);
        mainClass = Words.read(in);
        mainJar = Words.read(in);
        commandJar = Words.read(in);
        javaCause = Words.read(in);
        needsNewJvm = Words.readFlag(in);
        java = Words.readInt(in);
        for (int left = Words.readInt(in); left > 0; left--) {
            children.add(new Child(Words.read(in), Words.readFlag(in), Words.readAll(in),
                    Words.readAll(in)));
        }
    }
}
