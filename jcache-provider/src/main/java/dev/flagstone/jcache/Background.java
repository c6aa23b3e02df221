package dev.flagstone.jcache;

import dev.flagstone.engine.Daemons;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Threads for user code that no caller runs. */
final class Background {
    static final System.Logger LOG = System.getLogger("dev.flagstone.jcache");

    private static final int IDLE_SECONDS = 5;

    private Background() {}

    /** Returns a pool that has threads only while it has work. They see the application's classes. */
    static ThreadPoolExecutor pool(String name, int threads, ClassLoader loader) {
        var pool = new ThreadPoolExecutor(
                threads, threads, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), task -> {
                    Thread thread = Daemons.create(name, task);
                    thread.setContextClassLoader(loader);
                    return thread;
                });
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
