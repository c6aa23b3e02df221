package dev.flagstone.transport;

import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Counts the rounds of a node's keeper, for callers that wait for the next. */
final class Rounds {
    private final Lock lock = new ReentrantLock();
    private final Condition advanced = lock.newCondition();
    private volatile long count;

    long count() {
        return count;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Under the lock.
    void advance() {
        lock.lock();
        try {
            count++;
            advanced.signalAll();
        } finally {
            lock.unlock();
        }
    }

    /** Returns false if the deadline came first. An interrupt is kept for later. */
    boolean awaitMoreThan(long seen, long deadline) {
        boolean interrupted = false;
        lock.lock();
        try {
            for (long left; (left = deadline - System.nanoTime()) > 0; ) {
                if (count > seen) {
                    return true;
                }
                try {
                    advanced.awaitNanos(left);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
            return false;
        } finally {
            lock.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
