package classd.launcher.internal.cache;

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
    private final MessageDigest digest = Sha256.start();
    private final byte[] buffer = new byte[Io.BUFFER_SIZE];
    private long length; // Of what is written and digested.
    private boolean inherited; // Whether some of that is another process's.

    private JarDownload(Description.Jar jar, RandomAccessFile out) {
        super(jar.name, "/_jars/" + jar.sha256 + "/" + Percent.encodeSegment(jar.name));
        this.jar = jar;
        this.out = out;
    }

    static void run(Remote remote, Description.Jar jar, File target) throws IOException {
        for (int tries = 0; tries < MAX_LOST_DRAFTS; tries++) {
            File earlier = longestFile(target.getParentFile());
            try (Draft draft = new Draft(target)) {
                try (RandomAccessFile out = new RandomAccessFile(draft.file, "rw")) {
                    JarDownload download = new JarDownload(jar, out);
                    boolean whole = earlier != null && download.inherit(earlier);
                    Draft.sweepAbandoned(target);
                    if (!whole) {
                        download.fetch(remote, draft);
                    }
                }
                if (CheckedFile.commit(draft, target)) {
                    return;
                }
            }
        }
        throw new IOException("another process keeps evicting " + jar.name + " from the cache");
    }

    /** An unfinished download, the same jar under another name, or null. */
    private static File longestFile(File folder) {
        File longest = null;
        for (File file : Io.list(folder)) {
            boolean holdsJar = Draft.isDraft(file) || !file.getName().startsWith(".");
            if (holdsJar && (longest == null || file.length() > longest.length())) {
                longest = file;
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
        } catch (IOException e) {
            restart();
        }
        inherited = length > 0;
        return length == jar.size && verifyOrRestart();
    }

    @Override
    protected String headers() {
        return length > 0 ? "Range: bytes=" + length + "-\r\n" : "";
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
        boolean blameless = inherited;
        if (!verifyOrRestart() && !blameless) {
            throw new IOException("its SHA-256 digest does not match the snapshot's");
        }
    }

    /** Stops at the jar's size: the digest judges the rest. */
    private void append(InputStream in) throws IOException {
        while (length < jar.size) {
            int count = in.read(buffer, 0, (int) Math.min(buffer.length, jar.size - length));
            if (count < 0) {
                return;
            }
            out.seek(length); // A failed write may have moved the position.
            out.write(buffer, 0, count);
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
