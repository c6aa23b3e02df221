package dev.flagstone.hibernate.stress;

import dev.flagstone.hibernate.stress.Model.Row;
import java.util.List;
import java.util.function.Supplier;

/** A kind of counter, and the statements that write and read one. */
public enum Subject {
    ENTITY(Model.Account::new),
    INSERTED_AND_DELETED(Model.Ticket::new) {
        @Override
        boolean exists(long value) {
            return value % 2 == 1;
        }

        @Override
        String hql(long value) {
            return exists(value)
                    ? "insert into Ticket (id, n) values (:id, :n)"
                    : "delete from Ticket where id = :id and n <> :n";
        }
    },
    COLLECTION(Model.Basket::new) {
        /** HQL cannot change a collection's table. */
        @Override
        boolean allows(Style style) {
            return !style.usesHql() && super.allows(style);
        }

        @Override
        String sql(long value) {
            return "update Basket_items set items = :n where Basket_id = :id";
        }

        @Override
        String counterQuery() {
            return "select i from Basket b join b.items i where b.id = :id";
        }
    },
    NATURAL_ID(Model.Label::new) {
        @Override
        String hql(long value) {
            return "update Label set code = :n where id = :id";
        }

        @Override
        long stored(int id, long value) {
            return Model.Label.code(id, value);
        }

        @Override
        String counterQuery() {
            return "select code / 1000 from Label where id = :id";
        }
    },
    SEVERAL_TABLES(Model.Truck::new) {
        @Override
        String hql(long value) {
            return "update Truck set n" + value % 3 + " = :n where id = :id";
        }

        @Override
        String sql(long value) {
            return hql(value).replace("Truck", table(value));
        }

        @Override
        String table(long value) {
            return List.of("Vehicle", "Truck", "Trailer").get((int) (value % 3));
        }

        @Override
        String counterQuery() {
            return "select greatest(n0, n1, n2) from Truck where id = :id";
        }
    },
    UNCACHED_ENTITY(Model.Memo::new);

    final Class<? extends Row> type;

    @SuppressWarnings("ImmutableEnumChecker") // A constructor.
    private final Supplier<Row> constructor;

    Subject(Supplier<Row> constructor) {
        this.constructor = constructor;
        type = constructor.get().getClass();
    }

    Row row(int id, long value) {
        Row row = constructor.get();
        row.id = id;
        row.count(value);
        return row;
    }

    /** Returns whether there is a row while the counter has this value. */
    boolean exists(long value) {
        return true;
    }

    /** Without a transaction, only a write of one statement is atomic. */
    boolean allows(Style style) {
        return style != Style.AUTOCOMMIT || (this != COLLECTION && this != SEVERAL_TABLES);
    }

    String hql(long value) {
        return "update " + type.getSimpleName() + " set n = :n where id = :id";
    }

    String sql(long value) {
        return hql(value);
    }

    /** Returns the statements' parameter {@code n}. */
    long stored(int id, long value) {
        return value;
    }

    /** Returns the table that {@link #sql} writes. */
    String table(long value) {
        return this == COLLECTION ? "Basket_items" : type.getSimpleName();
    }

    String counterQuery() {
        return "select n from " + type.getSimpleName() + " where id = :id";
    }
}
