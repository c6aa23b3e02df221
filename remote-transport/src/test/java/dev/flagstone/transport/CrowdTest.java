package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.inParallel;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.noise;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Cursor;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CrowdTest extends Rig {
    @Test
    void thousandsOfCallersOnTwoServersEachGetTheirOwnReplies() throws ReflectiveOperationException {
        Store store = open(fleet(
                own(Backend.flagstone()).address(), own(Backend.memcached()).address()));
        ExecutorService threads = Runtime.version().feature() >= 21
                ? (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null)
                : Executors.newFixedThreadPool(200);
        own(threads::shutdownNow);

        IntStream.range(0, 5_000)
                .mapToObj(caller -> CompletableFuture.runAsync(() -> work(store, caller), threads))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static void work(Store store, int caller) {
        for (int i = 0; i < 3; i++) {
            store.put(key(caller), item(caller + "." + i));
            assertThat(get(store, caller)).isEqualTo(caller + "." + i);
            assertThat(store.getAll(List.of(key("no" + caller), key(caller)), List.of(new Item(), new Item())))
                    .containsExactly(false, true);
        }
    }

    @Test
    void cursorsTakeTurnsAtMemcachedsOneCrawlerAndOneThatIsAbandonedBlocksNothing() {
        Store store = open(fleet(own(Backend.memcached()).address()));
        store.putAll(
                IntStream.range(0, 2_000)
                        .mapToObj(i -> key("k".repeat(200) + i))
                        .toList(),
                Stream.generate(() -> item("v")).limit(2_000).toList());
        assertThat(store.scan().next(new Key(), new Item())).isTrue();

        inParallel(4, thread -> {
            int count = 0;
            for (Cursor cursor = store.scan(); cursor.next(new Key(), new Item()); ) {
                count++;
            }
            assertThat(count).isEqualTo(2_000);
        });
    }

    @Test
    void aSpoolReturnsMoreNamesThanItKeepsInMemory() {
        Spool spool = new Spool();
        own(spool::close);
        int count = 5 * Spool.BLOCK / 125;
        IntStream.range(0, count).forEach(i -> spool.add(noise(i, 1 + i % 250)));
        for (int i = count - 1; i >= 0; i--) {
            assertThat(spool.next()).isEqualTo(noise(i, 1 + i % 250));
        }
        assertThat(spool.next()).isNull();
    }
}
