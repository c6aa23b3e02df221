package dev.flagstone.engine;

import java.security.PrivilegedAction;

/** Makes Flagstone's background threads. They may outlive the application that happened to start them. */
public final class Daemons {
    private Daemons() {}

    /** Returns an unstarted daemon thread that holds on to nothing of the calling thread, its class loader included. */
    @SuppressWarnings("removal") // Up to Java 23 a thread keeps the class loaders of its creator's stack otherwise.
    public static Thread create(String name, Runnable task) {
        PrivilegedAction<Thread> create = () -> new Thread(null, task, name, 0, false);
        Thread thread = java.security.AccessController.doPrivileged(create);
        thread.setDaemon(true);
        thread.setContextClassLoader(null);
        return thread;
    }
}
