package dev.flagstone.hibernate;

import static dev.flagstone.hibernate.Node.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.hibernate.Shop.Product;
import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.jcache.Server;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.hibernate.cache.CacheException;
import org.junit.jupiter.api.Test;

class OutageTest {
    @Test
    void readsGoToTheDatabaseAndAWriteRollsBackWithAdvice() throws IOException {
        try (Cluster cluster = new Cluster(Server.flagstone(), Map.of())) {
            long id = cluster.newProduct();
            Node node = cluster.writer;
            assertThat(node.cached(() -> node.price(id))).isOne();
            cluster.link.cut();

            assertThat(node.selectsOf(() -> node.price(id))).isOne();
            assertThat(node.prices()).containsOnly(1);
            assertThatThrownBy(() -> node.reprice(id, 2))
                    .hasStackTraceContaining("Server " + cluster.link.address())
                    .hasStackTraceContaining("hibernate.cache.flagstone.on-outage = bypass");
            assertThatThrownBy(() -> node.factory.inStatelessSession(session -> session.update(new Product(id, 3))))
                    .hasStackTraceContaining("on-outage = bypass");
            assertThatThrownBy(() -> node.factory.inStatelessSession(session -> session.delete(new Shop.Aisle())))
                    .hasStackTraceContaining("on-outage = bypass");
            assertThatThrownBy(() -> node.factory.getCache().evictEntityData(Product.class, id))
                    .isInstanceOf(CacheException.class)
                    .hasMessageContaining("Server " + cluster.link.address());
            assertThat(cluster.database.select("select max(price) from Product"))
                    .isEqualTo(1);

            cluster.newProduct();
            node.reprice(id, 4);
            assertThat(cluster.reader.price(id)).isEqualTo(4);
        }
    }

    @Test
    void withBypassAWriteCommitsAndIsInvalidatedWhenTheServerReturns() throws IOException {
        try (Cluster cluster = new Cluster(Server.flagstone(), Map.of("on-outage", "bypass"))) {
            long id = cluster.newProduct();
            Node writer = cluster.writer;
            Node reader = cluster.reader;
            assertThat(reader.cached(() -> reader.price(id))).isOne();
            assertThat(reader.cached(reader::prices)).endsWith(1);
            cluster.link.cut();

            writer.reprice(id, 2);
            cluster.link.mend();

            eventually(() -> {
                assertThat(writer.price(id)).isEqualTo(2);
                assertThat(writer.prices()).endsWith(2);
                return reader.price(id) == 2;
            });
            assertThat(reader.prices()).endsWith(2);
        }
    }

    @Test
    void oneDeadServerOfTwoLeavesTheOthersEntriesInUse() throws IOException {
        try (Database database = Database.h2();
                Server live = Server.flagstone()) {
            String servers = live.address() + ",127.0.0.1:" + Server.freePort();
            try (Node node = new Node(
                    database, Map.of("servers", servers, "namespace", "shop", "on-outage", "bypass"), Shop.PRODUCTS)) {
                List<Long> ids = LongStream.range(0, 40).boxed().toList();
                ids.forEach(id -> node.add(id, 1));
                node.pass(Node.LEASE);

                List<Long> cached = ids.stream()
                        .filter(id -> node.caches(() -> node.price(id)))
                        .toList();
                assertThat(cached).hasSizeBetween(1, 39);

                ids.forEach(id -> node.reprice(id, 2));
                assertThat(ids).allMatch(id -> node.price(id) == 2);
            }
        }
    }
}
