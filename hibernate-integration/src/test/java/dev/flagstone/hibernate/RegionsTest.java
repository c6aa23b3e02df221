package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.hibernate.Shop.Aisle;
import dev.flagstone.hibernate.Shop.Product;
import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.hibernate.rig.Warnings;
import dev.flagstone.jcache.Server;
import jakarta.persistence.EntityManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.hibernate.Cache;
import org.hibernate.engine.jdbc.internal.JdbcServicesImpl;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.stat.CacheRegionStatistics;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Start-up, settings, statistics and Hibernate's {@link Cache}. */
class RegionsTest {
    private static final String TAGS = Product.class.getName() + ".tags";

    @AutoClose
    private final Database database = Database.h2();

    private Node node(Map<String, ?> settings) {
        return new Node(database, settings, Shop.PRODUCTS);
    }

    private static long count(Node node) {
        return node.factory
                .getStatistics()
                .getDomainDataRegionStatistics("products")
                .getElementCountInMemory();
    }

    private static void load(Node node, long products) {
        node.write(session -> LongStream.range(0, products).forEach(id -> session.persist(new Product(id, 1))));
        node.read(session -> session.createQuery("from Product", Product.class).list());
    }

    @Test
    void theShortNameIsAllThatJpaNeeds() {
        try (App app = new App(database, Map.of(), Shop.PRODUCTS)) {
            try (EntityManager manager = app.factory.createEntityManager()) {
                manager.getTransaction().begin();
                manager.persist(new Product(1, 1));
                manager.getTransaction().commit();
            }
            for (int i = 0; i < 3; i++) {
                try (EntityManager manager = app.factory.createEntityManager()) {
                    assertThat(manager.find(Product.class, 1L).price).isOne();
                }
            }
            CacheRegionStatistics region = app.factory.getStatistics().getDomainDataRegionStatistics("products");
            assertThat(List.of(region.getMissCount(), region.getPutCount(), region.getHitCount()))
                    .containsExactly(1L, 1L, 2L);
            assertThat(region.getElementCountInMemory()).isOne();
            assertThat(region.getSizeInMemory()).isBetween(25L, 60L);
        }
    }

    @Test
    void theApplicationCanAskForAndEvictEachKindOfEntry() {
        try (Node node = node(Map.of())) {
            load(node, 2);
            Cache cache = node.factory.getCache();
            Supplier<Integer> tags = () ->
                    node.read(session -> session.find(Product.class, 1L).tags.size());
            Supplier<List<Long>> ids =
                    () -> node.read(session -> session.createQuery("select id from Product", Long.class)
                            .setCacheable(true)
                            .setCacheRegion("ids")
                            .list());

            cache.evict(Product.class, 0L);
            assertThat(cache.contains(Product.class, 0L)).isFalse();
            assertThat(cache.contains(Product.class, 1L)).isTrue();
            cache.evictEntityData(Product.class);
            assertThat(count(node)).isZero();

            node.cached(tags);
            assertThat(cache.containsCollection(TAGS, 1L)).isTrue();
            cache.evictCollectionData(TAGS, 1L);
            assertThat(cache.containsCollection(TAGS, 1L)).isFalse();

            assertThat(node.selectsOf(ids)).isOne();
            node.cached(node::prices);
            assertThat(node.factory
                            .getStatistics()
                            .getQueryRegionStatistics("ids")
                            .getElementCountInMemory())
                    .isOne();
            cache.evictDefaultQueryRegion();
            assertThat(node.selectsOf(node::prices)).isOne();
            assertThat(node.selectsOf(ids)).isZero();

            node.cached(tags);
            cache.evictAllRegions();
            assertThat(node.selectsOf(ids)).isOne();
            assertThat(node.selectsOf(tags)).isEqualTo(2);
        }
    }

    @Test
    void anEntryLivesAnHourLessUpToATenth() {
        try (Node node = node(Map.of())) {
            load(node, 200);

            node.pass(Duration.ofMinutes(54).minusSeconds(1));
            assertThat(count(node)).isEqualTo(200);
            node.pass(Duration.ofMinutes(3));
            assertThat(count(node)).isBetween(20L, 180L);
            node.pass(Duration.ofMinutes(3).plusSeconds(1));
            assertThat(count(node)).isZero();
        }
    }

    @Test
    void aRegionIsSetLikeACacheOfItsName(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(
                folder.resolve("my caches.conf"), "flagstone.caches.products { max-entries = 50, ttl = 1s }");
        try (Warnings warnings = new Warnings();
                Node node = node(Map.of(
                        "config",
                        file,
                        "caches.products.ttl",
                        "none",
                        "caches.products.idle-ttl",
                        "1m",
                        "lease",
                        "5s"))) {
            load(node, 200);
            node.write(session -> session.persist(new Aisle()));
            node.read(session -> session.find(Aisle.class, 0L));
            node.pass(Duration.ofDays(1));

            assertThat(count(node)).isBetween(25L, 50L);
            assertThat(node.factory.getCache().contains(Aisle.class, 0L)).isFalse();
            assertThat(warnings.messages()).containsExactly("idle-ttl has no effect on the Hibernate region products");
        }
    }

    @Test
    void withAReplicaLagOnlyWhatHasBeenQuietForSoLongIsCached() {
        try (Node node = node(Map.of("replica-lag", "3s"))) {
            node.add(1, 1);
            node.pass(Duration.ofSeconds(2));
            assertThat(node.caches(() -> node.price(1))).isFalse();

            node.pass(Duration.ofSeconds(1));
            node.price(1);
            node.pass(Duration.ofSeconds(3));
            assertThat(node.caches(() -> node.price(1))).isTrue();
        }
    }

    @Test
    void badSettingsStopStartUpAndSayWhy() {
        assertThatThrownBy(() -> node(Map.of("servers", "127.0.0.1:" + Server.freePort())))
                .hasStackTraceContaining("needs hibernate.cache.flagstone.namespace")
                .hasStackTraceContaining("two databases");
        assertThatThrownBy(() -> node(Map.of("defaults.tll", "1h")))
                .hasStackTraceContaining("hibernate.cache.flagstone.defaults.tll")
                .hasStackTraceContaining("did you mean ttl?");
    }

    @Test
    void inProcessEachSessionFactoryHasItsOwnCache() {
        try (Database other = Database.h2();
                Node first = node(Map.of());
                Node second = new Node(other, Map.of(), Shop.PRODUCTS)) {
            first.add(1, 1);
            second.add(1, 2);

            assertThat(first.cached(() -> first.price(1))).isOne();
            assertThat(second.cached(() -> second.price(1))).isEqualTo(2);
        }
    }

    @Test
    void aJoiningNodeClearsNothingUnlessItMakesTheSchemaAnew() throws IOException {
        try (Server server = Server.flagstone();
                Node first = node(Map.of("servers", server.address(), "namespace", "shop"))) {
            first.add(1, 1);
            assertThat(first.selectsOf(() -> first.price(1))).isOne();
            assertThat(first.selectsOf(first::prices)).isOne();

            try (Node joining = node(Map.of("servers", server.address(), "namespace", "shop"))) {
                assertThat(joining.selectsOf(() -> joining.price(1))).isZero();
                assertThat(joining.selectsOf(joining::prices)).isZero();
            }
            try (Node anew = node(
                    Map.of("servers", server.address(), "namespace", "shop", "hibernate.hbm2ddl.auto", "create"))) {
                assertThat(anew.prices()).isEmpty();
                assertThat(anew.factory.getCache().contains(Product.class, 1L)).isFalse();
            }
        }
    }

    @Test
    void withAnotherCacheHibernateIsLeftAsItWas() {
        Map<String, String> off =
                Map.of("hibernate.cache.use_second_level_cache", "false", "hibernate.cache.use_query_cache", "false");
        try (App app = new App(database, off, Shop.PRODUCTS)) {
            assertThat(((SessionFactoryImplementor) app.factory).getJdbcServices())
                    .isExactlyInstanceOf(JdbcServicesImpl.class);
        }
    }
}
