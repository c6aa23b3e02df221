package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;

/** A request or a reply of the binary protocol. Each char of its strings is one byte. */
record Packet(int opcode, int status, int opaque, long cas, String extras, String key, String value) {
    static final int GET = 0x00;
    static final int SET = 0x01;
    static final int ADD = 0x02;
    static final int REPLACE = 0x03;
    static final int DELETE = 0x04;
    static final int INCREMENT = 0x05;
    static final int FLUSH = 0x08;
    static final int NOOP = 0x0a;
    static final int STAT = 0x10;
    static final int TOUCH = 0x1c;

    static Packet of(int opcode, String key) {
        return new Packet(opcode, 0, 0, 0, "", key, "");
    }

    static Packet store(int opcode, String key, int flags, int exptime, String value) {
        return new Packet(opcode, 0, 0, 0, int32(flags) + int32(exptime), key, value);
    }

    static Packet count(int opcode, String key, long delta, long initial, int exptime) {
        return of(opcode, key).withExtras(int64(delta) + int64(initial) + int32(exptime));
    }

    static String int32(int value) {
        return int64(value).substring(4);
    }

    static String int64(long value) {
        return new String(ByteBuffer.allocate(8).putLong(value).array(), ISO_8859_1);
    }

    Packet withOpaque(int other) {
        return new Packet(opcode, status, other, cas, extras, key, value);
    }

    Packet withCas(long other) {
        return new Packet(opcode, status, opaque, other, extras, key, value);
    }

    Packet withExtras(String other) {
        return new Packet(opcode, status, opaque, cas, other, key, value);
    }

    Packet withValue(String other) {
        return new Packet(opcode, status, opaque, cas, extras, key, other);
    }

    String encode() {
        return header(extras.length() + key.length() + value.length()) + extras + key + value;
    }

    String header(int bodyLength) {
        int first = 0x80 << 24 | opcode << 16 | key.length();
        return int32(first) + int32(extras.length() << 24) + int32(bodyLength) + int32(opaque) + int64(cas);
    }

    static Packet read(DataInputStream in) throws IOException {
        assertThat(in.readUnsignedByte()).as("magic").isEqualTo(0x81);
        int opcode = in.readUnsignedByte();
        int keyLength = in.readUnsignedShort();
        int extras = in.readUnsignedByte();
        assertThat(in.readUnsignedByte()).as("data type").isZero();
        int status = in.readUnsignedShort();
        byte[] bytes = new byte[in.readInt()];
        int opaque = in.readInt();
        long cas = in.readLong();
        in.readFully(bytes);
        String body = new String(bytes, ISO_8859_1);
        int value = extras + keyLength;
        return new Packet(
                opcode,
                status,
                opaque,
                cas,
                body.substring(0, extras),
                body.substring(extras, value),
                body.substring(value));
    }
}
