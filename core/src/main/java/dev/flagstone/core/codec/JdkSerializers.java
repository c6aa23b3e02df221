package dev.flagstone.core.codec;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.fory.context.ReadContext;
import org.apache.fory.context.WriteContext;
import org.apache.fory.reflect.FieldAccessor;
import org.apache.fory.reflect.ReflectionUtils;
import org.apache.fory.resolver.TypeResolver;
import org.apache.fory.serializer.Serializer;
import org.apache.fory.serializer.collection.CollectionSerializer;
import org.apache.fory.serializer.collection.MapSerializer;

/** Serializers for JDK classes that are common enough for speed to matter. Rarer ones go by {@link Parts}. */
@SuppressWarnings({"rawtypes", "unchecked"})
final class JdkSerializers {
    private JdkSerializers() {}

    /** Keeps the script and extensions. A language tag alone would not do, since it drops what is ill-formed. */
    static final class Locales extends Serializer<Locale> {
        Locales(TypeResolver types) {
            super(types.getConfig(), Locale.class, false, true);
        }

        @Override
        public void write(WriteContext out, Locale locale) {
            boolean tagged = locale.hasExtensions() || !locale.getScript().isEmpty();
            out.writeBoolean(tagged);
            if (tagged) {
                out.writeString(locale.toLanguageTag());
            } else {
                out.writeString(locale.getLanguage());
                out.writeString(locale.getCountry());
                out.writeString(locale.getVariant());
            }
        }

        @Override
        @SuppressWarnings("deprecation") // Locale.of comes with Java 19.
        public Locale read(ReadContext in) {
            return in.readBoolean()
                    ? Locale.forLanguageTag(in.readString())
                    : new Locale(in.readString(), in.readString(), in.readString());
        }
    }

    /** Keeps the instant, which the local time does not tell in the hour that repeats when summer time ends. */
    static final class ZonedDateTimes extends Serializer<ZonedDateTime> {
        ZonedDateTimes(TypeResolver types) {
            super(types.getConfig(), ZonedDateTime.class, false, true);
        }

        @Override
        public void write(WriteContext out, ZonedDateTime time) {
            out.writeVarInt64(time.toEpochSecond());
            out.writeVarUInt32(time.getNano());
            out.writeString(time.getZone().getId());
        }

        @Override
        public ZonedDateTime read(ReadContext in) {
            return Instant.ofEpochSecond(in.readVarInt64(), in.readVarUInt32()).atZone(ZoneId.of(in.readString()));
        }
    }

    /** Keeps access order. */
    static final class LinkedHashMaps extends MapSerializer<LinkedHashMap> {
        private static final FieldAccessor ACCESS_ORDER =
                FieldAccessor.createAccessor(ReflectionUtils.getField(LinkedHashMap.class, "accessOrder"));
        private static final float LOAD_FACTOR = 0.75f;

        LinkedHashMaps(TypeResolver types) {
            super(types, LinkedHashMap.class, true);
        }

        @Override
        @SuppressWarnings("NonApiType")
        public Map onMapWrite(WriteContext out, LinkedHashMap map) {
            out.writeBoolean(ACCESS_ORDER.getBoolean(map));
            return super.onMapWrite(out, map);
        }

        @Override
        public Map newMap(ReadContext in, boolean entriesTakeBytes) {
            boolean accessOrder = in.readBoolean();
            int size = readMapSize(in, in.getBuffer(), entriesTakeBytes);
            setNumElements(size);
            Map map = new LinkedHashMap<>((int) Math.ceil(size / LOAD_FACTOR), LOAD_FACTOR, accessOrder);
            in.reference(map);
            return map;
        }
    }

    /** Allows nulls: {@code Stream.toList} does, and returns the same class as {@code List.of}. */
    static final class ImmutableLists extends CollectionSerializer<List> {
        ImmutableLists(TypeResolver types) {
            super(types, (Class) Stream.of(1, 2, 3).toList().getClass(), true);
        }

        @Override
        public Collection newCollection(ReadContext in, boolean elementsTakeBytes) {
            int size = readCollectionSize(in, in.getBuffer(), elementsTakeBytes);
            setNumElements(size);
            return new ArrayList<>(size);
        }

        @Override
        public List onCollectionRead(Collection elements) {
            return elements.stream().toList();
        }
    }
}
