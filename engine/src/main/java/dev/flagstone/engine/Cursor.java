package dev.flagstone.engine;

/**
 * A walk over a store that holds no lock and little memory. It meets each key that is present throughout exactly once,
 * and a key that comes or goes meanwhile at most once.
 */
public interface Cursor {
    /** Reads the next live item as it is now, without counting that as a use. Returns false at the end. */
    boolean next(Key key, Item item);
}
