package dev.flagstone.hibernate;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** The releases that one server has missed, merged into one. Thread-safe. */
final class Arrears {
    /** The writers that an outage caught between mark and release come first. Readers close any more. */
    private static final int MAX_NAMES = 32;

    private final int server;
    private WriteSet records = new WriteSet();
    private List<Long> names = new ArrayList<>();
    private volatile boolean isEmpty = true;

    Arrears(int server) {
        this.server = server;
    }

    boolean isEmpty() {
        return isEmpty;
    }

    synchronized void add(WriteSet missed, List<Long> writers) {
        records.absorb(missed, owner -> owner == server);
        writers.stream().limit(MAX_NAMES - names.size()).forEach(names::add);
        isEmpty = false;
    }

    /** Offers the debt to a payment, which says whether it succeeded. One thread at a time may pay. */
    void pay(BiPredicate<WriteSet, List<Long>> payment) {
        WriteSet due;
        List<Long> writers;
        synchronized (this) {
            if (isEmpty) {
                return;
            }
            due = records;
            writers = names;
            records = new WriteSet();
            names = new ArrayList<>();
        }
        boolean paid = false;
        try {
            paid = payment.test(due, writers);
        } finally {
            synchronized (this) {
                if (!paid) {
                    WriteSet since = records;
                    List<Long> later = names;
                    records = due;
                    names = writers;
                    add(since, later);
                }
                isEmpty = records.isEmpty();
            }
        }
    }
}
