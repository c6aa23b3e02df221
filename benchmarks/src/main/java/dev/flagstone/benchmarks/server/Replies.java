package dev.flagstone.benchmarks.server;

import static dev.flagstone.benchmarks.server.Batch.KEY_SIZE;
import static dev.flagstone.benchmarks.server.Batch.LINE_END;
import static dev.flagstone.benchmarks.server.Batch.ascii;

import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Checks every byte of the replies to a batch, in whatever pieces they arrive. */
final class Replies {
    /** No reply has a longer line, so no more than this is ever left unconsumed. */
    static final int LONGEST_LINE = 128;

    private static final int VALU = ascii("VALU").getInt();
    private static final short E_SPACE = ascii("E ").getShort();
    private static final short NO_FLAGS = ascii(" 0").getShort();
    private static final int END = ascii("END\r").getInt();
    private static final long STORED = ascii("STORED\r\n").getLong();
    private static final int KEY_AT = "VALUE ".length();
    private static final int FLAGS_AT = KEY_AT + KEY_SIZE;
    private static final int SIZE_AT = FLAGS_AT + " 0 ".length();
    private static final int BETWEEN_VALUES = -1;

    private final Batch batch;
    private final Tally tally;
    private int step;
    private int valueChecked = BETWEEN_VALUES;

    Replies(Batch batch, Tally tally) {
        this.batch = batch;
        this.tally = tally;
    }

    /** Consumes all but an unfinished line, and returns whether that was the end of the batch's replies. */
    boolean check(ByteBuffer in) throws ProtocolException {
        for (; step < batch.size; step++) {
            int key = batch.keys[step];
            boolean done = switch (batch.steps[step]) {
                case VALUE_OR_NOTHING -> valueChecked == BETWEEN_VALUES ? valueOrNothing(key, in) : value(key, in);
                case END -> end(in);
                case STORED -> stored(in);
            };
            if (!done) {
                return false;
            }
        }
        if (in.hasRemaining()) {
            throw unexpected("nothing more", in);
        }
        step = 0;
        return true;
    }

    private boolean valueOrNothing(int key, ByteBuffer in) throws ProtocolException {
        int at = in.position();
        if (in.remaining() < Integer.BYTES || (in.getInt(at) == VALU && in.remaining() < SIZE_AT)) {
            return false;
        }
        // Whatever else stands here is left for the next step, which knows what to expect.
        if (in.getInt(at) != VALU
                || in.getLong(at + KEY_AT) != batch.values.spelling(key, 0)
                || in.getLong(at + KEY_AT + Long.BYTES) != batch.values.spelling(key, 1)) {
            tally.miss(key);
            return true;
        }
        int size = 0;
        int end = at + SIZE_AT;
        for (; end < in.limit() && size <= batch.values.largest && in.get(end) >= '0' && in.get(end) <= '9'; end++) {
            size = 10 * size + in.get(end) - '0';
        }
        if (end + Short.BYTES > in.limit()) {
            return awaitLine(in);
        }
        if (in.getShort(at + Integer.BYTES) != E_SPACE
                || in.getShort(at + FLAGS_AT) != NO_FLAGS
                || in.get(at + SIZE_AT - 1) != ' '
                || size != batch.values.size(key)
                || in.getShort(end) != LINE_END) {
            throw unexpected("a value of " + batch.values.size(key) + " bytes without flags", in);
        }
        in.position(end + Short.BYTES);
        valueChecked = 0;
        return value(key, in);
    }

    private boolean value(int key, ByteBuffer in) throws ProtocolException {
        int count = Math.min(batch.values.size(key) - valueChecked, in.remaining());
        if (!batch.values.matches(key, valueChecked, in, count)) {
            throw new ProtocolException("A value came back with other bytes than were stored");
        }
        valueChecked += count;
        if (in.remaining() < Short.BYTES) {
            return false;
        }
        if (in.getShort(in.position()) != LINE_END) {
            throw unexpected("the end of a value", in);
        }
        in.position(in.position() + Short.BYTES);
        valueChecked = BETWEEN_VALUES;
        tally.hits++;
        return true;
    }

    private boolean end(ByteBuffer in) throws ProtocolException {
        int at = in.position();
        if (in.remaining() <= Integer.BYTES) {
            return false;
        }
        if (in.getInt(at) != END || in.get(at + Integer.BYTES) != '\n') {
            throw unexpected("END", in);
        }
        in.position(at + Integer.BYTES + 1);
        tally.requests++;
        return true;
    }

    private boolean stored(ByteBuffer in) throws ProtocolException {
        if (in.remaining() >= Long.BYTES && in.getLong(in.position()) == STORED) {
            in.position(in.position() + Long.BYTES);
            tally.stored++;
        } else {
            String text = ahead(in);
            int length = text.indexOf('\n') + 1;
            if (length == 0) {
                return awaitLine(in);
            }
            if (!text.startsWith("SERVER_ERROR out of memory")) {
                throw unexpected("STORED", in);
            }
            in.position(in.position() + length);
            tally.refused++;
        }
        tally.requests++;
        return true;
    }

    private static boolean awaitLine(ByteBuffer in) throws ProtocolException {
        if (in.remaining() >= LONGEST_LINE) {
            throw unexpected("the end of a line", in);
        }
        return false;
    }

    private static ProtocolException unexpected(String expected, ByteBuffer in) {
        String line = ahead(in).lines().findFirst().orElse("").replaceAll("\\P{Print}", "?");
        return new ProtocolException("Expected " + expected + ", but the server sent \"" + line + "\"");
    }

    private static String ahead(ByteBuffer in) {
        return StandardCharsets.ISO_8859_1
                .decode(in.slice(in.position(), Math.min(in.remaining(), LONGEST_LINE)))
                .toString();
    }
}
