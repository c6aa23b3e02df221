package dev.flagstone.hibernate;

import dev.flagstone.core.LocalLedger;
import dev.flagstone.core.codec.CodecException;
import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.Jitter;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Ledger;
import dev.flagstone.engine.Ledger.Address;
import dev.flagstone.engine.Ledger.Section;
import dev.flagstone.hibernate.encoding.Encoding;
import java.lang.System.Logger.Level;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.hibernate.engine.spi.SharedSessionContractImplementor;
import org.jspecify.annotations.Nullable;

/** One kind of entry: an entity hierarchy, its natural id, a collection, or the queries of a region. Thread-safe. */
final class Role {
    final String name;
    final Encoding encoding;

    /** The log of the writers that may have changed every entry. */
    final Address record;

    /** The log of the writers that changed some entry. */
    final Address writes;

    /** The log of those that may have changed which entry any row is found under. See {@link Moves}. */
    final Address moves;

    private final Section section;
    private final long ttl;
    private final Jitter jitter;
    private final int valueLimit;
    private final AtomicBoolean wasTooLarge = new AtomicBoolean();
    private final AtomicBoolean wasUnencodable = new AtomicBoolean();

    Role(String name, Encoding encoding, Ledger ledger, Section section, CacheSettings region) {
        this.name = name;
        this.encoding = encoding;
        this.record = ledger.common("r." + name);
        this.writes = ledger.common("w." + name);
        this.moves = ledger.common("m." + name);
        this.section = section;
        Duration lifetime = region.ttl();
        this.ttl = lifetime == null ? Item.FOREVER : lifetime.toMillis();
        this.jitter = Objects.requireNonNullElse(region.ttlJitter(), Jitter.NONE);
        this.valueLimit = region.valueLimit(section.maxSize());
    }

    CacheKey key(@Nullable Object id, @Nullable String tenant, @Nullable SharedSessionContractImplementor session) {
        byte[] bytes = encoding.key(id, tenant, session);
        return bytes == null
                ? new CacheKey(this, id, new byte[0], null)
                : new CacheKey(this, id, bytes, section.address(encoding.recordName(bytes)));
    }

    /** Returns the log of the writers that have moved a row, or another with its hash. No key begins like it. */
    Address trail(int row) {
        return section.address(("m" + Integer.toHexString(row)).getBytes(StandardCharsets.US_ASCII));
    }

    /** Returns a value that lacks only its header, or null if the state cannot be cached. */
    @Nullable
    Item encode(CacheKey key, Object state) {
        Item value = new Item();
        value.resize(Records.STATE);
        try {
            encoding.write(key.bytes, state, value);
        } catch (CodecException e) {
            warnOnce(wasUnencodable, String.valueOf(e.getMessage()));
            return null;
        }
        int limit = Math.min(valueLimit, section.maxSize());
        if (value.length() > limit) {
            warnOnce(
                    wasTooLarge,
                    "it has " + value.length() + " bytes, and the limit is " + limit
                            + ". That is max-value-size, or what the servers take (-I)");
            return null;
        }
        value.ttl(jitter.shorten(ttl));
        return value;
    }

    @Nullable
    Object decode(CacheKey key, Item value) {
        return encoding.read(key.bytes, value.array(), Records.STATE, Records.endOfValue(value));
    }

    boolean isValue(Item record, Rules rules) {
        return Records.hasValue(record, encoding.fingerprint()) && rules.isIntact(record);
    }

    /** Shows the action each of the role's records that is in this process. */
    void forEachLocal(Consumer<Item> action) {
        if (section instanceof LocalLedger.Shelf shelf) {
            shelf.forEach(action);
        }
    }

    private void warnOnce(AtomicBoolean warned, String why) {
        if (!warned.getAndSet(true)) {
            SecondLevel.LOG.log(Level.WARNING, "A value of " + name + " is not cached: " + why);
        }
    }
}
