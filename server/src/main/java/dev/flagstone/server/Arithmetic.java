package dev.flagstone.server;

import dev.flagstone.engine.Item;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The commands that count, on values that are unsigned 64-bit decimals. The request's value gets the new CAS. */
final class Arithmetic {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    // The result of the last command that was OK.
    long number;
    boolean created;

    /** The time to live that the item had before. */
    long ttl;

    Entry result;

    private final Items items;
    private final Entry found;
    private final Tally tally;

    Arithmetic(Items items, Tally tally) {
        this.items = items;
        this.found = items.found;
        this.result = found;
        this.tally = tally;
    }

    /** Adds the request's delta, wrapping around, or subtracts it, stopping at zero. */
    Status count(Request request, boolean up) {
        Status status;
        do {
            status = items.get(request.key) ? update(request, up) : create(request);
        } while (status == null);

        if (status == Status.NOT_FOUND) {
            tally.count(up ? Counter.INCR_MISSES : Counter.DECR_MISSES);
        } else if (status == Status.OK && created) {
            tally.count(Counter.TOTAL_ITEMS);
        } else if (status == Status.OK) {
            tally.count(up ? Counter.INCR_HITS : Counter.DECR_HITS);
        }
        return status;
    }

    /**
     * Flagstone's own: adds the delta to the big-endian number that a value begins with, if the item has the request's
     * flags. Either way the item, as it then is, is left in {@link #result}.
     */
    Status addInPlace(Request request) {
        Status status = null;
        while (status == null) {
            if (!items.get(request.key)) {
                tally.count(Counter.INCR_MISSES);
                return Status.NOT_FOUND;
            }
            ttl = found.item.ttl();
            result = found;
            if (found.item.flags() != request.flags || found.item.length() < Long.BYTES) {
                return Status.OK;
            }
            result = request.value;
            Item sum = result.item;
            sum.set(found.item.array(), 0, found.item.length());
            LONGS.set(sum.array(), 0, (long) LONGS.get(sum.array(), 0) + request.delta);
            sum.flags(request.flags);
            sum.ttl(ttl, Item.KEEP_TTL);
            status = Writes.status(items.replace(request.key, result, 0, Request.NO_CAS));
        }
        if (status == Status.OK) {
            tally.count(Counter.INCR_HITS);
        }
        return status;
    }

    private @Nullable Status create(Request request) {
        if (request.createTtl == Request.UNSET) {
            return Status.NOT_FOUND;
        }
        if (items.held()) {
            return Status.NOT_STORED;
        }
        number = request.initial;
        created = true;
        ttl = Item.FOREVER;
        Item item = render(request, 0, 0);
        item.ttl(request.createTtl);
        return Writes.status(items.create(request.key, request.value, 0, request.newCas));
    }

    private @Nullable Status update(Request request, boolean up) {
        int length = found.item.length();
        if (length > 0 && request.conflictsWith(found)) {
            return Status.EXISTS;
        }
        if (!parse(found.item.array(), length)) {
            return Status.NOT_A_NUMBER;
        }
        if (up) {
            number += request.delta;
        } else {
            number = Long.compareUnsigned(request.delta, number) > 0 ? 0 : number - request.delta;
        }
        created = false;
        ttl = found.item.ttl();
        Item item = render(request, found.item.flags(), length);
        item.ttl(request.ttlOr(ttl), request.ttlOr(Item.KEEP_TTL));
        // In memcached a number that still fits is changed in place, so it keeps its length and its marks.
        int marks = item.length() == length ? found.marks : 0;
        return Writes.status(items.replace(request.key, request.value, marks, request.newCas));
    }

    /** Reads the first word as C's strtoull does for memcached. */
    private boolean parse(byte[] array, int length) {
        int from = 0;
        while (from < length && isSpace(array[from])) {
            from++;
        }
        if (from < length && array[from] == '+') {
            from++;
        }
        int to = from;
        while (to < length && array[to] != 0 && !isSpace(array[to])) {
            to++;
        }
        number = Ascii.parseDecimal(array, from, to);
        return Ascii.isDecimal(array, from, to);
    }

    private static boolean isSpace(byte character) {
        return character == ' ' || (character >= '\t' && character <= '\r');
    }

    private Item render(Request request, int flags, int minLength) {
        Item item = request.value.item;
        byte[] array = item.resize(Math.max(minLength, Ascii.digits(number)));
        Arrays.fill(array, Ascii.writeDecimal(number, array, 0), item.length(), (byte) ' ');
        item.flags(flags);
        return item;
    }
}
