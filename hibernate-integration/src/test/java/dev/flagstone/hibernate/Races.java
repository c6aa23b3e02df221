package dev.flagstone.hibernate;

import static dev.flagstone.hibernate.Node.LEASE;
import static dev.flagstone.hibernate.Node.elsewhere;
import static dev.flagstone.hibernate.Node.eventually;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flagstone.hibernate.Shop.Product;
import dev.flagstone.hibernate.rig.Hooks.LateCommit;
import dev.flagstone.hibernate.rig.Hooks.Moment;
import dev.flagstone.jcache.Server;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** Each known race between a reader, a writer and a server, made to happen. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Races {
    private static final String WRITES = ":w." + Product.class.getName();

    Cluster cluster;
    Node writer;
    Node reader;
    long id;

    abstract Server server() throws IOException;

    @BeforeAll
    void start() throws IOException {
        cluster = new Cluster(server(), Map.of("timeout", "1s"));
        writer = cluster.writer;
        reader = cluster.reader;
    }

    @AfterAll
    void stop() throws IOException {
        if (cluster != null) {
            cluster.close();
        }
    }

    @BeforeEach
    void stock() {
        id = cluster.newProduct();
    }

    int price() {
        return reader.price(id);
    }

    /** Lets the reader try its best to cache what the database holds, on a thread of its own. */
    private void assertReaderGetsUncached(int price) {
        elsewhere(() -> {
            assertThat(reader.caches(this::price)).isFalse();
            assertThat(price()).isEqualTo(price);
        });
    }

    private void assertSettlesOn(int price) {
        assertThat(reader.cached(this::price)).isEqualTo(price);
    }

    @Test
    void aRowReadBeforeACommitIsNotStoredAfterIt() {
        reader.jdbc.once(Moment.AFTER_SELECT, () -> elsewhere(() -> writer.reprice(id, 2)));

        assertThat(price()).isOne();

        assertSettlesOn(2);
    }

    @Test
    void norIfItsEntryWasEvictedMeanwhile() {
        reader.jdbc.once(
                Moment.AFTER_SELECT,
                () -> elsewhere(() -> {
                    writer.reprice(id, 2);
                    cluster.evict(Cluster.entryOf(id));
                    cluster.evict(WRITES);
                }));

        reader.read(session -> session.createQuery("from Product where id = " + id, Product.class)
                .list());

        assertSettlesOn(2);
    }

    @Test
    void norIfABulkUpdateCameBetween() {
        reader.jdbc.once(
                Moment.AFTER_SELECT,
                () -> elsewhere(() -> writer.write(
                        session -> session.createMutationQuery("update Product set price = 2 where id = " + id)
                                .executeUpdate())));

        reader.read(session -> session.createQuery("from Product where id = " + id, Product.class)
                .list());

        assertSettlesOn(2);
    }

    @Test
    void aResultReadBeforeACommitIsNotServedAfterIt() {
        writer.reprice(id, 2);
        reader.cached(this::price);
        reader.jdbc.once(Moment.AFTER_SELECT, () -> elsewhere(() -> writer.reprice(id, 3)));

        assertThat(reader.prices()).endsWith(2);

        assertThat(reader.cached(reader::prices)).endsWith(3);
    }

    @Test
    void anOldSnapshotOfTheDatabaseFillsNothing() {
        try (Session session = reader.factory.openSession()) {
            session.doWork(connection -> connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ));
            session.beginTransaction();
            session.createQuery("select sum(price) from Product", Long.class).list();
            elsewhere(() -> writer.reprice(id, 2));

            assertThat(session.find(Product.class, id).price).isOne();
            assertThat(Node.pricesIn(session)).endsWith(1);
            session.getTransaction().commit();
        }
        assertSettlesOn(2);
        assertThat(reader.prices()).endsWith(2);
    }

    @Test
    void nothingIsServedOrFilledWhileACommitRuns() {
        assertSettlesOn(1);
        writer.jdbc.once(Moment.BEFORE_COMMIT, () -> assertReaderGetsUncached(1));
        writer.jdbc.once(Moment.AFTER_COMMIT, () -> assertReaderGetsUncached(2));

        writer.reprice(id, 2);

        assertSettlesOn(2);
    }

    @Test
    void aReleaseKillsWhatAnEvictedMarkLetIn() {
        writer.jdbc.once(
                Moment.BEFORE_COMMIT,
                () -> elsewhere(() -> {
                    cluster.evict(Cluster.entryOf(id));
                    assertSettlesOn(1);
                }));

        writer.reprice(id, 2);

        assertSettlesOn(2);
    }

    @Test
    void aNodeKnowsItsOwnMarkThoughItWasEvicted() {
        writer.jdbc.once(
                Moment.BEFORE_COMMIT,
                () -> elsewhere(() -> {
                    cluster.evict(Cluster.entryOf(id));
                    assertThat(writer.caches(() -> writer.price(id))).isFalse();
                }));

        writer.reprice(id, 2);
    }

    @Test
    void theMarkOfAWriterThatDiedKeepsReadersOutForOneLease() {
        assertSettlesOn(1);
        writer.jdbc.once(Moment.AFTER_COMMIT, cluster.link::cut);
        writer.reprice(id, 2);

        assertReaderGetsUncached(2);
        reader.pass(LEASE.minusNanos(1));
        assertReaderGetsUncached(2);
        reader.pass(Duration.ofNanos(1));

        assertSettlesOn(2);
    }

    @Test
    void aSlowCommitIsNotTakenForDead() {
        writer.jdbc.once(
                Moment.BEFORE_COMMIT,
                () -> elsewhere(() -> {
                    for (int half = 0; half < 4; half++) {
                        assertReaderGetsUncached(1);
                        writer.pass(LEASE.dividedBy(2));
                        reader.pass(LEASE.dividedBy(2));
                    }
                }));

        writer.reprice(id, 2);

        assertSettlesOn(2);
    }

    @Test
    void aCommitThatTimesOutAndThenSucceedsStaysMarked() throws SQLException {
        LateCommit late = new LateCommit();
        writer.jdbc.once(Moment.BEFORE_COMMIT, () -> {
            throw late;
        });
        assertThatThrownBy(() -> writer.reprice(id, 2)).hasRootCause(late);

        writer.pass(LEASE.minusNanos(1));
        assertReaderGetsUncached(1);
        late.finish();
        writer.pass(Duration.ofNanos(1));

        assertSettlesOn(2);
    }

    @Test
    void aReleaseIsTriedAgainOnAFreshConnectionBeforeCommitReturns() {
        writer.jdbc.once(Moment.AFTER_COMMIT, () -> {
            cluster.link.cut();
            cluster.link.mend();
        });

        writer.reprice(id, 2);

        assertSettlesOn(2);
    }

    @Test
    void aReleaseThatFailsDoesNotFailTheCommitAndArrivesLater() {
        writer.jdbc.once(Moment.AFTER_COMMIT, cluster.link::cut);
        writer.reprice(id, 2);
        cluster.link.mend();

        eventually(() -> reader.caches(this::price));

        assertSettlesOn(2);
    }

    @Test
    void aServerThatHasLostItsMarksIsNotFilledForOneLease() {
        writer.jdbc.once(Moment.BEFORE_COMMIT, () -> {
            cluster.server.ask("flush_all");
            assertReaderGetsUncached(1);
        });
        writer.jdbc.once(Moment.AFTER_COMMIT, cluster.link::cut);
        writer.reprice(id, 2);
        assertReaderGetsUncached(2);

        reader.pass(LEASE);
        eventually(() -> reader.caches(this::price));

        assertSettlesOn(2);
    }

    @Test
    void aSessionFromBeforeARestartFillsNothingAfterIt() throws IOException {
        for (int price = 2; price < 40; price++) {
            writer.reprice(id, price);
        }
        writer.reprice(id, 1);
        reader.cached(this::price);
        try (Session session = reader.factory.openSession()) {
            session.doWork(connection -> connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ));
            session.beginTransaction();
            session.createQuery("select sum(price) from Product", Long.class).list();
            cluster.server.restart();
            elsewhere(() -> {
                cluster.newProduct();
                writer.reprice(id, 2);
            });

            assertThat(session.find(Product.class, id).price).isOne();
            assertThat(Node.pricesIn(session)).doesNotContain(2);
            session.getTransaction().commit();
        }
        assertSettlesOn(2);
        assertThat(reader.prices()).contains(2);
    }

    @Test
    void logsStayShortThoughNobodyReadsThem() {
        for (int price = 2; price < 400; price++) {
            int next = price;
            writer.factory.inStatelessTransaction(session -> session.update(new Product(id, next)));
        }
        assertThat(sizeOf(WRITES)).isLessThan(600);
        assertThat(sizeOf(Cluster.entryOf(id))).isLessThan(18 * 350);
        assertSettlesOn(399);
    }

    private int sizeOf(String record) {
        return Integer.parseInt(
                cluster.server.ask("mg ~~ledger:shop/" + record + " s").replaceAll("\\D", ""));
    }

    @Test
    void aHitIsOneRoundTripAlsoForAQueryOverSeveralTables() {
        writer.cached(() -> writer.price(id));
        Supplier<Integer> joined = () -> writer.read(session -> session.createQuery(
                        "select p from Product p left join p.aisle a left join p.tags t where a.version is null",
                        Product.class)
                .setCacheable(true)
                .list()
                .size());
        writer.cached(joined);

        assertThat(cluster.link.roundTripsOf(() -> writer.price(id))).isOne();
        assertThat(cluster.link.roundTripsOf(() -> writer.selectsOf(joined))).isOne();
    }

    @Test
    void aWriteIsTwoRoundTripsAndTheFillsOfAResultAreTwoMore() {
        long first = 1000 * id;
        AtomicInteger price = new AtomicInteger();
        writer.write(
                session -> LongStream.range(first, first + 100).forEach(each -> session.persist(new Product(each, 0))));
        Runnable write = () -> writer.factory.inStatelessTransaction(session -> LongStream.range(first, first + 100)
                .forEach(each -> session.update(new Product(each, price.incrementAndGet()))));
        Runnable read =
                () -> writer.read(session -> session.createQuery("from Product where id >= " + first, Product.class)
                        .list());

        assertThat(cluster.link.roundTripsOf(write)).isEqualTo(2);
        assertThat(cluster.link.roundTripsOf(() -> {
                    write.run();
                    read.run();
                }))
                .isEqualTo(4);
        assertThat(reader.selectsOf(() -> reader.price(first + 99))).isZero();
        writer.write(session -> session.createMutationQuery("delete Product where id >= " + first)
                .executeUpdate());
    }

    @Test
    void aCorruptEntryIsAMissAndIsReplaced() {
        for (String garbage : List.of(
                "\u0001garbage that is longer than a header", "+cut", new String(new byte[] {2, -1, -1}, ISO_8859_1))) {
            cluster.server.ask(
                    "set ~~ledger:shop/" + Cluster.entryOf(id) + " 0 0 " + garbage.length() + "\r\n" + garbage);
            reader.price(id);

            assertSettlesOn(1);
        }
    }
}
