package dev.flagstone.transport;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.transport.Call.Status;
import org.jspecify.annotations.Nullable;

/**
 * One increment. memcached's own would not do: it takes any bytes that look like digits for a number, overwrites a lock,
 * and revives a cleared item by giving it a new version. So in general it is a read and a conditional write.
 *
 * <p>For Flagstone's server that write leaves the number in an envelope with an empty key, which no other item under a
 * name that is no hash has, and which any reader of format 1 can open. The server adds to an item only if it has just
 * those flags, which any other write takes away, and keeps the trailer, whose stamp still tells whether it was cleared.
 * From then on an increment is one round trip.
 */
final class Counting {
    private static final int FLAGS = Envelope.flagsOf(Envelope.KEY | Envelope.STAMP);

    private final Slot slot;
    private final long delta;
    private final Item counter;
    private final boolean onServer;
    private final Item value = new Item();

    /** The last read, which the server has added to if it is a counter. */
    private @Nullable Entry seen;

    Counting(Slot slot, long delta, Item counter) {
        this.slot = slot;
        this.delta = delta;
        this.counter = counter;
        // Other clients need the bare value.
        this.onServer = slot.node.dialect().counters() && !slot.layout.shared && slot.longKey == null;
    }

    /** Returns whether the server has made the increment on its own. */
    boolean tryOnServer() {
        if (!onServer) {
            return false;
        }
        Entry entry = new Entry(slot.node.call(slot.newCall().add(delta, FLAGS, value)), value, slot.node);
        seen = entry;
        if (isCounter(entry)) {
            counter.number(value.number());
            counter.version(entry.cas);
        }
        return isCounter(entry);
    }

    private static boolean isCounter(Entry entry) {
        return entry.live && entry.envelope.fields() == Envelope.fieldsOf(FLAGS);
    }

    /** The caller has its JVM's turn at the key. */
    Outcome complete(Mode mode) {
        while (true) {
            Entry entry = seen == null || seen.isLocked() ? new Vigil().awaitUnlocked(slot, value) : seen;
            seen = null;
            if (onServer && isCounter(entry)) {
                // A conditional write would lose every race against those who need none.
                if (tryOnServer()) {
                    return Outcome.UPDATED;
                }
                continue;
            }
            entry.describe(value);
            if (entry.live ? !value.isNumber(counter.flags()) : mode == Mode.REPLACE) {
                return entry.live ? Outcome.EXISTS : Outcome.NOT_FOUND;
            }
            Call call = write(entry);
            if (call.status == Status.DONE) {
                counter.version(call.answer);
                return entry.live ? Outcome.UPDATED : Outcome.CREATED;
            }
            if (call.status != Status.CONFLICT) {
                return Slot.refusal(call.status);
            }
        }
    }

    private Call write(Entry entry) {
        counter.number(delta + (entry.live ? value.number() : 0));
        counter.ttl(counter.ttl(), Item.KEEP_TTL);
        Draft draft = Draft.of(slot, counter, entry);
        return slot.write(onServer ? draft.asCounter() : draft, entry.cas, entry.horizon);
    }
}
