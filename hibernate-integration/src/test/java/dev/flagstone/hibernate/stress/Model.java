package dev.flagstone.hibernate.stress;

import static org.hibernate.annotations.CacheConcurrencyStrategy.NONSTRICT_READ_WRITE;
import static org.hibernate.annotations.CacheConcurrencyStrategy.READ_WRITE;

import jakarta.persistence.Column;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Inheritance;
import jakarta.persistence.InheritanceType;
import jakarta.persistence.MappedSuperclass;
import jakarta.persistence.SecondaryTable;
import java.util.HashSet;
import java.util.Set;
import org.hibernate.annotations.Cache;
import org.hibernate.annotations.DynamicUpdate;
import org.hibernate.annotations.NaturalId;
import org.hibernate.annotations.NaturalIdCache;

/** The entities. Each keeps one counter, in a way of its own. */
final class Model {
    private Model() {}

    static Class<?>[] entities() {
        return new Class<?>[] {
            Account.class, Ticket.class, Basket.class, Label.class, Vehicle.class, Truck.class, Memo.class
        };
    }

    @MappedSuperclass
    abstract static class Row {
        @Id
        int id;

        abstract long counter();

        abstract void count(long value);
    }

    @MappedSuperclass
    abstract static class PlainRow extends Row {
        long n;

        @Override
        long counter() {
            return n;
        }

        @Override
        void count(long value) {
            n = value;
        }
    }

    @Entity(name = "Account")
    @Cache(usage = READ_WRITE)
    static class Account extends PlainRow {}

    /** Exists only while its counter is odd. */
    @Entity(name = "Ticket")
    @Cache(usage = NONSTRICT_READ_WRITE)
    static class Ticket extends PlainRow {}

    /** Is not cached, though queries of it are. */
    @Entity(name = "Memo")
    static class Memo extends PlainRow {}

    @Entity(name = "Basket")
    @Cache(usage = READ_WRITE)
    static class Basket extends Row {
        @ElementCollection
        @Cache(usage = READ_WRITE)
        Set<Long> items = new HashSet<>();

        @Override
        long counter() {
            return items.stream().mapToLong(item -> item).min().orElse(-1);
        }

        @Override
        void count(long value) {
            items.clear();
            items.add(value);
        }
    }

    @Entity(name = "Label")
    @Cache(usage = READ_WRITE)
    @NaturalIdCache
    static class Label extends Row {
        private static final int MOST_ROWS = 1000;

        @NaturalId(mutable = true)
        Long code;

        static long code(int id, long value) {
            return value * MOST_ROWS + id;
        }

        @Override
        long counter() {
            return code / MOST_ROWS;
        }

        @Override
        void count(long value) {
            code = code(id, value);
        }
    }

    @Entity(name = "Vehicle")
    @Cache(usage = READ_WRITE)
    @Inheritance(strategy = InheritanceType.JOINED)
    abstract static class Vehicle extends Row {
        long n0;
    }

    /** Lies in three tables, which take turns to hold the counter: most writes leave the root table alone. */
    @Entity(name = "Truck")
    @SecondaryTable(name = "Trailer")
    @DynamicUpdate
    static class Truck extends Vehicle {
        long n1;

        @Column(table = "Trailer")
        long n2;

        @Override
        long counter() {
            return Math.max(n0, Math.max(n1, n2));
        }

        @Override
        void count(long value) {
            switch ((int) (value % 3)) {
                case 0 -> n0 = value;
                case 1 -> n1 = value;
                default -> n2 = value;
            }
        }
    }
}
