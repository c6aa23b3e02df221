package dev.flagstone.engine.slab;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** The read that takes no lock, and what it can find. */
enum Read {
    HIT,
    MISS,
    DEAD,

    /** A writer came between, so what was copied means nothing. */
    DISTURBED;

    /** Copies the key's item, and then checks that nothing moved meanwhile. */
    static Read of(Index index, Clock clock, Key key, int tag, @Nullable Item into, boolean use) {
        int stamp = index.stamp();
        long item = index.first(tag);
        if (!index.unchangedSince(stamp)) {
            return DISTURBED;
        }
        if (item == OffHeap.NONE) {
            return MISS;
        }
        long version = Header.version(item);
        VarHandle.acquireFence();
        if (!Items.hasKey(item, key)) {
            item = index.find(key, tag, stamp);
            if (item == OffHeap.NONE) {
                return index.unchangedSince(stamp) ? MISS : DISTURBED;
            }
            version = Header.version(item);
            VarHandle.acquireFence();
        }
        long state = Header.state(item);
        if (into != null) {
            Items.readValue(item, state, key.length(), into, index, stamp);
            if (!use) {
                into.wasRead(OffHeap.isMarked(item) || Header.has(state, Header.WAS_READ));
            }
        }
        VarHandle.acquireFence();
        if (version == Header.BEING_WRITTEN || Header.version(item) != version || !index.unchangedSince(stamp)) {
            return DISTURBED;
        }
        long ttl = clock.ttl(Header.deadline(state));
        if (ttl <= 0) {
            return DEAD;
        }
        if (into != null) {
            into.version(version);
            into.ttl(ttl);
        }
        if (use) {
            OffHeap.mark(item, true);
        }
        return HIT;
    }
}
