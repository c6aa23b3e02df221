package dev.flagstone.jcache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** The bytes that the patterns leave on a server. Other versions of Flagstone read them, so they must not change. */
class StoredFormsTest extends PatternFixture {
    /** Returns the flags and the bytes of an item, in hex. */
    private String stored(String name) {
        String[] reply = server.ask("mg " + namespace + "/" + name + " f v").split("\r\n", 2);
        String flags = Integer.toHexString(Integer.parseInt(reply[0].replaceFirst(".* f", "")));
        return flags + " " + HexFormat.of().formatHex(reply[1].getBytes(ISO_8859_1), 0, reply[1].length() - 2);
    }

    private static String hex(long number) {
        return HexFormat.of().toHexDigits(number);
    }

    @Test
    void anAbsenceIsEmpty() {
        FlagstoneCache<Object, Object> cache = open("flagstone", configuration().setAbsentTtl(Duration.ofHours(1)));
        cache.get("k", key -> null);
        // In the envelope of a conditional write: its flags, then the stamp.
        assertThat(stored("c:k")).matches("87f10 00005010.{16}");

        plant("bare", 0x5010, new byte[0]);
        assertThat(cache.get("bare", key -> "loaded")).isNull();
    }

    @Test
    void aValueThatIsToBeRefreshedEndsInItsFlagsAndTheTimeOfItsWrite() {
        FlagstoneCache<Object, Object> cache = open("flagstone", configuration().setRefreshAfter(Duration.ofHours(1)));
        long before = System.currentTimeMillis();
        cache.put("k", 7);
        assertThat(stored("c:k"))
                .isBetween("5110 0700000200" + hex(before), "5110 0700000200" + hex(System.currentTimeMillis()));

        plant("old", 0x5110, HexFormat.of().parseHex("0700000200" + hex(1)));
        assertThat(cache.get("old", key -> 8)).isEqualTo(7);
        await("it is refreshed", () -> cache.get("old").equals(8));
        plant("cut", 0x5110, new byte[11]);
        assertThat(cache.get("cut")).isNull();
    }

    @Test
    void aCounterIsALongOfEightBytesInAnEnvelopeWithAnEmptyKey() {
        FlagstoneCache<Object, Object> cache = open("flagstone");
        cache.increment("k", 1);
        cache.decrement("k", 3);
        // No field is new, so a JVM that knows nothing of counters reads the Long.
        assertThat(stored("c:k")).matches("97f10 fffffffffffffffe0000000000000300.{16}");
    }

    @Test
    void aLockIsItsTokenAndCarriesItsEndUntilItIsFreed() {
        FlagstoneLock lock = open("flagstone").tryLock("k", Duration.ofHours(1)).orElseThrow();
        assertThat(stored("locks%00c:k")).matches("c7f10 " + hex(lock.token()) + "00005210.{32}");
        lock.unlock();
        assertThat(stored("locks%00c:k")).matches("87f10 " + hex(lock.token()) + "00005210.{16}");
    }

    @Test
    void aQueuedWriteIsACopyAndItsQueueUntilItIsMade() {
        FlagstoneConfiguration<String, String> configuration = configuration();
        FlagstoneCache<String, String> cache = open(
                "flagstone", configuration.setWriteBehind(Duration.ofHours(1)).setCacheWriterFactory(Database::new));
        cache.put("k", "v");
        cache.remove("gone");
        assertThat(stored("queued%00c:k")).matches("5310 7600000000.{16}");
        assertThat(stored("queued%00c:gone")).matches("5310 00005010.{16}");
        String ttl = server.ask("mg " + namespace + "/queued%00c:k t").strip();
        assertThat(Long.parseLong(ttl.replace("HD t", "")))
                .as("outlives the delay")
                .isBetween(7_000L, 7_201L);
        cache.close();
        assertThat(stored("queued%00c:k")).matches("87f10 00005310.{16}00005310.{16}");
    }
}
