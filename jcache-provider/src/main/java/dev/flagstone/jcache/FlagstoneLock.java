package dev.flagstone.jcache;

import dev.flagstone.engine.Key;

/** One holder's turn at a key, from {@link FlagstoneCache#tryLock}. It belongs to no thread, and is not renewed. */
public final class FlagstoneLock implements AutoCloseable {
    private final Locks locks;
    private final Key key;
    private final long token;

    FlagstoneLock(Locks locks, Key key, long token) {
        this.locks = locks;
        this.key = key;
        this.token = token;
    }

    /**
     * Returns a number that is higher than that of each earlier holder of the key. A resource that remembers the highest
     * that it has seen can turn away a holder who has outlived the lease.
     */
    public long token() {
        return token;
    }

    /** Frees the key, unless it is no longer this holder's. Returns whether it was. */
    public boolean unlock() {
        // A store may rewrite the key that it is given, and any thread may call this.
        Key own = new Key();
        own.set(key);
        return locks.unlock(own, token);
    }

    /** Does {@link #unlock}. */
    @Override
    public void close() {
        unlock();
    }
}
