package dev.flagstone.hibernate;

import dev.flagstone.engine.Ledger.Address;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What Hibernate holds between making a key and using it. */
final class CacheKey {
    final Role role;
    final @Nullable Object id;
    final byte[] bytes;

    /** Null if the id has no canonical form. It is then never cached, and a write of it clears the role. */
    final @Nullable Address address;

    CacheKey(Role role, @Nullable Object id, byte[] bytes, @Nullable Address address) {
        this.role = role;
        this.id = id;
        this.bytes = bytes;
        this.address = address;
    }

    @Override
    public boolean equals(Object other) {
        return this == other
                || (other instanceof CacheKey key
                        && address != null
                        && key.address != null
                        && role == key.role
                        && Arrays.equals(bytes, key.bytes));
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(bytes);
    }

    @Override
    public String toString() {
        return role.name + "#" + id;
    }
}
