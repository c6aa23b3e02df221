package dev.flagstone.hibernate;

import static dev.flagstone.hibernate.Node.elsewhere;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.flagstone.hibernate.rig.App;
import dev.flagstone.hibernate.rig.Database;
import jakarta.persistence.Entity;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.OneToMany;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.hibernate.Session;
import org.hibernate.SessionBuilder;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;
import org.hibernate.annotations.OnDelete;
import org.hibernate.annotations.OnDeleteAction;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A write invalidates what it changes without its session knowing, and little else. */
class SideEffectsTest {
    @Entity(name = "Shelf")
    @Cache(usage = READ_WRITE)
    static class Shelf {
        @Id
        long id;

        int height;

        @OneToMany(mappedBy = "shelf")
        @Cache(usage = READ_WRITE)
        Set<Book> books = new HashSet<>();

        @OneToMany
        @JoinColumn(name = "shelf_id")
        @Cache(usage = READ_WRITE)
        Set<Vase> vases = new HashSet<>();
    }

    @Entity(name = "Book")
    @Cache(usage = READ_WRITE)
    @NaturalIdCache
    static class Book {
        @Id
        long id;

        @NaturalId(mutable = true)
        String title;

        int loans;

        @ManyToOne(fetch = FetchType.LAZY)
        @OnDelete(action = OnDeleteAction.CASCADE)
        Shelf shelf;

        @OneToMany(mappedBy = "book")
        @Cache(usage = READ_WRITE)
        Set<Page> pages = new HashSet<>();
    }

    @Entity(name = "Page")
    @Cache(usage = READ_WRITE)
    static class Page {
        @Id
        long id;

        int marks;

        @ManyToOne(fetch = FetchType.LAZY)
        @JoinColumn(updatable = false)
        @OnDelete(action = OnDeleteAction.CASCADE)
        Book book;
    }

    @Entity(name = "Vase")
    @Inheritance(strategy = InheritanceType.JOINED)
    @Cache(usage = READ_WRITE)
    static class Vase {
        @Id
        long id;

        @ManyToOne(fetch = FetchType.LAZY)
        @OnDelete(action = OnDeleteAction.SET_NULL)
        Book standsOn;
    }

    @Entity(name = "Urn")
    @OnDelete(action = OnDeleteAction.CASCADE)
    static class Urn extends Vase {}

    private static final Database DATABASE = Database.h2();
    private static final Node NODE = new Node(
            DATABASE,
            Map.of("hibernate.current_session_context_class", "thread"),
            Shelf.class,
            Book.class,
            Page.class,
            Vase.class,
            Urn.class);

    @AfterAll
    static void close() {
        NODE.close();
        DATABASE.close();
    }

    /** Each of three shelves has the book of its number, with the page of that number, and that urn. */
    @BeforeEach
    void furnish() {
        NODE.pass(Node.LEASE);
        NODE.write(session -> {
            for (String table : List.of("Vase", "Shelf")) {
                session.createNativeMutationQuery("delete from " + table).executeUpdate();
            }
            for (long id = 1; id <= 3; id++) {
                Shelf shelf = new Shelf();
                Book book = new Book();
                Page page = new Page();
                Urn urn = new Urn();
                shelf.id = book.id = page.id = urn.id = id;
                book.title = "b" + id;
                book.shelf = shelf;
                page.book = urn.standsOn = book;
                shelf.vases.add(urn);
                List.of(shelf, book, page, urn).forEach(session::persist);
            }
        });
    }

    private static Supplier<Boolean> exists(Class<?> entity, long id) {
        return () -> NODE.read(session -> session.find(entity, id) != null);
    }

    private static Supplier<Integer> books(long shelf) {
        return () -> NODE.read(session -> session.find(Shelf.class, shelf).books.size());
    }

    private static Supplier<Integer> vases(long shelf) {
        return () -> NODE.read(session -> session.find(Shelf.class, shelf).vases.size());
    }

    private static Supplier<Boolean> hasTitle(String title) {
        return () -> NODE.read(session -> session.bySimpleNaturalId(Book.class).load(title) != null);
    }

    private static int loans() {
        return NODE.read(session -> session.find(Book.class, 1L).loans);
    }

    private static void move(Session session, long book, long shelf) {
        session.find(Book.class, book).shelf = session.getReference(Shelf.class, shelf);
    }

    private static void assertCascades(Consumer<Session> deletionOfFirstShelf) {
        Supplier<Long> pages = () -> NODE.read(session -> session.createQuery("select count(*) from Page", Long.class)
                .setCacheable(true)
                .getSingleResult());
        Supplier<Boolean> stands = () -> NODE.read(session -> session.find(Vase.class, 1L).standsOn != null);
        assertThat(List.of(exists(Book.class, 1), exists(Page.class, 1), stands))
                .allMatch(NODE::cached);
        assertThat(NODE.cached(pages)).isEqualTo(3);
        NODE.write(deletionOfFirstShelf);
        assertThat(List.of(exists(Book.class, 1), exists(Page.class, 1), stands))
                .noneMatch(Supplier::get);
        assertThat(pages.get()).isEqualTo(2);
    }

    @Test
    void aDeleteInvalidatesWhatTheDatabaseCascadesItTo() {
        assertCascades(session -> session.remove(session.find(Shelf.class, 1L)));
    }

    @Test
    void soDoesABulkDelete() {
        DATABASE.execute("update Vase set shelf_id = null");
        assertCascades(session ->
                session.createMutationQuery("delete from Shelf where id = 1").executeUpdate());
    }

    @Test
    void butNeitherAnUpdateNorACascadeWithinOneEntity() {
        List<Supplier<Boolean>> others = List.of(exists(Page.class, 2), exists(Vase.class, 2));
        assertThat(others).allMatch(NODE::cached);
        NODE.write(session -> {
            session.createMutationQuery("update Shelf set height = 2").executeUpdate();
            session.remove(session.find(Vase.class, 1L));
        });
        assertThat(others).allMatch(other -> NODE.selectsOf(other) == 0);
    }

    @Test
    void anUpdateThatUndoesAMoveItNeverSawInvalidatesBothOwners() {
        NODE.write(session -> {
            session.find(Book.class, 1L).loans++;
            elsewhere(() -> {
                NODE.write(other -> move(other, 1, 2));
                assertThat(NODE.cached(books(1))).isZero();
                assertThat(NODE.cached(books(2))).isEqualTo(2);
            });
        });
        assertThat(NODE.cached(books(1))).isOne();
        assertThat(NODE.cached(books(2))).isOne();
    }

    @Test
    void andSoDoesOneThatUndoesThat() {
        try (Session first = NODE.factory.openSession()) {
            first.beginTransaction();
            first.find(Book.class, 1L).loans = 1;
            NODE.write(other -> move(other, 1, 2));
            try (Session late = NODE.factory.openSession()) {
                late.beginTransaction();
                late.find(Book.class, 1L).loans = 2;
                first.getTransaction().commit();
                assertThat(NODE.cached(books(2))).isOne();
                late.getTransaction().commit();
            }
        }
        assertThat(NODE.cached(books(2))).isEqualTo(2);
    }

    @Test
    void aDeleteOfARowThatABulkUpdateHasMovedInvalidatesItsNewOwner() {
        NODE.write(session -> {
            Book book = session.find(Book.class, 1L);
            elsewhere(() -> {
                NODE.write(other -> other.createMutationQuery("update Book set shelf.id = 2 where id = 1")
                        .executeUpdate());
                assertThat(NODE.cached(books(2))).isEqualTo(2);
            });
            session.remove(book);
        });
        assertThat(books(2).get()).isOne();
    }

    @Test
    void anUpdateThatUndoesARenamingItNeverSawInvalidatesTheNaturalId() {
        NODE.write(session -> {
            session.find(Book.class, 1L).loans++;
            elsewhere(() -> {
                NODE.write(other -> other.find(Book.class, 1L).title = "renamed");
                assertThat(NODE.cached(hasTitle("renamed"))).isTrue();
            });
        });
        assertThat(hasTitle("renamed").get()).isFalse();
    }

    @Test
    void writersThatMoveOtherRowsOrNoneLeaveTheRestCached() {
        assertThat(NODE.cached(books(3))).isOne();
        assertThat(NODE.cached(hasTitle("b3"))).isTrue();
        NODE.write(session -> {
            session.find(Book.class, 1L).loans++;
            elsewhere(() -> NODE.write(other -> {
                other.find(Book.class, 1L).loans++;
                other.find(Book.class, 2L).title = "renamed";
                move(other, 2, 1);
            }));
        });
        NODE.write(session -> move(session, 2, 2));
        assertThat(NODE.selectsOf(books(3))).isZero();
        assertThat(NODE.selectsOf(hasTitle("b3"))).isZero();
    }

    @Test
    void anElementThatIsAddedToOneCollectionLeavesTheOneThatHadIt() {
        assertThat(NODE.cached(vases(1))).isOne();
        NODE.write(session -> session.find(Shelf.class, 2L).vases.add(session.find(Vase.class, 1L)));
        assertThat(vases(1).get()).isZero();
    }

    @Test
    void aNewElementLeavesNone() {
        assertThat(NODE.cached(vases(1))).isOne();
        NODE.write(session -> {
            Vase vase = new Vase();
            session.persist(vase);
            session.find(Shelf.class, 2L).vases.add(vase);
        });
        assertThat(NODE.selectsOf(vases(1))).isZero();
    }

    @Test
    void anUpsertThatInsertsJoinsItsOwnerThoughNoUpdateCould() {
        Supplier<Integer> pages =
                () -> NODE.read(session -> session.find(Book.class, 1L).pages.size());
        assertThat(NODE.cached(pages)).isOne();
        Page page = new Page();
        page.id = 4;
        page.book = NODE.read(session -> session.find(Book.class, 1L));
        NODE.factory.inStatelessTransaction(session -> session.upsert(page));
        // Hibernate 6 inserts only the columns that it would update.
        assertThat(DATABASE.select("select book_id from Page where id = 4")).isEqualTo(App.HIBERNATE == 6 ? null : 1L);
        assertThat(pages.get()).isEqualTo(App.HIBERNATE == 6 ? 1 : 2);
    }

    @Test
    void aSessionThatClosesWithItsTransactionReleasesAtOnce() {
        Session session = NODE.factory.getCurrentSession();
        session.beginTransaction();
        session.find(Book.class, 1L).loans = 5;
        session.getTransaction().commit();
        assertThat(NODE.cached(SideEffectsTest::loans)).isEqualTo(5);
    }

    @Test
    void aSelectFromTheRowsThatAnUpdateChangesIsAWrite() {
        assertThat(NODE.cached(SideEffectsTest::loans)).isZero();
        NODE.write(session -> session.createNativeQuery(
                        "select id from final table (update Book set loans = 5)", Long.class)
                .list());
        assertThat(loans()).isEqualTo(5);
    }

    @Test
    void aSessionThatReadsThePastNeitherHitsNorFills() throws ReflectiveOperationException {
        assumeTrue(App.HIBERNATE >= 7, "Hibernate 6 has no temporal data");
        assertThat(NODE.cached(SideEffectsTest::loans)).isZero();
        SessionBuilder past = NODE.factory.withOptions();
        SessionBuilder.class.getMethod("asOf", Instant.class).invoke(past, Instant.EPOCH);
        try (Session session = past.openSession()) {
            assertThat(NODE.selectsOf(() -> session.find(Book.class, 1L))).isOne();
            assertThat(session.find(Book.class, 1L).pages).hasSize(1);
        }
        assertThat(NODE.factory.getCache().containsCollection(Book.class.getName() + ".pages", 1L))
                .isFalse();
    }
}
