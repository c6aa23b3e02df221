package dev.flagstone.hibernate;

import dev.flagstone.engine.Ledger.Address;
import jakarta.transaction.Status;
import jakarta.transaction.Synchronization;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one session changes in one database transaction. Its session's thread writes, and any thread may end it. */
final class Transaction implements Synchronization {
    /** That of the session when it joined, if other sessions can join later. */
    final @Nullable Snapshot snapshot;

    private final Mark mark;
    private WriteSet unmarked = new WriteSet();
    private boolean hasWritten;
    private boolean mayCommit;
    private boolean wasRefused;
    private volatile boolean hasEnded;

    Transaction(Writers writers, Servers servers, @Nullable Snapshot snapshot) {
        this.mark = new Mark(writers, servers, this);
        this.snapshot = snapshot;
    }

    /** Returns the set to add changes to, before {@link #markIfDue}. */
    WriteSet changes() {
        hasWritten = true;
        return unmarked;
    }

    boolean hasWritten() {
        return hasWritten;
    }

    boolean hasEnded() {
        return hasEnded;
    }

    boolean wrote(Address entry, Role role) {
        return unmarked.covers(entry, role) || mark.records.covers(entry, role);
    }

    boolean wroteAny(List<Address> commons) {
        return commons.stream()
                .anyMatch(common -> unmarked.commons.contains(common) || mark.records.commons.contains(common));
    }

    /** From now on the commit may come at any time, so each change is marked as it is made. */
    @Override
    public void beforeCompletion() {
        mayCommit = true;
        markIfDue();
    }

    void markIfDue() {
        if (mayCommit && !hasEnded && !unmarked.isEmpty()) {
            WriteSet due = unmarked;
            unmarked = new WriteSet();
            wasRefused = true;
            mark.place(due);
            wasRefused = false;
        }
    }

    @Override
    public void afterCompletion(int status) {
        end(status == Status.STATUS_COMMITTED || status == Status.STATUS_ROLLEDBACK);
    }

    /** Ends a transaction that did not commit, as far as Hibernate knows. */
    void fail() {
        end(!mayCommit || wasRefused);
    }

    /** Ends a transaction whose connection has left Hibernate's sight. */
    void abandon() {
        try {
            beforeCompletion();
        } catch (RuntimeException e) {
            // The release is owed to that server all the same.
        }
        end(false);
    }

    /**
     * A rollback is released too: not every table or statement can be rolled back.
     *
     * @param isOver whether the database is known to be through with it
     */
    void end(boolean isOver) {
        if (hasEnded) {
            return;
        }
        hasEnded = true;
        if (isOver) {
            mark.release(unmarked);
        } else {
            mark.doubt(unmarked);
        }
    }
}
