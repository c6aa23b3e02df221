package dev.flagstone.engine.slab;

import dev.flagstone.engine.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Makes equal object keys one key. Of all equal keys only one form is in a table at a time, among its items and its
 * locks. A key whose own form is not there is shown its rivals, the keys with its hash code, and takes the form of one
 * that its matcher accepts. The matcher is user code, so it sees copies, with no lock held.
 */
final class Rivals {
    private record Form(Key key) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Form form && key.hasFormOf(form.key);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(key.toByteArray()) ^ System.identityHashCode(key.reference());
        }
    }

    private Rivals() {}

    /** For a read that missed, with no lock held. Returns whether the key took another form. */
    static boolean adopt(Table table, Key key, int tag) {
        int stamp = table.index.stamp();
        List<Key> rivals = amongItems(table, key, tag, stamp);
        if (!table.index.unchangedSince(stamp)) {
            table.shard.lock();
            try {
                rivals = amongItems(table, key, tag, table.index.stamp());
            } finally {
                table.shard.unlock();
            }
        }
        return adopt(key, rivals);
    }

    /** For a write, which holds the shard's lock before and after. Then no other form of the key is in the table. */
    static void settle(Table table, Key key, int tag) {
        Set<Form> judged = new HashSet<>();
        while (table.find(key, tag) == OffHeap.NONE && table.locks.find(key, tag) == null) {
            List<Key> rivals = amongItems(table, key, tag, table.index.stamp());
            for (KeyLock lock = table.locks.first(tag); lock != null; lock = lock.nextWithTag) {
                Key rival = new Key();
                rival.set(lock.key);
                addIfRival(key, rival, rivals);
            }
            rivals.removeIf(rival -> judged.contains(new Form(rival)));
            if (rivals.isEmpty()) {
                return;
            }
            table.shard.unlock();
            try {
                if (adopt(key, rivals)) {
                    // Those after the accepted one were not judged, and it may be gone by now.
                    continue;
                }
            } finally {
                table.shard.lock();
            }
            rivals.forEach(rival -> judged.add(new Form(rival)));
        }
    }

    private static List<Key> amongItems(Table table, Key key, int tag, int stamp) {
        List<Key> rivals = new ArrayList<>();
        table.index.forEach(tag, tag, stamp, item -> {
            Key rival = new Key();
            Items.readKey(item, rival);
            addIfRival(key, rival, rivals);
        });
        return rivals;
    }

    private static void addIfRival(Key key, Key other, List<Key> rivals) {
        if (other.isObject() && Arrays.equals(key.array(), 0, Key.HASH_BYTES, other.array(), 0, Key.HASH_BYTES)) {
            rivals.add(other);
        }
    }

    private static boolean adopt(Key key, List<Key> rivals) {
        Predicate<Key> matcher = key.matcher();
        for (Key rival : rivals) {
            if (matcher != null && matcher.test(rival)) {
                key.set(rival);
                key.asObject(matcher);
                return true;
            }
        }
        return false;
    }
}
