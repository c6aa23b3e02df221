package dev.flagstone.hibernate.encoding;

import dev.flagstone.core.codec.KeyCodec;
import dev.flagstone.engine.Key;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Calendar;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.hibernate.cache.spi.QueryKey;
import org.hibernate.engine.spi.FilterDefinition;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.hibernate.internal.FilterImpl;
import org.hibernate.metamodel.mapping.JdbcMapping;
import org.jspecify.annotations.Nullable;

/**
 * Makes the key of a query: a digest of its SQL, and then its limits, filters and parameters as a canonical key. Nothing
 * invalidates a query by its key, so parameters are taken exactly as they are.
 */
final class QueryKeys implements Keys {
    private static final int DIGEST_BYTES = 24;

    /** Bounds the SQL that is remembered, in case an application builds a new statement for each call. */
    private static final long MAX_CHARACTERS = 4 << 20;

    /** Counted for each statement on top of its length. */
    private static final int OVERHEAD = 200;

    private final SessionFactoryImplementor factory;
    private final KeyCodec canonical;
    private final Map<String, byte[]> digests = new ConcurrentHashMap<>();
    private final AtomicLong characters = new AtomicLong();

    QueryKeys(SessionFactoryImplementor factory, KeyCodec canonical) {
        this.factory = factory;
        this.canonical = canonical;
    }

    @Override
    public byte[] of(@Nullable Object id, @Nullable String tenant, @Nullable SharedSessionContractImplementor session) {
        Internals.Query query = Internals.open((QueryKey) Objects.requireNonNull(id));
        String[] filters = query.filters().clone();
        Arrays.sort(filters);
        List<@Nullable Object> parts = new ArrayList<>();
        Collections.addAll(parts, query.firstRow(), query.maxRows(), filters);
        for (Object parameter : query.parameters()) {
            parts.add(canonical(parameter));
        }
        if (session != null) {
            for (String filter : filters) {
                addResolved(filter, session, parts);
            }
        }
        Key encoded = new Key();
        canonical.encode(parts.toArray(), encoded);

        KeyText key = new KeyText();
        byte[] digest = digest(query.sql());
        key.bytes(digest, 0, digest.length);
        // The first byte only says that the key is not a string.
        key.bytes(encoded.array(), 1, encoded.length());
        key.tenant(tenant);
        return key.toBytes();
    }

    /** Hibernate leaves out the arguments that a filter gets from a resolver, which often depend on the user. */
    private void addResolved(String name, SharedSessionContractImplementor session, List<@Nullable Object> parts) {
        FilterDefinition definition = factory.getFilterDefinition(name);
        FilterImpl filter = (FilterImpl)
                Objects.requireNonNull(session.getLoadQueryInfluencers().getEnabledFilter(name));
        for (String parameter : new TreeSet<>(definition.getParameterNames())) {
            Supplier<?> resolver = definition.getParameterResolver(parameter);
            if (resolver != null && filter.getParameter(parameter) == null) {
                JdbcMapping type = Objects.requireNonNull(definition.getParameterJdbcMapping(parameter));
                Object value = resolver.get();
                boolean single = type.getJavaTypeDescriptor().getJavaTypeClass().isInstance(value);
                Collections.addAll(parts, parameter, canonical(single ? type.convertToRelationalValue(value) : value));
            }
        }
    }

    private static @Nullable Object canonical(@Nullable Object parameter) {
        return parameter instanceof Calendar calendar
                ? Map.entry(calendar.getTimeZone().getID(), calendar.getTimeInMillis())
                : parameter;
    }

    /** Hibernate passes the same string each time, so the look-up neither hashes nor compares it. */
    private byte[] digest(String sql) {
        byte[] digest = digests.get(sql);
        if (digest == null) {
            digest = Base64.getUrlEncoder().encode(Arrays.copyOf(Survey.sha256(sql), DIGEST_BYTES));
            if (characters.addAndGet((long) sql.length() + OVERHEAD) > MAX_CHARACTERS) {
                characters.set(0);
                digests.clear();
            }
            digests.put(sql, digest);
        }
        return digest;
    }
}
