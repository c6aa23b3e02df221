package dev.flagstone.core.codec;

import static dev.flagstone.core.codec.Copies.copy;
import static dev.flagstone.core.codec.Copies.write;
import static dev.flagstone.core.codec.ObjectCodec.MAX_DEPTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.flagstone.engine.Item;
import java.io.IOException;
import java.io.InputStream;
import java.io.InvalidObjectException;
import java.io.NotSerializableException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.io.StringReader;
import java.lang.ref.WeakReference;
import java.net.Socket;
import java.nio.file.Path;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@SuppressWarnings({"serial", "UnusedMethod"})
class RefusalTest {
    record Box(Object content) {}

    public static final class Link {
        public Object next;

        Link(Object next) {
            this.next = next;
        }
    }

    static final class TypedLink {
        TypedLink next;
        List<TypedLink> children;

        TypedLink(TypedLink next, List<TypedLink> children) {
            this.next = next;
            this.children = children;
        }
    }

    @AfterEach
    void nothingElseIsHarmed() {
        Box box = new Box(List.of(new Box("a")));
        assertThat(copy(box)).isEqualTo(box);
    }

    @Test
    void aLiveResourceIsNamed() throws IOException {
        try (Socket unconnected = new Socket()) {
            for (Object live : List.of(
                    Thread.currentThread(),
                    new Thread() {},
                    unconnected,
                    System.out,
                    new StringReader(""),
                    new InputStream() {
                        @Override
                        public int read() {
                            return -1;
                        }
                    },
                    Stream.of(1),
                    getClass().getClassLoader(),
                    ForkJoinPool.commonPool(),
                    new ThreadLocal<>(),
                    new WeakReference<>(this))) {
                String name = live.getClass().getTypeName();
                assertRefused(live, name + " is a live resource");
                assertRefused(
                        new Box(Map.of(1, List.of(new Link(live)))),
                        "RefusalTest$Box: " + name + " is a live resource");
            }
        }
    }

    @Test
    void aJdkClassThatIsNotMeantToBeCopiedIsNamed() {
        for (Object value : List.of(
                Path.of("a"),
                DateTimeFormatter.ISO_DATE,
                new CompletableFuture<>(),
                List.of().iterator(),
                Runtime.getRuntime(),
                new WeakHashMap<>())) {
            assertRefused(new Box(value), value.getClass().getName());
        }
    }

    @Test
    void aLambdaThatIsNotSerializableIsRefused() {
        assertRefused(new TreeSet<String>((a, b) -> a.length() - b.length()), "is a lambda that is not Serializable");
        assertRefused(new TreeSet<>(Comparator.comparing(String::length)), "is a lambda that is not Serializable");
    }

    @ParameterizedTest
    @MethodSource("wrappers")
    void aCycleThroughAnyContainerIsKeptOrRefused(UnaryOperator<Object> wrap) {
        write(wrap.apply(new Link(null)));
        Link link = new Link(null);
        link.next = wrap.apply(link);
        Link holder = new Link(link.next);
        Item item;
        try {
            item = write(holder);
        } catch (CodecException e) {
            assertThat(e).hasMessageContaining("it has a cycle through");
            return;
        }
        Object copy = ((Link) Copies.READER.read(item, 0)).next;
        assertThat(((Link) unwrap(copy)).next == copy).isTrue();
    }

    @Test
    void aCycleThroughARecordIsRefused() {
        Link link = new Link(null);
        link.next = new Box(link);
        assertRefused(link.next, "it has a cycle through a record");
    }

    @ParameterizedTest
    @MethodSource("wrappers")
    void whatIsTooDeepToReadIsRefusedAtThePut(UnaryOperator<Object> wrap) {
        // The deepest graph that is written without being read back, then one that is read back.
        for (int depth : new int[] {1, 60, MAX_DEPTH / 4, MAX_DEPTH / 4 + 1}) {
            Object copy = copy(nest(depth, wrap));
            for (int i = 0; i < depth; i++) {
                copy = unwrap(copy);
            }
            assertThat(copy).isEqualTo("core");
        }
        assertRefused(nest(MAX_DEPTH + 1, wrap), "it nests");
        assertRefused(nest(100_000, wrap), "it nests");
    }

    @Test
    void theDepthLimitIsAsStated() {
        assertThat(copy(nest(MAX_DEPTH - 1, Link::new))).isInstanceOf(Link.class);
        assertRefused(nest(MAX_DEPTH + 1, Link::new), "more than 1000 levels deep");
        assertRefused(
                nest(MAX_DEPTH + 2, next -> new TypedLink(next instanceof TypedLink link ? link : null, null)),
                "it nests");
        assertRefused(
                nest(MAX_DEPTH + 2, next -> new TypedLink(null, next instanceof TypedLink link ? List.of(link) : null)),
                "it nests");
    }

    static Stream<UnaryOperator<Object>> wrappers() {
        return Stream.of(
                Box::new,
                Link::new,
                Optional::of,
                AtomicReference::new,
                List::of,
                Collections::singletonList,
                content -> new Object[] {content},
                content -> Arrays.asList(new Object[] {content}),
                content -> new ArrayList<>(List.of(content)),
                content -> new CopyOnWriteArrayList<>(List.of(content)),
                content -> new ConcurrentLinkedQueue<>(List.of(content)),
                content -> Collections.unmodifiableCollection(List.of(content)),
                content -> Map.of(1, content),
                content -> new TreeMap<>(Map.of(1, content)),
                content -> new HashMap<>(Map.of(1, content)).values());
    }

    public static final class Unreadable implements Serializable {
        private void readObject(ObjectInputStream in) throws IOException {
            throw new InvalidObjectException("never");
        }
    }

    @Test
    void aClassThatCannotBeReadIsRefusedEachTime() {
        assertRefused(new Unreadable(), "it would not read back: java.io.InvalidObjectException: never");
        assertRefused(new Unreadable(), "it would not read back");
    }

    public static final class Unwritable implements Serializable {
        private void writeObject(ObjectOutputStream out) throws IOException {
            throw new NotSerializableException("secret");
        }
    }

    @Test
    void aClassMayRefuseToBeWritten() {
        assertRefused(List.of(new Box(1), new Unwritable()), "NotSerializableException: secret");
    }

    record Totals(List<Long> amounts, Map<String, Box> boxes) {}

    @Test
    @SuppressWarnings("unchecked")
    void aCollectionThatBeliesItsDeclaredTypeIsNotMisread() {
        assertRefused(new Totals((List<Long>) (List<?>) List.of("a"), null), "ClassCastException");
    }

    @Test
    void theSizeLimitIsExact() {
        Box box = new Box("a".repeat(100_000));
        int size = write(box).length();
        Item item = new Item();

        Copies.WRITER.write(box, item, 7, size);

        assertThat(item.length()).isEqualTo(7 + size);
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> Copies.WRITER.write(box, item, 7, size - 1))
                .withMessageContaining("at least " + size + " bytes and the limit is " + (size - 1));
    }

    @Test
    void writingStopsSoonAfterTheLimit() {
        String kilobyte = "a".repeat(1024);
        for (Object huge :
                List.of(new Box(new byte[8 << 20]), new ArrayList<>(Collections.nCopies(4_000_000, kilobyte)))) {
            Item item = new Item();
            assertThatExceptionOfType(CodecException.class)
                    .isThrownBy(() -> Copies.WRITER.write(huge, item, 0, 100_000))
                    .withMessageContaining("the limit is 100000");
            assertThat(item.array().length).isLessThan(300_000);
        }
    }

    @Test
    void bytesThatAreCutShortFailToRead() {
        Item item = write(new Box(List.of("text", 1L, new Box(new int[] {1, 2}))));
        for (int length = item.length() - 1; length >= 0; length--) {
            item.resize(length);
            assertThatExceptionOfType(CodecException.class).isThrownBy(() -> Copies.READER.read(item, 0));
        }
    }

    private static Object nest(int depth, UnaryOperator<Object> wrap) {
        Object value = "core";
        for (int i = 0; i < depth; i++) {
            value = wrap.apply(value);
        }
        return value;
    }

    private static Object unwrap(Object wrapper) {
        if (wrapper instanceof Box box) {
            return box.content();
        } else if (wrapper instanceof Link link) {
            return link.next;
        } else if (wrapper instanceof Optional<?> optional) {
            return optional.orElseThrow();
        } else if (wrapper instanceof AtomicReference<?> reference) {
            return reference.get();
        } else if (wrapper instanceof Object[] array) {
            return array[0];
        }
        return wrapper instanceof Map<?, ?> map
                ? map.get(1)
                : ((Collection<?>) wrapper).iterator().next();
    }

    private static void assertRefused(Object value, String message) {
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> write(value))
                .withMessageContaining(message);
    }
}
