package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import dev.flagstone.hibernate.Pair.Read;
import jakarta.persistence.AttributeConverter;
import jakarta.persistence.Column;
import jakarta.persistence.Convert;
import jakarta.persistence.Embeddable;
import jakarta.persistence.EmbeddedId;
import jakarta.persistence.Entity;
import jakarta.persistence.EnumType;
import jakarta.persistence.Enumerated;
import jakarta.persistence.FetchType;
import jakarta.persistence.Id;
import jakarta.persistence.IdClass;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.JoinColumn;
import jakarta.persistence.Lob;
import jakarta.persistence.ManyToOne;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.OneToMany;
import jakarta.persistence.SecondaryTable;
import jakarta.persistence.Version;
import java.io.Serializable;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.hibernate.Hibernate;
import org.hibernate.Session;
import org.hibernate.annotations.Any;
import org.hibernate.annotations.AnyDiscriminatorValue;
import org.hibernate.annotations.AnyKeyJavaClass;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;
import org.hibernate.annotations.Type;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.usertype.UserType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Each kind of entity is a hit in another JVM, and is not stale after a change there. */
class MappingsTest {
    private static Pair pair;

    enum Size {
        SMALL,
        LARGE
    }

    record Money(long cents) implements Serializable {}

    static class MoneyConverter implements AttributeConverter<Money, BigDecimal> {
        @Override
        public BigDecimal convertToDatabaseColumn(Money money) {
            return money == null ? null : BigDecimal.valueOf(money.cents(), 2);
        }

        @Override
        public Money convertToEntityAttribute(BigDecimal column) {
            return column == null ? null : new Money(column.movePointRight(2).longValueExact());
        }
    }

    record Note(String text, Size size) implements Serializable {}

    @MappedSuperclass
    static class Labelled {
        String label = "old";

        @Override
        public String toString() {
            return getClass().getSimpleName() + " " + label;
        }
    }

    @Entity(name = "Maker")
    @Cache(usage = READ_WRITE)
    static class Maker extends Labelled {
        @Id
        long id;

        @OneToMany(mappedBy = "maker")
        @Cache(usage = READ_WRITE)
        Set<Vehicle> vehicles = new HashSet<>();

        Maker() {}

        Maker(long id) {
            this.id = id;
        }
    }

    @Embeddable
    record ShelfId(Size size, BigDecimal width, UUID store, LocalDate opened) implements Serializable {}

    @Entity(name = "Shelf")
    @Cache(usage = READ_WRITE)
    @NaturalIdCache
    static class Shelf extends Labelled {
        @EmbeddedId
        ShelfId id;

        @NaturalId(mutable = true)
        @ManyToOne(fetch = FetchType.LAZY)
        Maker maker;

        @NaturalId(mutable = true)
        int place;
    }

    @Entity(name = "Box")
    @Cache(usage = READ_WRITE)
    static class Box extends Labelled {
        @Id
        @Enumerated(EnumType.STRING)
        Size id = Size.LARGE;
    }

    @Embeddable
    record PartId(@ManyToOne(fetch = FetchType.LAZY) Maker maker, int number) implements Serializable {}

    @Entity(name = "Part")
    @Cache(usage = READ_WRITE)
    static class Part extends Labelled {
        @EmbeddedId
        PartId id;
    }

    record LineId(long maker, int number) implements Serializable {}

    @Entity(name = "Line")
    @Cache(usage = READ_WRITE)
    @IdClass(LineId.class)
    static class Line extends Labelled {
        @Id
        @ManyToOne(fetch = FetchType.LAZY)
        Maker maker;

        @Id
        int number;
    }

    @Entity(name = "Account")
    @Cache(usage = READ_WRITE)
    @NaturalIdCache
    static class Account extends Labelled {
        @Id
        @Column(columnDefinition = "varchar_ignorecase(20)")
        String id;

        @NaturalId(mutable = true)
        @Column(columnDefinition = "varchar_ignorecase(20)")
        String email;

        Account() {}

        Account(String id, String email) {
            this.id = id;
            this.email = email;
        }
    }

    @Entity(name = "Animal")
    @Cache(usage = READ_WRITE)
    @Inheritance(strategy = InheritanceType.JOINED)
    static class Animal extends Labelled {
        @Id
        long id = 1;
    }

    @Entity(name = "Cat")
    static class Cat extends Animal {
        int lives = 9;
    }

    @Entity(name = "Shape")
    @Cache(usage = READ_WRITE)
    static class Shape extends Labelled {
        @Id
        long id = 1;
    }

    @Entity(name = "Circle")
    static class Circle extends Shape {
        Integer radius = 1;
    }

    @Entity(name = "Vehicle")
    @Cache(usage = READ_WRITE)
    @Inheritance(strategy = InheritanceType.TABLE_PER_CLASS)
    abstract static class Vehicle extends Labelled {
        @Id
        long id = 1;

        @ManyToOne(fetch = FetchType.LAZY)
        Maker maker;
    }

    @Entity(name = "Bus")
    static class Bus extends Vehicle {
        int seats = 40;
    }

    @Embeddable
    record Address(String street, Size size) {}

    @Entity(name = "Product")
    @Cache(usage = READ_WRITE)
    @SecondaryTable(name = "Detail")
    static class Product {
        @Id
        long id;

        @Version
        int version;

        @Column(table = "Detail")
        String detail = "東京";

        @Convert(converter = MoneyConverter.class)
        Money price = new Money(150);

        Address address = new Address("High", Size.SMALL);
        Note note = new Note("serialized", Size.LARGE);
        Instant made = Instant.parse("2020-02-29T10:00:00.000001Z");
        Timestamp sold = Timestamp.valueOf("2021-01-01 00:00:00.5");
        Locale locale = Locale.CANADA_FRENCH;
        InetAddress host = InetAddress.getLoopbackAddress();

        @Lob
        String text = "long";

        String[] words = {"a", "b"};

        @ManyToOne(fetch = FetchType.LAZY)
        Maker lazy;

        @ManyToOne
        Maker eager;

        @Any
        @AnyKeyJavaClass(Long.class)
        @AnyDiscriminatorValue(discriminator = "M", entity = Maker.class)
        @Column(name = "anyType")
        @JoinColumn(name = "anyId")
        Object any;

        @Override
        public String toString() {
            return Arrays.asList(
                            version,
                            detail,
                            price,
                            address,
                            note,
                            made,
                            sold,
                            locale,
                            host.isLoopbackAddress(),
                            text,
                            List.of(words))
                    .toString();
        }
    }

    record Isbn(String digits) implements Serializable {}

    public static class IsbnType implements UserType<Isbn> {
        @Override
        public int getSqlType() {
            return Types.VARCHAR;
        }

        @Override
        public Class<Isbn> returnedClass() {
            return Isbn.class;
        }

        @Override
        public boolean equals(Isbn a, Isbn b) {
            return Objects.equals(a, b);
        }

        @Override
        public int hashCode(Isbn isbn) {
            return isbn.hashCode();
        }

        @Override
        public Isbn nullSafeGet(ResultSet rows, int column, SharedSessionContractImplementor session, Object owner)
                throws SQLException {
            String digits = rows.getString(column);
            return digits == null ? null : new Isbn(digits);
        }

        @Override
        public void nullSafeSet(
                PreparedStatement statement, Isbn isbn, int index, SharedSessionContractImplementor session)
                throws SQLException {
            statement.setString(index, isbn == null ? null : isbn.digits());
        }

        @Override
        public Isbn deepCopy(Isbn isbn) {
            return isbn;
        }

        @Override
        public boolean isMutable() {
            return false;
        }

        @Override
        public Serializable disassemble(Isbn isbn) {
            return isbn;
        }

        @Override
        public Isbn assemble(Serializable cached, Object owner) {
            return (Isbn) cached;
        }
    }

    @Entity(name = "Edition")
    @Cache(usage = READ_WRITE)
    static class Edition {
        @Id
        @Type(IsbnType.class)
        Isbn id = new Isbn("1");

        @Type(IsbnType.class)
        Isbn previous = new Isbn("0");
    }

    @BeforeAll
    static void start() {
        pair = new Pair(
                Map.of(),
                Maker.class,
                Shelf.class,
                Box.class,
                Part.class,
                Line.class,
                Account.class,
                Animal.class,
                Cat.class,
                Shape.class,
                Circle.class,
                Vehicle.class,
                Bus.class,
                Product.class,
                Edition.class);
        pair.persist(new Maker(1), new Maker(2));
    }

    @AfterAll
    static void stop() {
        pair.close();
    }

    @Test
    void anEmbeddedIdFindsItsRowInAnyScale() {
        pair.changeHere(null, session -> session.persist(shelf(session, "1.5", 1)));
        pair.assertShared(
                session -> session.find(Shelf.class, shelfId("1.5")), "Shelf old",
                session -> session.find(Shelf.class, shelfId("1.500")).label = "new", "Shelf new");
    }

    @Test
    void anEnumIsAnId() {
        pair.persist(new Box());
        pair.assertShared(
                session -> session.find(Box.class, Size.LARGE), "Box old",
                session -> session.find(Box.class, Size.LARGE).label = "new", "Box new");
    }

    @Test
    void aUserTypeIsAnIdAnAttributeAndAParameter() {
        pair.persist(new Edition());
        pair.assertShared(
                session -> List.of(
                        session.find(Edition.class, new Isbn("1")).previous,
                        session.createQuery("select previous from Edition where id = ?1", Isbn.class)
                                .setParameter(1, new Isbn("1"))
                                .setCacheable(true)
                                .list()),
                "[Isbn[digits=0], [Isbn[digits=0]]]",
                session -> session.find(Edition.class, new Isbn("1")).previous = new Isbn("2"),
                "[Isbn[digits=2], [Isbn[digits=2]]]");
    }

    @Test
    void anEmbeddedIdMayHoldAnEntityOrItsProxy() {
        pair.changeHere(null, session -> {
            Part part = new Part();
            part.id = new PartId(session.find(Maker.class, 1L), 7);
            session.persist(part);
        });
        pair.assertShared(
                session -> session.find(Part.class, new PartId(session.getReference(Maker.class, 1L), 7)), "Part old",
                session -> session.find(Part.class, new PartId(session.find(Maker.class, 1L), 7)).label = "new",
                        "Part new");
    }

    @Test
    void anIdClassMayStandForAnAssociation() {
        pair.changeHere(null, session -> {
            Line line = new Line();
            line.maker = session.find(Maker.class, 1L);
            line.number = 7;
            session.persist(line);
        });
        pair.assertShared(
                session -> session.find(Line.class, new LineId(1, 7)), "Line old",
                session -> session.createQuery("from Line", Line.class).getSingleResult().label = "new", "Line new");
    }

    @Test
    void evictingByAnIntegerEvictsTheRowOfALong() {
        pair.persist(new Maker(3));
        pair.assertShared(
                session -> session.find(Maker.class, 3L),
                "Maker old",
                session -> {
                    session.doWork(connection -> {
                        connection.createStatement().execute("update Maker set label = 'new' where id = 3");
                        connection.commit();
                    });
                    session.getSessionFactory().getCache().evictEntityData(Maker.class, 3);
                },
                "Maker new");
    }

    @Test
    void aWriteUnderAnotherCaseOfTheIdInvalidatesTheRow() {
        pair.persist(new Account("Ann", "ann@example.org"));
        pair.assertShared(
                session -> session.find(Account.class, "Ann"),
                "Account old",
                session -> {
                    Account same = new Account("ANN", "ann@example.org");
                    same.label = "new";
                    session.getSessionFactory().inStatelessTransaction(stateless -> stateless.update(same));
                },
                "Account new");
    }

    @Test
    void aNaturalIdThatWasAskedForInAnotherCaseIsInvalidatedToo() {
        pair.persist(new Account("Bob", "Bob@example.org"));
        Read exact = session -> session.bySimpleNaturalId(Account.class).load("Bob@example.org");
        Read loud = session -> session.bySimpleNaturalId(Account.class).load("BOB@EXAMPLE.ORG");
        pair.assertShared(null, exact, "Account old");
        for (int i = 0; i < 3; i++) {
            assertThat(pair.readHere(null, loud).text()).isEqualTo("Account old");
        }
        pair.changeThere(null, session -> session.find(Account.class, "Bob").email = "robert@example.org");
        assertThat(pair.readHere(null, loud).text()).isEqualTo("null");
        assertThat(pair.readHere(null, exact).text()).isEqualTo("null");
    }

    @Test
    void aCompoundNaturalIdWithAnAssociationFindsACompositeId() {
        pair.changeHere(null, session -> {
            session.persist(shelf(session, "2", 2));
            Shelf next = shelf(session, "3", 3);
            next.label = "next";
            session.persist(next);
        });
        pair.assertShared(
                session -> session.byNaturalId(Shelf.class)
                        .using("maker", session.getReference(Maker.class, 1L))
                        .using("place", 2)
                        .load(),
                "Shelf old",
                session -> {
                    session.find(Shelf.class, shelfId("2")).place = 4;
                    session.flush();
                    session.find(Shelf.class, shelfId("3")).place = 2;
                },
                "Shelf next");
    }

    @Test
    void aSubclassComesBackAsItselfInEachKindOfInheritance() {
        pair.persist(new Cat(), new Circle(), new Bus());
        pair.assertShared(
                session -> ((Cat) session.find(Animal.class, 1L)).lives, "9",
                session -> session.find(Cat.class, 1L).lives--, "8");
        pair.assertShared(
                session -> ((Circle) session.find(Shape.class, 1L)).radius, "1",
                session -> session.find(Circle.class, 1L).radius++, "2");
        pair.assertShared(
                session -> ((Bus) session.find(Vehicle.class, 1L)).seats, "40",
                session -> session.find(Bus.class, 1L).seats++, "41");
    }

    /** Hibernate spells the union of such tables differently on the node that has made the schema. */
    @Test
    void aCollectionMayHoldAHierarchyWithATablePerClass() {
        pair.changeHere(null, session -> {
            Bus bus = new Bus();
            bus.id = 2;
            bus.maker = session.getReference(Maker.class, 1L);
            session.persist(bus);
        });
        pair.assertShared(
                session -> session.find(Maker.class, 1L).vehicles, "[Bus old]",
                session -> session.find(Bus.class, 2L).maker = null, "[]");
    }

    @Test
    void attributesOfEveryKindNeedNoAllowedClasses() {
        pair.persist(new Product());
        String rest = ", Money[cents=150], Address[street=High, size=SMALL], Note[text=serialized, size=LARGE],"
                + " 2020-02-29T10:00:00.000001Z, 2021-01-01 00:00:00.5, fr_CA, true, long, [a, b]]";
        pair.assertShared(
                session -> session.find(Product.class, 0L), "[0, 東京" + rest,
                session -> session.find(Product.class, 0L).detail = "secondary", "[1, secondary" + rest);
    }

    @Test
    void associationsAreResolvedThroughTheCacheAndLazyOnesStayLazy() {
        pair.changeHere(null, session -> {
            Product product = new Product();
            product.id = 1;
            product.lazy = session.getReference(Maker.class, 1L);
            product.any = product.eager = session.find(Maker.class, 2L);
            session.persist(product);
        });
        pair.assertShared(
                session -> {
                    Product product = session.find(Product.class, 1L);
                    return List.of(Hibernate.isInitialized(product.lazy), product.lazy, product.eager, product.any);
                },
                "[false, Maker old, Maker old, Maker old]",
                session -> session.find(Maker.class, 2L).label = "new",
                "[false, Maker old, Maker new, Maker new]");
    }

    private static Shelf shelf(Session session, String width, int place) {
        Shelf shelf = new Shelf();
        shelf.id = shelfId(width);
        shelf.maker = session.find(Maker.class, 1L);
        shelf.place = place;
        return shelf;
    }

    private static ShelfId shelfId(String width) {
        return new ShelfId(Size.LARGE, new BigDecimal(width), new UUID(1, 2), LocalDate.of(2020, 2, 29));
    }
}
