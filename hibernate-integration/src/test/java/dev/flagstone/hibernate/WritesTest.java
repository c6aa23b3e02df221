package dev.flagstone.hibernate;

import static dev.flagstone.hibernate.Node.elsewhere;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.hibernate.Shop.Aisle;
import dev.flagstone.hibernate.Shop.Cart;
import dev.flagstone.hibernate.Shop.Line;
import dev.flagstone.hibernate.Shop.Memo;
import dev.flagstone.hibernate.Shop.PriceTag;
import dev.flagstone.hibernate.Shop.Product;
import dev.flagstone.hibernate.Shop.Promotion;
import dev.flagstone.hibernate.rig.Database;
import dev.flagstone.hibernate.rig.Hooks.Moment;
import jakarta.persistence.LockModeType;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.hibernate.CacheMode;
import org.hibernate.Session;
import org.hibernate.StatelessSession;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Each way in which Hibernate can change a row invalidates what shows that row. */
class WritesTest {
    private static final Database DATABASE = Database.h2();
    private static final Node NODE = new Node(
            DATABASE,
            Map.of("hibernate.allow_update_outside_transaction", "true", "hibernate.jdbc.batch_size", "10"),
            Shop.ALL);

    @AfterAll
    static void close() {
        NODE.close();
        DATABASE.close();
    }

    @BeforeEach
    void stock() {
        NODE.jdbc.clear();
        NODE.pass(Node.LEASE);
        NODE.write(session -> {
            for (String table : "Product_tags Product Aisle Cart_Promotion Line GiftCoupon Cart Promotion Memo Note"
                    .split(" ", -1)) {
                session.createNativeMutationQuery("delete from " + table).executeUpdate();
            }
            for (long id = 1; id <= 2; id++) {
                Aisle aisle = new Aisle();
                aisle.id = id;
                Product product = new Product(id, 10 * (int) id);
                product.aisle = aisle;
                product.tags.add("old");
                session.persist(aisle);
                session.persist(product);
            }
        });
        assertThat(NODE.cached(() -> NODE.price(1))).isEqualTo(10);
        assertThat(NODE.cached(() -> NODE.price(2))).isEqualTo(20);
        assertThat(NODE.cached(NODE::prices)).containsExactly(10, 20);
    }

    private static List<Long> aisle(long id) {
        return NODE.read(session -> session.find(Aisle.class, id).products.stream()
                .map(product -> product.id)
                .toList());
    }

    private static Set<String> tags() {
        return NODE.read(session -> Set.copyOf(session.find(Product.class, 1L).tags));
    }

    private static boolean hasCode(String code) {
        return NODE.read(session -> session.bySimpleNaturalId(Product.class).load(code) != null);
    }

    private static void assertFirstCosts(int price) {
        assertThat(NODE.cached(() -> NODE.price(1))).isEqualTo(price);
        assertThat(NODE.cached(NODE::prices)).containsExactly(price, 20);
    }

    private static void assertStillCached(Supplier<?> reader) {
        assertThat(NODE.selectsOf(reader)).isZero();
    }

    @Test
    void anUpdateInvalidatesItsRowAlone() {
        NODE.reprice(1, 11);

        assertStillCached(() -> NODE.price(2));
        assertFirstCosts(11);
    }

    @Test
    void aQueryIsCachedAgainStraightAfterAWrite() {
        NODE.reprice(1, 11);

        assertThat(NODE.prices()).containsExactly(11, 20);
        assertStillCached(NODE::prices);
    }

    @Test
    void oneSessionCachesAgainInItsNextTransaction() {
        try (Session session = NODE.factory.openSession()) {
            session.beginTransaction();
            session.find(Product.class, 1L).price = 11;
            session.getTransaction().commit();
            session.beginTransaction();
            assertThat(Node.pricesIn(session)).containsExactly(11, 20);
            session.getTransaction().commit();
        }
        assertStillCached(NODE::prices);
    }

    @Test
    void aTransactionSeesItsOwnBulkUpdateAndNobodyElseDoes() {
        NODE.write(session -> {
            session.createMutationQuery("update Product set price = 11 where id = 1")
                    .executeUpdate();

            assertThat(session.find(Product.class, 1L).price).isEqualTo(11);
            assertThat(Node.pricesIn(session)).containsExactly(11, 20);
            elsewhere(() -> assertFirstCosts(10));
        });
        assertFirstCosts(11);
    }

    @Test
    void whatIsReadAfterAWriteAndRolledBackIsNeverServed() {
        try (Session session = NODE.factory.openSession()) {
            session.beginTransaction();
            session.find(Product.class, 1L).price = 666;
            session.flush();
            session.clear();
            assertThat(session.find(Product.class, 1L).price).isEqualTo(666);
            assertThat(Node.pricesIn(session)).contains(666);
            elsewhere(() -> assertFirstCosts(10));
            session.getTransaction().rollback();
        }
        assertFirstCosts(10);
    }

    @Test
    void aNativeUpdateThatNamesNoTableInvalidatesEverything() {
        assertThat(NODE.cached(WritesTest::tags)).containsExactly("old");

        NODE.write(session -> session.createNativeMutationQuery("update Product_tags set tags = 'new'")
                .executeUpdate());

        assertThat(tags()).containsExactly("new");
    }

    @Test
    void aNativeUpdateInvalidatesTheTableThatItNamesHoweverItIsSpelt() {
        assertThat(NODE.cached(WritesTest::tags)).containsExactly("old");

        NODE.write(session -> session.createNativeQuery("update Product_tags set tags = 'new'", Void.class)
                .addSynchronizedQuerySpace("public.\"PRODUCT_TAGS\"")
                .executeUpdate());

        assertStillCached(() -> NODE.price(1));
        assertThat(tags()).containsExactly("new");
    }

    @Test
    void aNativeQueryThatNamesNoTableDependsOnAll() {
        Supplier<Integer> highest =
                () -> NODE.read(session -> session.createNativeQuery("select max(price) from Product", Integer.class)
                        .setCacheable(true)
                        .getSingleResult());
        assertThat(NODE.cached(highest)).isEqualTo(20);

        NODE.reprice(1, 30);

        assertThat(highest.get()).isEqualTo(30);
    }

    @Test
    void aStatelessUpdateInvalidatesItsRowCollectionsAndNaturalId() {
        assertThat(NODE.cached(WritesTest::tags)).containsExactly("old");
        assertThat(NODE.cached(() -> hasCode("p1"))).isTrue();
        Product changed = new Product(1, 11);
        changed.code = "renamed";
        changed.tags.add("new");

        NODE.factory.inStatelessTransaction(session -> session.update(changed));

        assertStillCached(() -> NODE.price(2));
        assertFirstCosts(11);
        assertThat(tags()).containsExactly("new");
        assertThat(hasCode("p1")).isFalse();
    }

    @Test
    void aStatelessBulkUpdateInvalidatesWhatIsReadBeforeItCommits() {
        NODE.factory.inStatelessTransaction(session -> {
            session.createMutationQuery("update Product set price = 11 where id = 1")
                    .executeUpdate();
            elsewhere(() -> assertFirstCosts(10));
        });
        assertFirstCosts(11);
    }

    @Test
    void statelessWritesOfAnEntityThatIsNotCachedInvalidateQueries() {
        assertStatelessWritesInvalidateQueries(NODE);
    }

    @Test
    void alsoOnPostgresWhereABulkUpdateOfTwoTablesIsASelect() {
        try (Database postgres = Database.postgres();
                Node node = new Node(postgres, Map.of(), Shop.Note.class, Memo.class)) {
            assertStatelessWritesInvalidateQueries(node);
        }
    }

    private static void assertStatelessWritesInvalidateQueries(Node node) {
        Supplier<List<Integer>> pages =
                () -> node.read(session -> session.createQuery("select pages from Memo", Integer.class)
                        .setCacheable(true)
                        .list());
        assertThat(node.cached(pages)).isEmpty();

        node.factory.inStatelessTransaction(session -> session.insert(new Memo()));
        assertThat(node.cached(pages)).containsExactly(0);

        node.factory.inStatelessTransaction(
                session -> session.createMutationQuery("update Memo set pages = 3, stars = 5")
                        .executeUpdate());
        assertThat(node.cached(pages)).containsExactly(3);
    }

    @Test
    void aStatementThatCommitsByItselfIsMarkedWhileItRuns() {
        NODE.jdbc.once(
                Moment.AFTER_UPDATE,
                () -> elsewhere(() -> assertThat(NODE.price(1)).isEqualTo(11)));
        try (StatelessSession session = NODE.factory.openStatelessSession()) {
            session.update(new Product(1, 11));
            assertFirstCosts(11);

            session.createMutationQuery("update Product set price = 12 where id = 1")
                    .executeUpdate();
            assertFirstCosts(12);
        }
    }

    @Test
    void aFlushOutsideATransactionInvalidates() {
        assertThat(NODE.cached(WritesTest::tags)).containsExactly("old");
        try (Session session = NODE.factory.openSession()) {
            Product product = session.find(Product.class, 1L);
            product.price = 11;
            product.tags.add("new");
            session.flush();

            assertFirstCosts(11);
            assertThat(tags()).containsExactlyInAnyOrder("old", "new");
        }
    }

    @Test
    void aWriteInATransactionThatJdbcCommitsStaysMarkedForALeaseAfterItsSession() throws SQLException {
        try (Connection connection = DATABASE.connect()) {
            connection.setAutoCommit(false);
            try (StatelessSession session = NODE.factory.openStatelessSession(connection)) {
                session.createMutationQuery("update Product set price = 11 where id = 1")
                        .executeUpdate();
            }
            assertThat(NODE.caches(() -> NODE.price(1))).isFalse();
            connection.commit();
        }
        assertThat(NODE.price(1)).isEqualTo(11);

        NODE.pass(Node.LEASE);
        assertFirstCosts(11);
    }

    @Test
    void aSessionOnTheConnectionOfAWriterFillsNothing() {
        try (Session writer = NODE.factory.openSession()) {
            writer.beginTransaction();
            writer.find(Product.class, 1L).price = 666;
            writer.flush();
            try (Session child = writer.sessionWithOptions().connection().openSession()) {
                assertThat(child.find(Product.class, 1L).price).isEqualTo(666);
            }
            writer.doWork(connection -> {
                try (Session other =
                        NODE.factory.withOptions().connection(connection).openSession()) {
                    assertThat(other.find(Product.class, 1L).price).isEqualTo(666);
                    assertThat(Node.pricesIn(other)).contains(666);
                }
            });
            elsewhere(() -> assertFirstCosts(10));
            writer.getTransaction().rollback();
        }
    }

    @Test
    void whatASessionOnAnothersConnectionFlushesAtTheCommitIsMarked() {
        NODE.jdbc.once(
                Moment.AFTER_COMMIT,
                () -> elsewhere(() -> assertThat(NODE.price(1)).isEqualTo(11)));
        try (Session parent = NODE.factory.openSession()) {
            parent.beginTransaction();
            try (Session child = parent.sessionWithOptions().connection().openSession()) {
                child.find(Product.class, 1L).price = 11;
                parent.getTransaction().commit();
            }
        }
        assertFirstCosts(11);
    }

    @Test
    void aWriteInvalidatesInEveryCacheMode() {
        int price = 100;
        for (CacheMode mode : CacheMode.values()) {
            int next = ++price;
            NODE.write(session -> {
                session.setCacheMode(mode);
                session.find(Product.class, 1L).price = next;
            });
            assertFirstCosts(next);
        }
    }

    @Test
    void aLockAloneInvalidatesNothingButAForcedVersionDoes() {
        Supplier<Integer> version = () -> NODE.read(session -> session.find(Aisle.class, 1L).version);
        int before = NODE.cached(version);

        NODE.write(session -> session.lock(session.find(Aisle.class, 1L), LockModeType.PESSIMISTIC_WRITE));
        assertStillCached(version);

        NODE.write(session -> session.lock(session.find(Aisle.class, 1L), LockModeType.OPTIMISTIC_FORCE_INCREMENT));
        assertThat(NODE.cached(version)).isEqualTo(before + 1);

        NODE.write(session -> session.lock(session.find(Aisle.class, 1L), LockModeType.PESSIMISTIC_FORCE_INCREMENT));
        assertThat(NODE.cached(version)).isEqualTo(before + 2);
    }

    @Test
    void aRefreshOrTheRefreshModeTakesInAChangeByPlainJdbc() {
        DATABASE.execute("update Product set price = 11 where id = 1");
        NODE.write(session -> session.refresh(session.find(Product.class, 1L)));
        assertThat(NODE.cached(() -> NODE.price(1))).isEqualTo(11);

        DATABASE.execute("update Product set price = 12 where id = 1");
        NODE.write(session -> session.createQuery("from Product", Product.class)
                .setCacheMode(CacheMode.REFRESH)
                .list());
        assertThat(NODE.cached(() -> NODE.price(1))).isEqualTo(12);
    }

    @Test
    void theOtherSideOfAnAssociationFollowsItsElements() {
        assertThat(NODE.cached(() -> aisle(1))).containsExactly(1L);
        assertThat(NODE.cached(() -> aisle(2))).containsExactly(2L);

        NODE.write(session -> {
            Product added = new Product(3, 5);
            added.aisle = session.getReference(Aisle.class, 1L);
            session.persist(added);
        });
        assertStillCached(() -> aisle(2));
        assertThat(NODE.cached(() -> aisle(1))).containsExactly(3L, 1L);

        NODE.reprice(3, 15);
        assertThat(NODE.cached(() -> aisle(1))).containsExactly(1L, 3L);

        NODE.write(session -> session.find(Product.class, 3L).aisle = session.getReference(Aisle.class, 2L));
        assertThat(NODE.cached(() -> aisle(1))).containsExactly(1L);
        assertThat(NODE.cached(() -> aisle(2))).containsExactly(3L, 2L);

        NODE.write(session -> session.remove(session.find(Product.class, 3L)));
        assertThat(NODE.cached(() -> aisle(2))).containsExactly(2L);

        NODE.factory.inStatelessTransaction(session -> session.update(new Product(2, 20)));
        assertThat(aisle(2)).isEmpty();
    }

    @Test
    void soDoTheOtherSideOfAManyToManyAndAColumnThatMirrorsAKey() {
        NODE.write(session -> List.of(new Cart(), new Promotion(), new Line()).forEach(session::persist));
        Supplier<Integer> carts = () ->
                NODE.read(session -> session.find(Promotion.class, 0L).carts.size());
        Supplier<Boolean> inCart = () -> NODE.read(session -> session.find(Line.class, 0L).cartId != null);
        Supplier<Integer> lines =
                () -> NODE.read(session -> session.find(Cart.class, 0L).lines.size());
        assertThat(NODE.cached(carts)).isZero();
        assertThat(NODE.cached(inCart)).isFalse();

        NODE.write(session -> {
            Cart cart = session.find(Cart.class, 0L);
            cart.promotions.add(session.find(Promotion.class, 0L));
            cart.lines.add(session.find(Line.class, 0L));
        });
        assertThat(carts.get()).isOne();
        assertThat(inCart.get()).isTrue();
        assertThat(NODE.cached(lines)).isOne();

        NODE.write(session -> session.remove(session.getReference(Line.class, 0L)));
        assertThat(lines.get()).isZero();
    }

    @Test
    void aCollectionWhoseElementsHaveATableForEachClassInvalidatesQueriesOfThem() {
        NODE.write(session -> List.of(new Cart(), new Shop.GiftCoupon()).forEach(session::persist));
        Supplier<Long> used =
                () -> NODE.read(session -> session.createQuery("select count(*) from Cart c join c.coupons", Long.class)
                        .setCacheable(true)
                        .getSingleResult());
        assertThat(NODE.cached(used)).isZero();

        NODE.write(session -> session.find(Cart.class, 0L).coupons.add(session.find(Shop.Coupon.class, 0L)));

        assertThat(used.get()).isOne();
    }

    @Test
    void aSecondEntityOnTheSameTableIsInvalidatedToo() {
        Supplier<Integer> tag = () -> NODE.read(session -> session.find(PriceTag.class, 1L).price);
        assertThat(NODE.cached(tag)).isEqualTo(10);

        NODE.reprice(1, 11);

        assertThat(tag.get()).isEqualTo(11);
    }

    @Test
    void aNaturalIdCanBeDeletedAndTakenOverByAnotherRow() {
        Supplier<Long> owner = () ->
                NODE.read(session -> session.bySimpleNaturalId(Product.class).load("p1").id);
        assertThat(NODE.cached(owner)).isOne();

        NODE.write(session -> {
            session.remove(session.find(Product.class, 1L));
            session.flush();
            session.find(Product.class, 2L).code = "p1";
        });

        assertThat(NODE.cached(owner)).isEqualTo(2);
        assertThat(hasCode("p2")).isFalse();
    }

    @Test
    void aTransactionOfMoreRowsThanAreTrackedInvalidatesThemAll() {
        NODE.factory.inStatelessTransaction(session -> {
            WriteSet changes = new WriteSet();
            Role role = ((DataAccess) NODE.cache.entity(Product.class.getName()).getCacheAccessStrategy()).role();
            for (long id = 3; !changes.isFull(); id++) {
                changes.add(role.key(id, null, null));
            }
            Work.of((SharedSessionContractImplementor) session)
                    .change(written -> written.absorb(changes, server -> true));

            session.update(new Product(1, 11));
        });
        assertFirstCosts(11);
    }

    @Test
    void statementsThatReturnRowsAreToldFromThoseThatChangeThem() {
        assertThat(List.of(
                        "update t set a = 1 returning a",
                        " /* why */ -- and more\n INSERT\ninto t values (1) returning a",
                        "with gone as (delete from t returning a) select * from gone",
                        "with gone as ( -- why\n delete from t returning a) select * from gone",
                        "replace into t values (1) returning a",
                        "select a from OLD TABLE(delete from t)",
                        "with a as (select 1) update t set b = 2 returning b"))
                .allMatch(Statements::changes);
        assertThat(List.of(
                        "select a from t for update",
                        "/* update t */ select 1",
                        "with a as (select trim(replace (b, 'x')) from table(f())) select * from a",
                        "with a as (select updated from t) select * from a for update ",
                        "/* " + "long ".repeat(100_000) + "*/ select 1"))
                .noneMatch(Statements::changes);
    }
}
