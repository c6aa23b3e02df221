package dev.flagstone.transport;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import dev.flagstone.transport.Call.Status;
import dev.flagstone.transport.Call.Write;
import org.jspecify.annotations.Nullable;

/**
 * One key on its server, and the operations on it. Blind ones are one round trip, which reads what it replaces on the
 * way. All others read, decide, and write on condition that the item is still the one they read; if not, they repeat.
 */
final class Slot {
    /** What a server adds to a name and a value before it compares them with its limit, and some to spare. */
    private static final int SERVER_HEADER = 100;

    /** The bytes of an item that are not the value's, unless the key is long. */
    static final int OVERHEAD = KeyLayout.MAX_NAME + SERVER_HEADER + Envelope.MAX_SIZE;

    private static final int MAX_CONFLICTS = 10_000;

    final Node node;
    final KeyLayout layout;
    final byte[] name;
    final byte @Nullable [] longKey;

    private int conflicts;

    Slot(Node node, KeyLayout layout, byte[] name, byte @Nullable [] longKey) {
        this.node = node;
        this.layout = layout;
        this.name = name;
        this.longKey = longKey;
    }

    boolean fits(int valueLength) {
        return (long) valueLength + OVERHEAD + (longKey != null ? longKey.length : 0)
                <= node.dialect().maxItemSize();
    }

    Call newCall() {
        return new Call(name, layout.marker);
    }

    /** Returns a read whose deadline a write may keep. */
    private Call inspect(@Nullable Item into, boolean countsAsUse) {
        Call call = newCall().read(into, countsAsUse);
        call.wantsExpiry = layout.shared;
        return call;
    }

    Entry read(Item into, boolean countsAsUse) {
        return new Entry(node.call(inspect(into, countsAsUse)), into, node);
    }

    /** Returns whether a call that read the value {@code into} found the key, and if so completes the item. */
    boolean found(Call call, Item into) {
        if (call.cas == 0) {
            return false;
        }
        Entry entry = new Entry(call, into, node);
        entry.describe(into);
        if (call.listed && entry.envelope.deadline == Item.FOREVER) {
            into.ttl(Item.KEEP_TTL);
        }
        return entry.live;
    }

    /** Fetches the value {@code into} only if there is an envelope to open. */
    Entry look(Item into) {
        Call header = node.call(inspect(null, false));
        return header.cas != 0 && Envelope.isSealed(header.flags) ? read(into, false) : new Entry(header, into, node);
    }

    /** Returns whether a blind put can be sent without knowing what it replaces, or nearly always. */
    static boolean canSet(Item item) {
        return item.updateTtl() == item.ttl() || (item.ttl() == Item.FOREVER && item.updateTtl() == Item.KEEP_TTL);
    }

    Call set(Item item) {
        Call call = Draft.of(this, item, null).set().read(null, false);
        call.wantsExpiry = layout.shared && item.updateTtl() == Item.KEEP_TTL;
        return call;
    }

    /** The old item's header tells only nearly whether it was live: its envelope would cost the whole value. */
    Outcome afterSet(Call call, Item item) {
        int fields = Envelope.fieldsOf(call.flags);
        boolean replaced = call.cas > call.horizon && (fields & Envelope.VACANT) == 0;
        if (call.status != Status.DONE) {
            return refusal(call.status);
        }
        item.version(call.answer);
        if (replaced && call.ttl != Item.FOREVER && item.updateTtl() == Item.KEEP_TTL) {
            new Retiming(this).inherit(call, item);
        }
        return replaced ? Outcome.UPDATED : Outcome.CREATED;
    }

    /** Returns a blind put that is conditional on what was seen, or without that on there being no item. */
    Call swap(@Nullable Entry seen, Item item) {
        Draft draft = Draft.of(this, item, seen);
        return seen == null ? draft.swap(0) : (seen.live ? draft.asOf(seen.horizon) : draft).swap(seen.cas);
    }

    Outcome afterSwap(Call call, @Nullable Entry seen, Item item) {
        if (call.status == Status.CONFLICT) {
            return put(item, Mode.SET, Store.ANY_VERSION, new Item(), true);
        }
        if (call.status != Status.DONE) {
            return refusal(call.status);
        }
        item.version(call.answer);
        return seen != null && seen.live ? Outcome.UPDATED : Outcome.CREATED;
    }

    Call remove(Item old) {
        return newCall().read(old, false).write(Write.DELETE);
    }

    Outcome afterRemove(Call call, Item old) {
        // An item that came between the read and the delete was a new one.
        boolean deleted = call.status == Status.DONE && (call.cas == 0 || found(call, old));
        return deleted ? Outcome.DELETED : Outcome.NOT_FOUND;
    }

    Outcome put(Item item, Mode mode, long version, Item old, boolean blind) {
        while (true) {
            Entry seen = blind ? look(old) : new Vigil().awaitUnlocked(this, old);
            if (seen.live ? mode == Mode.ADD || differs(seen, version) : needsItem(mode, version)) {
                return seen.live ? Outcome.EXISTS : Outcome.NOT_FOUND;
            }
            Draft draft = Draft.of(this, item, seen);
            Call call = seen.live ? write(draft, seen.cas, seen.horizon) : attempt(draft.swap(seen.cas));
            if (call.status == Status.DONE) {
                seen.describe(old);
                item.version(call.answer);
                return seen.live ? Outcome.UPDATED : Outcome.CREATED;
            }
            if (call.status != Status.CONFLICT) {
                return refusal(call.status);
            }
        }
    }

    Outcome delete(long version, Item old) {
        while (true) {
            Entry seen = new Vigil().awaitUnlocked(this, old);
            if (!seen.live || differs(seen, version)) {
                return seen.live ? Outcome.EXISTS : Outcome.NOT_FOUND;
            }
            if (delete(seen.cas).status == Status.DONE) {
                seen.describe(old);
                return Outcome.DELETED;
            }
        }
    }

    Call delete(long cas) {
        return attempt(deletion(cas));
    }

    Call deletion(long cas) {
        Call call = new Call(name, null).write(Write.DELETE);
        call.expectedCas = cas;
        return call;
    }

    /**
     * Writes what was decided from a read at this horizon. A clear since then must take the new item too, though its
     * version is higher. A stamp sees to that; where other clients need the bare value, a look before and after does.
     */
    Call write(Draft draft, long cas, long horizon) {
        if (layout.marker == null) {
            return attempt(draft.swap(cas));
        }
        if (!layout.shared || draft.isLocked() || horizon() != horizon) {
            return attempt(draft.asOf(horizon).swap(cas));
        }
        Call call = attempt(draft.swap(cas));
        if (call.status == Status.DONE && horizon() != horizon) {
            delete(call.answer);
        }
        return call;
    }

    /** Makes a conditional write, and keeps the loop around it from being endless. */
    Call attempt(Call write) {
        Call call = node.call(write);
        conflicts = call.status == Status.CONFLICT ? conflicts + 1 : 0;
        if (conflicts >= MAX_CONFLICTS) {
            throw new ServerException(
                    node.server, "has turned a conditional write down " + conflicts + " times in a row.");
        }
        return call;
    }

    private long horizon() {
        return node.call(newCall()).horizon;
    }

    static boolean needsItem(Mode mode, long version) {
        return mode == Mode.REPLACE || version != Store.ANY_VERSION;
    }

    static boolean differs(Entry seen, long version) {
        return version != Store.ANY_VERSION && version != seen.version();
    }

    static Outcome refusal(Status status) {
        return status == Status.TOO_LARGE ? Outcome.TOO_LARGE : Outcome.FULL;
    }
}
