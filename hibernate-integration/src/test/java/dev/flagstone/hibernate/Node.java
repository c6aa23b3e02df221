package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.hibernate.Shop.Product;
import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.hibernate.rig.Hooks;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** A node of the {@link Shop}, on a clock that the test moves. */
final class Node implements AutoCloseable {
    static final Duration LEASE = Duration.ofSeconds(10);

    final SessionFactory factory;
    final Hooks jdbc;
    final SecondLevel cache;

    private final App app;
    private final AtomicLong clock = new AtomicLong();

    /** A setting without a dot is one of Flagstone's, and so is one that begins with "defaults" or "caches". */
    Node(Database database, Map<String, ?> settings, Class<?>... entities) {
        Map<String, Object> all = new HashMap<>();
        settings.forEach((key, value) ->
                all.put(key.matches("(hibernate|jakarta)\\..*") ? key : "hibernate.cache.flagstone." + key, value));
        all.put("hibernate.cache.region.factory_class", new FlagstoneRegionFactory(new Rules(), clock::get));
        app = new App(database, all, entities);
        factory = app.factory;
        jdbc = app.jdbc;
        try (Session session = factory.openSession()) {
            cache = Caching.of((SharedSessionContractImplementor) session);
        }
    }

    void pass(Duration time) {
        clock.addAndGet(time.toNanos());
        cache.attend();
    }

    void write(Consumer<Session> work) {
        factory.inTransaction(work);
    }

    <T> T read(Function<Session, T> work) {
        return factory.fromTransaction(work);
    }

    void add(long id, int price) {
        write(session -> session.persist(new Product(id, price)));
    }

    void reprice(long id, int price) {
        write(session -> session.find(Product.class, id).price = price);
    }

    int price(long id) {
        return read(session -> session.find(Product.class, id).price);
    }

    List<Integer> prices() {
        return read(Node::pricesIn);
    }

    static List<Integer> pricesIn(Session session) {
        return session.createQuery("select price from Product order by id", Integer.class)
                .setCacheable(true)
                .list();
    }

    /** Returns what a reader gets once it comes from the cache. A node may first have to learn of another's write. */
    <T> T cached(Supplier<T> reader) {
        T first = reader.get();
        assertThat(reader.get()).isEqualTo(first);
        assertThat(jdbc.selectsOf(() -> assertThat(reader.get()).isEqualTo(first)))
                .as("queries to the database")
                .isZero();
        return first;
    }

    boolean caches(Supplier<?> reader) {
        selectsOf(reader);
        selectsOf(reader);
        return selectsOf(reader) == 0;
    }

    long selectsOf(Supplier<?> reader) {
        return jdbc.selectsOf(() -> assertThat(reader.get()).isNotNull());
    }

    /** Runs an action to its end on another thread, as a session that has nothing to do with this thread's. */
    static void elsewhere(Runnable action) {
        CompletableFuture.runAsync(action, task -> new Thread(task).start()).join();
    }

    /** For what follows a reconnection, which the transport times by itself. */
    static void eventually(BooleanSupplier condition) {
        long deadline = System.nanoTime() + Duration.ofSeconds(30).toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - deadline).as("nanoseconds overdue").isNegative();
        }
    }

    @Override
    public void close() {
        app.close();
    }
}
