package dev.flagstone.transport;

import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicLong;

/** A wall clock that stands still until it is moved. */
final class ManualClock implements InstantSource {
    private final AtomicLong millis = new AtomicLong(System.currentTimeMillis());

    void advance(long by) {
        millis.addAndGet(by);
    }

    @Override
    public Instant instant() {
        return Instant.ofEpochMilli(millis.get());
    }
}
