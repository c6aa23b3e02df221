package dev.flagstone.server;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Reads the key and the flags of a meta command into the request. */
final class MetaFlags {
    private static final int MAX_WORDS = 20;

    /** With its letter. */
    private static final int MAX_OPAQUE = 32;

    private static final byte[] TOO_MANY = Replies.line("CLIENT_ERROR options flags are too long");
    private static final byte[] DUPLICATE = Replies.line("CLIENT_ERROR duplicate flag");
    private static final byte[] UNKNOWN = Replies.line("CLIENT_ERROR invalid flag");
    private static final byte[] BAD_TOKEN = Replies.line("CLIENT_ERROR bad token in command line format");
    private static final byte[] BAD_KEY = Replies.line("CLIENT_ERROR error decoding key");
    private static final byte[] BAD_INITIAL = Replies.line("CLIENT_ERROR invalid numeric initial value");
    private static final byte[] BAD_DELTA = Replies.line("CLIENT_ERROR invalid numeric delta value");

    /** The letter after {@code M}, or 0. */
    char mode;

    /** What {@code N} asked for, which a later {@code T} may overrule in the request. */
    long ttlOfN;

    /** The number after {@code A}. */
    long deadline;

    boolean opaqueTooLong;

    private final Line line;
    private final Request request;
    private final Clock clock;
    private final Gate gate;

    /** The JDK decodes only whole arrays without allocating, so here is one of each length that has come up. */
    private final byte[][] encodedKeys = new byte[Request.MAX_KEY_LENGTH + 1][];

    /** A bit for each letter from '@' on. */
    private long seen;

    MetaFlags(Line line, Request request, Clock clock, Gate gate) {
        this.line = line;
        this.request = request;
        this.clock = clock;
        this.gate = gate;
    }

    boolean has(char flag) {
        return (seen & (1L << (flag - '@'))) != 0;
    }

    /** Reads the line, whose flags begin at word {@code first}. Returns the error to answer, if there is one. */
    byte @Nullable [] read(int first) {
        if (line.count < first || line.length(1) > Request.MAX_KEY_LENGTH) {
            return Replies.BAD_FORMAT;
        }
        if (line.count > MAX_WORDS) {
            return TOO_MANY;
        }
        request.begin(line.array, line.start(1), line.end(1));
        seen = 0;
        mode = 0;
        opaqueTooLong = false;
        for (int word = first; word < line.count; word++) {
            char flag = line.charAt(word, 0);
            if (flag < 'A' || flag > 'z') {
                return UNKNOWN;
            }
            if (has(flag)) {
                return DUPLICATE;
            }
            seen |= 1L << (flag - '@');
            byte[] error = read(flag, word, first == 2);
            if (error != null) {
                return error;
            }
        }
        return null;
    }

    private byte @Nullable [] read(char flag, int word, boolean touchesCreated) {
        switch (flag) {
            case 'b' -> {
                return decodeKey() ? null : BAD_KEY;
            }
            case 'N', 'T', 'R' -> {
                return readTime(flag, line.exptime(word, 1), touchesCreated);
            }
            case 'U' -> {
                request.ttl = Millis.ttl(line, word);
                return request.ttl == Request.UNSET ? BAD_TOKEN : null;
            }
            case 'A' -> {
                deadline = Millis.ttl(line, word);
                return deadline == Request.UNSET ? BAD_TOKEN : null;
            }
            case 'C', 'E', 'J', 'D' -> {
                return readNumber(flag, word);
            }
            case 'H' -> {
                return gate.greeted ? readNumber(flag, word) : UNKNOWN;
            }
            case 'Q' -> {
                request.keepsValue = true;
                return gate.greeted ? null : UNKNOWN;
            }
            case 'S' -> {
                return gate.greeted ? null : UNKNOWN;
            }
            case 'F' -> {
                long flags = line.unsignedInt(word, 1);
                request.flags = (int) flags;
                return flags == Line.INVALID ? Replies.BAD_FORMAT : null;
            }
            case 'M' -> mode = line.charAt(word, 1);
            case 'O' -> opaqueTooLong = line.length(word) > MAX_OPAQUE;
            case 'I' -> request.invalidates = true;
            case 'x' -> request.leavesEmpty = true;
            case 'u' -> request.unobserved = true;
            case 'h', 'l' -> request.wantsHistory = true;
            // These shape the reply, but for P and L, which are hints to a proxy.
            case 'a', 'c', 'd', 'f', 'k', 'q', 's', 't', 'v', 'P', 'L' -> {}
            default -> {
                return UNKNOWN;
            }
        }
        return null;
    }

    /** Flags act in their order: a T counts for an R after it, and overrules an N before it. */
    private byte @Nullable [] readTime(char flag, long exptime, boolean touchesCreated) {
        if (exptime == Line.INVALID) {
            return BAD_TOKEN;
        }
        long ttl = clock.ttl(exptime);
        if (flag == 'R') {
            request.refreshBelow = ttl == Item.FOREVER ? 0 : ttl;
            request.refreshAfterTouch = has('T');
        } else if (flag == 'N') {
            ttlOfN = ttl;
            request.createTtl = ttl;
        } else {
            request.ttl = ttl;
            if (touchesCreated && has('N')) {
                request.createTtl = ttl;
            }
        }
        return null;
    }

    private byte @Nullable [] readNumber(char flag, int word) {
        if (!line.isUnsignedLong(word, 1)) {
            return flag == 'J' ? BAD_INITIAL : flag == 'D' ? BAD_DELTA : BAD_TOKEN;
        }
        long number = line.unsignedLong(word, 1);
        switch (flag) {
            case 'C' -> request.expect(number);
            case 'E' -> request.newCas = number;
            case 'H' -> request.holder = number;
            case 'J' -> request.initial = number;
            default -> request.delta = number;
        }
        return null;
    }

    private boolean decodeKey() {
        Key key = request.key;
        int length = key.length();
        byte[] encoded = encodedKeys[length];
        if (encoded == null) {
            encoded = new byte[length];
            encodedKeys[length] = encoded;
        }
        System.arraycopy(key.array(), 0, encoded, 0, length);
        try {
            key.resize(Base64.getDecoder().decode(encoded, key.array()));
            return length % 4 == 0 && key.length() > 0;
        } catch (IllegalArgumentException notBase64) {
            return false;
        }
    }
}
