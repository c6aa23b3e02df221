package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.hibernate.Fills.Fill;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.hibernate.SessionEventListener;
import org.hibernate.cache.spi.CacheTransactionSynchronization;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.engine.transaction.jta.platform.spi.JtaPlatform;
import org.hibernate.resource.transaction.spi.TransactionObserver;
import org.jspecify.annotations.Nullable;

/** One session's dealings with the cache: its snapshot, its transaction, and the fills that wait for a batch. */
final class Work implements CacheTransactionSynchronization, TransactionObserver {
    private static final int MAX_WAITING_FILLS = 512;
    private static final int MAX_WAITING_BYTES = 1 << 20;

    private final SecondLevel cache;
    private final SharedSessionContractImplementor session;
    private final Snapshot opened;
    private Snapshot snapshot;
    private @Nullable Transaction transaction;
    private boolean isCompleting;
    private boolean isListening;
    private @Nullable Sighting lastMiss;
    private @Nullable CacheKey futileResult;
    private List<Fill> waiting = List.of();
    private int waitingBytes;

    /** The entity that Hibernate has locked for its next statement, which may not name it. */
    @Nullable
    CacheKey locked;

    /** What the session found in the cache, if it has loaded nothing since. */
    @Nullable
    CacheKey lastHit;

    /** Called from the session's constructor, which has not made much of it yet. */
    Work(SecondLevel cache, SharedSessionContractImplementor session) {
        this.cache = cache;
        this.session = session;
        this.opened = cache.servers.snapshot();
        this.snapshot = opened;
    }

    /** A session that shares another's connection shares its snapshot and transaction. */
    static Work of(SharedSessionContractImplementor session) {
        Object owner = session.getJdbcCoordinator().getJdbcSessionOwner();
        SharedSessionContractImplementor first =
                owner != session && owner instanceof SharedSessionContractImplementor parent ? parent : session;
        return (Work) first.getCacheTransactionSynchronization();
    }

    Snapshot snapshot() {
        Snapshot oldest = snapshot;
        for (Transaction other : cache.threads.current()) {
            oldest = other.snapshot == null ? oldest : oldest.and(other.snapshot);
        }
        return oldest;
    }

    /** Returns a snapshot that is older than all that the session has loaded. */
    Snapshot sinceOpened() {
        return opened.and(snapshot());
    }

    private List<Transaction> transactions() {
        if (transaction != null && !transaction.hasEnded()) {
            // The session may have moved to this thread.
            cache.threads.add(transaction);
        }
        return cache.threads.current();
    }

    boolean wrote(Address entry, Role role) {
        List<Transaction> open = transactions();
        return !open.isEmpty() && open.stream().anyMatch(other -> other.wrote(entry, role));
    }

    boolean wroteAny(List<Address> tables) {
        List<Transaction> open = transactions();
        return !open.isEmpty() && open.stream().anyMatch(other -> other.wroteAny(tables));
    }

    void missed(Sighting seen) {
        lastMiss = seen;
    }

    /** Notes a query whose result would be out of date as soon as it was stored. */
    void missedInVain(CacheKey query) {
        futileResult = query;
    }

    /** Returns whether the state was stored, or waits to be. */
    boolean fill(CacheKey key, Object state) {
        Fill fill = prepare(key, state);
        Sighting seen = lastMiss;
        lastHit = null;
        if (fill == null) {
            return false;
        }
        if (seen != null && seen.key().equals(key)) {
            lastMiss = null;
            return cache.fills.store(fill, seen);
        }
        if (cache.servers.ledger.isLocal()) {
            return cache.fills.store(List.of(fill));
        }
        listen();
        waiting = waiting.isEmpty() ? new ArrayList<>() : waiting;
        waiting.add(fill);
        waitingBytes += fill.value().length();
        if (waiting.size() >= MAX_WAITING_FILLS || waitingBytes >= MAX_WAITING_BYTES) {
            sendFills();
        }
        return true;
    }

    boolean fillResult(CacheKey key, List<?> result) {
        Fill fill = futileResult != null && futileResult.equals(key) ? null : prepare(key, result);
        return fill != null && cache.fills.storeResult(fill);
    }

    private @Nullable Fill prepare(CacheKey key, Object state) {
        boolean wroteAnything = transactions().stream().anyMatch(Transaction::hasWritten);
        Address address = key.address;
        if (address == null || !cache.servers.rules.mayFill(wroteAnything)) {
            return null;
        }
        Item value = key.role.encode(key, state);
        return value == null ? null : new Fill(key, address, value, snapshot());
    }

    /** Sends the fills that wait. */
    void sendFills() {
        if (!waiting.isEmpty()) {
            List<Fill> batch = waiting;
            waiting = List.of();
            waitingBytes = 0;
            cache.fills.store(batch);
        }
    }

    /** Takes note of a change that Hibernate reports. Outside a transaction, it is invalidated at once. */
    void change(Consumer<WriteSet> change) {
        Transaction open = openTransaction();
        if (open != null) {
            change.accept(open.changes());
            open.markIfDue();
        } else {
            WriteSet changed = new WriteSet();
            change.accept(changed);
            cache.writers.invalidate(changed);
        }
    }

    /** Runs a statement that changes the database, under a mark if it commits by itself. */
    <T extends @Nullable Object> T execute(Consumer<WriteSet> change, Supplier<T> statement) {
        if (openTransaction() == null && !autoCommits()) {
            // The connection's transaction is somebody else's, who may commit it at any time.
            begin(null).beforeCompletion();
        }
        if (openTransaction() != null) {
            change(change);
            return statement.get();
        }
        Transaction single = new Transaction(cache.writers, cache.servers, null);
        try {
            change.accept(single.changes());
            single.beforeCompletion();
            T result = statement.get();
            session.getJdbcCoordinator().executeBatch();
            single.end(true);
            return result;
        } finally {
            single.fail();
        }
    }

    private boolean autoCommits() {
        try {
            return session.getJdbcCoordinator()
                    .getLogicalConnection()
                    .getPhysicalConnection()
                    .getAutoCommit();
        } catch (SQLException e) {
            throw session.getJdbcServices().getSqlExceptionHelper().convert(e, "Could not read the auto-commit mode");
        }
    }

    /** Returns whether a statement would be part of a transaction that Hibernate sees. */
    boolean isInTransaction() {
        JtaPlatform jta = cache.jta;
        return jta != null
                ? jta.canRegisterSynchronization()
                : session.getTransactionCoordinator().isTransactionActive();
    }

    private @Nullable Transaction openTransaction() {
        if (transaction == null || transaction.hasEnded()) {
            transaction = null;
            if ((isCompleting && cache.jta == null) || isInTransaction()) {
                begin(cache.jta);
            }
        }
        return transaction;
    }

    /** Hibernate does not call a session back that was closed before its JTA transaction ended, so JTA itself must. */
    private Transaction begin(@Nullable JtaPlatform jta) {
        Transaction begun = new Transaction(cache.writers, cache.servers, jta != null ? snapshot : null);
        if (jta != null) {
            jta.registerSynchronization(begun);
        } else {
            listen();
        }
        transaction = begun;
        cache.threads.add(begun);
        if (isCompleting) {
            begun.beforeCompletion();
        }
        return begun;
    }

    /** A stateless session tells only observers of its transactions. */
    @SuppressWarnings("serial") // A session does not serialize its listeners.
    private void listen() {
        if (!isListening) {
            isListening = true;
            session.getTransactionCoordinator().addObserver(this);
            session.getEventListenerManager().addListener(new SessionEventListener() {
                /** A session that closes with its transaction does so before it tells anyone else. */
                @Override
                public void transactionCompletion(boolean successful) {
                    transactionCompleted(successful);
                }

                @Override
                public void end() {
                    abandon();
                    sendFills();
                }
            });
        }
    }

    private void abandon() {
        if (transaction != null && transaction.snapshot == null) {
            transaction.abandon();
            transaction = null;
            cache.threads.current();
        }
    }

    @Override
    public void transactionJoined() {
        // Hibernate 6 does not report the end of a commit that threw.
        if (isCompleting || cache.jta != null) {
            isCompleting = false;
            abandon();
        }
        if (cache.jta != null && (transaction == null || transaction.hasEnded())) {
            begin(cache.jta);
        }
    }

    @Override
    public void transactionCompleting() {
        isCompleting = true;
        if (transaction != null) {
            transaction.beforeCompletion();
        }
    }

    @Override
    public void transactionCompleted(boolean successful) {
        Transaction ending = transaction;
        transaction = null;
        isCompleting = false;
        if (ending != null && successful) {
            ending.end(true);
        } else if (ending != null && ending.snapshot == null) {
            ending.fail();
        }
        cache.threads.current();
        sendFills();
        futileResult = null;
        // Not when the next one begins: a connection that does not auto-commit may have a snapshot open by then.
        snapshot = cache.servers.snapshot();
    }

    @Override
    public void afterBegin() {}

    @Override
    public void beforeCompletion() {
        transactionCompleting();
    }

    @Override
    public void afterCompletion(boolean successful, boolean delayed) {
        transactionCompleted(successful);
    }

    /** No time is compared here. */
    @Override
    public long getCachingTimestamp() {
        return 0;
    }
}
