package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.concurrent.MockTicker;
import io.netty.util.concurrent.Ticker;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;

/** A connection without a socket, whose reads are exactly the pieces that it is given. */
final class Wire implements AutoCloseable {
    private final MockTicker ticker = Ticker.newMockTicker();
    private final EmbeddedChannel channel =
            EmbeddedChannel.builder().register(false).ticker(ticker).build();

    Wire(Worker worker) {
        Entrance.furnish(worker, channel);
        try {
            channel.register();
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** Returns the one worker of a server that listens nowhere. The caller closes its cache. */
    static Worker newWorker(String options) {
        Node node = new Node(Options.parse(("-t 1 " + options).split(" ", 0)), new TestClock(), () -> {});
        node.addresses.add(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        return new Worker(node, node.cache.tallies.get(0));
    }

    /** Returns the replies that the piece brings about. */
    String feed(String piece) {
        if (isOpen()) {
            channel.writeInbound(
                    Unpooled.buffer(Math.max(1024, piece.length())).writeBytes(piece.getBytes(ISO_8859_1)));
        }
        StringBuilder replies = new StringBuilder();
        for (ByteBuf buffer = channel.readOutbound(); buffer != null; buffer = channel.readOutbound()) {
            replies.append(buffer.toString(ISO_8859_1));
            buffer.release();
        }
        return replies.toString();
    }

    /** Acts as if the client had too much left to read. */
    void congest() {
        channel.unsafe().outboundBuffer().setUserDefinedWritability(1, false);
        channel.runPendingTasks();
    }

    void passSeconds(int seconds) {
        ticker.advance(seconds, TimeUnit.SECONDS);
        channel.runPendingTasks();
    }

    boolean isOpen() {
        return channel.isOpen();
    }

    @Override
    public void close() {
        channel.finishAndReleaseAll();
    }
}
