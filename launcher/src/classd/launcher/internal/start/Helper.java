package classd.launcher.internal.start;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.Task;
import classd.launcher.internal.base.Words;
import classd.launcher.internal.tree.Preparation;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.List;

/**
 * The main class of the process that {@link HelperProcess} starts. It reads one request, prepares
 * the tree, answers, and holds the tree until its input ends.
 */
public final class Helper extends Task {
    private final Options options;
    private final boolean isFlat;

    private Helper(Options options, boolean isFlat) {
        super("prepare");
        this.options = options;
        this.isFlat = isFlat;
    }

    public static void main(String[] none) {
        try {
            DataInputStream in = new DataInputStream(System.in);
            List<String> properties = Words.readAll(in);
            for (int i = 0; i + 1 < properties.size(); i += 2) {
                System.setProperty(properties.get(i), properties.get(i + 1));
            }
            Options options = new Options(Words.readAll(in).toArray(new String[0]));
            new Helper(options, in.readBoolean()).start();
            in.read();
        } catch (IOException e) {
            // The launcher has gone, and nobody is left to tell.
        }
        Runtime.getRuntime().halt(0);
    }

    @Override
    protected void work() throws IOException {
        try (DataOutputStream out = new DataOutputStream(
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)))) {
            Preparation prepared = new Preparation(options.mainClass, isFlat);
            String failure = null;
            try {
                prepared.forStart(options.settings);
            } catch (IOException e) {
                failure = Log.reason(e);
            } catch (RuntimeException | Error e) {
                failure = "cannot prepare the start: " + e;
            }
            Words.write(out, failure);
            if (failure == null) {
                Words.write(out, prepared.snapshot.description.id);
                Words.write(out, prepared.plan.tree.getPath());
                Words.write(out, prepared.plan.folder.getPath());
                prepared.plan.writeTo(out);
            }
        }
    }
}
