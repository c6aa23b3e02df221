package dev.flagstone.hibernate.rig;

import static dev.flagstone.jcache.Server.find;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.h2.engine.SysProperties;
import org.h2.tools.Server;

/** An empty database of its own. What is done through this object bypasses Hibernate and the cache. */
public final class Database implements AutoCloseable {
    private static final AtomicInteger COUNT = new AtomicInteger();
    private static Server h2Server;
    private static String postgresUrl;

    private final String url;
    private final AtomicBoolean empty;

    private Database(String url, boolean empty) {
        this.url = url;
        this.empty = new AtomicBoolean(empty);
    }

    public static Database h2() {
        String name = "test" + COUNT.incrementAndGet();
        Database database = new Database("jdbc:h2:mem:" + name + ";LOCK_TIMEOUT=30000", true);
        database.execute("set db_close_delay -1");
        return database;
    }

    /** Skips the test if PostgreSQL is not installed, or fails it where every test must run. */
    public static Database postgres() {
        String schema = "test" + COUNT.incrementAndGet();
        Database database = new Database(postgresUrl() + "&currentSchema=" + schema, true);
        database.execute("create schema " + schema);
        return database;
    }

    private static synchronized String postgresUrl() {
        if (postgresUrl == null) {
            try {
                postgresUrl = new Postgres(find("initdb", Postgres.debianFolders())).start();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return postgresUrl;
    }

    /** Returns the database that has this {@link #sharedUrl} in another JVM, which has made its tables. */
    public static Database at(String url) {
        return new Database(url, false);
    }

    /** Returns an address that works in other JVMs too. */
    public String sharedUrl() {
        return url.startsWith("jdbc:h2:mem:") ? url.replace(":mem:", ":tcp://127.0.0.1:" + h2Port() + "/mem:") : url;
    }

    private static synchronized int h2Port() {
        if (h2Server == null) {
            assertThat(SysProperties.BIND_ADDRESS)
                    .as("system property h2.bindAddress")
                    .isEqualTo("127.0.0.1");
            try {
                h2Server = Server.createTcpServer("-tcpPort", "0", "-tcpDaemon").start();
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
        return h2Server.getPort();
    }

    String url() {
        return url;
    }

    /** Returns true once, to the application that is to make the tables. */
    boolean claimSchema() {
        return empty.getAndSet(false);
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url);
    }

    public void execute(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns the first column of the first row, or null if there is no row. */
    public Object select(String sql) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            return rows.next() ? rows.getObject(1) : null;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Frees H2's memory. A schema in PostgreSQL goes with its server. */
    @Override
    public void close() {
        if (url.startsWith("jdbc:h2:mem:")) {
            execute("shutdown");
        }
    }
}
