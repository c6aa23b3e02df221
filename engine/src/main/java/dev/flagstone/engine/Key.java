package dev.flagstone.engine;

import java.util.Arrays;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The name of an item. Two <i>plain</i> keys are one key if their bytes are equal.
 *
 * <p>An <i>object</i> key stands for an object whose equality cannot be read from its bytes. Its first {@link
 * #HASH_BYTES} bytes are the object's hash code, and its matcher decides about the stored keys that share them. A store
 * in this process calls the matcher with no lock held, and may overwrite the key with the stored form that it accepted.
 */
public final class Key extends Bytes {
    /** The most bytes that a key may have. */
    public static final int MAX_LENGTH = 1 << 20;

    /** How many leading bytes of an object key hold its hash code. */
    public static final int HASH_BYTES = Integer.BYTES;

    private boolean object;
    private @Nullable Predicate<Key> matcher;

    /** Returns a plain key with a copy of these bytes. */
    public static Key of(byte[] bytes) {
        Key key = new Key();
        key.set(bytes, 0, bytes.length);
        return key;
    }

    public boolean isObject() {
        return object;
    }

    /** Returns the test of whether a stored key stands for an equal object. Without one, only the same form does. */
    public @Nullable Predicate<Key> matcher() {
        return matcher;
    }

    /** Makes this a plain key. */
    public void asPlain() {
        if (object) {
            object = false;
            matcher = null;
            reference(null);
        }
    }

    /** Makes this an object key. */
    public void asObject(@Nullable Predicate<Key> matcher) {
        this.object = true;
        this.matcher = matcher;
    }

    /** Returns whether the two are of one kind, with equal bytes and the same reference. No matcher is asked. */
    public boolean hasFormOf(Key other) {
        return object == other.object
                && reference() == other.reference()
                && Arrays.equals(array(), 0, length(), other.array(), 0, other.length());
    }

    /** Makes this a copy of {@code other}. */
    public void set(Key other) {
        set(other.array(), 0, other.length());
        reference(other.reference());
        object = other.object;
        matcher = other.matcher;
    }

    @Override
    public void release(int maxCapacity) {
        asPlain();
        super.release(maxCapacity);
    }
}
