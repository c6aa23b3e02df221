package dev.flagstone.engine;

/**
 * The lock on one key, present or not, held while user code decides what to write. It belongs to the thread that took
 * it, and allows one write.
 *
 * <p>A blind put, a blind delete or a clear does not wait for it. The holder is then ordered before that call: its
 * write reports what it would have done, and is dropped. So a remove beats a slow load. Eviction and expiry drop no
 * write.
 */
public interface Lease extends AutoCloseable {
    /** Returns whether the key had an item when the lock was taken. */
    boolean found();

    Outcome put(Item item);

    Outcome delete();

    /** Releases the lock. Safe to repeat. */
    @Override
    void close();
}
