package dev.flagstone.hibernate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.hibernate.Shop.Product;
import dev.flagstone.hibernate.rig.Hooks.Moment;
import dev.flagstone.jcache.Server;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import org.junit.jupiter.api.Test;

class RacesOnMemcachedTest extends Races {
    @Override
    Server server() throws IOException {
        return Server.memcached();
    }

    /** From 1.6.27 on, the late body takes the version from when its command arrived. Run with -Dmemcached=PATH. */
    @Test
    void aReleaseWhoseBodyIsHeldBackDoesNotHideALaterOne() throws IOException {
        int port = Integer.parseInt(cluster.server.address().replaceFirst(".*:", ""));
        try (Socket slow = new Socket(InetAddress.getLoopbackAddress(), port)) {
            writer.reprice(id, 2);
            String entry = "~~ledger:shop/" + Cluster.entryOf(id);
            slow.getOutputStream().write(("mn\r\nms " + entry + " 9 MA\r\n").getBytes(ISO_8859_1));
            assertThat(slow.getInputStream().readNBytes(4)).asString(ISO_8859_1).isEqualTo("MN\r\n");
            long other = cluster.newProduct();
            assertThat(reader.price(other)).isOne();
            reader.jdbc.once(Moment.AFTER_SELECT, () -> {
                Node.elsewhere(() -> writer.reprice(id, 3));
                slow.getOutputStream().write("-slowpoke\r\n".getBytes(ISO_8859_1));
                assertThat(slow.getInputStream().readNBytes(4))
                        .asString(ISO_8859_1)
                        .isEqualTo("HD\r\n");
            });

            List<Product> read =
                    reader.read(session -> session.createQuery("from Product where id = " + id, Product.class)
                            .list());

            assertThat(read.get(0).price).isEqualTo(2);
            assertThat(price()).isEqualTo(3);
            assertThat(reader.cached(this::price)).isEqualTo(3);
        }
    }
}
