package dev.flagstone.hibernate;

import static dev.flagstone.hibernate.Node.elsewhere;
import static dev.flagstone.hibernate.rig.Jta.MANAGER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.flagstone.hibernate.Shop.Product;
import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.hibernate.rig.Hooks.Moment;
import dev.flagstone.hibernate.rig.Jta;
import java.util.HashMap;
import java.util.Map;
import org.hibernate.Session;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class JtaTest {
    private static final Database DATABASE = Database.h2();
    private static Node node;
    private static long id;

    @BeforeAll
    static void start() {
        Map<String, String> settings = new HashMap<>(Jta.SETTINGS);
        settings.put("hibernate.connection.isolation", "TRANSACTION_REPEATABLE_READ");
        node = new Node(DATABASE, settings, Shop.PRODUCTS);
    }

    @AfterAll
    static void stop() {
        node.close();
        DATABASE.close();
    }

    @BeforeEach
    void stock() {
        node.jdbc.clear();
        node.add(++id, 1);
    }

    private static int price() {
        return node.price(id);
    }

    @Test
    void aChangeIsMarkedBeforeTheCommitAndReleasedAfterIt() throws Exception {
        assertThat(node.cached(JtaTest::price)).isOne();
        node.jdbc.once(
                Moment.AFTER_COMMIT, () -> elsewhere(() -> assertThat(price()).isEqualTo(2)));

        MANAGER.begin();
        try (Session session = node.factory.openSession()) {
            session.find(Product.class, id).price = 2;
            MANAGER.commit();
        }

        assertThat(node.cached(JtaTest::price)).isEqualTo(2);
    }

    @Test
    void alsoIfItsSessionWasClosedLongBefore() throws Exception {
        MANAGER.begin();
        node.factory.inStatelessSession(session -> session.update(new Product(id, 2)));
        elsewhere(() -> assertThat(node.cached(JtaTest::price)).isOne());
        node.jdbc.once(
                Moment.AFTER_COMMIT, () -> elsewhere(() -> assertThat(price()).isEqualTo(2)));
        MANAGER.commit();

        assertThat(node.cached(JtaTest::price)).isEqualTo(2);
    }

    @Test
    void aSecondSessionOfATransactionSeesWhatTheFirstWroteAndStoresNoneOfIt() throws Exception {
        assertThat(node.cached(JtaTest::price)).isOne();

        MANAGER.begin();
        node.factory.inSession(session -> {
            session.find(Product.class, id).price = 666;
            session.flush();
        });
        node.factory.inSession(
                session -> assertThat(session.find(Product.class, id).price).isEqualTo(666));
        elsewhere(() -> assertThat(price()).isOne());
        MANAGER.rollback();

        assertThat(node.cached(JtaTest::price)).isOne();
    }

    @Test
    void aSecondSessionHasTheSnapshotOfTheFirst() throws Exception {
        MANAGER.begin();
        node.factory.inSession(session -> session.createQuery("select sum(price) from Product", Long.class)
                .list());
        elsewhere(() -> node.reprice(id, 2));
        node.factory.inSession(
                session -> assertThat(session.find(Product.class, id).price).isOne());
        MANAGER.commit();

        assertThat(node.cached(JtaTest::price)).isEqualTo(2);
    }

    @Test
    void aTransactionThatAnotherThreadRollsBackLetsItsOwnFillAgain() throws Exception {
        MANAGER.begin();
        node.factory.inStatelessSession(session -> session.update(new Product(id, 666)));
        jakarta.transaction.Transaction timedOut = MANAGER.suspend();
        elsewhere(() -> assertThatNoException().isThrownBy(timedOut::rollback));

        assertThat(node.cached(JtaTest::price)).isOne();
    }
}
