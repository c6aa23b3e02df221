package dev.flagstone.core.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.flagstone.engine.Item;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One version of an application writes, and the next one reads. */
class ClassChangeTest {
    private static final String ORDER = "record Order(Status status, EnumSet<Status> past, Object any) {}";
    private static final String PAID = "new Order(Status.PAID, EnumSet.of(Status.PAID), Status.PAID)";

    @TempDir
    Path folder;

    @Test
    void anEnumConstantMayBeAdded() throws Exception {
        assertThat(upgrade(PAID, ORDER + "enum Status { PAID }", ORDER + "enum Status { HELD, PAID }"))
                .hasToString("Order[status=PAID, past=[PAID], any=PAID]");
    }

    @Test
    void aRemovedEnumConstantFailsTheRead() {
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(() -> upgrade(PAID, ORDER + "enum Status { PAID }", ORDER + "enum Status { HELD }"))
                .withMessageContaining("PAID");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "transient int hash;", "private Object readResolve() { return this; }"})
    void fieldsMayComeAndGo(String member) throws Exception {
        String order = "static class Order implements Serializable { %s %s public String toString() { return %s; } }";
        assertThat(upgrade(
                        "new Order()",
                        order.formatted(member, "String gone = \"g\", kept = \"k\"; int count = 2;", "null"),
                        order.formatted(
                                member, "long added; String kept, later; int count;", "added + kept + later + count")))
                .hasToString("0knull2");
    }

    @Test
    void aFieldWhoseTypeChangedFailsTheRead() {
        assertThatExceptionOfType(CodecException.class)
                .isThrownBy(
                        () -> upgrade("new Order(\"a\")", "record Order(String id) {}", "record Order(UUID id) {}"));
    }

    @Test
    void aClassMayHaveManyFields() throws Exception {
        StringBuilder wide =
                new StringBuilder("static class Wide { public String toString() { return last; } String last = \"z\";");
        for (int i = 0; i < 600; i++) {
            wide.append("int column")
                    .append(Integer.toHexString(i * 0x9E3779B9))
                    .append(';');
        }
        assertThat(upgrade("new Wide()", wide + "}", wide + "}")).hasToString("z");
    }

    private Object upgrade(String value, String before, String after) throws Exception {
        try (Application writer = Application.load(Application.compile(folder, value, before));
                Application reader = Application.load(Application.compile(folder, "null", after))) {
            Item item = writer.write();
            String local = reader.read(item).toString();
            ObjectCodec remote = reader.codec().restrictedTo(AllowedClasses.of(List.of("shop.*")));
            assertThat(remote.read(item, 0)).hasToString(local);
            return local;
        }
    }
}
