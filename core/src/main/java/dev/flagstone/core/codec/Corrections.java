package dev.flagstone.core.codec;

import java.io.Externalizable;
import java.io.Serializable;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Calendar;
import java.util.Collection;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.fory.context.ReadContext;
import org.apache.fory.context.WriteContext;
import org.apache.fory.resolver.ClassResolver;
import org.apache.fory.resolver.DisallowedList;
import org.apache.fory.resolver.TypeResolver;
import org.apache.fory.serializer.ObjectStreamSerializer;
import org.apache.fory.serializer.ReplaceResolveSerializer;
import org.apache.fory.serializer.Serializer;
import org.apache.fory.serializer.collection.CollectionSerializers.JDKCompatibleCollectionSerializer;
import org.apache.fory.serializer.collection.MapSerializers.JDKCompatibleMapSerializer;
import org.jspecify.annotations.Nullable;

/** Chooses another serializer wherever Fory's own would bring a value back changed, or not at all. */
@SuppressWarnings({"rawtypes", "unchecked"})
final class Corrections {
    /** Fory would store the whole list with these. */
    @SuppressWarnings("JdkObsolete")
    private static final List<Class<?>> SUB_LISTS = Stream.<List<?>>of(
                    new ArrayList<>(), new LinkedList<>(), Arrays.asList())
            .<Class<?>>map(list -> list.subList(0, 0).getClass())
            .toList();

    private Corrections() {}

    static void applyTo(TypeResolver types) {
        types.registerSerializerFactory(Corrections::install);
        // These have a serializer from the start, so the factory is not asked.
        for (Serializer<?> serializer : List.of(
                new JdkSerializers.Locales(types),
                new JdkSerializers.ZonedDateTimes(types),
                new JdkSerializers.LinkedHashMaps(types),
                new JdkSerializers.ImmutableLists(types),
                Parts.PATTERN.serializer(types, Pattern.class),
                Parts.BOUNDED_QUEUE.serializer(types, ArrayBlockingQueue.class),
                Parts.CONCURRENT_KEYS.serializer(types, ConcurrentHashMap.KeySetView.class))) {
            types.registerInternalSerializer(serializer.getType(), serializer);
        }
        for (Class<?> subList : SUB_LISTS) {
            types.registerInternalSerializer(subList, Parts.ofView(subList).serializer(types, subList));
        }
    }

    /** Fory may ask only to learn the serializer's class, and must not be left with an inner one that put itself in. */
    private static @Nullable Serializer<?> install(TypeResolver types, Class type) {
        // Else code would be generated for a field of such a class, and fail in each instance that did not generate it.
        DisallowedList.checkNotInDisallowedList(type.getName());
        Serializer serializer = serializerFor(types, type);
        if (serializer != null) {
            types.setSerializer(type, serializer);
        }
        return serializer;
    }

    /** Returns null to leave the choice to Fory. */
    private static @Nullable Serializer<?> serializerFor(TypeResolver types, Class<?> type) {
        if (type.isArray() || Enum.class.isAssignableFrom(type) || Modifier.isAbstract(type.getModifiers())) {
            return null;
        }
        if (ByteBuffer.class.isAssignableFrom(type)) {
            return Parts.BYTE_BUFFER.serializer(types, type);
        }
        if (Storable.isView(type)) {
            return Parts.ofView(type).serializer(types, type);
        }
        if (Storable.objection(type) != null) {
            // A field may be declared so, as long as it is null. Fory must not explore the class meanwhile.
            return Parts.REFUSED.serializer(types, type);
        }
        if (type.isHidden() || Proxy.isProxyClass(type) || ZoneId.class.isAssignableFrom(type)) {
            return null;
        }
        if (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type)) {
            // Fory would run a subclass's constructor and then its add or put, which may each change the content.
            if (Storable.isOfJdk(type) || !ClassResolver.requireJavaSerialization(type)) {
                return null;
            }
            return Map.class.isAssignableFrom(type)
                    ? new JDKCompatibleMapSerializer<>(types, type)
                    : new JDKCompatibleCollectionSerializer<>(types, type);
        }
        if (ClassResolver.useReplaceResolveSerializer(type)) {
            return new Replaceable(types, type);
        }
        return needsSerialForm(type) ? serialForm(types, type) : null;
    }

    private static Serializer<?> serialForm(TypeResolver types, Class<?> type) {
        return types.getDefaultJDKStreamSerializerType() == MeteredStreamSerializer.class
                ? new MeteredStreamSerializer(types, type)
                : new ObjectStreamSerializer(types, type);
    }

    private static boolean needsSerialForm(Class<?> type) {
        return hasSerialFields(type)
                && (Throwable.class.isAssignableFrom(type)
                        || Calendar.class.isAssignableFrom(type)
                        || TimeZone.class.isAssignableFrom(type)
                        || (!Storable.isOfJdk(type) && leavesOutFields(type)));
    }

    private static boolean hasSerialFields(Class<?> type) {
        return Serializable.class.isAssignableFrom(type)
                && !type.isRecord()
                && !Externalizable.class.isAssignableFrom(type);
    }

    /** Fory may run such a class's constructor, which would leave those fields initialized instead of empty. */
    private static boolean leavesOutFields(Class<?> type) {
        boolean leavesOut = false;
        for (; Serializable.class.isAssignableFrom(type); type = type.getSuperclass()) {
            leavesOut |= Arrays.stream(type.getDeclaredFields())
                    .anyMatch(field -> Modifier.isTransient(field.getModifiers())
                            || field.getName().equals("serialPersistentFields"));
        }
        // The serial form would lose the fields of a superclass that is not Serializable.
        return leavesOut && type == Object.class;
    }

    /**
     * Serves a class with {@code writeReplace} or {@code readResolve}. It hides Fory's serializer for those, because an
     * instance of Fory that has made one writes fields of that class in a way that other instances cannot read.
     */
    private static final class Replaceable extends Serializer {
        private final Serializer hooks;

        Replaceable(TypeResolver types, Class<?> replaceable) {
            super(types.getConfig(), replaceable);
            hooks = new ReplaceResolveSerializer(types, replaceable, false, false) {
                {
                    if (hasSerialFields(replaceable)) {
                        jdkMethodInfoWriteCache.setObjectSerializer(serialForm(types, replaceable));
                    }
                }
            };
        }

        @Override
        public void write(WriteContext out, Object value) {
            hooks.write(out, value);
        }

        @Override
        public @Nullable Object read(ReadContext in) {
            return hooks.read(in);
        }
    }
}
