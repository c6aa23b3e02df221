package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Store;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadlineTest extends Rig {
    private final ManualClock clock = new ManualClock();

    @Test
    void onFlagstonesServerItsClockDecidesHoweverWrongThoseOfTheClientsAre() {
        String server = own(Backend.flagstone(clock, 0)).address();
        Store ahead = open(fleet(server).wallClock(InstantSource.offset(clock, Duration.ofHours(1))));
        Store behind = open(fleet(server).wallClock(InstantSource.offset(clock, Duration.ofHours(-1))));
        Item keeping = item("v");
        keeping.ttl(100, Item.KEEP_TTL);
        List<String> names = List.of("bare", "kept", "locked");
        names.forEach(name -> ahead.put(key(name), item("v", 100)));
        behind.put(key("kept"), keeping);
        own(ahead.lock(key("locked"), null));

        clock.advance(99);
        assertThat(names).allMatch(name -> get(ahead, name) != null && get(behind, name) != null);
        clock.advance(1);
        assertThat(names).allMatch(name -> get(ahead, name) == null && get(behind, name) == null);
    }

    @Test
    void onStockMemcachedAShortLifeIsCarriedAndALongOneRoundedDown() {
        Backend server = own(Backend.memcached());
        Store store = open(fleet(server.address()).wallClock(clock));
        store.put(key("short"), item("v", 9_999));
        store.put(key("long"), item("v", 10_000));

        assertThat(server.ask("mg c:short f t")).matches("HD f" + 0x2_7F10 + " t1[012]\r\n");
        assertThat(server.ask("mg c:long f t")).matches("HD f0 t[789]\r\n");
        clock.advance(9_998);
        assertThat(get(store, "short")).isEqualTo("v");
        clock.advance(1);
        assertThat(get(store, "short")).isNull();
    }
}
