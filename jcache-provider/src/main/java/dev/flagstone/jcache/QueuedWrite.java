package dev.flagstone.jcache;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * A write that waits for the cache writer. Each is equal only to itself.
 *
 * @param item the encoded value, or an absence for a removal
 * @param number what the {@link Journal}, if there is one, calls it
 * @param journaled whether the {@link Journal} knows of it
 */
record QueuedWrite(Name name, Key key, Item item, long number, boolean journaled) {
    /** More than a write holds beside its bytes, so that 10,000 small ones fill a {@link Backlog}. */
    private static final int BASE_WEIGHT = 3_300;

    long weight() {
        return BASE_WEIGHT + 2L * key.length() + item.length();
    }

    /** With the generated methods, Java 17 would hold on to Flagstone's class loader. */
    @Override
    public boolean equals(Object other) {
        return this == other;
    }

    @Override
    public int hashCode() {
        return System.identityHashCode(this);
    }

    static Map<QueuedWrite, Item> withItems(List<QueuedWrite> writes) {
        Map<QueuedWrite, Item> items = new LinkedHashMap<>();
        writes.forEach(write -> items.put(write, write.item));
        return items;
    }

    /** Equal for the keys that a store takes for one. */
    static final class Name {
        private final Object[] content;
        private final int hash;

        private Name(boolean isObject, Object content) {
            this.content = new Object[] {isObject, content};
            this.hash = Arrays.deepHashCode(this.content);
        }

        static Name of(Key key, Function<Key, Object> decoder) {
            return new Name(key.isObject(), key.isObject() ? decoder.apply(key) : key.toByteArray());
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Name name && Arrays.deepEquals(content, name.content);
        }

        @Override
        public int hashCode() {
            return hash;
        }
    }
}
