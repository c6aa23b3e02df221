package dev.flagstone.jcache;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Keeps a cache from closing its loader under a {@code loadAll}, which would use it again, and perhaps reopen it. */
final class RunningLoads {
    private static final long PATIENCE_SECONDS = 5;

    private final ReentrantReadWriteLock lock = new ReentrantReadWriteLock();

    void run(Runnable load) {
        lock.readLock().lock();
        try {
            load.run();
        } finally {
            lock.readLock().unlock();
        }
    }

    /** Closes once the loads have ended, unless one takes too long or is the caller. */
    void closeAfterThem(Runnable close) {
        boolean locked = lock.writeLock().tryLock() || (lock.getReadHoldCount() == 0 && awaitLoads());
        try {
            close.run();
        } finally {
            if (locked) {
                lock.writeLock().unlock();
            }
        }
    }

    private boolean awaitLoads() {
        try {
            return lock.writeLock().tryLock(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
