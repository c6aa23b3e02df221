package dev.flagstone.hibernate.stress;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;

/** What is known of one row's counter, apart from the database and the cache. Each commit raises it by one. */
final class Counter {
    /** Added to a value that will be rolled back. It is even, since a value's parity can say whether a row exists. */
    static final long DOOMED = 1_000_000_000;

    static final long FIRST = 1;
    private static final int HISTORY = 60;

    final Subject subject;
    final int id;

    /** Held from before a writer's session opens until its value is published, or rolled back. */
    final Semaphore turn = new Semaphore(1);

    /** A session that starts now must see at least this. */
    volatile long published = FIRST;

    /** No commit of a higher value has begun. */
    volatile long ceiling = FIRST;

    private final Deque<Event> history = new ArrayDeque<>();

    private record Event(long nanos, String thread, String what) {}

    Counter(Subject subject, int id) {
        this.subject = subject;
        this.id = id;
    }

    void publish(long value) {
        published = value;
        note("published " + value);
    }

    synchronized void note(String what) {
        if (history.size() == HISTORY) {
            history.removeFirst();
        }
        history.add(new Event(System.nanoTime(), Thread.currentThread().getName(), what));
    }

    synchronized String history() {
        long now = System.nanoTime();
        return history.stream()
                .map(event -> "%10.3f ms  %s: %s".formatted((event.nanos - now) / 1e6, event.thread, event.what))
                .collect(Collectors.joining("\n"));
    }

    @Override
    public String toString() {
        return subject + " " + id;
    }
}
