package classd.launcher.internal.lazy;

import static java.nio.charset.StandardCharsets.US_ASCII;

import classd.launcher.internal.base.Io;
import classd.launcher.internal.base.Log;
import classd.launcher.internal.base.Percent;
import classd.launcher.internal.base.Sha256;
import classd.launcher.internal.cache.CachedSnapshot;
import classd.launcher.internal.cache.Draft;
import classd.launcher.internal.http.Request;
import classd.launcher.internal.http.Response;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/**
 * Streams a start-up pack into the cache. The index is checked against the description and each
 * block against the index, so that the application can use a block while the next is on its way.
 */
abstract class PackDownload extends Request implements Closeable {
    private static final String MAGIC = "CLDPACK1";

    private final String indexDigest;
    private final int sourceCount;
    private final File target;
    private Draft draft;
    private PackFile pack;
    private int blocksDone;

    PackDownload(CachedSnapshot snapshot, File target) {
        super("the start-up pack", "@" + snapshot.description.id + "/_packs/"
                + Percent.encodeSegment(snapshot.loader.name));
        indexDigest = snapshot.loader.startupIndex;
        sourceCount = snapshot.jars.size();
        this.target = target;
    }

    /** The index has arrived, and the pack can be read as it grows. */
    abstract void opened(PackFile growing);

    /** The pack is in the cache. The application has yet to see its last block, and so to exit. */
    abstract void cached();

    @Override
    public final void receive(Response response) throws IOException {
        try (InputStream in = new GZIPInputStream(response, Io.BUFFER_SIZE)) {
            byte[] index = readIndex(in);
            if (pack == null) {
                Draft.sweepAbandoned(target);
                PackIndex parsed = new PackIndex(index, sourceCount);
                draft = draft != null ? draft : new Draft(target);
                pack = PackFile.create(draft.file, parsed);
                opened(pack);
            }
            readBlocks(in);
            if (draft.commit() || target.isFile()) {
                Draft.sweep(target);
                cached();
            }
            pack.release(blocksDone);
            skipTrailer(response);
        } catch (ZipException e) {
            throw new IOException("its compressed data is corrupt: " + Log.reason(e), e);
        }
    }

    private byte[] readIndex(InputStream in) throws IOException {
        byte[] header = new byte[MAGIC.length() + 4];
        Io.readFully(in, header, header.length);
        int length = PackIndex.i32(header, MAGIC.length());
        if (!new String(header, US_ASCII).startsWith(MAGIC) || length < 0
                || length > PackIndex.MAX_BYTES) {
            throw new IOException("its header is corrupt, or of a newer format");
        }
        byte[] index = new byte[length];
        Io.readFully(in, index, length);
        if (!Sha256.of(index).equals(indexDigest)) {
            throw new IOException("the SHA-256 digest of its index does not match the snapshot's");
        }
        return index;
    }

    /** A gzip stream cannot be resumed, so a later attempt reads past the blocks that are done. */
    private void readBlocks(InputStream in) throws IOException {
        PackIndex index = pack.index;
        MessageDigest digest = Sha256.start();
        byte[] bytes = new byte[index.blockSize];
        for (int block = 0; block < index.blockCount(); block++) {
            Io.readFully(in, bytes, index.blockLength(block));
            if (block == blocksDone) {
                digest.update(bytes, 0, index.blockLength(block));
                if (!index.isBlockDigest(block, digest.digest())) {
                    throw new IOException(
                            "the SHA-256 digest of block " + block + " does not match its index");
                }
                pack.write(block, bytes);
                if (++blocksDone < index.blockCount()) {
                    pack.release(blocksDone);
                }
            }
        }
    }

    /** Reads to the end if it is near, so that the connection can be used again. */
    private static void skipTrailer(Response response) {
        try {
            Io.readAll(response, Io.BUFFER_SIZE);
        } catch (IOException e) {
            // The pack is whole, and only the connection is lost.
        }
    }

    /** Lets waiting readers go, and discards an unfinished pack. */
    @Override
    public final void close() {
        if (pack != null) {
            pack.finish();
        }
        Io.closeQuietly(draft);
    }
}
