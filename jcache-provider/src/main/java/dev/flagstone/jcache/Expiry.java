package dev.flagstone.jcache;

import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.Jitter;
import dev.flagstone.engine.Item;
import java.lang.System.Logger.Level;
import java.util.Set;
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

    Expiry(ExpiryPolicy policy, CacheSettings settings) {
        boolean unset = policy instanceof EternalExpiryPolicy;
        boolean constant = CONSTANT_POLICIES.contains(policy.getClass());
        jitter = settings.ttlJitter() == null ? Jitter.NONE : settings.ttlJitter();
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

    /** Sets the item's times for either case. Only for a {@linkplain #isConstant constant} expiry. */
    void stamp(Item item) {
        long first = jitter.shorten(onCreate);
        item.ttl(first, onUpdate == onCreate ? first : jitter.shorten(onUpdate));
        item.lifespan(jitter.shorten(lifespan));
    }

    void stamp(Item item, boolean creates) {
        stamp(item);
        if (variable != null) {
            item.ttl(jitter.shorten(
                    creates
                            ? ask(variable::getExpiryForCreation, Item.FOREVER, 0)
                            : ask(variable::getExpiryForUpdate, Item.KEEP_TTL, 0)));
        } else if (creates) {
            // The store may still see an update, of an entry that did not decode.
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
