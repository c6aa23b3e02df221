package dev.flagstone.server;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Outcome;

/** The commands that read an item. After a hit it is in {@link #found}. */
final class Reads {
    final Entry found;

    // What a fetch learned, all of it as it was before the fetch changed the item.
    boolean won;
    boolean claimed;
    boolean created;
    boolean wasRead;
    long ttl;
    long age;

    private final Cache cache;
    private final Items items;
    private final Tally tally;

    Reads(Cache cache, Items items, Tally tally) {
        this.cache = cache;
        this.items = items;
        this.tally = tally;
        this.found = items.found;
    }

    boolean get(Key key) {
        boolean hit = items.get(key);
        tally.count(hit ? Counter.GET_HITS : Counter.GET_MISSES);
        return hit;
    }

    /** Reads the item without a trace in the statistics or in the order of eviction. */
    boolean inspect(Key key) {
        return items.peek(key);
    }

    boolean getAndTouch(Key key, long newTtl) {
        while (items.get(key)) {
            if (items.touch(key, newTtl).applied()) {
                tally.count(Counter.TOUCH_HITS);
                return true;
            }
        }
        tally.count(Counter.TOUCH_MISSES);
        return false;
    }

    /** The get of the meta protocol, which may also create the item, touch it, and elect one reader to refresh it. */
    boolean fetch(Request request) {
        Outcome outcome;
        do {
            boolean hit =
                    (request.unobserved || request.wantsHistory) ? items.peek(request.key) : items.get(request.key);
            if (!hit && (request.createTtl == Request.UNSET || items.held())) {
                tally.count(Counter.GET_MISSES);
                return false;
            }
            outcome = hit ? revisit(request) : create(request);
        } while (Items.raced(outcome));

        if (created && !outcome.applied()) {
            tally.count(Counter.GET_MISSES);
            return false;
        }
        // A write, even of the marks alone, makes the store forget that the item was read.
        if (!request.unobserved && (request.wantsHistory || won)) {
            items.use(request.key, request.value.item);
        }
        tally.count(request.ttl == Request.UNSET ? Counter.GET_HITS : Counter.TOUCH_HITS);
        return true;
    }

    private Outcome create(Request request) {
        won = true;
        claimed = false;
        created = true;
        wasRead = false;
        ttl = Item.FOREVER;
        age = 0;
        found.item.resize(0);
        found.item.flags(0);
        found.item.ttl(request.createTtl);
        Outcome outcome = items.create(request.key, found, Entry.CLAIMED, request.newCas);
        tally.add(Counter.TOTAL_ITEMS, outcome.applied() ? 1 : 0);
        return outcome;
    }

    private Outcome revisit(Request request) {
        claimed = found.is(Entry.CLAIMED);
        created = false;
        wasRead = found.item.wasRead();
        ttl = found.item.ttl();
        age = request.wantsHistory ? cache.age(found.item) : 0;
        long left = request.refreshAfterTouch ? request.ttl : ttl;
        boolean due = left != Item.FOREVER && Clock.seconds(left) < Clock.seconds(request.refreshBelow);
        won = !claimed && (due || found.is(Entry.STALE));
        if (won) {
            // With no room for the mark, each reader wins: that costs refreshes, where no winner would stall them.
            request.keepsValue = true;
            found.item.ttl(request.ttlOr(ttl), request.ttlOr(Item.KEEP_TTL));
            Outcome outcome = items.replace(request.key, found, found.marks | Entry.CLAIMED, found.cas);
            if (outcome != Outcome.FULL) {
                return outcome;
            }
        }
        return request.ttl == Request.UNSET ? Outcome.UPDATED : items.touch(request.key, request.ttl);
    }
}
