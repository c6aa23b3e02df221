package dev.flagstone.hibernate.stress;

import dev.flagstone.hibernate.stress.Model.Label;
import dev.flagstone.hibernate.stress.Model.Row;
import org.hibernate.Session;
import org.hibernate.SharedSessionContract;
import org.hibernate.StatelessSession;

/** A way to read a counter. */
public enum Lookup {
    BY_ID,
    COLLECTION,
    NATURAL_ID,
    /** Asks for the natural id that the row had before, or one that was rolled back, and must find nothing. */
    WRONG_NATURAL_ID,
    CACHED_QUERY,
    CACHED_ENTITY_QUERY,
    /** Fills the cache of entities without having asked it. */
    UNCACHED_QUERY;

    boolean canHit() {
        return this != WRONG_NATURAL_ID && this != UNCACHED_QUERY;
    }

    boolean suits(Subject subject, boolean stateless) {
        return switch (this) {
            case COLLECTION -> subject == Subject.COLLECTION && !stateless;
            case NATURAL_ID, WRONG_NATURAL_ID -> subject == Subject.NATURAL_ID && !stateless;
            case CACHED_QUERY -> true;
            case CACHED_ENTITY_QUERY -> subject != Subject.COLLECTION;
            case BY_ID, UNCACHED_QUERY -> subject != Subject.COLLECTION && subject != Subject.UNCACHED_ENTITY;
        };
    }

    /** Returns the counter's value, or null if there was no row. It is {@code expected} unless it has been raised. */
    Long read(SharedSessionContract session, Subject subject, int id, long expected) {
        return switch (this) {
            case BY_ID, COLLECTION ->
                counterOf(
                        session instanceof Session stateful
                                ? stateful.find(subject.type, id)
                                : ((StatelessSession) session).get(subject.type, id));
            case NATURAL_ID -> byCode(session, id, expected);
            case WRONG_NATURAL_ID -> {
                long value = expected % Counter.DOOMED;
                Long found = byCode(session, id, value - 1);
                yield found != null ? found : byCode(session, id, value + 1 + Counter.DOOMED);
            }
            case CACHED_QUERY ->
                session.createSelectionQuery(subject.counterQuery(), Long.class)
                        .setParameter("id", id)
                        .setCacheable(true)
                        .uniqueResult();
            case CACHED_ENTITY_QUERY, UNCACHED_QUERY ->
                counterOf(session.createSelectionQuery(
                                "from " + subject.type.getSimpleName() + " where id = :id", subject.type)
                        .setParameter("id", id)
                        .setCacheable(this == CACHED_ENTITY_QUERY)
                        .uniqueResult());
        };
    }

    /** Whatever is found claims that the row has this code. */
    private static Long byCode(SharedSessionContract session, int id, long value) {
        return ((Session) session).bySimpleNaturalId(Label.class).load(Label.code(id, value)) == null ? null : value;
    }

    private static Long counterOf(Row row) {
        return row == null ? null : row.counter();
    }
}
