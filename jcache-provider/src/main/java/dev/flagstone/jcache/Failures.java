package dev.flagstone.jcache;

import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Lets work on many things go on past a failure, and throws the first at the end. */
final class Failures {
    private static final int MAX_SUPPRESSED = 8;

    private @Nullable RuntimeException first;

    static void throwIfAny(@Nullable RuntimeException failure) {
        if (failure != null) {
            throw failure;
        }
    }

    void add(@Nullable RuntimeException failure) {
        if (first == null) {
            first = failure;
        } else if (failure != null && failure != first && first.getSuppressed().length < MAX_SUPPRESSED) {
            first.addSuppressed(failure);
        }
    }

    void attempt(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            add(e);
        }
    }

    /** Returns whether one of the failures that were kept is of this type. */
    boolean include(Class<?> type) {
        return first != null
                && (type.isInstance(first) || Stream.of(first.getSuppressed()).anyMatch(type::isInstance));
    }

    @Nullable
    RuntimeException first() {
        return first;
    }

    void throwFirst() {
        throwIfAny(first);
    }
}
