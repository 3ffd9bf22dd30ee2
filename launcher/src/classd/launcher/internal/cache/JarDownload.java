package classd.launcher.internal.cache;

import classd.launcher.internal.base.DiskFailure;
import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Percent;
import classd.launcher.internal.base.Sha256;
import classd.launcher.internal.http.Remote;
import classd.launcher.internal.http.Request;
import classd.launcher.internal.http.Response;
import classd.launcher.internal.snapshot.Description;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.security.MessageDigest;

/**
 * Brings one jar into the cache, checked against its digest. It resumes where an earlier attempt or
 * process stopped, so that even a program that always exits quickly fills its cache in the end.
 */
final class JarDownload extends Request {
    private static final int MAX_LOST_DRAFTS = 3;

    private final Description.Jar jar;
    private final RandomAccessFile out;
    private final File target;
    private final MessageDigest digest = Sha256.start();
    private final byte[] buffer = new byte[Io.BUFFER_SIZE];
    private long length; // Of what is written and digested.
    private boolean inherited; // Whether some of that is another process's.

    private JarDownload(Description.Jar jar, RandomAccessFile out, File target) {
        super(jar.name, "/_jars/" + jar.sha256 + "/" + Percent.encodeSegment(jar.name));
        this.jar = jar;
        this.out = out;
        this.target = target;
    }

    /**
     * Returns whether it took a server.
     *
     * @param lender the jar's folder in another cache, or null
     */
    static boolean run(Remote remote, Description.Jar jar, File target, File lender)
            throws IOException {
        for (int tries = 0; tries < MAX_LOST_DRAFTS; tries++) {
            File earlier = longestFile(target, lender);
            try (Draft draft = new Draft(target)) {
                boolean whole;
                try (RandomAccessFile out = draft.open()) {
                    JarDownload download = new JarDownload(jar, out, target);
                    whole = earlier != null && download.inherit(earlier);
                    Draft.sweepAbandoned(target);
                    if (!whole) {
                        download.fetch(remote, draft);
                    }
                }
                if (CheckedFile.commit(draft, target)) {
                    return !whole;
                }
            }
        }
        throw new DiskFailure("another process keeps evicting " + jar.name);
    }

    /** An unfinished download, the same jar under another name or in another cache, or null. */
    private static File longestFile(File target, File lender) {
        File longest = null;
        for (File folder : new File[] {lender, target.getParentFile()}) {
            for (File file : folder != null ? Io.list(folder) : new File[0]) {
                boolean holdsJar = Draft.isDraft(file) || !file.getName().startsWith(".");
                if (holdsJar && (longest == null || file.length() > longest.length())) {
                    longest = file;
                }
            }
        }
        return longest;
    }

    private void fetch(Remote remote, Draft draft) throws IOException {
        try {
            remote.fetch(this);
            if (length == 0) { // The inherited part was bad, which is not the server's failure.
                remote.fetch(this);
            }
        } catch (IOException e) {
            if (remote.isClosed() && length > 0) {
                draft.keep(); // For the next run.
            }
            throw e;
        }
    }

    /** Copies the file, since its writer may be alive. Returns whether it was the whole jar. */
    private boolean inherit(File earlier) throws IOException {
        try (InputStream in = new FileInputStream(earlier)) {
            append(in);
        } catch (DiskFailure e) {
            throw e;
        } catch (IOException e) {
            restart();
        }
        inherited = length > 0;
        return length == jar.size && verifyOrRestart();
    }

    @Override
    protected String headers() {
        // A connection may break after its last byte, and no range begins at the end.
        return length > 0 && length < jar.size ? "Range: bytes=" + length + "-\r\n" : "";
    }

    @Override
    public boolean accepts(int status) {
        return status == 200 || status == 206 && length > 0;
    }

    @Override
    public void receive(Response response) throws IOException {
        if (response.status == 200) {
            restart();
        }
        append(response);
        if (length < jar.size) {
            throw new IOException("it is truncated, at " + length + " of " + jar.size + " bytes");
        }
        if (response.read() >= 0) {
            restart();
            throw new IOException("it is longer than its " + jar.size + " bytes");
        }
        boolean blameless = inherited;
        if (!verifyOrRestart() && !blameless) {
            throw new IOException("its SHA-256 digest does not match the snapshot's;"
                    + " check any proxy on the way, and run classd verify");
        }
    }

    /** Stops at the jar's size. */
    private void append(InputStream in) throws IOException {
        while (length < jar.size) {
            int count = in.read(buffer, 0, (int) Math.min(buffer.length, jar.size - length));
            if (count < 0) {
                return;
            }
            try {
                out.write(buffer, 0, count);
            } catch (IOException e) {
                throw new DiskFailure(target, e);
            }
            digest.update(buffer, 0, count);
            length += count;
        }
    }

    private boolean verifyOrRestart() throws IOException {
        if (Sha256.finish(digest).equals(jar.sha256)) {
            return true;
        }
        restart();
        return false;
    }

    private void restart() throws IOException {
        out.setLength(0);
        digest.reset();
        length = 0;
        inherited = false;
    }
}
