package dev.flagstone.engine;

/** Hears of each item that expires. A store calls it inside the key's critical section, so it may only queue. */
public interface ExpiryListener {
    /** Returns false to ask that dead items stay where they are for now, because the queue is long. */
    boolean ready();

    /** Takes over copies of the key and the item. */
    void expired(Key key, Item item);
}
