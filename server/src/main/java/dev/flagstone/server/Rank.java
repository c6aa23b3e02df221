package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The order in which items are restored, for a memory that may not take them all. This is the one place where the server
 * knows what its own clients keep in it: see docs/wire-format.md, and the records in docs/hibernate-format.md.
 */
enum Rank {
    /**
     * Stands between other items and a stale read: a hold, a clear marker, the floor of a server list, or a log of
     * Hibernate's writers, which may hold an open mark. Unless all of these fit, nothing is restored.
     */
    GUARD(0),

    /** Has been read since it was written. */
    READ(1),

    UNREAD(2);

    private static final byte[] LEDGER = "~~ledger:".getBytes(US_ASCII);
    private static final int VALUE_FORMAT = 1;
    private static final int VALUE_HEADER = 21;

    /** Its number in a restart file. */
    final byte code;

    Rank(int code) {
        this.code = (byte) code;
    }

    static Rank of(Key key, Item stored) {
        int from = stored.annotated() ? Entry.ENVELOPE : 0;
        if (Entry.isHold(stored) || (isControl(key) && (!isEntityRecord(key) || mayHaveLog(stored, from)))) {
            return GUARD;
        }
        return stored.wasRead() ? READ : UNREAD;
    }

    /** Returns whether the name is one of the transport's own. */
    static boolean isControl(Key key) {
        return key.length() >= 2 && key.array()[0] == '~' && key.array()[1] == '~';
    }

    /** Those of roles and tables have a colon after the namespace's slash. */
    private static boolean isEntityRecord(Key key) {
        byte[] name = key.array();
        if (key.length() < LEDGER.length || !Arrays.equals(name, 0, LEDGER.length, LEDGER, 0, LEDGER.length)) {
            return false;
        }
        int slash = Ascii.find(name, LEDGER.length, key.length(), '/');
        return slash + 1 < key.length() && name[slash + 1] != ':';
    }

    private static boolean mayHaveLog(Item record, int from) {
        int length = record.length() - from;
        boolean onlyValue = length >= VALUE_HEADER
                && record.array()[from] == VALUE_FORMAT
                && ByteBuffer.wrap(record.array()).getInt(from + 1) == length - VALUE_HEADER;
        return length > 0 && !onlyValue;
    }
}
