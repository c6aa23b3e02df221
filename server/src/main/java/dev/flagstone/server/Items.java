package dev.flagstone.server;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;

/**
 * One event loop's way to the store, in terms of {@link Entry}. Every read and write of a key passes through here.
 *
 * <p>A command that depends on the old item looks it up and then writes on the condition that nothing has changed. If
 * the write {@linkplain #raced lost a race}, the command starts again. So it does, later, if the {@link Gate}
 * throws {@link Postponed}: a command must neither answer nor count before its last call here.
 */
final class Items {
    /** What the last lookup found. */
    final Entry found = new Entry();

    private final Store store;
    private final Gate gate;
    private final Tally tally;
    private final boolean casEnabled;
    private boolean present;

    Items(Store store, Gate gate, Tally tally, boolean casEnabled) {
        this.store = store;
        this.gate = gate;
        this.tally = tally;
        this.casEnabled = casEnabled;
    }

    static boolean raced(Outcome outcome) {
        return outcome == Outcome.NOT_FOUND || outcome == Outcome.EXISTS;
    }

    /** Looks for the key's value, and counts that as a use. */
    boolean get(Key key) {
        return opened(key, store.get(key, found.item));
    }

    boolean peek(Key key) {
        return opened(key, store.peek(key, found.item));
    }

    /** Counts a use of the key, and leaves {@link #found} as it is. */
    void use(Key key, Item scratch) {
        store.get(key, scratch);
    }

    private boolean opened(Key key, boolean hit) {
        present = hit;
        if (!hit) {
            gate.missed(key);
            return false;
        }
        found.open(casEnabled);
        return !found.is(Entry.HELD);
    }

    /** Returns whether the last lookup met the hold that a delete left. */
    boolean held() {
        return present && found.is(Entry.HELD);
    }

    /** Writes the entry whatever the key holds. */
    Outcome set(Key key, Entry entry, long ownCas) {
        return put(key, entry, 0, ownCas, Mode.SET, Store.ANY_VERSION);
    }

    /** Writes the entry if the key holds nothing. */
    Outcome create(Key key, Entry entry, int marks, long ownCas) {
        return put(key, entry, marks, ownCas, Mode.ADD, Store.ANY_VERSION);
    }

    /** Writes the entry, which may be {@link #found} itself, if the key still holds what was found. */
    Outcome replace(Key key, Entry entry, int marks, long ownCas) {
        return put(key, entry, marks, ownCas, Mode.REPLACE, found.item.version());
    }

    Outcome touch(Key key, long ttl) {
        return gate.touch(key, found.item.version(), ttl);
    }

    Outcome delete(Key key) {
        return gate.delete(key, found.item.version());
    }

    private Outcome put(Key key, Entry entry, int marks, long ownCas, Mode mode, long version) {
        entry.seal(marks, ownCas);
        Outcome outcome = gate.put(key, entry.item, mode, version);
        entry.open(casEnabled);
        if (outcome.applied()) {
            tally.lastVersion(entry.item.version());
        }
        return outcome;
    }
}
