package dev.flagstone.hibernate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Item;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** These bytes are on users' servers. */
class RecordsTest {
    private static final String VALUE = "01" + "00000002" + "1122334455667788" + "0000000000000009" + "cafe";
    private static final String OPENS_7 = "2b0000000000000007";
    private static final String CLOSES_7 = "2d0000000000000007";

    private static Item record(String hex) {
        return Item.of(HexFormat.of().parseHex(hex));
    }

    @Test
    void aValueAndItsLinesHaveTheseBytes() {
        Item value = record("00".repeat(Records.STATE) + "cafe");
        Records.seal(value, 0x1122334455667788L, 9);

        assertThat(value.toByteArray()).asHexString().isEqualToIgnoringCase(VALUE);
        assertThat(Records.lines(List.of(7L), List.of(7L)).toByteArray())
                .asHexString()
                .isEqualToIgnoringCase(OPENS_7 + CLOSES_7);
        assertThat(Records.hasValue(record(VALUE), 0x1122334455667788L)).isTrue();
        assertThat(Records.stamp(record(VALUE))).isEqualTo(9);
    }

    @Test
    void aWriterIsOpenUntilItsReleaseWhicheverArrivesFirst() {
        assertThat(Records.openWriters(record(VALUE + OPENS_7))).containsExactly(7L);
        assertThat(Records.openWriters(record(OPENS_7 + OPENS_7 + CLOSES_7))).isEmpty();
        assertThat(Records.openWriters(record(CLOSES_7 + OPENS_7))).isEmpty();
    }

    @Test
    void theLogIsFoundBehindAValueOfALaterFormat() {
        Item later = record("02" + VALUE.substring(2) + OPENS_7);

        assertThat(Records.hasValue(later, 0x1122334455667788L)).isFalse();
        assertThat(Records.openWriters(later)).containsExactly(7L);
    }
}
