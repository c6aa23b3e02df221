package dev.flagstone.jcache;

import dev.flagstone.core.Scratch;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Adds to values that are {@link Long}s: in one call of the store if no user code has to see it, else as a change. */
final class Counters<K, V> {
    private final Entries<K, V> entries;
    private final Changes<K, V> changes;

    Counters(Entries<K, V> entries, Changes<K, V> changes) {
        this.entries = entries;
        this.changes = changes;
    }

    /** {@code readThrough} lets a change load the number that an absent key starts from. */
    long add(K key, long delta, @Nullable Consumer<Change<K, V>> readThrough) {
        if (changes.areUnobserved() && entries.expiry.ignoresReads()) {
            try (Scratch scratch = Scratch.borrow()) {
                if (addInStore(key, delta, readThrough == null ? Mode.SET : Mode.REPLACE, scratch)) {
                    return scratch.item.number();
                }
            }
        }
        Change<K, V> change = changes.of(key);
        if (readThrough != null) {
            readThrough.accept(change);
        }
        return changes.apply(change, entry -> {
            long sum = numberIn(entry.getValue()) + delta;
            entry.setValue(asValue(sum));
            entry.count();
            return sum;
        });
    }

    private boolean addInStore(K key, long delta, Mode mode, Scratch scratch) {
        Item counter = scratch.item;
        entries.encodeValue(asValue(0), counter);
        // Only the built-in codec gives a Long flags, and bytes that a store can add to. What is compressed is longer.
        if (counter.flags() == 0 || counter.length() > Long.BYTES) {
            return false;
        }
        entries.expiry.stampCounter(counter, true);
        Outcome outcome = entries.store.increment(entries.encodeKey(key, scratch.key), delta, counter, mode);
        return entries.settle(scratch.key, counter, Mode.ADD, outcome).applied();
    }

    @SuppressWarnings("unchecked") // It is checked.
    private V asValue(long number) {
        Long value = number;
        entries.checkValue(value);
        return (V) value;
    }

    private long numberIn(@Nullable Object value) {
        if (value != null && !(value instanceof Long)) {
            throw new ClassCastException(entries.describe("a counter must be a java.lang.Long, and the key holds a "
                    + value.getClass().getTypeName()));
        }
        return value == null ? 0 : (Long) value;
    }
}
