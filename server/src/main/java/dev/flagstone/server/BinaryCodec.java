package dev.flagstone.server;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/**
 * The binary protocol. Requests and replies are framed alike, with big-endian numbers:
 *
 * <pre>
 * 0       1        2            4               5      6        8             12       16    24
 * | magic | opcode | key length | extras length | type | status | body length | opaque | CAS | extras | key | value |
 * </pre>
 */
final class BinaryCodec implements Codec {
    static final byte REQUEST_MAGIC = (byte) 0x80;
    static final int HEADER = 24;

    private static final int REPLY_MAGIC = 0x81;
    private static final long MAX_BODY = 1 << 30;

    /** The exptime with which a counter asks not to be created. */
    private static final long DO_NOT_CREATE = 0xFFFFFFFFL;

    private static final class Failure {
        final int status;
        final byte[] message;

        Failure(int status, String message) {
            this.status = status;
            this.message = Ascii.bytes(message);
        }
    }

    private static final Failure NOT_FOUND = new Failure(0x01, "Not found");
    private static final Failure EXISTS = new Failure(0x02, "Data exists for key.");
    private static final Failure TOO_LARGE = new Failure(0x03, "Too large.");
    private static final Failure INVALID = new Failure(0x04, "Invalid arguments");
    private static final Failure NOT_STORED = new Failure(0x05, "Not stored.");
    private static final Failure NOT_A_NUMBER = new Failure(0x06, "Non-numeric server-side value for incr or decr");
    private static final Failure FORBIDDEN = new Failure(0x20, "Auth failure.");
    private static final Failure UNKNOWN = new Failure(0x81, "Unknown command");
    private static final Failure NO_MEMORY = new Failure(0x82, "Out of memory allocating item");

    private final Worker worker;
    private final Output out;
    private final Request request;

    // Of the request in hand.
    private int code;
    private long opaque;
    private boolean quiet;

    BinaryCodec(Worker worker) {
        this.worker = worker;
        this.out = worker.out;
        this.request = worker.request;
    }

    @Override
    public Step serve(Input in) {
        if (!in.has(1)) {
            return Step.STARVED;
        }
        if (in.array[in.position] != REQUEST_MAGIC) {
            return Step.BROKEN;
        }
        if (!in.has(HEADER)) {
            return Step.STARVED;
        }
        code = (int) number(in, 1, 1);
        opaque = number(in, 12, 4);
        int keyLength = (int) number(in, 2, 2);
        int extras = (int) number(in, 4, 1);
        long body = number(in, 8, 4);
        long valueLength = body - extras - keyLength;
        Opcode opcode = Opcode.of(code);
        if (valueLength < 0) {
            fail(UNKNOWN);
            return Step.BROKEN;
        }
        boolean fits = body <= MAX_BODY && keyLength <= Request.MAX_KEY_LENGTH;
        if (!fits || (opcode != null && !opcode.accepts(extras, keyLength, valueLength))) {
            fail(INVALID);
            return Step.BROKEN;
        }
        if (opcode == null) {
            fail(UNKNOWN);
            in.skip(HEADER + body);
            return Step.SERVED;
        }
        if (!in.has(HEADER + extras + keyLength)) {
            return Step.STARVED;
        }
        quiet = opcode.isQuiet(code);
        int key = in.position + HEADER + extras;
        request.begin(in.array, key, key + keyLength);
        long cas = number(in, 16, 8);
        if (cas != Request.NO_CAS) {
            request.expect(cas);
        }
        if (!worker.writes.fits(request.key, valueLength)) {
            fail(worker.writes.refuse(request.key, opcode == Opcode.SET));
        } else if (!in.has(HEADER + body)) {
            return Step.STARVED;
        } else {
            execute(opcode, in, extras, (int) valueLength);
        }
        in.skip(HEADER + body);
        return opcode == Opcode.QUIT ? Step.QUIT : Step.SERVED;
    }

    /** Answers the request whose header is at the input's position, in place of serving it. */
    void answer(Input in, int status, String text) {
        code = (int) number(in, 1, 1);
        opaque = number(in, 12, 4);
        header(status, 0, 0, text.length(), Request.NO_CAS);
        out.text(text);
    }

    private void execute(Opcode opcode, Input in, int extras, int valueLength) {
        switch (opcode) {
            case GET, GET_WITH_KEY -> found(worker.reads.get(request.key), opcode == Opcode.GET_WITH_KEY, true);
            case TOUCH, GET_AND_TOUCH, GET_AND_TOUCH_WITH_KEY -> {
                boolean hit = worker.reads.getAndTouch(request.key, worker.clock.ttl(number(in, HEADER, 4)));
                found(hit, opcode == Opcode.GET_AND_TOUCH_WITH_KEY, opcode != Opcode.TOUCH);
            }
            case SET -> store(request.compares ? Storage.CAS : Storage.SET, in, extras, valueLength);
            case ADD -> store(request.compares ? Storage.CAS : Storage.ADD, in, extras, valueLength);
            case REPLACE -> store(request.compares ? Storage.CAS : Storage.REPLACE, in, extras, valueLength);
            case APPEND -> store(Storage.APPEND, in, extras, valueLength);
            case PREPEND -> store(Storage.PREPEND, in, extras, valueLength);
            case DELETE -> finish(worker.writes.delete(request), Request.NO_CAS);
            case INCREMENT, DECREMENT -> count(in, opcode == Opcode.INCREMENT);
            case FLUSH -> {
                if (worker.flush(number(in, HEADER, extras))) {
                    finish(Status.OK, Request.NO_CAS);
                } else {
                    fail(FORBIDDEN);
                }
            }
            case NOOP, QUIT -> finish(Status.OK, Request.NO_CAS);
            case VERSION -> pair("", Node.PROTOCOL_VERSION);
            case STAT -> stat();
        }
    }

    private void found(boolean hit, boolean withKey, boolean withValue) {
        Key key = request.key;
        int keyLength = withKey ? key.length() : 0;
        if (hit) {
            Item item = worker.reads.found.item;
            int valueLength = withValue ? item.length() : 0;
            header(0, Integer.BYTES, keyLength, valueLength, worker.reads.found.cas);
            out.bigEndian(item.flags(), Integer.BYTES);
            out.put(key.array(), 0, keyLength).put(item.array(), 0, valueLength);
        } else if (!quiet && withKey) {
            header(NOT_FOUND.status, 0, keyLength, 0, Request.NO_CAS);
            out.put(key);
        } else if (!quiet) {
            fail(NOT_FOUND);
        }
    }

    private void store(Storage storage, Input in, int extras, int length) {
        if (extras > 0) {
            request.flags = (int) number(in, HEADER, 4);
            request.ttl = worker.clock.ttl(number(in, HEADER + 4, 4));
        }
        int value = in.position + HEADER + extras + request.key.length();
        Status status = worker.writes.store(storage, request, in.array, value, length);
        if (status == Status.NOT_STORED && storage == Storage.ADD) {
            status = Status.EXISTS;
        } else if (status == Status.NOT_STORED && storage == Storage.REPLACE) {
            status = Status.NOT_FOUND;
        }
        finish(status, request.value.cas);
    }

    private void count(Input in, boolean up) {
        request.delta = number(in, HEADER, 8);
        request.initial = number(in, HEADER + 8, 8);
        long exptime = number(in, HEADER + 16, 4);
        request.createTtl = exptime == DO_NOT_CREATE ? Request.UNSET : worker.clock.ttl(exptime);
        Status status = worker.arithmetic.count(request, up);
        if (status != Status.OK) {
            fail(status);
        } else if (!quiet) {
            header(0, 0, 0, Long.BYTES, request.value.cas);
            out.bigEndian(worker.arithmetic.number, Long.BYTES);
        }
    }

    private void stat() {
        String group = new String(request.key.toByteArray(), StandardCharsets.ISO_8859_1);
        Map<String, Object> figures = worker.node.stats.report(group);
        if (figures == null) {
            fail(NOT_FOUND);
            return;
        }
        figures.forEach((name, value) -> pair(name, value.toString()));
        pair("", "");
    }

    private void pair(String key, String value) {
        byte[] valueBytes = Ascii.bytes(value);
        header(0, 0, key.length(), valueBytes.length, Request.NO_CAS);
        out.text(key).put(valueBytes);
    }

    private void finish(Status status, long cas) {
        if (status != Status.OK) {
            fail(status);
        } else if (!quiet) {
            header(0, 0, 0, 0, cas);
        }
    }

    private void fail(Status status) {
        fail(
                switch (status) {
                    case NOT_FOUND -> NOT_FOUND;
                    case EXISTS -> EXISTS;
                    case NOT_STORED -> NOT_STORED;
                    case NOT_A_NUMBER -> NOT_A_NUMBER;
                    case TOO_LARGE -> TOO_LARGE;
                    case NO_MEMORY -> NO_MEMORY;
                    case OK -> throw new IllegalArgumentException("OK is no failure");
                });
    }

    private void fail(Failure failure) {
        header(failure.status, 0, 0, failure.message.length, Request.NO_CAS);
        out.put(failure.message);
    }

    private void header(int status, int extras, int keyLength, int valueLength, long cas) {
        long first = (long) REPLY_MAGIC << 56 | (long) code << 48 | (long) keyLength << 32 | (long) extras << 24;
        long body = (long) extras + keyLength + valueLength;
        out.bigEndian(first | status, 8).bigEndian(body << 32 | opaque, 8).bigEndian(cas, 8);
    }

    /** Reads an unsigned number of {@code size} bytes at this offset into the request. */
    static long number(Input in, int offset, int size) {
        long value = 0;
        for (int i = 0; i < size; i++) {
            value = (value << Byte.SIZE) | (in.array[in.position + offset + i] & 0xFF);
        }
        return value;
    }

    @Override
    public void outOfMemory() {
        fail(NO_MEMORY);
    }
}
