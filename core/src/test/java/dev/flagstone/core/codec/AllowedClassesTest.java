package dev.flagstone.core.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import java.io.File;
import java.io.Serializable;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllowedClassesTest {
    /** The system property that a class with the trap sets when it is initialized. */
    private static final String INITIALIZED = AllowedClassesTest.class.getName() + ".initialized";

    private static final String TRAP = "static { System.setProperty(\"" + INITIALIZED + "\", \"yes\"); }";

    sealed interface Payment {}

    record Card(String number) implements Payment {}

    enum Status {
        PAID {}
    }

    record Line(int count) {}

    static class Entity<T> {
        T id;
    }

    record Id(long number) {}

    static class Order extends Entity<Id> {
        Map<String, List<? extends Line[]>> lines = Map.of("a", List.<Line[]>of(new Line[] {new Line(1)}));
        Payment payment = new Card("1");
        Status status = Status.PAID;
        Object note;

        Order() {
            id = new Id(1);
        }
    }

    record Note(Line line) {}

    @TempDir
    Path folder;

    @Test
    void aDeclaredTypeBringsWhatItsFieldsDeclare() {
        assertThat(codec(List.of(), Order.class).decode(stored(new Order())))
                .usingRecursiveComparison()
                .isEqualTo(new Order());
    }

    @Test
    void aFieldOfTypeObjectAdmitsNothing() {
        Order order = new Order();
        order.note = new Note(null);
        assertRefused(codec(List.of(), Order.class), stored(order), Note.class.getName());
    }

    @Test
    void writingAClassAdmitsItToThatCacheAlone() {
        ValueCodec one = codec(List.of());
        ValueCodec other = codec(List.of());
        Item item = stored(new Note(new Line(1)));
        assertRefused(one, item, Note.class.getName());

        one.encode(List.of(new Note(null)), new Item());

        assertThat(one.decode(item)).isEqualTo(new Note(new Line(1)));
        assertRefused(other, item, Note.class.getName());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "*",
                "dev.*",
                "dev.flagstone.core.codec.*",
                "dev.flagstone.**",
                "dev.flagstone.core.codec.AllowedClassesTest",
                "dev.flagstone.core.codec.AllowedClassesTest$Note"
            })
    void aPatternAdmitsItsClassesAndTheirArrays(String pattern) {
        Note[][] notes = {{new Note(new Line(1))}};
        assertThat(codec(List.of(pattern)).decode(stored(notes))).isEqualTo(notes);
    }

    @ParameterizedTest
    @ValueSource(strings = {"dev", "dev.flag.*", "dev.flagstone.core.codec.Allowed", "flagstone.*"})
    void aPatternMatchesWholeNamesOnly(String pattern) {
        assertRefused(codec(List.of(pattern)), stored(new Line(1)), Line.class.getName());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "com.", "com.acme*", "com.*.Order", "com/acme/*", "!com.acme.*"})
    void aMalformedPatternIsRefused(String pattern) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> AllowedClasses.of(List.of(pattern)))
                .withMessageContainingAll('"' + pattern + '"', "allowed-classes");
    }

    @Test
    void theValuesAndCollectionsOfTheJdkNeedNoSetting() throws Exception {
        List<String> refused = new ArrayList<>();
        ValueCodec codec = codec(List.of());
        for (Object value : JdkTypesTest.samples()) {
            try {
                codec.decode(stored(value));
            } catch (CodecException e) {
                refused.add(e.getMessage().replaceAll(".*the class (\\S+) is not allowed.*", "$1"));
            }
        }
        assertThat(Set.copyOf(refused))
                .containsExactlyInAnyOrder(
                        File.class.getName(),
                        Inet4Address.class.getName(),
                        URL.class.getName(),
                        ReentrantLock.class.getName(),
                        InetSocketAddress.class.getName(),
                        JdkTypesTest.Pair.class.getName());
    }

    @Test
    void aLambdaNeedsTheClassThatMadeIt() {
        Item item = stored((Function<String, String> & Serializable) text -> text);
        assertRefused(codec(List.of()), item, AllowedClassesTest.class.getName());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "new Plain()",
                "new Plain[0]",
                "Plain.class",
                "new Resolving()",
                "new Bag()",
                "new Rec()",
                "Kind.A",
                "EnumSet.noneOf(Kind.class)",
                "new EnumMap<Kind, String>(Kind.class)",
                "new TreeSet<>(new Plain())",
                "new Hashtable<>(Map.of(1, new Plain()))",
                "Optional.of(List.of(new Rec()))"
            })
    void aRefusedClassIsNotInitialized(String value) throws Exception {
        Path classes = Application.compile(folder, value, """
                static class Plain implements Comparator<Object> { %1$s public int compare(Object a, Object b) { return 0; } }
                static class Resolving implements Serializable { %1$s Object readResolve() { return this; } }
                static class Bag extends ArrayList<Object> { %1$s }
                record Rec() { %1$s }
                enum Kind { A; %1$s }
                """.formatted(TRAP));
        try (Application writer = Application.load(classes);
                Application reader = Application.load(classes)) {
            Item item = writer.write();
            item.flags(Flags.OBJECT);
            System.clearProperty(INITIALIZED);

            assertRefused(remote(reader.codec(), AllowedClasses.of(List.of())), item, "shop.Main$");

            assertThat(System.getProperty(INITIALIZED)).isNull();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"new Rec()", "Kind.A"})
    void norIsOneThatAKeyNames(String value) throws Exception {
        Path classes =
                Application.compile(folder, value, "record Rec() { %1$s } enum Kind { A; %1$s }".formatted(TRAP));
        try (Application writer = Application.load(classes);
                Application reader = Application.load(classes)) {
            Key key = new Key();
            KeyCodec.canonical(writer.loader(), AllowedClasses.of(List.of())).encode(writer.value(), key);
            System.clearProperty(INITIALIZED);

            assertThatExceptionOfType(CodecException.class)
                    .isThrownBy(() -> KeyCodec.canonical(reader.loader(), AllowedClasses.of(List.of()))
                            .decode(key))
                    .withMessageContaining("allowed-classes");
            assertThat(System.getProperty(INITIALIZED)).isNull();

            KeyCodec.canonical(reader.loader(), AllowedClasses.of(List.of("shop.*")))
                    .decode(key);
            assertThat(System.clearProperty(INITIALIZED)).isNotNull();
        }
    }

    @Test
    void aCodecClosesWithTheOneItCameFrom() {
        ObjectCodec objects = new ObjectCodec(getClass().getClassLoader());
        ValueCodec codec = remote(objects, AllowedClasses.of(List.of()));
        codec.encode(List.of(1), new Item());
        objects.close();
        assertThatIllegalStateException().isThrownBy(() -> codec.encode(List.of(1), new Item()));
    }

    private static void assertRefused(ValueCodec codec, Item item, String name) {
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> codec.decode(item))
                .withMessageContainingAll(name, "allowed-classes");
    }

    private static ValueCodec codec(List<String> patterns, Class<?>... declared) {
        return remote(Copies.READER, AllowedClasses.of(patterns, declared));
    }

    private static ValueCodec remote(ObjectCodec objects, AllowedClasses allowed) {
        return ValueCodec.remote(objects, Copies.LIMIT, Integer.MAX_VALUE, allowed);
    }

    private static Item stored(Object value) {
        Item item = Copies.write(value);
        item.flags(Flags.OBJECT);
        return item;
    }
}
