package dev.flagstone.server;

import java.util.concurrent.CompletableFuture;

/**
 * Ends a command that may not change, or miss, what a near cache still holds. The command has done nothing and is still
 * in the input. Its connection serves it again when it is {@link #ready}, and then gives way to those behind it.
 */
@SuppressWarnings("serial") // It never leaves its event loop.
final class Postponed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final CompletableFuture<?> ready;

    /** What the connection may pass while it is its turn. */
    final Object obstacle;

    final Runnable giveWay;

    Postponed(CompletableFuture<?> ready, Object obstacle, Runnable giveWay) {
        super(null, null, false, false);
        this.ready = ready;
        this.obstacle = obstacle;
        this.giveWay = giveWay;
    }
}
