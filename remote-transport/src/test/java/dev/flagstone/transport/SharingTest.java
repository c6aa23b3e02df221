package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Store.ANY_VERSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Lease;
import dev.flagstone.engine.Mode;
import dev.flagstone.engine.Outcome;
import dev.flagstone.engine.Store;
import java.util.ArrayList;
import java.util.List;
import net.rubyeye.xmemcached.MemcachedClient;
import net.rubyeye.xmemcached.XMemcachedClient;
import org.junit.jupiter.api.Test;

/** Stock memcached, with other caches and other clients on it. */
class SharingTest extends Rig {
    @Test
    void withAnEmptyPrefixXmemcachedReadsWhatEveryKindOfWriteLeavesAndWeReadItsEntries() throws Exception {
        Backend server = own(Backend.memcached());
        Store store = own(fleet(server.address()).namespace("shop").connect()).open("c", "");
        MemcachedClient other = new XMemcachedClient("127.0.0.1", server.port());
        own(other::shutdown);
        other.setOpTimeout(LONG.toMillis());
        for (String name : List.of("theirs", "replaced", "locked", "committed")) {
            other.set(name, 3600, "theirs");
        }
        other.set("number", 0, 258);
        Item keeping = item("ours");
        keeping.ttl(60_000, Item.KEEP_TTL);

        store.put(key("clé"), item("ours", 60_000));
        store.put(key("replaced"), keeping, Mode.REPLACE, ANY_VERSION, null);
        store.lock(key("locked"), null).close();
        try (Lease lease = store.lock(key("committed"), null)) {
            lease.put(keeping);
        }

        Item number = new Item();
        assertThat(store.get(key("number"), number)).isTrue();
        assertThat(number.flags()).isEqualTo(512);
        assertThat(number.toByteArray()).containsExactly(1, 2);
        assertThat(get(store, "theirs")).isEqualTo("theirs");
        assertThat(other.<String>get("locked")).isEqualTo("theirs");
        for (String name : List.of("clé", "replaced", "committed")) {
            assertThat(other.<String>get(name)).isEqualTo("ours");
        }
        assertThat(server.ask("mg committed t")).matches("HD t(359.|360[01])\r\n");
    }

    @Test
    void aCacheWithAnEmptyPrefixCanBeNeitherClearedNorListed() {
        Store store = own(fleet(own(Backend.flagstone()).address()).connect()).open("c", "");
        assertThatExceptionOfType(UnsupportedOperationException.class).isThrownBy(store::clear);
        assertThatExceptionOfType(UnsupportedOperationException.class).isThrownBy(store::scan);
    }

    @Test
    void namesThatRunTogetherStayApart() {
        String server = own(Backend.flagstone()).address();
        List<Store> stores = new ArrayList<>();
        for (String namespace : List.of("", "a", "a/b", "a:")) {
            Fleet fleet = own(fleet(server).namespace(namespace).connect());
            for (String cache : List.of("", "a", "a:b", "a/b", "b", "a%3Ab", "~", "x".repeat(500), "x".repeat(501))) {
                stores.add(fleet.open(cache, null));
            }
        }
        List<String> keys = List.of("k", "b:k", ":k", "a:k");
        stores.forEach(store -> keys.forEach(name -> store.put(key(name), item("" + stores.indexOf(store)))));

        for (Store store : stores) {
            assertThat(keys).allMatch(name -> ("" + stores.indexOf(store)).equals(get(store, name)));
            store.clear();
        }
    }

    @Test
    void whatCannotGoToAServerIsRefused() {
        Fleet fleet = own(fleet(own(Backend.flagstone()).address()).connect());
        Store store = fleet.open("c", null);
        Key object = key("hash");
        object.asObject(null);
        Item reference = item("");
        reference.reference(this);

        assertThatIllegalArgumentException().isThrownBy(() -> store.get(object, new Item()));
        assertThatIllegalArgumentException().isThrownBy(() -> store.put(key("k"), reference));
        for (String prefix : List.of("a b", "~", "a\n", "x".repeat(104))) {
            assertThatIllegalArgumentException().isThrownBy(() -> fleet.open("c", prefix));
        }
    }

    @Test
    void theLimitOfAValueIsTheServersAndALongKeyCountsAgainstIt() {
        Store store = open(fleet(own(Backend.memcached("-I", "4m")).address()));
        Item largest = Item.of(new byte[store.maxValueSize()]);
        largest.ttl(5_000);
        largest.lifespan(5_000);
        Key longestPlain = key("k".repeat(248));

        assertThat(store.maxValueSize()).isEqualTo((4 << 20) - 406);
        assertThat(store.put(longestPlain, largest)).isEqualTo(Outcome.CREATED);
        try (Lease lease = store.lock(longestPlain, null)) {
            assertThat(lease.found()).isTrue();
        }
        assertThat(store.put(key("k".repeat(249)), largest)).isEqualTo(Outcome.TOO_LARGE);
    }

    @Test
    void aServerThatMayNotEvictIsFull() {
        Store store = open(fleet(own(Backend.memcached("-M", "-m", "4")).address()));
        Outcome outcome = Outcome.CREATED;
        for (int i = 0; i < 1_000 && outcome.applied(); i++) {
            outcome = store.put(key(i), Item.of(new byte[100_000]));
        }
        assertThat(outcome).isEqualTo(Outcome.FULL);
        assertThat(store.peek(key(0), null)).isTrue();
    }
}
