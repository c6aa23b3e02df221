package dev.flagstone.server;

import dev.flagstone.engine.Bytes;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gathers the replies of a batch in one array, and hands them to the channel that the event loop is serving. */
final class Output {
    private static final int CAPACITY = 64 << 10;

    /** From this size on, a value goes straight into the channel's buffer, which saves a copy. */
    private static final int LARGE_VALUE = 16 << 10;

    private static final byte[] NOTHING = {};

    private final byte[] array = new byte[CAPACITY];
    private final Tally tally;
    private int length;
    private @Nullable Channel channel;
    private boolean congested;

    Output(Tally tally) {
        this.tally = tally;
    }

    void begin(Channel target) {
        if (channel != target) {
            channel = target;
        }
        length = 0;
        congested = !target.isWritable();
    }

    boolean isFor(Channel target) {
        return channel == target;
    }

    /** Returns whether the client has so much left to read that it must be given no more. */
    boolean congested() {
        return congested;
    }

    Output put(char character) {
        reserve(1);
        array[length++] = (byte) character;
        return this;
    }

    Output put(byte[] bytes) {
        return put(bytes, 0, bytes.length);
    }

    Output put(Bytes bytes) {
        return put(bytes.array(), 0, bytes.length());
    }

    Output put(byte[] bytes, int from, int count) {
        if (count >= LARGE_VALUE) {
            hand(bytes, from, count);
        } else {
            reserve(count);
            System.arraycopy(bytes, from, array, length, count);
            length += count;
        }
        return this;
    }

    /** Writes text that was composed for the occasion, which no frequent command does. */
    Output text(String text) {
        return put(Ascii.bytes(text));
    }

    Output decimal(long unsigned) {
        reserve(Ascii.MAX_DIGITS);
        length = Ascii.writeDecimal(unsigned, array, length);
        return this;
    }

    Output signed(long value) {
        return value < 0 ? put('-').decimal(-value) : decimal(value);
    }

    Output endLine() {
        reserve(2);
        array[length] = '\r';
        array[length + 1] = '\n';
        length += 2;
        return this;
    }

    /** Writes the low {@code size} bytes of the value, the highest first. */
    Output bigEndian(long value, int size) {
        reserve(size);
        for (int i = 0; i < size; i++) {
            array[length + i] = (byte) (value >>> (Byte.SIZE * (size - 1 - i)));
        }
        length += size;
        return this;
    }

    /** Hands over what has gathered. The caller flushes the channel. */
    void end() {
        if (length > 0) {
            hand(NOTHING, 0, 0);
        }
    }

    private void reserve(int count) {
        if (count > CAPACITY - length) {
            end();
        }
    }

    private void hand(byte[] tail, int from, int count) {
        Channel target = Objects.requireNonNull(channel);
        int size = length + count;
        ByteBuf buffer = target.alloc().directBuffer(size, size);
        buffer.writeBytes(array, 0, length).writeBytes(tail, from, count);
        length = 0;
        tally.add(Counter.BYTES_WRITTEN, size);
        var unused = target.write(buffer, target.voidPromise());
        congested = !target.isWritable();
    }
}
