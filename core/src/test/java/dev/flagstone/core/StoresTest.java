package dev.flagstone.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.core.settings.Settings;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StoresTest {
    private final List<Store> opened = new ArrayList<>();

    @AfterEach
    void closeAll() {
        opened.forEach(Stores::close);
    }

    /** Each store has a manager's settings to itself, with a shared memory of 1 MiB. */
    private Store open(boolean byValue, Map<String, String> overrides) {
        Properties properties = new Properties();
        properties.putAll(Map.of("max-memory", "1MiB", "defaults.eviction", "none"));
        Settings settings = Settings.load(null, properties, "", getClass().getClassLoader());
        Store store = new Stores(settings, Stores.SYSTEM_CLOCK).open(settings.cache("cache", overrides), byValue);
        opened.add(store);
        return store;
    }

    private static int fill(Store store, int valueBytes) {
        int count = 0;
        while (store.put(Key.of(("key" + count).getBytes(UTF_8)), Item.of(new byte[valueBytes]))
                .applied()) {
            count++;
        }
        return count;
    }

    @Test
    void managersWithTheSameMaxMemoryShareItAndGetItBackOnClose() {
        Store first = open(true, Map.of());
        Store second = open(true, Map.of());
        assertThat(fill(first, 1_000)).isBetween(700, 1_048);
        assertThat(fill(second, 1_000)).isLessThan(50);
        second.clear();
        Stores.close(first);
        Stores.close(first);
        assertThat(fill(second, 1_000)).isBetween(700, 1_048);
    }

    @Test
    void aPoolOfItsOwnIsNotSharedEvenWithOneOfTheSameSize() {
        for (Map<String, String> overrides :
                List.of(Map.<String, String>of(), Map.of("max-memory", "1MiB"), Map.of("max-memory", "1MiB"))) {
            assertThat(fill(open(true, overrides), 1_000)).isBetween(700, 1_048);
        }
    }

    @Test
    void aStoreOfReferencesHoldsOneEntryPerKibUnlessItHasMaxEntries() {
        assertThat(fill(open(false, Map.of()), 0)).isEqualTo(1_024);
        assertThat(fill(open(false, Map.of("max-entries", "3000")), 0)).isEqualTo(3_000);
        assertThat(fill(open(true, Map.of()), 0)).isGreaterThan(3_000);
    }
}
