package dev.flagstone.hibernate;

import java.lang.reflect.AnnotatedElement;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.hibernate.annotations.TenantId;
import org.hibernate.binder.internal.TenantIdBinder;
import org.hibernate.boot.spi.SessionFactoryOptions;
import org.hibernate.context.spi.CurrentTenantIdentifierResolver;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.persister.entity.EntityPersister;
import org.jspecify.annotations.Nullable;

/** Each tenant has its own entries. This knows when a row that one tenant changes may be in those of another. */
final class Tenants {
    final boolean exist;

    private final boolean shareTables;
    private final @Nullable CurrentTenantIdentifierResolver<Object> resolver;
    private final Set<Role> shared = new HashSet<>();

    Tenants(SessionFactoryImplementor factory) {
        SessionFactoryOptions options = factory.getSessionFactoryOptions();
        resolver = factory.getCurrentTenantIdentifierResolver();
        shareTables = factory.getDefinedFilterNames().contains(TenantIdBinder.FILTER_NAME);
        exist = shareTables || resolver != null || options.isMultiTenancyEnabled();
    }

    void add(Role role, EntityPersister entity) {
        if (shareTables && !hasTenantColumn(entity.getMappedClass())) {
            shared.add(role);
        }
    }

    private static boolean hasTenantColumn(@Nullable Class<?> type) {
        return type != null
                && (Stream.<AnnotatedElement>concat(
                                        Stream.of(type.getDeclaredFields()), Stream.of(type.getDeclaredMethods()))
                                .anyMatch(member -> member.isAnnotationPresent(TenantId.class))
                        || hasTenantColumn(type.getSuperclass()));
    }

    boolean mayHaveOtherCopies(Role role, SharedSessionContractImplementor session) {
        return shared.contains(role) || seesAll(session);
    }

    /** A root tenant does. It fills nothing, since no other tenant's write would find its copies. */
    boolean seesAll(SharedSessionContractImplementor session) {
        if (!shareTables) {
            return false;
        }
        Object tenant = session.getTenantIdentifierValue();
        return tenant == null || (resolver != null && resolver.isRoot(tenant));
    }
}
