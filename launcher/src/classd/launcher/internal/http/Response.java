package classd.launcher.internal.http;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** An HTTP/1.1 response to a GET: its parsed head, and its body as a stream. */
public final class Response extends InputStream {
    private static final int MAX_HEAD_BYTES = 64 * 1024;
    private static final int MAX_NUMBER_DIGITS = 15;
    private static final long UNTIL_CLOSE = Long.MAX_VALUE;

    public final int status;
    private final InputStream in;
    private final Map<String, String> headers = new HashMap<>();
    private final boolean persistent;
    private boolean moreChunks;
    private boolean inChunk;
    private long remaining; // Of the body, or of the current chunk.
    private int lineBudget = MAX_HEAD_BYTES;

    /** Reads the head. The stream should be buffered. */
    Response(InputStream in) throws IOException {
        this.in = in;
        String statusLine;
        int code;
        do {
            statusLine = readLine();
            code = parseStatus(statusLine);
            headers.clear();
            readHeaders(headers);
        } while (code < 200);
        status = code;

        String coding = header("transfer-encoding");
        String length = header("content-length");
        if (status == 204 || status == 304) {
            remaining = 0;
        } else if (coding == null) {
            remaining = length != null ? parseNumber(length, 10, "Content-Length") : UNTIL_CLOSE;
        } else if (coding.equalsIgnoreCase("chunked")) {
            moreChunks = true;
        } else {
            throw malformed("Transfer-Encoding");
        }
        persistent = statusLine.startsWith("HTTP/1.1") && remaining != UNTIL_CLOSE
                && !"close".equalsIgnoreCase(header("connection"));
    }

    /** The name is in lower case. Returns null if the header is absent. */
    public String header(String name) {
        return headers.get(name);
    }

    /** Whether the body has been read to its end, and the connection can take another request. */
    boolean leavesConnectionUsable() {
        return persistent && remaining == 0 && !moreChunks;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        if (remaining == 0 && moreChunks) {
            startChunk();
        }
        if (remaining == 0) {
            return -1;
        }
        int count = in.read(into, offset, (int) Math.min(length, remaining));
        if (remaining != UNTIL_CLOSE) {
            if (count < 0) {
                throw new EOFException("the answer is truncated: the connection closed early");
            }
            remaining -= count;
        }
        return count;
    }

    private void startChunk() throws IOException {
        lineBudget = MAX_HEAD_BYTES;
        if (inChunk && !readLine().isEmpty()) {
            throw malformed("chunk");
        }
        String line = readLine();
        int extension = line.indexOf(';');
        String size = extension < 0 ? line : line.substring(0, extension);
        remaining = parseNumber(size.trim(), 16, "chunk size");
        inChunk = true;
        if (remaining == 0) {
            readHeaders(new HashMap<String, String>());
            moreChunks = false;
        }
    }

    private void readHeaders(Map<String, String> into) throws IOException {
        for (String line; !(line = readLine()).isEmpty(); ) {
            int colon = line.indexOf(':');
            if (colon <= 0) {
                throw malformed("header");
            }
            into.put(line.substring(0, colon).toLowerCase(Locale.ROOT),
                    line.substring(colon + 1).trim());
        }
    }

    private String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c; (c = in.read()) != '\n'; ) {
            if (c < 0) {
                throw new EOFException("the answer is truncated: the connection closed early");
            } else if (--lineBudget < 0) {
                throw malformed("head: it is too long");
            } else if (c != '\r') {
                line.append((char) c);
            }
        }
        return line.toString();
    }

    private static int parseStatus(String line) throws IOException {
        if (!line.startsWith("HTTP/1.") || line.length() < 12 || line.charAt(8) != ' '
                || line.length() > 12 && line.charAt(12) != ' ') {
            throw malformed("status line");
        }
        return (int) parseNumber(line.substring(9, 12), 10, "status line");
    }

    private static long parseNumber(String digits, int radix, String what) throws IOException {
        if (digits.isEmpty() || digits.length() > MAX_NUMBER_DIGITS) {
            throw malformed(what);
        }
        long number = 0;
        for (int i = 0; i < digits.length(); i++) {
            int digit = Character.digit(digits.charAt(i), radix);
            if (digit < 0) {
                throw malformed(what);
            }
            number = number * radix + digit;
        }
        return number;
    }

    private static IOException malformed(String what) {
        return new ProtocolException("the answer has a malformed HTTP " + what);
    }
}
