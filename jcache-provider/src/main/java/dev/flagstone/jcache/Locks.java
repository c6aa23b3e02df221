package dev.flagstone.jcache;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Store;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import javax.cache.CacheException;

/**
 * The locks that users take. Each is an item in a store beside the cache's, which holds its fencing token.
 *
 * <p>A token is the time in microseconds, or one more than the last token if that is higher. So tokens rise across a
 * restart, which a counter would not survive. On servers the item outlives its lease by an afterlife, in which the key is
 * free and the token known: only after that does the order of tokens rest on the clocks of the JVMs.
 */
final class Locks {
    private static final long REMOTE_AFTERLIFE = TimeUnit.MINUTES.toMillis(1);
    private static final AtomicLong LAST_TOKEN = new AtomicLong();

    private final Store store;
    private final String cache;
    private final long afterlife;

    Locks(Store store, String cache, boolean remote) {
        this.store = store;
        this.cache = cache;
        this.afterlife = remote ? REMOTE_AFTERLIFE : 0;
    }

    Optional<FlagstoneLock> tryLock(Key key, long leaseMillis) {
        Item seen = new Item();
        if (store.get(key, seen) && isHeld(seen)) {
            return Optional.empty();
        }
        // The token is drawn under the store's lock, or a caller who was slow to write could follow a higher one.
        try (Lease lease = store.tryLock(key, seen)) {
            if (lease == null || (lease.found() && isHeld(seen))) {
                return Optional.empty();
            }
            long now = TimeUnit.MILLISECONDS.toMicros(System.currentTimeMillis());
            long floor = Math.max(lease.found() ? tokenOf(seen) : 0, now);
            long token = LAST_TOKEN.updateAndGet(last -> Math.max(last, floor) + 1);
            // A store may end an item a millisecond early, and the holder counts on the whole lease.
            Item lock = item(token, leaseMillis + 1 + afterlife);
            if (afterlife > 0) {
                // That has it carry its exact deadline, which memcached would round down by seconds.
                lock.lifespan(lock.ttl());
            }
            if (!lease.put(lock).applied()) {
                throw new CacheException("Cache " + cache + ": there is no room for the lock, and nothing to evict");
            }
            return Optional.of(new FlagstoneLock(this, key, token));
        }
    }

    boolean unlock(Key key, long token) {
        Item seen = new Item();
        if (!store.get(key, seen) || !isHeld(seen) || tokenOf(seen) != token) {
            return false;
        }
        // A server that has no room for the token alone can still delete.
        return (afterlife > 0
                        && store.put(key, item(token, afterlife), Mode.SET, seen.version(), null)
                                .applied())
                || store.delete(key, seen.version(), null).applied();
    }

    private boolean isHeld(Item lock) {
        return lock.flags() == Forms.LOCK
                && (afterlife == 0 || (lock.lifespan() != Item.FOREVER && lock.lifespan() > afterlife));
    }

    private static long tokenOf(Item lock) {
        return lock.flags() == Forms.LOCK && lock.length() == Long.BYTES ? lock.number() : 0;
    }

    private static Item item(long token, long ttl) {
        Item item = Forms.empty(Forms.LOCK);
        item.number(token);
        item.ttl(ttl);
        return item;
    }
}
