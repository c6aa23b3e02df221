package dev.flagstone.benchmarks.server;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Requests in the text protocol that are sent together, and the steps in which their replies must come. */
final class Batch {
    static final int KEY_SIZE = 16;
    static final short LINE_END = '\r' << 8 | '\n';

    /** More than a request adds to its key and value. */
    private static final int FRAMING = 32;

    private static final int GET = ascii("get ").getInt();
    private static final int SET = ascii("set ").getInt();
    private static final int NO_FLAGS_OR_EXPIRY = ascii(" 0 0").getInt();

    enum Step {
        VALUE_OR_NOTHING,
        END,
        STORED
    }

    final Values values;
    final ByteBuffer bytes;
    final Step[] steps;
    final int[] keys;
    int size;

    Batch(Values values, int requests, int keysPerGet) {
        this.values = values;
        int longest = FRAMING + Math.max(KEY_SIZE + values.largest, keysPerGet * (KEY_SIZE + 1));
        this.bytes = ByteBuffer.allocateDirect(requests * longest);
        this.steps = new Step[requests * (keysPerGet + 1)];
        this.keys = new int[steps.length];
    }

    static ByteBuffer ascii(String text) {
        return ByteBuffer.wrap(text.getBytes(StandardCharsets.US_ASCII));
    }

    void clear() {
        bytes.clear();
        size = 0;
    }

    /** Begins a get, or adds a key to the one that {@link #endGet} has not yet ended. */
    Batch get(int key) {
        if (size > 0 && steps[size - 1] == Step.VALUE_OR_NOTHING) {
            bytes.put((byte) ' ');
        } else {
            bytes.putInt(GET);
        }
        putKey(key);
        expect(Step.VALUE_OR_NOTHING, key);
        return this;
    }

    void endGet() {
        bytes.putShort(LINE_END);
        expect(Step.END, keys[size - 1]);
    }

    void set(int key) {
        bytes.putInt(SET);
        putKey(key);
        bytes.putInt(NO_FLAGS_OR_EXPIRY).put((byte) ' ');
        putDecimal(values.size(key));
        bytes.putShort(LINE_END);
        values.put(key, bytes);
        bytes.putShort(LINE_END);
        expect(Step.STORED, key);
    }

    private void putKey(int key) {
        bytes.putLong(values.spelling(key, 0)).putLong(values.spelling(key, 1));
    }

    private void putDecimal(int number) {
        if (number >= 10) {
            putDecimal(number / 10);
        }
        bytes.put((byte) ('0' + number % 10));
    }

    private void expect(Step step, int key) {
        steps[size] = step;
        keys[size++] = key;
    }
}
