package dev.flagstone.jcache;

import static java.util.Objects.requireNonNull;

import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import javax.cache.configuration.Factory;

/** What users' factories have made, and so is ours to close. */
final class Closeables {
    private final Set<AutoCloseable> made = Collections.newSetFromMap(new IdentityHashMap<>(2));

    <T> T make(Factory<T> factory) {
        T product = requireNonNull(factory.create(), () -> factory.getClass().getName() + " created null");
        if (product instanceof AutoCloseable closeable) {
            made.add(closeable);
        }
        return product;
    }

    void close() {
        for (AutoCloseable closeable : made) {
            try {
                closeable.close();
            } catch (Exception e) {
                Background.LOG.log(
                        Level.WARNING,
                        "Could not close a " + closeable.getClass().getName(),
                        e);
            }
        }
        made.clear();
    }
}
