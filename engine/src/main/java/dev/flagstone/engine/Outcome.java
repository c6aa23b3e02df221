package dev.flagstone.engine;

/** What a write did. Unless it {@link #applied}, the store is as it was. */
public enum Outcome {
    /** The key was absent, and the item was stored. */
    CREATED,
    /** The key's item was replaced or touched. */
    UPDATED,
    /** The key's item was removed. */
    DELETED,
    /** The write needs an item, and there is none. */
    NOT_FOUND,
    /** The write needs no item, or another version of it. */
    EXISTS,
    /** The value is over the store's limit. */
    TOO_LARGE,
    /** There is no room, and nothing may be evicted to make some. */
    FULL;

    public boolean applied() {
        return this == CREATED || this == UPDATED || this == DELETED;
    }
}
