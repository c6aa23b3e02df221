package dev.flagstone.hibernate.rig;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTimeoutException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;

/** Runs a test's code in the middle of an application's JDBC calls, on the thread that makes them. */
public final class Hooks {
    private final Map<Moment, List<Hook>> hooks = new ConcurrentHashMap<>();
    private final AtomicLong selects = new AtomicLong();

    public enum Moment {
        BEFORE_SELECT,
        /** The rows have been read from the database, and Hibernate has yet to see them. */
        AFTER_SELECT,
        BEFORE_UPDATE,
        /** After any statement that writes, which in autocommit mode is committed by then. */
        AFTER_UPDATE,
        BEFORE_COMMIT,
        AFTER_COMMIT
    }

    /** What it throws, the JDBC call throws. */
    public interface Hook {
        void run() throws Exception;
    }

    /** Thrown before a commit: the application sees a timeout, while the transaction stays open in the database. */
    public static final class LateCommit extends SQLTimeoutException {
        private static final long serialVersionUID = 1;

        private transient volatile Connection connection;

        public LateCommit() {
            super("The commit has timed out");
        }

        /** Lets the database commit after all. */
        public void finish() throws SQLException {
            try (Connection open = connection) {
                open.commit();
            }
        }

        public void abandon() throws SQLException {
            try (Connection open = connection) {
                open.rollback();
            }
        }
    }

    /** Holds one thread at a moment. */
    public static final class Pause implements AutoCloseable {
        private final CompletableFuture<?> reached = new CompletableFuture<>();
        private final CompletableFuture<?> resumed = new CompletableFuture<>();

        public void awaitReached() {
            reached.orTimeout(1, TimeUnit.MINUTES).join();
        }

        public void resume() {
            resumed.complete(null);
        }

        @Override
        public void close() {
            resume();
        }
    }

    public void always(Moment moment, Hook hook) {
        hooks.computeIfAbsent(moment, unused -> new CopyOnWriteArrayList<>()).add(hook);
    }

    /** Runs a hook at the next such moment alone, so it may use this application itself. */
    public void once(Moment moment, Hook hook) {
        AtomicBoolean due = new AtomicBoolean(true);
        always(moment, () -> {
            if (due.getAndSet(false)) {
                hook.run();
            }
        });
    }

    /** As {@link #once}, whatever other threads do. */
    public void onceOnThisThread(Moment moment, Hook hook) {
        AtomicReference<Thread> due = new AtomicReference<>(Thread.currentThread());
        always(moment, () -> {
            if (due.compareAndSet(Thread.currentThread(), null)) {
                hook.run();
            }
        });
    }

    /** Holds the next thread that comes to such a moment. */
    public Pause pause(Moment moment) {
        Pause pause = new Pause();
        once(moment, () -> {
            pause.reached.complete(null);
            pause.resumed.get(1, TimeUnit.MINUTES);
        });
        return pause;
    }

    public void clear() {
        hooks.clear();
    }

    /** Returns how many queries have reached the database while an action ran. */
    public long selectsOf(Runnable action) {
        long before = selects.get();
        action.run();
        return selects.get() - before;
    }

    DataSource watch(DataSource source) {
        return Proxies.around(DataSource.class, source, (method, arguments, call) -> {
            return method.equals("getConnection") ? watch((Connection) call.proceed()) : call.proceed();
        });
    }

    private Connection watch(Connection connection) {
        AtomicBoolean lost = new AtomicBoolean();
        return Proxies.around(Connection.class, connection, (method, arguments, call) -> {
            try {
                return switch (method) {
                    case "prepareStatement" -> watch((PreparedStatement) call.proceed());
                    case "commit" -> between(Moment.BEFORE_COMMIT, call, Moment.AFTER_COMMIT);
                    case "rollback", "setAutoCommit", "close" -> lost.get() ? null : call.proceed();
                    default -> call.proceed();
                };
            } catch (LateCommit late) {
                lost.set(true);
                late.connection = connection;
                throw late;
            }
        });
    }

    private PreparedStatement watch(PreparedStatement statement) {
        return Proxies.around(PreparedStatement.class, statement, (method, arguments, call) -> switch (method) {
            case "executeQuery" -> {
                selects.incrementAndGet();
                yield between(Moment.BEFORE_SELECT, call, Moment.AFTER_SELECT);
            }
            case "executeUpdate", "executeLargeUpdate", "executeBatch" ->
                between(Moment.BEFORE_UPDATE, call, Moment.AFTER_UPDATE);
            default -> call.proceed();
        });
    }

    private Object between(Moment before, Proxies.Call call, Moment after) throws Throwable {
        run(before);
        Object result = call.proceed();
        run(after);
        return result;
    }

    private void run(Moment moment) throws Exception {
        for (Hook hook : hooks.getOrDefault(moment, List.of())) {
            hook.run();
        }
    }
}
