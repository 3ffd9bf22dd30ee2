package classd.launcher.internal.start;

import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.Task;
import classd.launcher.internal.base.Words;
import classd.launcher.internal.tree.Preparation;
import classd.launcher.internal.trust.KeyFile;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/**
 * The main class of the process that {@link HelperProcess} starts. It reads one request, prepares
 * the tree, answers, and holds the tree until its input ends.
 */
public final class Helper extends Task {
    private final List<String> words;
    private final List<KeyFile> keyFiles;
    private final boolean isFlat;

    private Helper(List<String> words, List<KeyFile> keyFiles, boolean isFlat) {
        super("prepare");
        this.words = words;
        this.keyFiles = keyFiles;
        this.isFlat = isFlat;
    }

    public static void main(String[] none) {
        try {
            InputStream in = System.in;
            List<String> properties = Words.readAll(in);
            for (int i = 0; i + 1 < properties.size(); i += 2) {
                System.setProperty(properties.get(i), properties.get(i + 1));
            }
            new Helper(Words.readAll(in), readKeyFiles(in), Words.readFlag(in)).start();
            warmUpSockets();
            in.read();
        } catch (IOException e) {
            // The launcher has gone, and nobody is left to tell.
        }
        Runtime.getRuntime().halt(0);
    }

    private static List<KeyFile> readKeyFiles(InputStream in) throws IOException {
        List<String> pairs = Words.readAll(in);
        List<KeyFile> files = new ArrayList<>();
        for (int i = 0; i < pairs.size(); i += 2) {
            files.add(new KeyFile(pairs.get(i), pairs.get(i + 1)));
        }
        return files;
    }

    /** The first socket takes as long to set up as all that comes before the request. */
    private static void warmUpSockets() {
        try (Socket socket = new Socket(Proxy.NO_PROXY)) {
            socket.setTcpNoDelay(true);
        } catch (IOException e) {
            // The request will meet the same failure, and report it.
        }
    }

    @Override
    protected void work() throws IOException {
        try (OutputStream out =
                new BufferedOutputStream(new FileOutputStream(FileDescriptor.out))) {
            Options options = new Options(words.toArray(new String[0]));
            options.settings.trustAsRead = keyFiles;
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
