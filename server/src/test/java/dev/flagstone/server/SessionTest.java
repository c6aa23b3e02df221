package dev.flagstone.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Key;
import io.netty.channel.DefaultEventLoop;
import io.netty.channel.EventLoop;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.util.concurrent.ScheduledFuture;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class SessionTest {
    /** Runs a timer that is due, as far as it can get, before the thread that has set it goes on. */
    private static final class EagerLoop extends DefaultEventLoop {
        @Override
        public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
            ScheduledFuture<?> timer = super.schedule(task, delay, unit);
            while (delay <= 0 && !timer.isDone() && threadProperties().state() != Thread.State.BLOCKED) {
                LockSupport.parkNanos(100_000);
            }
            return timer;
        }
    }

    /** A writer that cuts a session off holds its own key's lock, and another writer may wait for it holding a second. */
    @Test
    void whoeverClosesASessionWhoseLeaseIsOverWaitsForNoKey() throws Exception {
        Node node = new Node(Options.parse(new String[] {"-m", "2"}), new TestClock(), () -> {});
        EventLoop loop = new EagerLoop();
        EmbeddedChannel channel = new EmbeddedChannel(false, false) {
            @Override
            public EventLoop eventLoop() {
                return loop;
            }
        };
        try (Cache cache = node.cache) {
            node.watch.start(List.of(), false);
            Session session = node.watch.open(new Connection(new Worker(node, cache.tallies.get(0)), channel));
            Lock ofAnotherWriter = node.watch.holdsOf(new Name().view(new Key())).lock;
            ofAnotherWriter.lock();
            try {
                assertThat(CompletableFuture.runAsync(session::close)).succeedsWithin(10, SECONDS);
            } finally {
                ofAnotherWriter.unlock();
            }
            Servers.await("the end of the session", () -> !node.watch.active);
        } finally {
            loop.shutdownGracefully(0, 0, SECONDS).sync();
        }
    }
}
