package dev.flagstone.engine.slab;

import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.noise;
import static dev.flagstone.engine.Fixtures.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransferTest {
    private final AtomicLong millis = new AtomicLong(-5000);

    private SlabMemory memory(int mebibytes) {
        return SlabMemory.builder((long) mebibytes << 20)
                .clock(() -> millis.get() * 1_000_000)
                .shards(4)
                .build();
    }

    @ParameterizedTest
    @EnumSource(Eviction.class)
    void aStoreThatHasBeenChurnedArrivesAsItWas(Eviction eviction) throws IOException {
        try (SlabMemory first = memory(16)) {
            Store from = first.open(eviction, Long.MAX_VALUE, 1 << 20);
            first.open(eviction, Long.MAX_VALUE, 100).put(key("of a neighbour"), item("v"));
            Random random = new Random(1);
            for (int i = 0; i < 20_000; i++) {
                Item item = Item.of(noise(i, random.nextInt(i % 50 == 0 ? 50_000 : 300)));
                item.flags(random.nextInt(3));
                item.annotated(random.nextBoolean());
                item.ttl(random.nextBoolean() ? Item.FOREVER : 1 + random.nextInt(2000));
                from.put(key(random.nextInt(5000)), item);
                from.get(key(random.nextInt(5000)), item);
                from.delete(key(random.nextInt(15_000)));
            }
            millis.addAndGet(1000);

            try (SlabMemory second = memory(32)) {
                Store to = second.open(eviction, Long.MAX_VALUE, 1 << 20);
                Transfer source = new Transfer(from);
                Transfer target = new Transfer(to);
                target.skipVersions(source.lastVersion());
                source.forEach((key, item, deadline) ->
                        assertThat(target.add(key, item, deadline, false)).isEqualTo(Outcome.CREATED));

                assertThat(contents(to)).hasSizeGreaterThan(1000).isEqualTo(contents(from));
                Item next = item("v");
                to.put(key("next"), next);
                assertThat(next.version()).isEqualTo(20_001);
                Structure.validate(second, to);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(Eviction.class)
    void aFullStoreEvictsNothingForAnItemAndWorksOn(Eviction eviction) {
        try (SlabMemory memory = memory(2)) {
            Store store = memory.open(eviction, Long.MAX_VALUE, 1000);
            Transfer transfer = new Transfer(store);
            Item item = item("v".repeat(100));
            item.version(1);
            int added = 0;
            for (int i = 0; i < 30_000; i++) {
                added += transfer.add(key(i), item, Item.FOREVER, i % 2 == 0).applied() ? 1 : 0;
            }

            assertThat(added).isBetween(10_000, 20_000);
            assertThat(store.usage().entries()).isEqualTo(added);
            assertThat(transfer.add(key(0), item, Item.FOREVER, false)).isEqualTo(Outcome.EXISTS);
            for (int i = 0; i < 30_000; i++) {
                store.put(key("later" + i), item);
            }
            Structure.validate(memory, store);
        }
    }

    private static Map<String, List<?>> contents(Store store) {
        Map<String, List<?>> contents = new HashMap<>();
        Key key = new Key();
        Item item = new Item();
        for (Cursor cursor = store.scan(); cursor.next(key, item); ) {
            int value = Arrays.hashCode(item.toByteArray());
            contents.put(
                    text(key),
                    List.of(value, item.flags(), item.annotated(), item.version(), item.ttl(), item.wasRead()));
        }
        return contents;
    }
}
