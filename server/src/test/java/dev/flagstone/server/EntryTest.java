package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.util.HexFormat;
import org.junit.jupiter.api.Test;

class EntryTest {
    private static Entry entry(String hex, boolean annotated) {
        Entry entry = new Entry();
        byte[] bytes = HexFormat.of().parseHex(hex);
        entry.item.set(bytes, 0, bytes.length);
        entry.item.annotated(annotated);
        entry.item.version(5);
        return entry;
    }

    private static String hex(Entry entry) {
        return HexFormat.of().formatHex(entry.item.toByteArray());
    }

    @Test
    void anOrdinaryItemIsStoredBare() {
        Entry entry = entry("abcd", false);
        entry.seal(0, Request.NO_CAS);
        assertThat(entry.item.annotated()).isFalse();
        assertThat(hex(entry)).isEqualTo("abcd");
    }

    @Test
    void theEnvelopeHasTheseBytes() {
        Entry entry = entry("abcd", false);
        entry.seal(Entry.STALE | Entry.CLAIMED, 0x0102030405060708L);
        assertThat(entry.item.annotated()).isTrue();
        assertThat(hex(entry)).isEqualTo("01030102030405060708abcd");
    }

    @Test
    void aHoldHasTheseBytes() {
        Entry entry = entry("01040000000000000000", true);
        entry.open(true);
        assertThat(entry.marks).isEqualTo(Entry.HELD);
        assertThat(entry.cas).isEqualTo(5);
        assertThat(hex(entry)).isEmpty();
    }

    @Test
    void anotherFormatIsNotMisread() {
        assertThatIllegalStateException()
                .isThrownBy(() -> entry("02000000000000000000", true).open(true));
    }
}
