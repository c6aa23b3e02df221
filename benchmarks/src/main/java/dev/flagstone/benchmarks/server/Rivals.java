package dev.flagstone.benchmarks.server;

import java.io.IOException;
import java.util.List;

/** The commands that start the two servers, and how many worker threads each gets. */
record Rivals(List<String> flagstoneCommand, List<String> memcachedCommand, int threads) {
    Server flagstone(int megabytes) throws IOException {
        return new Server(flagstoneCommand, megabytes, threads);
    }

    Server memcached(int megabytes) throws IOException {
        return new Server(memcachedCommand, megabytes, threads);
    }
}
