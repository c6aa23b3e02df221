package dev.flagstone.transport;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Outcome;
import dev.flagstone.transport.Call.Status;
import dev.flagstone.transport.Call.Write;

/** Gives the entry in a slot another deadline. The protocol has no conditional touch, and no put that keeps one. */
record Retiming(Slot slot) {
    Outcome touch(long version, long ttl) {
        Item value = new Item();
        Entry seen = slot.look(value);
        boolean whole = false;
        while (seen.live && !Slot.differs(seen, version)) {
            Envelope envelope = seen.envelope;
            long limit = envelope.limit == Item.FOREVER ? Item.FOREVER : envelope.limit - seen.readAt;
            long wanted = Math.min(ttl, limit);
            Dialect dialect = slot.node.dialect();
            boolean plain = envelope.deadline == Item.FOREVER && !seen.isLocked();
            if (plain && wanted <= 0) {
                if (slot.attempt(slot.deletion(seen.cas).keepingValue()).status == Status.DONE) {
                    return Outcome.UPDATED;
                }
            } else if (plain && !whole && dialect.keeps(wanted)) {
                if (inPlace(seen.cas, wanted == Item.FOREVER ? wanted : dialect.atMost(Entry.after(0, wanted)))) {
                    return Outcome.UPDATED;
                }
            } else if (whole) {
                Draft draft = Draft.withLock(slot, seen, value).livingFor(ttl);
                Status status = slot.write(draft, seen.cas, seen.horizon).status;
                if (status != Status.CONFLICT) {
                    return status == Status.DONE ? Outcome.UPDATED : Slot.refusal(status);
                }
            }
            seen = slot.read(value, false);
            whole = true;
        }
        return seen.live ? Outcome.EXISTS : Outcome.NOT_FOUND;
    }

    /**
     * Returns whether the item with this version got the time to live. A newer item may get it instead, and is then
     * written again with the time that it had, unless it too has been replaced.
     */
    private boolean inPlace(long cas, long ttl) {
        Call request = new Call(slot.name, null).write(Write.TOUCH);
        request.newTtl = ttl;
        Call touch = slot.node.call(request);
        if (touch.answer != 0 && touch.answer != cas) {
            Item value = new Item();
            Call read = slot.node.call(slot.newCall().read(value, false));
            if (read.cas == touch.answer) {
                read.ttl = touch.ttl;
                read.askedAt = touch.askedAt;
                Entry wronged = new Entry(read, value, slot.node);
                slot.write(Draft.withLock(slot, wronged, value), wronged.cas, wronged.horizon);
            }
        }
        return touch.answer == cas;
    }

    /** Gives an item that a blind put has stored for ever the deadline of the one whose header it read on the way. */
    void inherit(Call put, Item item) {
        Entry old = new Entry(put, new Item(), slot.node);
        int fields = Envelope.fieldsOf(put.flags);
        boolean carried = (fields & Envelope.DEADLINE) != 0;
        long deadline = carried ? earliest(old, (fields & Envelope.LOCK) != 0) : old.deadline;
        Draft draft = carried ? Draft.of(slot, item, null).until(deadline) : Draft.of(slot, item, old);
        Call amended = slot.write(draft.keepingValue(), put.answer, put.horizon);
        if (amended.status == Status.DONE) {
            item.version(amended.answer);
            return;
        }
        // Whoever came between, with a lock or an update, has taken the entry for eternal.
        Entry heir;
        do {
            heir = slot.look(new Item());
        } while (heir.live
                && heir.deadline == Item.FOREVER
                && touch(heir.version(), Math.max(0, deadline - slot.node.clock.now())) == Outcome.EXISTS);
    }

    /** Returns the earliest deadline that the envelope can have held. The item outlasted both that and its lock. */
    private long earliest(Entry old, boolean locked) {
        Dialect dialect = slot.node.dialect();
        long slack = dialect.atLeast(dialect.tick() - 1);
        boolean onlyForLock = locked && old.serverTtl <= slot.node.timing.leaseMillis() + slack;
        return onlyForLock ? old.askedAt : old.deadline - slack;
    }
}
