package dev.flagstone.hibernate;

import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import jakarta.persistence.Convert;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hibernate.Session;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.CacheLayout;
import org.hibernate.annotations.Filter;
import org.hibernate.annotations.FilterDef;
import org.hibernate.annotations.ParamDef;
import org.hibernate.annotations.QueryCacheLayout;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each kind of cached query is a hit in another JVM, and is not stale after a change there. */
class QueryMappingsTest {
    private static Pair pair;

    enum Genre {
        CRIME,
        POETRY
    }

    /** The filter's argument in each JVM. */
    public static class Shelf implements Supplier<Integer> {
        static int current;

        @Override
        public Integer get() {
            return current;
        }
    }

    @MappedSuperclass
    static class Titled {
        @Id
        long id = 1;

        String title = "old";

        @Override
        public String toString() {
            return getClass().getSimpleName() + " " + title;
        }
    }

    @Entity(name = "Book")
    @Cache(usage = READ_WRITE)
    @QueryCacheLayout(layout = CacheLayout.FULL)
    @FilterDef(name = "ids", parameters = @ParamDef(name = "ids", type = Long.class))
    @FilterDef(name = "shelf", parameters = @ParamDef(name = "shelf", type = Integer.class, resolver = Shelf.class))
    @Filter(name = "ids", condition = "id in (:ids)")
    @Filter(name = "shelf", condition = "id = :shelf")
    static class Book extends Titled {
        Genre genre = Genre.POETRY;
        BigDecimal price = new BigDecimal("1.50");
        LocalDate published = LocalDate.of(2020, 2, 29);
        Timestamp sold = Timestamp.valueOf("2021-01-01 00:00:00.5");

        @Convert(converter = org.hibernate.type.YesNoConverter.class)
        boolean bound = true;

        @ElementCollection
        List<String> tags = new ArrayList<>(List.of("a"));

        Book() {}

        Book(long id) {
            this.id = id;
        }
    }

    @Entity(name = "Film")
    @Cache(usage = READ_WRITE)
    @QueryCacheLayout(layout = CacheLayout.SHALLOW)
    static class Film extends Titled {}

    @Entity(name = "Disc")
    @Cache(usage = READ_WRITE)
    @QueryCacheLayout(layout = CacheLayout.SHALLOW_WITH_DISCRIMINATOR)
    static class Disc extends Titled {}

    @Entity(name = "Single")
    static class Single extends Disc {}

    @Entity(name = "Play")
    @Cache(usage = READ_WRITE)
    @QueryCacheLayout(layout = CacheLayout.AUTO)
    static class Play extends Titled {}

    @BeforeAll
    static void start() {
        pair = new Pair(Map.of(), Book.class, Film.class, Disc.class, Single.class, Play.class);
        pair.persist(IntStream.rangeClosed(1, 9).mapToObj(Book::new).toArray());
        pair.persist(new Film(), new Single(), new Play());
    }

    @AfterAll
    static void stop() {
        pair.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Book", "Film", "Disc", "Play"})
    void entitiesComeBackInEveryLayout(String entity) {
        String shown = entity.equals("Disc") ? "Single" : entity;
        String hql = "from " + entity + " where id = 1 and title = 'old'";
        pair.assertShared(
                session -> session.createQuery(hql, Titled.class)
                        .setCacheable(true)
                        .list(),
                "[" + shown + " old]",
                session -> session.createQuery(hql, Titled.class).getSingleResult().title = "new",
                "[]");
    }

    @Test
    void aFetchedCollectionComesWithItsOwner() {
        pair.assertShared(
                session -> session.createQuery("from Book b join fetch b.tags where b.id = 2", Book.class)
                        .setCacheable(true)
                        .getSingleResult()
                        .tags,
                "[a]",
                session -> session.find(Book.class, 2L).tags.set(0, "b"),
                "[b]");
    }

    @Test
    void scalarsAndParametersKeepTheirTypes() {
        pair.assertShared(
                session -> Arrays.toString(session.createQuery(
                                "select title, genre, price, published, sold, bound from Book b where b = :book and genre in :genres and published = :day and bound = :bound",
                                Object[].class)
                        .setParameter("book", session.getReference(Book.class, 3L))
                        .setParameter("genres", List.of(Genre.values()))
                        .setParameter("day", LocalDate.of(2020, 2, 29))
                        .setParameter("bound", true)
                        .setCacheable(true)
                        .getSingleResult()),
                "[old, POETRY, 1.50, 2020-02-29, 2021-01-01 00:00:00.5, true]",
                session -> session.find(Book.class, 3L).genre = Genre.CRIME,
                "[old, CRIME, 1.50, 2020-02-29, 2021-01-01 00:00:00.5, true]");
    }

    @Test
    void aNativeQueryNeedsNoResultSetForItsColumns() {
        pair.assertShared(
                session -> Arrays.deepToString(session.createNativeQuery(
                                "select title, price, published, cast(id as real), array[1, 2], null from Book where id = ?1",
                                Object[].class)
                        .addSynchronizedEntityClass(Book.class)
                        .setParameter(1, 4)
                        .setCacheable(true)
                        .getSingleResult()),
                "[old, 1.50, 2020-02-29, 4.0, [1, 2], null]",
                session -> session.find(Book.class, 4L).title = "new",
                "[new, 1.50, 2020-02-29, 4.0, [1, 2], null]");
    }

    @Test
    void aNativeQueryReturnsEntities() {
        pair.assertShared(
                session -> session.createNativeQuery("select * from Book where id = 5", Book.class)
                        .setCacheable(true)
                        .list(),
                "[Book old]",
                session -> session.find(Book.class, 5L).title = "new",
                "[Book new]");
    }

    @Test
    void queriesOf5KbThatDifferAtTheEndAreKeptApart() {
        String hql = "select title from Book where title <> '" + "x".repeat(5000) + "' and title <> :other and id = ";
        String other = "y ".repeat(300);
        pair.assertShared(
                session -> Stream.of(6, 7)
                        .map(id -> session.createQuery(hql + id, String.class)
                                .setParameter("other", other)
                                .setCacheable(true)
                                .list())
                        .toList(),
                "[[old], [old]]",
                session -> session.find(Book.class, 7L).title = "new",
                "[[old], [new]]");
    }

    @Test
    void limitsArePartOfTheKey() {
        for (int first : new int[] {1, 2}) {
            pair.assertShared(
                    null,
                    session ->
                            ids(session).setFirstResult(first).setMaxResults(1).list(),
                    "[" + (first + 1) + "]");
        }
        pair.assertShared(
                null, session -> ids(session).setFirstResult(1).setMaxResults(2).list(), "[2, 3]");
    }

    @Test
    void theArgumentsOfAFilterArePartOfTheKey() {
        for (List<Long> wanted : List.of(List.of(1L, 2L), List.of(2L, 3L))) {
            pair.assertShared(
                    null,
                    session -> {
                        session.enableFilter("ids").setParameterList("ids", wanted);
                        return ids(session).list();
                    },
                    wanted.toString());
        }
    }

    @Test
    void soAreThoseThatAResolverGives() {
        for (int shelf : new int[] {1, 2}) {
            pair.assertShared(
                    null,
                    session -> {
                        Shelf.current = shelf;
                        session.enableFilter("shelf");
                        return ids(session).list();
                    },
                    "[" + shelf + "]");
        }
    }

    private static org.hibernate.query.Query<Long> ids(Session session) {
        return session.createQuery("select id from Book order by id", Long.class)
                .setCacheable(true);
    }
}
