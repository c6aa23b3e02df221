package dev.flagstone.server;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Outcome;
import org.jspecify.annotations.Nullable;

/**
 * The commands that store and delete. After a store, the request's value has the CAS and the length that were written.
 * Each attempt returns null if it lost a race.
 */
final class Writes {
    /** What memcached adds to a key and value before it compares them with -I. The same values fit in both servers. */
    private static final int ITEM_OVERHEAD = 59;

    private final Items items;
    private final Entry found;
    private final Tally tally;
    private final int maxItemSize;

    Writes(Items items, Tally tally, int maxItemSize) {
        this.items = items;
        this.found = items.found;
        this.tally = tally;
        this.maxItemSize = maxItemSize;
    }

    boolean fits(Key key, long valueLength) {
        return fits(key, valueLength, maxItemSize);
    }

    static boolean fits(Key key, long valueLength, int maxItemSize) {
        return key.length() + valueLength + ITEM_OVERHEAD <= maxItemSize;
    }

    /** Refuses a value that does not {@linkplain #fits fit}. A failed overwrite must not leave the old value. */
    Status refuse(Key key, boolean overwrite) {
        if (overwrite) {
            drop(key);
        }
        tally.count(Counter.STORE_TOO_LARGE);
        return Status.TOO_LARGE;
    }

    /** Stores the value in this range, which {@link #fits}. */
    Status store(Storage storage, Request request, byte[] array, int from, int length) {
        Item item = request.value.item;
        Status status;
        do {
            item.set(array, from, length);
            item.flags(request.flags);
            item.ttl(request.ttlOr(Item.FOREVER));
            status = switch (storage) {
                case SET -> status(items.set(request.key, request.value, request.newCas));
                case ADD -> add(request);
                case REPLACE -> items.peek(request.key) ? replace(request, 0) : Status.NOT_STORED;
                case CAS -> swap(request);
                case APPEND -> join(request, true);
                case PREPEND -> join(request, false);
            };
        } while (status == null);

        if (status == Status.OK) {
            tally.count(Counter.TOTAL_ITEMS);
        } else if (status == Status.NO_MEMORY) {
            if (storage == Storage.SET) {
                drop(request.key);
            }
            tally.count(Counter.STORE_NO_MEMORY);
        }
        tally.count(Counter.CMD_SET);
        return status;
    }

    private @Nullable Status add(Request request) {
        if (items.get(request.key) || items.held()) {
            return Status.NOT_STORED;
        }
        return status(items.create(request.key, request.value, 0, request.newCas));
    }

    private @Nullable Status replace(Request request, int marks) {
        return status(items.replace(request.key, request.value, marks, request.newCas));
    }

    private @Nullable Status swap(Request request) {
        if (!items.peek(request.key)) {
            tally.count(Counter.CAS_MISSES);
            return Status.NOT_FOUND;
        }
        int marks = 0;
        if (!request.matches(found)) {
            boolean older = request.cas != Request.NO_CAS && Long.compareUnsigned(request.cas, found.cas) < 0;
            if (!request.invalidates || !older) {
                tally.count(Counter.CAS_BADVAL);
                return Status.EXISTS;
            }
            marks = found.marks | Entry.STALE;
            request.value.item.ttl(found.item.ttl(), Item.KEEP_TTL);
        }
        Status status = replace(request, marks);
        tally.add(Counter.CAS_HITS, status == Status.OK ? 1 : 0);
        return status;
    }

    private @Nullable Status join(Request request, boolean append) {
        Item item = request.value.item;
        if (!items.peek(request.key)) {
            if (request.createTtl == Request.UNSET || items.held()) {
                return Status.NOT_STORED;
            }
            item.ttl(request.createTtl);
            return status(items.create(request.key, request.value, 0, request.newCas));
        }
        if (request.conflictsWith(found)) {
            return Status.EXISTS;
        }
        int added = item.length();
        int old = found.item.length();
        if (!fits(request.key, (long) old + added)) {
            return Status.NOT_STORED;
        }
        byte[] joined = item.resize(old + added);
        if (append) {
            System.arraycopy(joined, 0, joined, old, added);
        }
        System.arraycopy(found.item.array(), 0, joined, append ? 0 : added, old);
        item.flags(found.item.flags());
        item.ttl(found.item.ttl(), Item.KEEP_TTL);
        return replace(request, 0);
    }

    Status delete(Request request) {
        Status status;
        do {
            status = items.peek(request.key) ? deletePresent(request) : deleteAbsent(request);
        } while (status == null);
        return status;
    }

    private @Nullable Status deletePresent(Request request) {
        if (request.compares && !request.matches(found)) {
            tally.count(Counter.DELETE_MISSES);
            return Status.EXISTS;
        }
        Status status = status(remove(request));
        if (status == Status.NO_MEMORY) {
            // There is no room for what was to stay behind, but the value must go all the same.
            drop(request.key);
        }
        tally.add(Counter.DELETE_HITS, status == null ? 0 : 1);
        return status;
    }

    /** An absent key is held too: that is just when a reader who missed is about to add what it loaded. */
    private @Nullable Status deleteAbsent(Request request) {
        long left = items.held() ? found.item.ttl() : 0;
        Status status = request.hold > left ? status(hold(request, items.held())) : Status.OK;
        tally.add(Counter.DELETE_MISSES, status == null ? 0 : 1);
        return status == Status.OK ? Status.NOT_FOUND : status;
    }

    private Outcome hold(Request request, boolean inPlaceOfFound) {
        found.item.resize(0);
        found.item.flags(0);
        found.item.ttl(request.hold);
        return inPlaceOfFound
                ? items.replace(request.key, found, Entry.HELD, Request.NO_CAS)
                : items.create(request.key, found, Entry.HELD, Request.NO_CAS);
    }

    private Outcome remove(Request request) {
        if (request.hold > 0) {
            return hold(request, true);
        }
        Item item = found.item;
        if (request.leavesEmpty) {
            item.resize(0);
            item.flags(request.flags);
            item.ttl(request.ttlOr(Item.FOREVER));
        } else if (request.invalidates) {
            item.ttl(request.ttlOr(item.ttl()), request.ttlOr(Item.KEEP_TTL));
        } else {
            return items.delete(request.key);
        }
        boolean keepsCas = !request.invalidates && request.newCas == Request.NO_CAS;
        return items.replace(
                request.key, found, request.invalidates ? Entry.STALE : 0, keepsCas ? found.cas : request.newCas);
    }

    /** Removes the key's value, but not its hold. */
    private void drop(Key key) {
        boolean gone = false;
        while (!gone) {
            gone = !items.peek(key) || items.delete(key).applied();
        }
    }

    static @Nullable Status status(Outcome outcome) {
        return switch (outcome) {
            case CREATED, UPDATED, DELETED -> Status.OK;
            case NOT_FOUND, EXISTS -> null;
            case TOO_LARGE -> Status.TOO_LARGE;
            case FULL -> Status.NO_MEMORY;
        };
    }
}
