package dev.flagstone.jcache;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;

/** The heap that one listener's undelivered events hold. While it is long, writers wait and dead entries stay put. */
final class Backlog {
    static final long LIMIT_BYTES = 32 << 20;

    private final ReentrantLock lock = new ReentrantLock();
    private final Condition shortened = lock.newCondition();
    private long bytes;
    private volatile boolean isLong;

    boolean isLong() {
        return isLong;
    }

    void add(long eventBytes) {
        lock.lock();
        try {
            bytes += eventBytes;
            if (isLong != bytes > (isLong ? LIMIT_BYTES / 2 : LIMIT_BYTES)) {
                isLong = !isLong;
                shortened.signalAll();
            }
        } finally {
            lock.unlock();
        }
    }

    void awaitShort() {
        if (isLong) {
            lock.lock();
            try {
                while (isLong) {
                    shortened.awaitUninterruptibly();
                }
            } finally {
                lock.unlock();
            }
        }
    }
}
