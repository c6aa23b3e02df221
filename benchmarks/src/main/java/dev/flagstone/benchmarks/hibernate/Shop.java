package dev.flagstone.benchmarks.hibernate;

import dev.flagstone.benchmarks.workload.Zipf;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.hibernate.CacheMode;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.boot.MetadataSources;
import org.hibernate.boot.registry.StandardServiceRegistryBuilder;
import org.hibernate.stat.Statistics;

/** An application with one contender's cache, and with tables that no other contender writes. */
final class Shop implements AutoCloseable {
    static final int REVIEWS = 5;
    static final int CATEGORY_SIZE = 10;

    private final SessionFactory factory;
    private final int products;
    private final Zipf popularity;

    /** Every shop draws the same sequence of seeds. */
    private final SplittableRandom seeds = new SplittableRandom(1);

    /** The share of lookups in the cache that hit, and the SQL statements that a session sends. */
    record Effect(double hitRatio, double statements) {}

    private record Work(long sessions, long nanos) {}

    Shop(String schema, DataSource pool, Map<String, ?> cacheSettings, int products) {
        this.products = products;
        popularity = new Zipf(products);
        var registry = new StandardServiceRegistryBuilder()
                .applySetting("hibernate.connection.datasource", pool)
                .applySetting("hibernate.default_schema", schema)
                .applySetting("hibernate.hbm2ddl.auto", "create-only")
                .applySetting("hibernate.hbm2ddl.create_namespaces", true)
                .applySetting("hibernate.hbm2ddl.halt_on_error", true)
                .applySetting("hibernate.jdbc.batch_size", 100)
                .applySetting("hibernate.cache.use_query_cache", true);
        cacheSettings.forEach(registry::applySetting);
        factory = new MetadataSources(registry.build())
                .addAnnotatedClasses(Product.class, Review.class)
                .buildMetadata()
                .buildSessionFactory();
        factory.inTransaction(session -> insertRows(session, schema));
    }

    static int categoryOf(long product) {
        return (int) (product / CATEGORY_SIZE);
    }

    static int starsOf(long product) {
        return (int) (product % 5) + 1;
    }

    private void insertRows(Session session, String schema) {
        session.setCacheMode(CacheMode.IGNORE);
        List<Product> all = new ArrayList<>();
        for (long id = 0; id < products; id++) {
            Product product = new Product();
            product.id = id;
            product.name = "Product " + id;
            product.category = categoryOf(id);
            for (int i = 0; i < REVIEWS; i++) {
                Review review = new Review();
                review.id = id * REVIEWS + i;
                review.stars = starsOf(id);
                product.reviews.add(review);
                session.persist(review);
            }
            all.add(product);
        }
        all.forEach(session::persist);
        session.flush();
        session.doWork(connection -> {
            try (var statement = connection.createStatement()) {
                statement.execute("analyze " + schema + ".Product, " + schema + ".Review");
            }
        });
    }

    /** Runs the operation on every product, so that the cache holds all that it needs. */
    void fill(Operation operation) {
        for (long id = 0; id < products; id++) {
            try (Session session = factory.openSession()) {
                operation.run(session, id, seeds);
            }
        }
    }

    /** Returns the sessions that so many threads complete in a second. */
    double time(Operation operation, int threads, Duration length, ExecutorService pool)
            throws InterruptedException, ExecutionException {
        Work work = work(operation, threads, length, pool);
        return work.sessions * 1e9 / work.nanos;
    }

    /** Runs with Hibernate's statistics on, which they are not while it is timed. */
    Effect observe(Operation operation, int threads, Duration length, ExecutorService pool)
            throws InterruptedException, ExecutionException {
        Statistics statistics = factory.getStatistics();
        statistics.clear();
        statistics.setStatisticsEnabled(true);
        long sessions = work(operation, threads, length, pool).sessions;
        statistics.setStatisticsEnabled(false);
        double hits = statistics.getSecondLevelCacheHitCount() + statistics.getQueryCacheHitCount();
        double misses = statistics.getSecondLevelCacheMissCount() + statistics.getQueryCacheMissCount();
        return new Effect(hits / Math.max(1, hits + misses), (double) statistics.getPrepareStatementCount() / sessions);
    }

    private Work work(Operation operation, int threads, Duration length, ExecutorService pool)
            throws InterruptedException, ExecutionException {
        long start = System.nanoTime();
        long end = start + length.toNanos();
        List<Callable<Long>> callers = new ArrayList<>();
        for (int thread = 0; thread < threads; thread++) {
            SplittableRandom seed = seeds.split();
            callers.add(() -> {
                SplittableRandom random = seed.split(); // Made here, so that no two share a cache line.
                long sessions = 0;
                do {
                    try (Session session = factory.openSession()) {
                        operation.run(session, popularity.next(random), random);
                    }
                    sessions++;
                } while (System.nanoTime() - end < 0);
                return sessions;
            });
        }
        long sessions = 0;
        for (Future<Long> caller : pool.invokeAll(callers)) {
            sessions += caller.get();
        }
        return new Work(sessions, System.nanoTime() - start);
    }

    @Override
    public void close() {
        factory.close();
    }
}
