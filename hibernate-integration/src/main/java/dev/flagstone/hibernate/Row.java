package dev.flagstone.hibernate;

import static org.hibernate.bytecode.enhance.spi.LazyPropertyInitializer.UNFETCHED_PROPERTY;

import org.hibernate.engine.spi.EntityEntry;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.metamodel.mapping.AttributeMapping;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.sql.model.MutationType;
import org.jspecify.annotations.Nullable;

/** What is known of an entity's row as a statement is about to change it. */
final class Row {
    /** Stands for a value that is not known. */
    static final Object UNKNOWN = UNFETCHED_PROPERTY;

    final MutationType type;
    final EntityPersister persister;
    final SharedSessionContractImplementor session;
    final @Nullable Object entity;
    final @Nullable Object id;

    /** Whether a stateful session writes it, in a transaction. Such a one reports its natural ids and collections. */
    final boolean isReported;

    Row(
            MutationType type,
            EntityPersister persister,
            @Nullable Object subject,
            SharedSessionContractImplementor session,
            boolean isReported) {
        this.type = type;
        this.persister = persister;
        this.session = session;
        this.entity = subject != null && persister.isInstance(subject) ? subject : null;
        this.id = entity == null ? null : persister.getIdentifier(entity, session);
        this.isReported = isReported;
    }

    /** Returns the value that the session has loaded, or last written. */
    @Nullable
    Object before(AttributeMapping attribute) {
        EntityEntry entry = isReported && entity != null
                ? session.getPersistenceContextInternal().getEntry(entity)
                : null;
        Object[] loaded = entry == null ? null : entry.getLoadedState();
        return loaded == null ? UNKNOWN : loaded[attribute.getStateArrayPosition()];
    }

    @Nullable
    Object now(AttributeMapping attribute) {
        return entity == null ? UNKNOWN : attribute.getValue(entity);
    }

    boolean mayChange(AttributeMapping attribute) {
        Object before = before(attribute);
        Object now = now(attribute);
        return before == UNKNOWN
                || now == UNKNOWN
                || (before != now
                        && (before == null
                                || now == null
                                || !persister.getPropertyTypes()[attribute.getStateArrayPosition()].isEqual(
                                        before, now, session.getFactory())));
    }
}
