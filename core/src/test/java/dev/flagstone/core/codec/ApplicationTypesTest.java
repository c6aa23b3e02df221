package dev.flagstone.core.codec;

import static dev.flagstone.core.codec.Copies.copy;
import static dev.flagstone.core.codec.Copies.copyEveryWay;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Item;
import java.io.Externalizable;
import java.io.IOException;
import java.io.InputStream;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Reader;
import java.io.Serializable;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.chrono.JapaneseDate;
import java.time.format.DateTimeFormatter;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Date;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SimpleTimeZone;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Public, as are some of its classes, because Fory treats those differently. */
@SuppressWarnings({"serial", "UnusedMethod"})
public class ApplicationTypesTest {
    enum Status {
        PAID,
        HELD {
            @Override
            public String toString() {
                return "held";
            }
        }
    }

    record Line(String sku, int count, Status status, List<Line> parts) {}

    @Test
    void recordsAndEnumsNeedNotBeSerializable() {
        Line line = new Line("a", 1, Status.HELD, List.of(new Line(null, -1, null, null)));
        assertThat(copyEveryWay(line)).isEqualTo(line);
        assertThat(copyEveryWay(EnumSet.of(Status.HELD))).containsExactly(Status.HELD);
    }

    static class Base {
        private final String name;

        Base(String name) {
            this.name = name;
        }
    }

    static final class Derived extends Base {
        private final String name;

        Derived(String baseName, String name) {
            super(baseName);
            this.name = name;
        }
    }

    @Test
    void aClassNeedsNoConstructorAndMayHideAField() {
        Derived copy = copyEveryWay(new Derived("base", "derived"));
        assertThat(List.of(((Base) copy).name, copy.name)).containsExactly("base", "derived");
    }

    public static final class Defaults {
        public String text = "default";
        public Integer number = 1;
        public List<String> list = new ArrayList<>(List.of("default"));
        public Status status = Status.PAID;
    }

    @Test
    void aNullWinsOverAFieldsInitializer() {
        Defaults value = new Defaults();
        value.text = null;
        value.number = null;
        value.list = null;
        value.status = null;
        assertThat(copyEveryWay(value)).hasAllNullFieldsOrProperties();
    }

    static final class Node {
        Object next;
        final Set<Node> peers = new HashSet<>();
    }

    @Test
    void cyclesAndSharingAreKept() {
        Node first = new Node();
        Node last = first;
        for (int i = 0; i < 40; i++) {
            Node node = new Node();
            node.peers.add(last);
            last.next = node;
            last = node;
        }
        last.next = List.of(first);

        Node copy = copyEveryWay(first);

        Node node = copy;
        for (int i = 0; i < 40; i++) {
            assertThat(((Node) node.next).peers).containsExactly(node);
            node = (Node) node.next;
        }
        assertThat(node.next).isEqualTo(List.of(copy));
    }

    public static final class Entity implements Serializable {
        String id = "id";
        transient boolean isNew = true;
        transient Thread owner = Thread.currentThread();
    }

    @Test
    void aTransientFieldComesBackAsItWouldFromJavaSerialization() {
        Entity copy = copyEveryWay(new Entity());
        assertThat(copy.id).isEqualTo("id");
        assertThat(copy.isNew).isFalse();
        assertThat(copy.owner).isNull();
    }

    static final class Unused {
        InputStream stream;
        Thread thread;
        Socket socket;
        List<Socket> sockets;
        Path path;
        DateTimeFormatter formatter;
        List<Reader> readers = List.of();
        String text = "a";
    }

    @Test
    void aFieldForWhatCannotBeCopiedIsFineWhileItIsNull() {
        assertThat(copyEveryWay(new Unused())).usingRecursiveComparison().isEqualTo(new Unused());
    }

    static class Hooked implements Serializable {
        String text = "a";
        transient String extra;

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.defaultWriteObject();
            out.writeUTF("\ud800");
            out.writeObject(List.of(1));
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            extra = text + in.readUTF() + in.readObject();
        }
    }

    static final class HookedChild extends Hooked {}

    static final class HookedAndResolved extends Hooked {
        private Object readResolve() {
            extra += "!";
            return this;
        }
    }

    @Test
    void writeObjectAndReadObjectRun() {
        assertThat(copyEveryWay(new Hooked()).extra).isEqualTo("a\ud800[1]");
        assertThat(copyEveryWay(new HookedChild()).extra).isEqualTo("a\ud800[1]");
        assertThat(copyEveryWay(new HookedAndResolved()).extra).isEqualTo("a\ud800[1]!");
    }

    /** Shaped like Spring's. */
    public static final class NullValue implements Serializable {
        static final NullValue INSTANCE = new NullValue();

        private NullValue() {}

        private Object readResolve() {
            return INSTANCE;
        }
    }

    record Holder(NullValue first, Object second) {}

    @Test
    void readResolveKeepsASingletonSingle() {
        assertThat(copyEveryWay(NullValue.INSTANCE)).isSameAs(NullValue.INSTANCE);
        Holder holder = new Holder(NullValue.INSTANCE, NullValue.INSTANCE);
        assertThat(copyEveryWay(holder)).isEqualTo(holder);
    }

    static final class Replaced implements Serializable {
        final String text;

        Replaced(String text) {
            this.text = text;
        }

        private Object writeReplace() {
            return new Form(text);
        }

        private record Form(String text) implements Serializable {
            private Object readResolve() {
                return new Replaced(text + " by proxy");
            }
        }
    }

    @Test
    void writeReplaceRunsOnceForASharedObject() {
        Replaced value = new Replaced("a");
        List<Replaced> copy = copy(List.of(value, value, new Replaced("b")));
        assertThat(copy).extracting(each -> each.text).containsExactly("a by proxy", "a by proxy", "b by proxy");
        assertThat(copy.get(0)).isSameAs(copy.get(1));
    }

    public static final class External implements Externalizable {
        String text;

        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeObject(text + " out");
        }

        @Override
        public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
            text = in.readObject() + " in";
        }
    }

    @Test
    void anExternalizableWritesItself() {
        External value = new External();
        value.text = "a";
        assertThat(copy(value).text).isEqualTo("a out in");
    }

    public static final class Seeded extends ArrayList<String> {
        String label;

        public Seeded() {
            add("seed");
        }
    }

    public static final class Recent extends LinkedHashMap<String, Integer> {
        int capacity;

        public Recent() {
            super(4, 1, true);
        }

        @Override
        protected boolean removeEldestEntry(Map.Entry<String, Integer> eldest) {
            return size() > capacity;
        }
    }

    public static final class Prefixing extends HashMap<String, Integer> {
        @Override
        public Integer put(String key, Integer value) {
            return super.put("x" + key, value);
        }
    }

    static final class Squares extends AbstractList<Integer> {
        int size = 3;

        @Override
        public Integer get(int index) {
            return index * index;
        }

        @Override
        public int size() {
            return size;
        }
    }

    record Subclasses(List<String> seeded, Map<String, Integer> recent, Prefixing prefixing, List<Integer> squares) {}

    @Test
    void aSubclassOfACollectionKeepsItsFieldsAndIsNotFilledTwice() {
        Seeded seeded = new Seeded();
        seeded.label = "label";
        Recent recent = new Recent();
        recent.capacity = 2;
        recent.putAll(Map.of("a", 1, "b", 2));
        Prefixing prefixing = new Prefixing();
        prefixing.put("a", 1);
        Subclasses value = new Subclasses(seeded, recent, prefixing, new Squares());

        Subclasses copy = copyEveryWay(value);

        assertThat(copy).isEqualTo(value);
        assertThat(((Seeded) copy.seeded()).label).isEqualTo("label");
        assertThat(((Recent) copy.recent()).capacity).isEqualTo(2);
    }

    static final class Stamp extends Date {
        String zone = "here";
    }

    static final class Money extends BigDecimal {
        String currency = "EUR";

        Money(String amount) {
            super(amount);
        }
    }

    record Payment(Date when, BigDecimal amount) {}

    @Test
    void aSubclassOfAValueKeepsItsFields() {
        Payment value = new Payment(new Stamp(), new Money("1.50"));
        Payment copy = copyEveryWay(value);
        assertThat(copy).isEqualTo(value);
        assertThat(((Stamp) copy.when()).zone + ((Money) copy.amount()).currency)
                .isEqualTo("hereEUR");
    }

    static final class Outer {
        String text = "outer";

        final class Inner {
            String text() {
                return text;
            }
        }

        Supplier<String> anonymous(String suffix) {
            return new Supplier<>() {
                @Override
                public String get() {
                    return text + suffix;
                }
            };
        }
    }

    @Test
    void anInnerClassBringsWhatItCaptured() {
        assertThat(copyEveryWay(new Outer().new Inner()).text()).isEqualTo("outer");
        assertThat(copyEveryWay(new Outer().anonymous("!")).get()).isEqualTo("outer!");
    }

    @Test
    void aSerializableLambdaComesBack() {
        String captured = "ab".substring(1);
        assertThat(copyEveryWay((Supplier<String> & Serializable) () -> captured)
                        .get())
                .isEqualTo("b");
    }

    record Answer(String text) implements InvocationHandler {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            return text;
        }
    }

    @Test
    void aProxyComesBackWithItsHandler() {
        Object proxy =
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Supplier.class}, new Answer("a"));
        assertThat(((Supplier<?>) copyEveryWay(proxy)).get()).isEqualTo("a");
    }

    public static final class Declined extends RuntimeException {
        final int code;
        transient String hint;

        public Declined(String reason) {
            super("Declined: " + reason, new SQLException("no", "42", 7));
            code = reason.length();
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            hint = "read";
        }
    }

    @Test
    void anExceptionKeepsItsMessageFieldsCauseAndTrace() {
        Declined value = new Declined("funds");
        value.addSuppressed(new IllegalStateException());

        Declined copy = copyEveryWay(value);

        assertThat(copy).hasMessage("Declined: funds").hasSuppressedException(new IllegalStateException());
        assertThat(copy.getStackTrace()).isEqualTo(value.getStackTrace());
        assertThat(copy.code).isEqualTo(5);
        assertThat(copy.hint).isEqualTo("read");
        assertThat(((SQLException) copy.getCause()).getSQLState()).isEqualTo("42");
        assertThat(copyEveryWay(new InvalidPathException("a", "b", 0))).hasMessage("b at index 0: a");
        assertThat(copyEveryWay(new IOException("a")).initCause(value)).hasCause(value);
    }

    public static final class Unserializable {
        int number = 1;

        private Object readResolve() {
            return this;
        }
    }

    public static final class Declaring {
        public NullValue resolved = NullValue.INSTANCE;
        public Entity entity = new Entity();
        public Entity[] entities = {entity};
        public List<NullValue> nulls = List.of(NullValue.INSTANCE);
        public Map<String, Entity> byId = Map.of("id", new Entity());
        public External external = new External();
        public Seeded seeded = new Seeded();
        public JapaneseDate date = JapaneseDate.of(2020, 1, 1);
        public ZoneId zone = ZoneId.of("Asia/Tokyo");
        public SimpleTimeZone oldZone = new SimpleTimeZone(1, "a");
        public Pattern pattern = Pattern.compile("a");
        public ByteBuffer buffer = ByteBuffer.allocate(1);
        public EnumSet<Status> statuses = EnumSet.of(Status.HELD);
        public Line line = new Line("a", 1, Status.HELD, List.of());
        public Unserializable unserializable = new Unserializable();
        Replaced replaced = new Replaced("a");
        HookedAndResolved hooked = new HookedAndResolved();
    }

    @Test
    void whatACodecHasSeenBeforeMakesNoDifference() throws IllegalAccessException {
        Declaring value = new Declaring();
        ObjectCodec fresh = new ObjectCodec(getClass().getClassLoader());
        ObjectCodec freshReader = new ObjectCodec(getClass().getClassLoader());
        for (Field field : Declaring.class.getDeclaredFields()) {
            copyEveryWay(field.get(value));
        }
        Item item = new Item();
        fresh.write(value, item, 0, Copies.LIMIT);

        for (Object copy :
                List.of(freshReader.read(Copies.write(value), 0), Copies.READER.read(item, 0), copyEveryWay(value))) {
            assertThat(copy)
                    .usingRecursiveComparison()
                    .ignoringFieldsMatchingRegexes(".*(isNew|owner|text|extra|pattern)")
                    .isEqualTo(value);
        }
        fresh.close();
        freshReader.close();
    }

    public static final class Attempt {
        public Attempt previous;
        public Declined declined;
        public List<Exception> others;
        public StackTraceElement where;
    }

    @Test
    void aFieldMayBeDeclaredAsAnException() {
        Attempt value = new Attempt();
        value.previous = new Attempt();
        value.previous.declined = new Declined("a");
        value.others = List.of(new Exception("b"));
        value.where = new StackTraceElement("C", "m", null, -1);

        Attempt copy = copyEveryWay(value);

        assertThat(copy.previous.declined).hasMessage("Declined: a");
        assertThat(copy.others.get(0)).hasMessage("b");
        assertThat(copy.where).isEqualTo(value.where);
    }
}
