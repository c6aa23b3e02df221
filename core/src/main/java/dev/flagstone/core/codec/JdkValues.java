package dev.flagstone.core.codec;

import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.util.BitSet;
import java.util.Calendar;
import java.util.Collection;
import java.util.Comparator;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TimeZone;
import java.util.UUID;
import java.util.regex.Pattern;

/** The JDK's value and collection types, which bytes from a server may always name. */
final class JdkValues {
    /** These hold nothing but values, and their serial forms. */
    private static final Set<String> VALUE_PACKAGES =
            Set.of("java.math", "java.time", "java.time.chrono", "java.time.temporal", "java.util.concurrent.atomic");

    /** Of these, only the {@link #KINDS} count. */
    private static final Set<String> MIXED_PACKAGES = Set.of(
            "java.io",
            "java.lang",
            "java.net",
            "java.nio",
            "java.nio.charset",
            "java.sql",
            "java.util",
            "java.util.concurrent",
            "java.util.regex",
            "sun.nio.cs",
            "sun.util",
            "sun.util.calendar");

    private static final List<Class<?>> KINDS = List.of(
            BitSet.class,
            Boolean.class,
            ByteBuffer.class,
            Calendar.class,
            CharSequence.class,
            Character.class,
            Charset.class,
            Collection.class,
            Comparator.class,
            Currency.class,
            Date.class,
            Enum.class,
            Locale.class,
            Map.class,
            Map.Entry.class,
            Number.class,
            Optional.class,
            OptionalDouble.class,
            OptionalInt.class,
            OptionalLong.class,
            Pattern.class,
            TimeZone.class,
            URI.class,
            UUID.class);

    /** What others extend, or are written as. */
    private static final Set<String> STAND_INS =
            Set.of("java.lang.Object", "java.lang.Record", "java.util.CollSer", "java.util.EnumSet$SerializationProxy");

    private JdkValues() {}

    static boolean includes(String name) {
        String inPackage = name.substring(0, Math.max(0, name.lastIndexOf('.')));
        if (VALUE_PACKAGES.contains(inPackage) || STAND_INS.contains(name)) {
            return true;
        }
        Class<?> type =
                MIXED_PACKAGES.contains(inPackage) ? Storable.find(name, ClassLoader.getPlatformClassLoader()) : null;
        // An interface is only ever the type of an array or a field.
        return type != null && (type.isInterface() || Storable.isAnyOf(KINDS, type));
    }
}
