package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static dev.flagstone.engine.Fixtures.noise;
import static dev.flagstone.engine.Fixtures.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Version 1 of the format. JVMs of different releases meet on these bytes. */
class WireFormatTest extends Rig {
    private static final String FULL_TRAILER = "6b6579" + "00000003" + "00000800" + "0000000000000001"
            + "0000000000000002" + "0000000000000003" + "0000000000000004" + "0000000000000005" + "00000006"
            + "00000007";

    private static String name(KeyLayout layout, Key key) {
        return new String(layout.name(key), UTF_8);
    }

    @Test
    void names() {
        KeyLayout layout = new KeyLayout("shop", "products", null, "f");
        assertThat(name(layout, key("é%{7}"))).isEqualTo("shop/products:é%{7}");
        assertThat(name(layout, key("é% {7}"))).isEqualTo("shop/products:~é%25%20{7}");
        assertThat(name(layout, key("~#"))).isEqualTo("shop/products:~%7E%23");
        assertThat(name(layout, key(""))).isEqualTo("shop/products:~");
        assertThat(name(layout, Key.of(new byte[] {Fleet.NOT_TEXT, '{', 0, 'a'})))
                .isEqualTo("shop/products:~%FF%7B%00a");
        assertThat(layout.hashed(key("abc")))
                .asString(UTF_8)
                .isEqualTo("shop/products:~#ungWv48Bz-pBQUDeXa4iI7ADYaOWF3qctBD_YfIAFa0");
        assertThat(name(new KeyLayout("", "a:b/{c}", null, "f"), key("k"))).isEqualTo("a%3Ab%2F%7Bc%7D:k");
        assertThat(name(new KeyLayout("shop", "c", "p.", "f"), key("k"))).isEqualTo("shop/p.k");
        assertThat(name(new KeyLayout("shop", "c", "", "f"), key("k"))).isEqualTo("k");
    }

    @Test
    void anEnvelopeWithEveryField() {
        Item item = Item.of(HexFormat.of().parseHex("76" + FULL_TRAILER));
        Envelope envelope = Envelope.open(0x00FF_7F10, item);
        assertThat(text(item)).isEqualTo("v");
        assertThat(envelope.key).asString(UTF_8).isEqualTo("key");
        assertThat(envelope.flags).isEqualTo(0x800);
        assertThat(List.of(envelope.deadline, envelope.limit, envelope.stamp, envelope.version, envelope.holder))
                .containsExactly(1L, 2L, 3L, 4L, 5L);
        assertThat(List.of(envelope.renewals, envelope.leaseMillis)).containsExactly(6, 7);
        assertThat(envelope.vacant && envelope.annotated).isTrue();

        Call call = new Call(Call.NOTHING, null);
        envelope.seal(call);
        assertThat(call.newFlags).isEqualTo(0x00FF_7F10);
        assertThat(HexFormat.of().formatHex(call.trailer)).isEqualTo(FULL_TRAILER);
    }

    @Test
    void aDamagedEnvelopeIsHandedOnWithFlagsThatNoCodecKnows() {
        for (int length = 0; length < 59; length++) {
            Item item = Item.of(noise(length, length));
            assertThat(Envelope.open(0x00FF_7F10, item).flags).isEqualTo(0x00FF_7F10);
            assertThat(item.toByteArray()).isEqualTo(noise(length, length));
        }
    }

    @Test
    void theFingerprintOfAListAndTheItemsThatHoldIt() {
        List<Server> servers = Stream.of("b:1:2", "a").map(Server::parse).toList();
        assertThat(new Membership(servers, "").fingerprint).isEqualTo("c_Dj9yWT");

        Backend server = own(Backend.flagstone());
        open(fleet(server.address()).namespace("shop"));
        assertThat(server.ask("mg ~~claim:shop v\r\nmg ~~history:shop v"))
                .isEqualTo("VA 10\r\n1 47DEQpj8\r\nVA 14\r\n1 47DEQpj8 0 0\r\n");
    }

    @Test
    void commandsForStockMemcached() {
        assertThat(commands(own(Backend.memcached()))).isEqualTo("""
                mg ~~47DEQpj8:c: c N0
                mg c:k c f t u
                ms c:k 1 c F2048 T59
                v
                mg ~~47DEQpj8:c: c N0
                mg c:k c f t v
                mg ~~47DEQpj8:c: c N0
                gets c:k c:x
                mg ~~47DEQpj8:c: c N0
                mg c:k c f t v u
                md c:k
                md ~~47DEQpj8:c:
                """);
    }

    @Test
    void commandsForFlagstonesServer() {
        assertThat(commands(own(Backend.flagstone()))).isEqualTo("""
                mg ~~47DEQpj8:c: c N0
                mg c:k c f d u
                ms c:k 1 c F2048 U60500
                v
                mg ~~47DEQpj8:c: c N0
                mg c:k c f d v
                mg ~~47DEQpj8:c: c N0
                gets c:k c:x
                mg ~~47DEQpj8:c: c N0
                mg c:k c f d v u
                md c:k
                md ~~47DEQpj8:c:
                """);
    }

    private String commands(Backend server) {
        Link link = own(new Link(server));
        Store store = open(fleet(link.address()));
        Item item = item("v", 60_500);
        item.flags(2048);
        link.requests.setLength(0);
        store.put(key("k"), item);
        get(store, "k");
        store.getAll(List.of(key("k"), key("x")), List.of(new Item(), new Item()));
        store.delete(key("k"));
        store.clear();
        return link.requests
                .toString()
                .replaceAll("flagstone\r\n|mg ~~(claim|history).*\r\n", "")
                .replaceAll("( O[0-9]+)?\r\n", "\n");
    }

    @Test
    void aBulkCallIsSentWholeBeforeAnyReplyAndReadsTheMarkerOnce() {
        Link link = own(new Link(own(Backend.flagstone())));
        Store store = open(fleet(link.address()));
        StringBuilder held = new StringBuilder();
        link.onRequest = request -> {
            boolean hold = request.contains(" c:") && link.requests.indexOf(" c:99") < 0;
            String pass = hold ? "" : held + request;
            held.replace(0, held.length(), hold ? held + request : "");
            return pass;
        };

        boolean[] found = store.getAll(
                IntStream.range(0, 100).mapToObj(i -> key(i)).toList(),
                Stream.generate(Item::new).limit(100).toList());

        assertThat(found).hasSize(100).containsOnly(false);
        assertThat(link.requests).containsOnlyOnce("mg ~~47DEQpj8:c:");
    }
}
