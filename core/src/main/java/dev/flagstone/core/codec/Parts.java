package dev.flagstone.core.codec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.LinkedList;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.fory.context.ReadContext;
import org.apache.fory.context.WriteContext;
import org.apache.fory.reflect.FieldAccessor;
import org.apache.fory.reflect.ReflectionUtils;
import org.apache.fory.resolver.TypeResolver;
import org.apache.fory.serializer.Serializer;
import org.apache.fory.serializer.collection.CollectionSerializer;
import org.apache.fory.serializer.collection.MapSerializer;

/** How to take a value apart into objects that Fory copies faithfully, and to make a value of them again. */
@SuppressWarnings({"rawtypes", "unchecked"})
record Parts<T>(Function<T, Object[]> split, Function<Object[], Object> join) {
    /** Takes the flags that it was compiled with: {@code flags()} adds any that the pattern turns on midway. */
    static final Parts<Pattern> PATTERN = new Parts<>(
            pattern -> new Object[] {pattern.pattern(), field(pattern, "flags")},
            parts -> Pattern.compile((String) parts[0], (int) parts[1]));

    static final Parts<ArrayBlockingQueue> BOUNDED_QUEUE = new Parts<>(
            queue -> new Object[] {((Object[]) field(queue, "items")).length, queue.toArray()},
            parts -> fill(new ArrayBlockingQueue((int) parts[0]), (Object[]) parts[1]));

    static final Parts<ConcurrentHashMap.KeySetView> CONCURRENT_KEYS = new Parts<>(
            keys -> new Object[] {Objects.requireNonNullElse(keys.getMappedValue(), true), keys.toArray()},
            parts -> fill(new ConcurrentHashMap().keySet(parts[0]), (Object[]) parts[1]));

    static final Parts<ByteBuffer> BYTE_BUFFER = new Parts<>(Parts::splitBuffer, Parts::joinBuffer);

    static final Parts<Object> REFUSED = new Parts<>(
            value -> {
                throw new CodecException(Objects.requireNonNull(Storable.objection(value.getClass())));
            },
            parts -> {
                throw new CodecException("it names a class that cannot be stored.");
            });

    /** Returns how to copy a view into an ordinary collection with the same interfaces and order. */
    @SuppressWarnings("JdkObsolete") // A view may be both a list and a queue.
    static Parts<?> ofView(Class<?> type) {
        if (Map.Entry.class.isAssignableFrom(type)) {
            return new Parts<Map.Entry>(
                    entry -> new Object[] {entry.getKey(), entry.getValue()},
                    parts -> new AbstractMap.SimpleImmutableEntry<>(parts[0], parts[1]));
        }
        Function<Object, Object> copy;
        if (SortedMap.class.isAssignableFrom(type)) {
            copy = view -> new TreeMap<>((SortedMap) view);
        } else if (Map.class.isAssignableFrom(type)) {
            copy = view -> new LinkedHashMap<>((Map) view);
        } else if (SortedSet.class.isAssignableFrom(type)) {
            copy = view -> fill(new TreeSet(((SortedSet) view).comparator()), elements(view));
        } else if (Set.class.isAssignableFrom(type)) {
            copy = view -> fill(new LinkedHashSet<>(), elements(view));
        } else if (Queue.class.isAssignableFrom(type)) {
            copy = view -> fill(new LinkedList<>(), elements(view));
        } else {
            copy = view -> fill(new ArrayList<>(), elements(view));
        }
        return new Parts<>(view -> new Object[] {copy.apply(view)}, parts -> parts[0]);
    }

    /** Fory insists on its own base classes for collections and maps. */
    Serializer<?> serializer(TypeResolver types, Class served) {
        if (Map.class.isAssignableFrom(served)) {
            return new MapSerializer<Map>(types, served, false) {
                @Override
                public void write(WriteContext out, Map value) {
                    writeParts(out, value);
                }

                @Override
                public Map read(ReadContext in) {
                    return (Map) readParts(in);
                }
            };
        }
        if (Collection.class.isAssignableFrom(served)) {
            return new CollectionSerializer<Collection>(types, served, false) {
                @Override
                public void write(WriteContext out, Collection value) {
                    writeParts(out, value);
                }

                @Override
                public Collection read(ReadContext in) {
                    return (Collection) readParts(in);
                }
            };
        }
        return new Serializer<Object>(types.getConfig(), served) {
            @Override
            public void write(WriteContext out, Object value) {
                writeParts(out, value);
            }

            @Override
            public Object read(ReadContext in) {
                return readParts(in);
            }
        };
    }

    private void writeParts(WriteContext out, Object value) {
        out.writeRef(split.apply((T) value));
    }

    @SuppressWarnings("ReferenceEquality") // Linking a record's equals has Java 17 keep its class loader.
    private Object readParts(ReadContext in) {
        Object[] parts = (Object[]) in.readRef();
        if (this == BOUNDED_QUEUE) {
            in.reserveGraphMemory((long) Integer.BYTES * (int) parts[0]);
        }
        return join.apply(parts);
    }

    private static Object field(Object owner, String name) {
        return FieldAccessor.createAccessor(ReflectionUtils.getField(owner.getClass(), name))
                .get(owner);
    }

    private static Object[] elements(Object view) {
        Object[] elements = ((Collection<?>) view).toArray();
        for (int i = 0; i < elements.length; i++) {
            if (elements[i] instanceof Map.Entry<?, ?> entry && Storable.isView(entry.getClass())) {
                elements[i] = new AbstractMap.SimpleImmutableEntry<>(entry);
            }
        }
        return elements;
    }

    private static Object fill(Collection<Object> collection, Object[] elements) {
        for (Object element : elements) {
            if (!collection.add(element)) {
                throw new CodecException("it holds a set in which two elements are equal.");
            }
        }
        return collection;
    }

    private static Object[] splitBuffer(ByteBuffer buffer) {
        byte[] content = new byte[buffer.capacity()];
        buffer.duplicate().clear().get(content);
        return new Object[] {
            content, buffer.position(), buffer.limit(), buffer.order() == ByteOrder.BIG_ENDIAN, buffer.isReadOnly()
        };
    }

    private static Object joinBuffer(Object[] parts) {
        ByteBuffer buffer =
                ByteBuffer.wrap((byte[]) parts[0]).position((int) parts[1]).limit((int) parts[2]);
        return ((boolean) parts[4] ? buffer.asReadOnlyBuffer() : buffer)
                .order((boolean) parts[3] ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    }
}
