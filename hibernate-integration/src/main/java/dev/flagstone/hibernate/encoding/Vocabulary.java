package dev.flagstone.hibernate.encoding;

import java.util.IdentityHashMap;
import java.util.List;

/**
 * What a role's state may hold besides plain values. Constants, such as those of its enums, are written as their number,
 * which means the same wherever the fingerprint does.
 */
final class Vocabulary {
    final UserObjects objects;

    private final Object[] constants;
    private final IdentityHashMap<Object, Integer> numbers = new IdentityHashMap<>();

    Vocabulary(List<Object> constants, UserObjects objects) {
        this.objects = objects;
        this.constants = constants.toArray();
        for (int i = 0; i < this.constants.length; i++) {
            numbers.putIfAbsent(this.constants[i], i);
        }
    }

    int size() {
        return constants.length;
    }

    Object constant(int number) {
        return constants[number];
    }

    /** Returns -1 for an object that is not a constant. */
    int numberOf(Object value) {
        return numbers.getOrDefault(value, -1);
    }
}
