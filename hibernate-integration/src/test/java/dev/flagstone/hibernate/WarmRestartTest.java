package dev.flagstone.hibernate;

import static dev.flagstone.hibernate.Node.LEASE;
import static dev.flagstone.hibernate.Node.elsewhere;
import static dev.flagstone.hibernate.Node.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.hibernate.rig.Hooks.Moment;
import dev.flagstone.jcache.Server;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In each case the writer never reaches the server again, so only what was saved can keep the old row away. */
class WarmRestartTest {
    @TempDir
    Path folder;

    private Server server() throws IOException {
        return Server.flagstone("-e", folder.resolve("items").toString());
    }

    @Test
    void aMarkOutlivesARestartBeforeItsCommitAndOtherEntriesStillHit() throws IOException {
        try (Cluster cluster = new Cluster(server(), Map.of())) {
            long untouched = cluster.newProduct();
            long id = cluster.newProduct();
            Node reader = cluster.reader;
            assertThat(reader.cached(() -> reader.price(untouched))).isOne();
            assertThat(reader.cached(() -> reader.price(id))).isOne();
            assertThat(reader.cached(reader::prices)).endsWith(1);
            cluster.writer.jdbc.once(
                    Moment.BEFORE_COMMIT,
                    () -> elsewhere(() -> {
                        cluster.link.cut();
                        cluster.server.stop();
                        start(cluster.server);
                        // A node that joins now has seen no restart, and would fill the old row but for the mark.
                        try (Node joined = cluster.join()) {
                            assertThat(joined.selectsOf(() -> joined.price(untouched)))
                                    .isZero();
                            assertThat(joined.caches(() -> joined.price(id))).isFalse();
                            assertThat(joined.caches(joined::prices)).isFalse();
                        }
                    }));

            cluster.writer.reprice(id, 2);

            eventually(() -> reader.selectsOf(() -> reader.price(untouched)) == 0);
            eventually(() -> {
                assertThat(reader.price(id)).isEqualTo(2);
                assertThat(reader.prices()).endsWith(2);
                reader.pass(LEASE);
                return reader.caches(() -> reader.price(id));
            });
        }
    }

    @Test
    void aCommitWhileTheServerIsStoppedIsNotUndoneByTheRestart() throws IOException {
        try (Cluster cluster = new Cluster(server(), Map.of("on-outage", "bypass", "timeout", "500ms"))) {
            long id = cluster.newProduct();
            Node reader = cluster.reader;
            assertThat(reader.cached(() -> reader.price(id))).isOne();
            assertThat(reader.cached(reader::prices)).endsWith(1);
            cluster.server.ask("set bystander 0 0 1\r\nx");
            cluster.link.cut();
            cluster.server.stop();

            cluster.writer.reprice(id, 2);
            start(cluster.server);

            assertThat(cluster.server.ask("mg bystander")).isEqualTo("HD\r\n");
            eventually(() -> {
                assertThat(reader.price(id)).isEqualTo(2);
                assertThat(reader.prices()).endsWith(2);
                reader.pass(LEASE);
                return reader.caches(() -> reader.price(id));
            });
        }
    }

    private static void start(Server server) {
        try {
            server.restart();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
