package dev.flagstone.server;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/** A clock that moves only when it is told to. */
final class TestClock implements Clock {
    static final long START_UNIX_SECONDS = 1_800_000_000L;

    private final AtomicLong elapsed = new AtomicLong();

    void advance(Duration duration) {
        elapsed.addAndGet(duration.toNanos());
    }

    void advanceSeconds(long seconds) {
        advance(Duration.ofSeconds(seconds));
    }

    @Override
    public long nanos() {
        return -123_456_789_000L + elapsed.get();
    }

    @Override
    public long leaseNanos() {
        return nanos();
    }

    @Override
    public long unixMillis() {
        return START_UNIX_SECONDS * 1000 + elapsed.get() / 1_000_000;
    }
}
