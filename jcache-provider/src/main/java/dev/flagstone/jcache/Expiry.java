package dev.flagstone.jcache;

import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.Jitter;
import dev.flagstone.engine.Item;
import java.lang.System.Logger.Level;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.cache.expiry.AccessedExpiryPolicy;
import javax.cache.expiry.CreatedExpiryPolicy;
import javax.cache.expiry.Duration;
import javax.cache.expiry.EternalExpiryPolicy;
import javax.cache.expiry.ExpiryPolicy;
import javax.cache.expiry.ModifiedExpiryPolicy;
import javax.cache.expiry.TouchedExpiryPolicy;
import org.jspecify.annotations.Nullable;

/** How long a cache's entries live, in a store's terms. Policies that always answer the same are asked only once. */
final class Expiry {
    /** In place of the lifetime that a write gives its entry: the cache decides. */
    static final long USUAL = 0;

    private static final Set<Class<?>> CONSTANT_POLICIES = Set.of(
            AccessedExpiryPolicy.class,
            CreatedExpiryPolicy.class,
            ModifiedExpiryPolicy.class,
            TouchedExpiryPolicy.class);

    private final @Nullable ExpiryPolicy variable;
    private final long onCreate;
    private final long onUpdate;
    private final long onAccess;
    private final long lifespan;
    private final Jitter jitter;
    private final long absentTtl;
    private final long refreshAfter;
    private final LongSupplier clock;

    /** Whether there is neither jitter nor a refresh, which spares the usual put all tests but this one. */
    private final boolean plain;

    /** {@code clock} tells milliseconds that all who share the entries can compare. */
    Expiry(ExpiryPolicy policy, CacheSettings settings, LongSupplier clock) {
        this.clock = clock;
        absentTtl = settings.absentTtl() == null ? 0 : settings.absentTtl().toMillis();
        refreshAfter =
                settings.refreshAfter() == null ? 0 : settings.refreshAfter().toMillis();
        boolean unset = policy instanceof EternalExpiryPolicy;
        boolean constant = CONSTANT_POLICIES.contains(policy.getClass());
        jitter = settings.ttlJitter() == null ? Jitter.NONE : settings.ttlJitter();
        plain = jitter.equals(Jitter.NONE) && refreshAfter == 0;
        variable = unset || constant ? null : policy;
        if (constant) {
            onCreate = ask(policy::getExpiryForCreation, Item.FOREVER, 0);
            onUpdate = ask(policy::getExpiryForUpdate, Item.KEEP_TTL, 0);
            onAccess = ask(policy::getExpiryForAccess, Item.KEEP_TTL, 0);
            lifespan = Item.FOREVER;
        } else {
            long ttl = settings.ttl() == null ? Item.FOREVER : settings.ttl().toMillis();
            long idle = settings.idleTtl() == null
                    ? Item.FOREVER
                    : settings.idleTtl().toMillis();
            onCreate = Math.min(ttl, idle);
            onUpdate = onCreate;
            onAccess = idle < ttl ? idle : Item.KEEP_TTL;
            lifespan = unset && idle < ttl ? ttl : Item.FOREVER;
        }
    }

    /** Returns whether a write need not know if it creates or updates before it is made. */
    boolean isConstant() {
        return variable == null;
    }

    /** Returns whether a write gives the same time whether it creates or updates. */
    boolean isUniform() {
        return variable == null && onCreate == onUpdate;
    }

    boolean ignoresReads() {
        return variable == null && onAccess == Item.KEEP_TTL;
    }

    boolean remembersAbsences() {
        return absentTtl > 0;
    }

    Item absence() {
        Item absence = Forms.empty(Forms.ABSENCE);
        absence.ttl(jitter.shorten(absentTtl));
        return absence;
    }

    /** Returns whether a {@linkplain Forms#DATED dated} value is to be reloaded. */
    boolean isDue(long written) {
        return refreshAfter > 0 && clock.getAsLong() - written >= refreshAfter;
    }

    /** Readies an encoded value for either case. Only for a {@linkplain #isConstant constant} expiry. */
    void stamp(Item item) {
        if (plain) {
            item.ttl(onCreate, onUpdate);
            item.lifespan(lifespan);
        } else {
            setTimes(item);
            date(item);
        }
    }

    void stamp(Item item, boolean creates) {
        setTimes(item, creates);
        date(item);
    }

    /** Gives an entry a lifetime of its own, which no read extends and no refresh replaces. */
    void stampFor(Item item, long millis) {
        long ttl = jitter.shorten(millis);
        item.ttl(variable == null && onAccess != Item.KEEP_TTL ? Math.min(onAccess, ttl) : ttl);
        item.lifespan(ignoresReads() ? Item.FOREVER : ttl);
    }

    /** Counting keeps the deadline, unless use is meant to extend it. A refresh would undo the count, so there is none. */
    void stampCounter(Item item, boolean creates) {
        setTimes(item, creates);
        if (!creates && ignoresReads()) {
            item.ttl(item.ttl(), Item.KEEP_TTL);
        }
    }

    private void date(Item item) {
        if (refreshAfter > 0) {
            Forms.wrap(item, Forms.DATED, clock.getAsLong());
        }
    }

    private void setTimes(Item item) {
        long first = jitter.shorten(onCreate);
        item.ttl(first, onUpdate == onCreate ? first : jitter.shorten(onUpdate));
        item.lifespan(jitter.shorten(lifespan));
    }

    private void setTimes(Item item, boolean creates) {
        setTimes(item);
        if (variable != null) {
            item.ttl(jitter.shorten(
                    creates
                            ? ask(variable::getExpiryForCreation, Item.FOREVER, 0)
                            : ask(variable::getExpiryForUpdate, Item.KEEP_TTL, 0)));
        } else if (creates) {
            // The store may still see an update, of an absence or of an entry that did not decode.
            item.ttl(item.ttl());
        }
    }

    /** Returns the time to live that a read gives, or {@link Item#KEEP_TTL}. */
    long onAccess() {
        return variable == null ? onAccess : ask(variable::getExpiryForAccess, Item.KEEP_TTL, Item.KEEP_TTL);
    }

    /** JSR-107 leaves it to the provider what a policy that throws means. Here it never makes an entry live longer. */
    private static long ask(Supplier<@Nullable Duration> policy, long ifNull, long ifFailed) {
        try {
            Duration duration = policy.get();
            if (duration == null) {
                return ifNull;
            }
            return duration.isEternal() ? Item.FOREVER : duration.getTimeUnit().toMillis(duration.getDurationAmount());
        } catch (RuntimeException e) {
            Background.LOG.log(Level.WARNING, "An expiry policy failed, so an entry was given no further time", e);
            return ifFailed;
        }
    }
}
