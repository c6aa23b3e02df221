package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import javax.cache.Cache;
import javax.cache.CacheException;
import javax.cache.CacheManager;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;

/** One of Flagstone's servers for a class of tests, a namespace for each test, and what Flagstone has logged. */
abstract class RemoteFixture extends Fixture {
    private static final AtomicInteger NAMESPACES = new AtomicInteger();
    private static final Logger LOG = Logger.getLogger("dev.flagstone");

    static Server server;

    final String namespace = "test" + NAMESPACES.incrementAndGet();
    final List<String> logged = new CopyOnWriteArrayList<>();

    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    @BeforeAll
    static void startServer() throws IOException {
        server = Server.flagstone();
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @BeforeEach
    void listenToLog() {
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord record) {
                logged.add(record.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        LOG.addHandler(handler);
        LOG.setUseParentHandlers(false);
        own(() -> {
            LOG.removeHandler(handler);
            LOG.setUseParentHandlers(true);
        });
    }

    @AfterEach
    void closeOwned() throws Exception {
        while (!owned.isEmpty()) {
            owned.pop().close();
        }
    }

    <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    /** Returns the address of the class's server, or of a new memcached. */
    String addressOf(String kind) throws IOException {
        return (kind.equals("memcached") ? own(Server.memcached()) : server).address();
    }

    /** Returns the settings that the managers of a test share, with these on top. */
    Properties remoteProperties(String... settings) {
        Properties properties = properties(
                "servers=" + server.address(),
                "namespace=" + namespace,
                "timeout=" + PATIENCE_SECONDS + "s",
                "create-missing-caches=true");
        properties.putAll(properties(settings));
        return properties;
    }

    /** Returns a new manager, with connections of its own. */
    CacheManager connect(String... settings) {
        return own(new FlagstoneCachingProvider().getCacheManager(null, null, remoteProperties(settings)));
    }

    /** Returns the cache {@code c} of a new manager. */
    <K, V> Cache<K, V> remote(String... settings) {
        return connect(settings).getCache("c");
    }

    /** Stores an item among the entries of cache {@code c}, as another client would. */
    void plant(String key, int flags, byte[] bytes) {
        String command = "set %s/c:%s %d 0 %d\r\n".formatted(namespace, key, flags, bytes.length);
        assertThat(server.ask(command + new String(bytes, ISO_8859_1))).isEqualTo("STORED\r\n");
    }

    static boolean works(Runnable call) {
        try {
            call.run();
            return true;
        } catch (CacheException e) {
            return false;
        }
    }

    boolean serverHolds(String key) {
        return server.ask("mg " + namespace + "/c:" + key).startsWith("HD");
    }
}
