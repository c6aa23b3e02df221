package dev.flagstone.transport;

import dev.flagstone.engine.Item;
import org.jspecify.annotations.Nullable;

/** An item that is about to be written. It decides what the server is told, and what goes into the envelope. */
final class Draft {
    private final Slot slot;
    private final Dialect dialect;
    private final Envelope envelope = new Envelope();
    private final Item value;
    private long now;
    private long deadline = Item.FOREVER;

    /** The entry whose deadline is kept. */
    private @Nullable Entry kept;

    /** Whether the deadline goes into the envelope in any case. */
    private boolean carried;

    private boolean keepsValue;

    private Draft(Slot slot, Item value) {
        this.slot = slot;
        this.value = value;
        this.dialect = slot.node.dialect();
        envelope.key = slot.longKey;
    }

    /** Drafts a new value, in place of {@code old} if that is present. */
    static Draft of(Slot slot, Item item, @Nullable Entry old) {
        Draft draft = new Draft(slot, item);
        draft.envelope.flags = item.flags();
        draft.envelope.annotated = item.annotated();
        if (item.lifespan() != Item.FOREVER) {
            draft.envelope.limit = Entry.after(draft.now(), item.lifespan());
        }
        if (old == null || !old.live) {
            return draft.livingFor(item.ttl());
        }
        return item.updateTtl() == Item.KEEP_TTL ? draft.keeping(old) : draft.livingFor(item.updateTtl());
    }

    /** Drafts the entry as it is, with its version and without its lock. */
    static Draft again(Slot slot, Entry entry, Item value) {
        Draft draft = new Draft(slot, entry.live ? value : new Item());
        draft.envelope.vacant = !entry.live;
        // Listeners have yet to hear of the end of a value that the server still has.
        draft.keepsValue = entry.live || entry.cas == 0;
        if (!entry.live) {
            return draft.livingFor(0);
        }
        draft.envelope.flags = entry.envelope.flags;
        draft.envelope.annotated = entry.envelope.annotated;
        draft.envelope.limit = entry.envelope.limit;
        draft.envelope.version = entry.version();
        return draft.keeping(entry);
    }

    Draft livingFor(long ttl) {
        kept = null;
        deadline = Math.min(ttl == Item.FOREVER ? ttl : Entry.after(now(), ttl), envelope.limit);
        return this;
    }

    Draft until(long time) {
        kept = null;
        carried = true;
        deadline = Math.min(time, envelope.limit);
        return this;
    }

    private Draft keeping(Entry entry) {
        deadline = Math.min(entry.deadline, envelope.limit);
        kept = deadline == entry.deadline ? entry : null;
        return this;
    }

    /** Drafts the entry as it is, with its version and its lock. */
    static Draft withLock(Slot slot, Entry entry, Item value) {
        Envelope lock = entry.envelope;
        return again(slot, entry, value).lockedBy(lock.holder, lock.renewals, lock.leaseMillis);
    }

    Draft lockedBy(long holder, int renewals, int leaseMillis) {
        envelope.holder = holder;
        envelope.renewals = renewals;
        envelope.leaseMillis = leaseMillis;
        return this;
    }

    /** Tells listeners nothing, since they have heard of this value already. */
    Draft keepingValue() {
        keepsValue = true;
        return this;
    }

    /** Lets the server add to the value. Its envelope has no room for a deadline, so the server keeps that. */
    Draft asCounter() {
        envelope.key = new byte[0];
        if (kept != null && kept.envelope.deadline != Item.FOREVER) {
            kept = null;
        }
        return this;
    }

    boolean isLocked() {
        return envelope.holder != 0;
    }

    /** Makes the item count as cleared as soon as the horizon has moved on from this one. */
    Draft asOf(long horizon) {
        // No marker could ever pass NO_MARKER, and the next one that is made must hide the item.
        envelope.stamp = horizon == Connection.NO_MARKER ? 1 : horizon + 1;
        return this;
    }

    /** Returns the call that stores this whatever is there. */
    Call set() {
        Call call = slot.newCall().write(Call.Write.SET);
        call.value = value;
        return complete(call);
    }

    /** Returns the call that stores this over the item with that version, or with 0 where there is none. */
    Call swap(long cas) {
        return complete(slot.newCall().swap(cas, value));
    }

    private Call complete(Call call) {
        boolean bare = slot.layout.shared && !isLocked();
        call.newTtl = deadline == Item.FOREVER ? Item.FOREVER : serverTtl(call, bare || envelope.isCounter());
        if (isLocked()) {
            call.newTtl = Math.max(call.newTtl, dialect.atLeast(envelope.leaseMillis));
        }
        if (bare && envelope.fields() == Envelope.VERSION) {
            envelope.version = 0;
        }
        call.keepsValue = keepsValue;
        envelope.seal(call);
        return call;
    }

    /**
     * A deadline is carried if the server's clock is too coarse for it, if a lock may have to outlast it, or if it is
     * kept: read and written back as a time to live, it would creep with every update. A bare item is given its old
     * expiry instead, unless the server has not told that.
     */
    private long serverTtl(Call call, boolean bare) {
        long ttl = deadline - now();
        if (ttl > 0 && bare && kept != null && kept.envelope.deadline == Item.FOREVER) {
            call.newExpiry = kept.expiry;
            // Counting ticks, where rounding the time between would err the same way each time.
            long tick = dialect.tick();
            return kept.serverTtl - (now() / tick - kept.askedAt / tick) * tick;
        }
        if (ttl > 0 && kept == null && !carried && !isLocked() && dialect.keeps(ttl)) {
            return dialect.atMost(ttl);
        }
        envelope.deadline = envelope.vacant ? Item.FOREVER : deadline;
        return ttl > 0 ? dialect.atLeast(ttl) : 0;
    }

    private long now() {
        if (now == 0) {
            now = slot.node.clock.now();
        }
        return now;
    }
}
