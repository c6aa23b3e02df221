package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.hibernate.Shop.Product;
import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.jcache.Relay;
import dev.flagstone.jcache.Server;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.hibernate.Session;
import org.junit.jupiter.api.Test;

class NearRegionTest {
    private static final int READS_TO_KEEP = 200;

    @Test
    void hitsStayInTheProcessAndFollowEveryWriteOfANodeWithoutANearCache() throws IOException {
        try (Server server = Server.flagstone();
                Relay relay = new Relay(server);
                Database database = Database.h2();
                Node writer = new Node(database, Map.of("servers", server.address(), "namespace", "n"), Shop.PRODUCTS);
                Node reader = new Node(database, near(relay.address()), Shop.PRODUCTS)) {
            AtomicInteger trips = new AtomicInteger();
            relay.onRequest(request -> trips.addAndGet(request.contains("~~ledger") ? 1 : 0));
            writer.write(session -> session.persist(new Product(1, 0)));
            Function<Session, Integer> find = session -> session.find(Product.class, 1L).price;
            Function<Session, Integer> query =
                    session -> session.createQuery("select price from Product", Integer.class)
                            .setCacheable(true)
                            .getSingleResult();
            List<Runnable> raises = List.of(
                    () -> writer.write(session -> session.find(Product.class, 1L).price++),
                    () -> writer.write(session -> session.createMutationQuery("update Product set price = price + 1")
                            .executeUpdate()));

            int price = 0;
            for (Function<Session, Integer> read : List.of(find, query)) {
                for (Runnable raise : raises) {
                    boolean wasNear = false;
                    for (int i = 0; i < READS_TO_KEEP && !wasNear; i++) {
                        int before = trips.get();
                        assertThat(reader.read(read)).isEqualTo(price);
                        wasNear = trips.get() == before;
                    }
                    assertThat(wasNear).as("a hit without a trip").isTrue();
                    raise.run();
                    assertThat(reader.read(read)).isEqualTo(++price);
                }
            }
        }
    }

    @Test
    void onMemcachedTheSettingStopsTheStart() throws IOException {
        try (Server server = Server.memcached();
                Database database = Database.h2()) {
            assertThatThrownBy(() -> new Node(database, near(server.address()), Shop.PRODUCTS))
                    .hasStackTraceContaining("near-cache needs Flagstone's server");
        }
    }

    private static Map<String, String> near(String server) {
        return Map.of("servers", server, "namespace", "n", "defaults.near-cache", "1MiB");
    }
}
