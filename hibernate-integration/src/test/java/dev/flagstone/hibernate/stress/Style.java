package dev.flagstone.hibernate.stress;

import dev.flagstone.hibernate.stress.Model.Row;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.SharedSessionContract;
import org.hibernate.StatelessSession;
import org.hibernate.query.MutationQuery;

/** A way to write. */
public enum Style {
    SESSION,
    BULK,
    /** Names no table, so Hibernate must take it to change them all. */
    NATIVE,
    NATIVE_NAMING_ITS_TABLE,
    STATELESS,
    STATELESS_BULK,
    STATELESS_NATIVE,
    /** A stateless session's write outside any transaction. */
    AUTOCOMMIT;

    boolean usesHql() {
        return this == BULK || this == STATELESS_BULK;
    }

    SharedSessionContract open(SessionFactory factory) {
        return compareTo(STATELESS) < 0 ? factory.openSession() : factory.openStatelessSession();
    }

    void write(SharedSessionContract session, Subject subject, int id, long value) {
        switch (this) {
            case SESSION -> change((Session) session, subject, id, value);
            case STATELESS, AUTOCOMMIT -> change((StatelessSession) session, subject, id, value);
            case BULK, STATELESS_BULK -> execute(session.createMutationQuery(subject.hql(value)), subject, id, value);
            case NATIVE, STATELESS_NATIVE ->
                execute(session.createNativeMutationQuery(subject.sql(value)), subject, id, value);
            case NATIVE_NAMING_ITS_TABLE -> {
                var query = session.createNativeQuery(subject.sql(value), Object.class);
                execute(query.addSynchronizedQuerySpace(subject.table(value)), subject, id, value);
            }
        }
    }

    private static void change(Session session, Subject subject, int id, long value) {
        if (!subject.exists(value - 1)) {
            session.persist(subject.row(id, value));
        } else if (!subject.exists(value)) {
            session.remove(session.find(subject.type, id));
        } else {
            session.find(subject.type, id).count(value);
        }
    }

    private static void change(StatelessSession session, Subject subject, int id, long value) {
        Row row = subject.row(id, value);
        if (!subject.exists(value - 1)) {
            session.insert(row);
        } else if (!subject.exists(value)) {
            session.delete(row);
        } else if (subject == Subject.ENTITY && value % 2 == 0) {
            session.upsert(row);
        } else {
            session.update(row);
        }
    }

    private static void execute(MutationQuery query, Subject subject, int id, long value) {
        query.setParameter("id", id)
                .setParameter("n", subject.stored(id, value))
                .executeUpdate();
    }
}
