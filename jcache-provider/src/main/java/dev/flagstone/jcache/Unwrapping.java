package dev.flagstone.jcache;

/** The {@code unwrap} that JSR-107 asks of each of its types. */
final class Unwrapping {
    private Unwrapping() {}

    static <T> T unwrap(Object self, Class<T> type) {
        if (!type.isInstance(self)) {
            throw new IllegalArgumentException("A " + self.getClass().getName() + " is not a " + type.getName());
        }
        return type.cast(self);
    }
}
