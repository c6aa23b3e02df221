package dev.flagstone.hibernate;

import dev.flagstone.engine.Ledger.Address;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The open transactions of each thread. Sessions can share a database transaction in ways that Hibernate does not show:
 * under JTA, or on one JDBC connection. So each session is held to what any other on its thread has written.
 */
final class Threads {
    @SuppressWarnings("ThreadLocalUsage") // Each session factory has its own, and removes what it sets.
    private final ThreadLocal<@Nullable List<WeakReference<Transaction>>> open = new ThreadLocal<>();

    void add(Transaction transaction) {
        if (!current().contains(transaction)) {
            List<WeakReference<Transaction>> list = open.get();
            if (list == null) {
                list = new ArrayList<>(2);
                open.set(list);
            }
            list.add(new WeakReference<>(transaction));
        }
    }

    /** Returns whether one of this thread's transactions will release a common record. */
    boolean haveWritten(Address common) {
        return current().stream().anyMatch(transaction -> transaction.wroteAny(List.of(common)));
    }

    /** Returns this thread's, the oldest first, and forgets those that have ended. */
    List<Transaction> current() {
        List<WeakReference<Transaction>> list = open.get();
        if (list == null) {
            return List.of();
        }
        List<Transaction> live = new ArrayList<>(list.size());
        list.removeIf(reference -> {
            Transaction transaction = reference.get();
            return transaction == null || transaction.hasEnded() || !live.add(transaction);
        });
        if (list.isEmpty()) {
            open.remove();
        }
        return live;
    }
}
