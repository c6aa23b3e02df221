package dev.flagstone.hibernate.rig;

import com.zaxxer.hikari.HikariDataSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.Version;
import org.hibernate.boot.MetadataSources;
import org.hibernate.boot.registry.StandardServiceRegistry;
import org.hibernate.boot.registry.StandardServiceRegistryBuilder;

/** One node of an application: a session factory with connections of its own, whose JDBC calls can be watched. */
public final class App implements AutoCloseable {
    /** The major version of the Hibernate on the class path. */
    public static final int HIBERNATE = Version.getVersionString().charAt(0) - '0';

    /** Held, since a logger that is collected forgets its level. */
    private static final Logger HIBERNATE_LOG = Logger.getLogger("org.hibernate");

    static {
        HIBERNATE_LOG.setLevel(Level.WARNING);
    }

    public final Hooks jdbc = new Hooks();
    public final SessionFactory factory;
    private final HikariDataSource pool = new HikariDataSource();

    /**
     * Starts Hibernate with Flagstone, the query cache and statistics on, unless {@code settings} say otherwise. The
     * first application on a database makes the tables. {@link Jta#SETTINGS} among the settings turn JTA on.
     */
    public App(Database database, Map<String, ?> settings, Class<?>... entities) {
        pool.setJdbcUrl(database.url());
        pool.setMinimumIdle(0);
        pool.setMaximumPoolSize(16);
        pool.setTransactionIsolation((String) settings.get("hibernate.connection.isolation"));
        DataSource source = jdbc.watch(pool);

        Map<String, Object> all = new HashMap<>();
        all.put("hibernate.connection.datasource", settings.containsKey(Jta.PLATFORM) ? Jta.enlisting(source) : source);
        all.put("hibernate.hbm2ddl.auto", database.claimSchema() ? "create-only" : "none");
        all.put("hibernate.hbm2ddl.halt_on_error", "true");
        all.put("hibernate.cache.region.factory_class", "flagstone");
        all.put("hibernate.cache.use_query_cache", "true");
        all.put("hibernate.generate_statistics", "true");
        all.put("hibernate.session.events.log", "false");
        all.put("hibernate.xml_mapping_enabled", "false");
        all.putAll(settings);

        StandardServiceRegistry registry =
                new StandardServiceRegistryBuilder().applySettings(all).build();
        try {
            factory = new MetadataSources(registry)
                    .addAnnotatedClasses(entities)
                    .buildMetadata()
                    .buildSessionFactory();
        } catch (RuntimeException e) {
            StandardServiceRegistryBuilder.destroy(registry);
            pool.close();
            throw e;
        }
    }

    /** Returns every other one of some slow tests. The other version of Hibernate gets the rest. */
    public static <T> Stream<T> shareOf(List<T> tests) {
        return IntStream.range(0, tests.size())
                .filter(i -> i % 2 == HIBERNATE % 2)
                .mapToObj(tests::get);
    }

    @Override
    public void close() {
        try (pool) {
            factory.close();
        }
    }
}
