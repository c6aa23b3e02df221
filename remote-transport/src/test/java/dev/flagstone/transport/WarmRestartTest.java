package dev.flagstone.transport;

import static dev.flagstone.engine.Fixtures.await;
import static dev.flagstone.engine.Fixtures.get;
import static dev.flagstone.engine.Fixtures.item;
import static dev.flagstone.engine.Fixtures.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Store;
import dev.flagstone.server.FlagstoneServer;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WarmRestartTest extends Rig {
    @TempDir
    Path folder;

    private Backend server;

    @BeforeEach
    void start() {
        start(0);
    }

    private void start(int port) {
        FlagstoneServer started = FlagstoneServer.start(
                "-p", "" + port, "-t", "1", "-e", folder.resolve("items").toString());
        server = own(new Backend(started.port(), started::close));
    }

    private Fleet connect(String namespace, OnOutage onOutage) {
        return own(
                fleet(server.address()).namespace(namespace).onOutage(onOutage).connect());
    }

    @Test
    void entriesComeBackAndWhatWasClearedDoesNot() {
        Fleet fleet = connect("shop", OnOutage.FAIL);
        Store kept = fleet.open("kept", null);
        Store cleared = fleet.open("cleared", null);
        kept.put(key("k"), item("v"));
        cleared.put(key("k"), item("v"));
        cleared.clear();

        server.close();
        start();

        Fleet next = connect("shop", OnOutage.FAIL);
        assertThat(get(next.open("kept", null), "k")).isEqualTo("v");
        assertThat(get(next.open("cleared", null), "k")).isNull();
    }

    @ParameterizedTest
    @CsvSource({"shop,,kept", "shop,p.,kept", "'',,kept", "'',prix-\u00e9.,kept", "shop,'',", "'','',"})
    void aWriteThatWasBypassedByAJvmThatThenEndedIsNotUndone(String namespace, String keyPrefix, String neighbour) {
        Fleet bypassing = connect(namespace, OnOutage.BYPASS);
        Store store = bypassing.open("c", keyPrefix);
        store.put(key("k"), item("old"));
        connect("shop2", OnOutage.FAIL).open("c", null).put(key("k"), item("kept"));

        server.close();
        store.put(key("k"), item("new"));
        bypassing.close();
        start();

        assertThat(get(connect(namespace, OnOutage.FAIL).open("c", keyPrefix), "k"))
                .isNull();
        assertThat(get(connect("shop2", OnOutage.FAIL).open("c", null), "k")).isEqualTo(neighbour);
    }

    @Test
    void eachNewProcessIsToldAgain() {
        Store store = connect("shop", OnOutage.BYPASS).open("c", null);
        server.close();
        start(server.port());
        await(() -> {
            store.put(key("k"), item("v"));
            return server.ask("mg shop/c:k").startsWith("HD");
        });

        server.close();
        start();

        assertThat(server.ask("mg shop/c:k")).isEqualTo("EN\r\n");
    }
}
