package dev.flagstone.server;

import java.time.InstantSource;

/** Starts Flagstone's server on a test's clock, which only this package can do. */
public final class ClockedServer {
    private ClockedServer() {}

    public static FlagstoneServer start(InstantSource time, String... options) {
        return FlagstoneServer.start(Options.parse(options), new Clock() {
            @Override
            public long nanos() {
                return time.millis() * 1_000_000;
            }

            @Override
            public long unixMillis() {
                return time.millis();
            }
        });
    }
}
