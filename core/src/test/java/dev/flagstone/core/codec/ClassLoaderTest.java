package dev.flagstone.core.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.flagstone.engine.Item;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.fory.Fory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClassLoaderTest {
    private static Path classes;

    @BeforeAll
    static void compile(@TempDir Path folder) throws Exception {
        classes = Application.compile(folder, """
                new ArrayList<>(List.of(new Order(), new Line("a", Status.PAID), new Hooked(), new Single(), new Tags(), new Failure(),
                        new Line[0], EnumSet.of(Status.PAID), new AbstractMap.SimpleEntry<>("a", 1), Order.class,
                        new GregorianCalendar(), java.time.chrono.JapaneseDate.of(2020, 1, 1), java.util.regex.Pattern.compile("a"),
                        (Runnable & Serializable) () -> {},
                        java.lang.reflect.Proxy.newProxyInstance(Main.class.getClassLoader(), new Class<?>[] {Named.class}, new Handler())))
                """, """
                public static class Order { private String id = "a"; List<Line> lines = List.of(); Order next; }
                private record Line(String sku, Status status) {}
                enum Status { PAID }
                static class Hooked implements Serializable { private void readObject(ObjectInputStream in) throws Exception { in.defaultReadObject(); } }
                static class Single implements Serializable { private Object readResolve() { return this; } }
                static class Tags extends HashSet<String> {}
                static class Failure extends Exception {}
                public interface Named {}
                static class Handler implements java.lang.reflect.InvocationHandler {
                    public Object invoke(Object proxy, java.lang.reflect.Method method, Object[] arguments) { return "proxy"; }
                }
                """);
    }

    @Test
    void classesComeFromTheGivenLoader() throws Exception {
        try (Application writer = Application.load(classes);
                Application reader = Application.load(classes)) {
            List<?> copy = (List<?>) withContext(writer.loader(), () -> reader.read(writer.write()));
            assertThat(loadersOf(copy)).contains(reader.loader()).doesNotContain(writer.loader());
        }
    }

    @Test
    void theLoaderNeedNotSeeFory() throws Exception {
        ClassLoader jdk = ClassLoader.getPlatformClassLoader();
        try (Application application = Application.load(classes, jdk)) {
            List<?> copy = (List<?>) withContext(jdk, () -> application.read(application.write()));
            assertThat(loadersOf(copy)).isEqualTo(loadersOf((List<?>) application.value()));
        }
    }

    @Test
    void aMissingClassFailsTheReadWhateverTheContextLoaderHas() throws Exception {
        try (Application application = Application.load(classes)) {
            Item item = application.write();
            assertThatExceptionOfType(CodecException.class)
                    .isThrownBy(() -> withContext(application.loader(), () -> Copies.READER.read(item, 0)))
                    .withMessageContaining("does not find shop.Main$Order");
        }
    }

    @Test
    void aClassOfAnotherLoaderIsRefusedAtThePut() throws Exception {
        try (Application ours = Application.load(classes);
                Application theirs = Application.load(classes)) {
            Object value = theirs.value();
            for (ObjectCodec codec : List.of(ours.codec(), Copies.WRITER)) {
                assertThatExceptionOfType(CodecException.class)
                        .isThrownBy(() -> codec.write(value, new Item(), 0, Copies.LIMIT))
                        .withMessageContainingAll("shop.Main$Order", "does not find");
            }
        }
    }

    @Test
    void closingLetsTheLoaderGoAndLeavesNoThread() throws Exception {
        List<ObjectCodec> closed = new ArrayList<>();
        assertGone(useAndClose(closed));
        assertThatIllegalStateException().isThrownBy(() -> closed.get(0).write(List.of(), new Item(), 0, 100));
    }

    @Test
    void closingLetsGoALoaderThatOnlyADroppedRemoteCodecUsed() throws Exception {
        assertGone(readRemotelyAndClose());
    }

    @Test
    void closingLetsGoALoaderThatHasItsOwnCopyOfFlagstoneAndFory() throws Exception {
        assertGone(deployAndClose());
    }

    public static final class Bundled implements Callable<Object> {
        @Override
        public Object call() throws Exception {
            ClassLoader loader = getClass().getClassLoader();
            Object value = ((Supplier<?>)
                            loader.loadClass("shop.Main").getConstructor().newInstance())
                    .get();
            ObjectCodec codec = new ObjectCodec(loader);
            Item item = new Item();
            codec.write(value, item, 0, Copies.LIMIT);
            Object copy = codec.read(item, 0);
            codec.close();
            return copy;
        }
    }

    private static Reference<ClassLoader> deployAndClose() throws Exception {
        URL[] path = Stream.concat(
                        Stream.of(classes.toUri().toURL()),
                        Stream.of(Bundled.class, ObjectCodec.class, Item.class, Fory.class)
                                .map(type -> type.getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()))
                .toArray(URL[]::new);
        try (URLClassLoader loader = new URLClassLoader(path, ClassLoader.getPlatformClassLoader())) {
            Callable<?> task = (Callable<?>)
                    loader.loadClass(Bundled.class.getName()).getConstructor().newInstance();
            assertThat((List<?>) withContext(loader, task)).hasSize(15);
            return new WeakReference<>(loader);
        }
    }

    private static void assertGone(Reference<ClassLoader> loader) {
        // The JIT compiler holds on to the classes whose methods are in its queue, for long on a busy machine.
        long giveUp = System.nanoTime() + Duration.ofSeconds(30).toNanos();
        while (!loader.refersTo(null) && System.nanoTime() < giveUp) {
            System.gc();
        }
        assertThat(Thread.getAllStackTraces().values().stream().flatMap(Arrays::stream))
                .noneMatch(frame -> frame.getClassName().startsWith("org.apache.fory"));
        assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("fory"));
        assertThat(loader.refersTo(null)).as("the loader was collected").isTrue();
    }

    private static Reference<ClassLoader> useAndClose(List<ObjectCodec> closed) throws Exception {
        try (Application application = Application.load(classes)) {
            assertThat((List<?>) withContext(application.loader(), () -> application.read(application.write())))
                    .hasSize(15);
            closed.add(application.codec());
            return new WeakReference<>(application.loader());
        }
    }

    private static Reference<ClassLoader> readRemotelyAndClose() throws Exception {
        Item item;
        try (Application writer = Application.load(classes)) {
            item = writer.write();
        }
        try (Application reader = Application.load(classes)) {
            AllowedClasses allowed = AllowedClasses.of(List.of("shop.*"));
            assertThat((List<?>) reader.codec().restrictedTo(allowed).read(item, 0))
                    .hasSize(15);
            System.gc();
            return new WeakReference<>(reader.loader());
        }
    }

    private static List<ClassLoader> loadersOf(List<?> values) {
        return values.stream().map(value -> value.getClass().getClassLoader()).toList();
    }

    private static Object withContext(ClassLoader loader, Callable<?> task) throws Exception {
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            return task.call();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }
}
