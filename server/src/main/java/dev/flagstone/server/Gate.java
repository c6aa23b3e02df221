package dev.flagstone.server;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.server.Audience.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Where one event loop's commands meet the {@link Watch}. Whatever would contradict a copy in a near cache is {@link
 * Postponed} until the copy has gone. That is each write, and also each miss: an eviction takes effect when it is seen.
 */
final class Gate {
    /** What the connection in hand may pass, because it has waited its turn. */
    @Nullable
    Object turn;

    /** Whether the connection in hand has asked for the extension. It then waits for listeners by itself. */
    boolean greeted;

    private final Watch watch;
    private final Cache cache;
    private final Store store;
    private final Request request;
    private final Name name = new Name();
    private final List<CompletableFuture<?>> listeners = new ArrayList<>();

    Gate(Watch watch, Cache cache, Request request) {
        this.watch = watch;
        this.cache = cache;
        this.store = cache.store;
        this.request = request;
    }

    Outcome put(Key key, Item item, Mode mode, long version) {
        return watch.active ? write(key, item, mode, version) : store.put(key, item, mode, version, null);
    }

    Outcome delete(Key key, long version) {
        return watch.active ? write(key, null, Mode.SET, version) : store.delete(key, version, null);
    }

    Outcome touch(Key key, long version, long ttl) {
        if (!watch.active) {
            return store.touch(key, version, ttl);
        }
        Holds holds = lock(key);
        try {
            holds.pass(name, turn);
            return store.touch(key, version, ttl);
        } finally {
            holds.lock.unlock();
        }
    }

    void missed(Key key) {
        if (watch.active) {
            Holds holds = lock(key);
            try {
                holds.pass(name, turn);
            } finally {
                holds.lock.unlock();
            }
        }
    }

    void flush() {
        watch.passAll(turn);
    }

    /** Begins to recall a key that is about to be written. */
    void foresee(Key key) {
        Holds holds = lock(key);
        try {
            holds.recall(name);
        } finally {
            holds.lock.unlock();
        }
    }

    /** Fetches the request's item, and grants a hold on it if one was asked for and can be had. */
    boolean fetch(Reads reads) {
        // Before the read, which a flush that is over by the end of it could have made stale.
        Session session = request.holder == 0 ? null : watch.holder(request.holder);
        if (session == null) {
            return reads.fetch(request);
        }
        // No one is told when a delayed flush comes, so a copy has to expire by then. Any earlier, this would miss a
        // flush that has just been accepted; any later, one that comes during the read.
        long untilFlush = cache.untilFlush();
        Holds holds = lock(request.key);
        try {
            boolean hit = reads.fetch(request);
            // What a miss has created is about to be written.
            request.held = hit && !reads.created && name.isWord() && holds.grant(name, session);
            if (request.held) {
                reads.ttl = Math.min(reads.ttl, untilFlush);
            }
            return hit;
        } finally {
            holds.lock.unlock();
        }
    }

    /** Returns what the replies of a batch must wait for, if it was heard by synchronous listeners. */
    @Nullable
    CompletableFuture<?> takeListeners() {
        if (listeners.isEmpty()) {
            return null;
        }
        CompletableFuture<?> all = Watch.allOf(listeners);
        listeners.clear();
        return all;
    }

    private Holds lock(Key key) {
        Holds holds = watch.holdsOf(name.view(key));
        holds.lock.lock();
        return holds;
    }

    /** Puts the item, or deletes if there is none. */
    private Outcome write(Key key, @Nullable Item item, Mode mode, long version) {
        watch.passPredecessor();
        Holds holds = lock(key);
        try {
            holds.pass(name, turn);
            Entry old = (item == null || !request.keepsValue) && watch.audience.covers(name) ? new Entry() : null;
            Item into = old == null ? null : old.item;
            Outcome outcome =
                    item == null ? store.delete(key, version, into) : store.put(key, item, mode, version, into);
            if (old != null && outcome.applied()) {
                tell(holds, key, outcome == Outcome.CREATED ? null : Audience.opened(old), item, outcome);
            }
            return outcome;
        } finally {
            holds.lock.unlock();
        }
    }

    private void tell(Holds holds, Key key, @Nullable Entry before, @Nullable Item item, Outcome outcome) {
        Audience audience = watch.audience;
        Entry after = item == null ? null : Audience.opened(Entry.copyOf(item));
        audience.tellExpiries(holds, item == null ? Store.ANY_VERSION : item.version());
        Kind kind = after != null ? Kind.WRITTEN : request.keepsValue ? Kind.EXPIRED : Kind.REMOVED;
        if (item != null && isDead(item, outcome)) {
            // The store may keep it, and report its expiry at any time. This makes that time now.
            store.delete(key);
            holds.expiries.removeIf(expiry -> expiry.item().version() == item.version());
            kind = after != null ? Kind.DEAD : kind;
        }
        if ((before != null || after != null) && audience.tell(kind, name, before, after)) {
            request.awaited = greeted;
            if (!greeted) {
                listeners.addAll(audience.heard(name, null));
            }
        }
    }

    private static boolean isDead(Item item, Outcome outcome) {
        long ttl = outcome == Outcome.CREATED ? item.ttl() : item.updateTtl();
        return ttl <= 0 && ttl != Item.KEEP_TTL;
    }
}
