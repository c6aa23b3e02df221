package dev.flagstone.server;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** One session's wish to hear of the keys with a prefix, and the writers that wait until it has. */
final class Subscription {
    /** How long a synchronous listener may take over one event. */
    private static final int PATIENCE_SECONDS = 10;

    final Session session;
    final long id;

    /** Whether writers wait for it. */
    volatile boolean synchronous;

    private final Watch watch;

    private record Waiter(long event, CompletableFuture<Boolean> heard) {}

    // Guarded by this. Only events that are sent while it is synchronous have numbers.
    private final Queue<Waiter> waiters = new ArrayDeque<>();
    private long sent;
    private long done;
    private long lastProgress;
    private boolean timerSet;
    private boolean ended;

    Subscription(Watch watch, Session session, long id) {
        this.watch = watch;
        this.session = session;
        this.id = id;
    }

    /** Sends an event, given the rest of its line and its data. Returns whether its writer should wait. */
    synchronized boolean send(byte[] rest, byte[] data) {
        boolean numbered = synchronous;
        if (numbered && sent++ == done) {
            lastProgress = watch.now();
            setTimer();
        }
        session.send(Ascii.bytes("EVENT " + id + " " + (numbered ? sent : 0) + " "), rest, data);
        return numbered;
    }

    /** Returns what completes when the listener has finished with all that it was sent so far, or is gone. */
    synchronized CompletableFuture<?> heard() {
        if (ended || done == sent) {
            return Watch.DONE;
        }
        Waiter waiter = new Waiter(sent, new CompletableFuture<>());
        waiters.add(waiter);
        return waiter.heard;
    }

    /** Takes the events up to this number as heard. Returns false if there were not so many. */
    boolean done(long number) {
        List<Waiter> free = new ArrayList<>();
        synchronized (this) {
            if (number < done || number > sent) {
                return false;
            }
            lastProgress = number > done ? watch.now() : lastProgress;
            done = number;
            while (!waiters.isEmpty() && waiters.element().event <= number) {
                free.add(waiters.remove());
            }
        }
        free.forEach(waiter -> waiter.heard.complete(true));
        return true;
    }

    void end() {
        long last;
        synchronized (this) {
            ended = true;
            last = sent;
        }
        done(last);
    }

    private void setTimer() {
        if (!timerSet) {
            timerSet = true;
            watch.at(deadline(), session.channel.eventLoop(), this::check);
        }
    }

    private long deadline() {
        return lastProgress + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    }

    private synchronized void check() {
        timerSet = false;
        if (ended || done == sent) {
            return;
        }
        if (deadline() - watch.now() > 0) {
            setTimer();
        } else {
            session.cut("a synchronous listener has finished no event for " + PATIENCE_SECONDS + " seconds");
        }
    }
}
