package dev.flagstone.transport;

import org.jspecify.annotations.Nullable;

/** A server could not serve a call. A write that ends so was applied once or not at all. */
public final class ServerException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String server;

    ServerException(Server server, String problem) {
        this(server, problem, null);
    }

    ServerException(Server server, String problem, @Nullable Throwable cause) {
        super("Server " + server + " " + problem, cause);
        this.server = server.toString();
    }

    /** Returns the server, as {@code host:port}. */
    public String server() {
        return server;
    }
}
