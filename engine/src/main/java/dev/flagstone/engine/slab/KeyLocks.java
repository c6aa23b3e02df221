package dev.flagstone.engine.slab;

import static java.util.Objects.requireNonNull;

import dev.flagstone.engine.Key;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** The locked keys of one table. They are on the heap, where no eviction can take them. Guarded by the shard's lock. */
final class KeyLocks {
    private final Shard shard;

    /** The locks of the tag that came to an empty table. That is nearly always all, and then there is no map to make. */
    private @Nullable KeyLock ofOneTag;

    private @Nullable Map<Integer, KeyLock> byTag;

    KeyLocks(Shard shard) {
        this.shard = shard;
    }

    /** Returns the first of the locks whose keys have this tag. */
    @Nullable
    KeyLock first(int tag) {
        if (ofOneTag != null && ofOneTag.tag == tag) {
            return ofOneTag;
        }
        return byTag == null ? null : byTag.get(tag);
    }

    @Nullable
    KeyLock find(Key key, int tag) {
        KeyLock lock = first(tag);
        while (lock != null && !lock.key.hasFormOf(key)) {
            lock = lock.nextWithTag;
        }
        return lock;
    }

    boolean covers(long item, int tag) {
        KeyLock lock = first(tag);
        while (lock != null && !Items.hasKey(item, lock.key)) {
            lock = lock.nextWithTag;
        }
        return lock != null;
    }

    /** Locks the key. If it has to wait it unlocks the shard meanwhile, or else returns null. */
    @Nullable
    KeyLock lock(Key key, int tag, boolean wait) {
        KeyLock lock = find(key, tag);
        if (lock == null) {
            return add(new KeyLock(key, tag));
        }
        Semaphore gate = lock.gate();
        if (gate.tryAcquire()) {
            lock.users++;
        } else if (wait) {
            queue(lock, gate);
        } else {
            return null;
        }
        lock.take();
        return lock;
    }

    private KeyLock add(KeyLock lock) {
        if (ofOneTag == null ? byTag == null : ofOneTag.tag.equals(lock.tag)) {
            lock.nextWithTag = ofOneTag;
            ofOneTag = lock;
            return lock;
        }
        if (byTag == null) {
            byTag = new HashMap<>(4);
        }
        try {
            lock.nextWithTag = byTag.put(lock.tag, lock);
        } catch (OutOfMemoryError e) {
            // A map grows after it has taken the entry.
            byTag.remove(lock.tag, lock);
            throw e;
        }
        return lock;
    }

    private void queue(KeyLock lock, Semaphore gate) {
        boolean admitted = false;
        lock.users++;
        shard.unlock();
        try {
            lock.await(gate);
            admitted = true;
        } finally {
            shard.lock();
            if (!admitted) {
                leave(lock);
            }
        }
    }

    /** Unlocks the key, and the shard too: waking a waiter takes long. */
    void unlockWithShard(KeyLock lock) {
        lock.drop();
        Semaphore gate = leave(lock) ? lock.gate() : null;
        shard.unlock();
        if (gate != null) {
            gate.release();
        }
    }

    /** Returns whether others still use the lock. */
    private boolean leave(KeyLock lock) {
        if (--lock.users > 0) {
            return true;
        }
        KeyLock before = ofOneTag != null && ofOneTag.tag.equals(lock.tag)
                ? ofOneTag
                : requireNonNull(requireNonNull(byTag).get(lock.tag));
        if (before != lock) {
            while (before.nextWithTag != lock) {
                before = requireNonNull(before.nextWithTag);
            }
            before.nextWithTag = lock.nextWithTag;
        } else if (lock == ofOneTag) {
            ofOneTag = lock.nextWithTag;
        } else if (lock.nextWithTag != null) {
            requireNonNull(byTag).put(lock.tag, lock.nextWithTag);
        } else {
            requireNonNull(byTag).remove(lock.tag);
        }
        if (byTag != null && byTag.isEmpty()) {
            byTag = null;
        }
        return false;
    }

    void supersedeAll() {
        supersede(ofOneTag);
        if (byTag != null) {
            byTag.values().forEach(KeyLocks::supersede);
        }
    }

    private static void supersede(@Nullable KeyLock first) {
        for (KeyLock lock = first; lock != null; lock = lock.nextWithTag) {
            lock.superseded = true;
        }
    }
}
