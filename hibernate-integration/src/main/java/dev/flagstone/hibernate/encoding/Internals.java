package dev.flagstone.hibernate.encoding;

import static java.lang.invoke.MethodType.methodType;

import dev.flagstone.core.codec.CodecException;
import java.io.Serializable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.hibernate.cache.CacheException;
import org.hibernate.cache.spi.QueryKey;
import org.hibernate.cache.spi.entry.CollectionCacheEntry;
import org.hibernate.cache.spi.entry.StandardCacheEntryImpl;
import org.hibernate.query.internal.QueryParameterBindingsImpl;
import org.hibernate.sql.results.jdbc.internal.CachedJdbcValuesMetadata;
import org.hibernate.type.BasicType;
import org.jspecify.annotations.Nullable;

/** All that is needed of Hibernate and that it keeps private. A version that has changed any of it fails at start-up. */
final class Internals {
    /** The parameters begin with the tenant, and end with the arguments of filters. */
    @SuppressWarnings("ArrayRecordComponent")
    record Query(
            String sql,
            @Nullable Integer firstRow,
            @Nullable Integer maxRows,
            String[] filters,
            Object[] parameters) {}

    /** Hibernate 7 also keeps where in a cached row each column is. */
    @SuppressWarnings("ArrayRecordComponent")
    record Metadata(@Nullable String[] names, @Nullable BasicType<?>[] types, int @Nullable [] positions) {}

    private static final Class<?> MEMENTO = Arrays.stream(QueryParameterBindingsImpl.class.getDeclaredClasses())
            .filter(QueryKey.ParameterBindingsMemento.class::isAssignableFrom)
            .findAny()
            .orElseThrow(() -> unsupported(QueryParameterBindingsImpl.class, null));

    private static final VarHandle SQL = field(QueryKey.class, "sqlQueryString");
    private static final VarHandle FIRST_ROW = field(QueryKey.class, "firstRow");
    private static final VarHandle MAX_ROWS = field(QueryKey.class, "maxRows");
    private static final VarHandle FILTERS = field(QueryKey.class, "enabledFilterNames");
    private static final VarHandle BINDINGS = field(QueryKey.class, "parameterBindingsMemento");
    private static final VarHandle PARAMETERS = field(MEMENTO, "values");

    private static final VarHandle NAMES = field(CachedJdbcValuesMetadata.class, "columnNames");
    private static final VarHandle TYPES = field(CachedJdbcValuesMetadata.class, "types");
    private static final @Nullable VarHandle POSITIONS =
            CachedJdbcValuesMetadata.class.getConstructors()[0].getParameterCount() == 2
                    ? null
                    : field(CachedJdbcValuesMetadata.class, "valueIndexesToCacheIndexes");

    private static final MethodHandle NEW_ENTITY =
            constructor(StandardCacheEntryImpl.class, Serializable[].class, String.class, Object.class);
    private static final MethodHandle NEW_COLLECTION = constructor(CollectionCacheEntry.class, Serializable.class);
    private static final MethodHandle NEW_METADATA = POSITIONS == null
            ? MethodHandles.dropArguments(
                    constructor(CachedJdbcValuesMetadata.class, String[].class, BasicType[].class), 2, int[].class)
            : constructor(CachedJdbcValuesMetadata.class, String[].class, BasicType[].class, int[].class);

    private Internals() {}

    /** Has this class initialized. */
    static void check() {}

    static Query open(QueryKey key) {
        Object bindings = BINDINGS.get(key);
        if (!MEMENTO.isInstance(bindings)) {
            throw new CodecException(
                    "its parameters are in a " + bindings.getClass().getName() + ".");
        }
        return new Query(
                (String) SQL.get(key),
                (Integer) FIRST_ROW.get(key),
                (Integer) MAX_ROWS.get(key),
                (String[]) FILTERS.get(key),
                (Object[]) PARAMETERS.get(bindings));
    }

    static Metadata open(CachedJdbcValuesMetadata metadata) {
        return new Metadata(
                (String[]) NAMES.get(metadata),
                (BasicType<?>[]) TYPES.get(metadata),
                POSITIONS == null ? null : (int[]) POSITIONS.get(metadata));
    }

    static StandardCacheEntryImpl entityEntry(
            @Nullable Serializable[] state, String subclass, @Nullable Object version) {
        try {
            return (StandardCacheEntryImpl) NEW_ENTITY.invokeExact(state, subclass, version);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static CollectionCacheEntry collectionEntry(@Nullable Serializable state) {
        try {
            return (CollectionCacheEntry) NEW_COLLECTION.invokeExact(state);
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    static CachedJdbcValuesMetadata metadata(Metadata parts) {
        try {
            return (CachedJdbcValuesMetadata) NEW_METADATA.invokeExact(parts.names(), parts.types(), parts.positions());
        } catch (Throwable e) {
            throw unchecked(e);
        }
    }

    private static VarHandle field(Class<?> type, String name) {
        try {
            return MethodHandles.privateLookupIn(type, MethodHandles.lookup())
                    .unreflectVarHandle(type.getDeclaredField(name));
        } catch (ReflectiveOperationException e) {
            throw unsupported(type, e);
        }
    }

    private static MethodHandle constructor(Class<?> type, Class<?>... parameters) {
        try {
            return MethodHandles.privateLookupIn(type, MethodHandles.lookup())
                    .findConstructor(type, methodType(void.class, parameters));
        } catch (ReflectiveOperationException e) {
            throw unsupported(type, e);
        }
    }

    private static CacheException unsupported(Class<?> type, @Nullable Throwable cause) {
        return new CacheException(
                "Flagstone does not support this version of Hibernate: " + type.getName() + " has changed.", cause);
    }

    /** The constructors only set fields, so all that they can throw is an error such as running out of memory. */
    private static Error unchecked(Throwable e) {
        return e instanceof Error error ? error : new AssertionError(e);
    }
}
