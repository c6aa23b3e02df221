package dev.flagstone.hibernate;

import dev.flagstone.engine.Item;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import org.hibernate.cache.spi.ExtendedStatisticsSupport;
import org.hibernate.cache.spi.Region;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.stat.CacheRegionStatistics;

/** A region: roles with the same settings, and in this process with the same store. */
abstract class RegionOfRoles implements Region, ExtendedStatisticsSupport {
    final SecondLevel cache;
    final SecondLevel.RoleMaker roleMaker;

    private final String name;

    RegionOfRoles(SecondLevel cache, String name) {
        this.cache = cache;
        this.name = name;
        this.roleMaker = cache.open(name);
    }

    abstract List<Role> roles();

    /** Returns whether a value of a role would be served, if its tables allow. */
    abstract boolean isCurrent(Item value, Role role, long roleVersion);

    @Override
    public final String getName() {
        return name;
    }

    @Override
    public final RegionFactory getRegionFactory() {
        return cache.regionFactory;
    }

    @Override
    public final void clear() {
        cache.clear(roles());
    }

    /** The stores close with the session factory, and what is on servers stays. */
    @Override
    public final void destroy() {}

    @Override
    public final long getElementCountInMemory() {
        return sum(value -> 1);
    }

    @Override
    public final long getSizeInMemory() {
        return sum(Item::length);
    }

    @Override
    public final long getElementCountOnDisk() {
        return 0;
    }

    /** Walks the region, since its store also holds marks, and values that were invalidated. */
    private long sum(ToLongFunction<Item> measure) {
        if (!cache.servers.ledger.isLocal()) {
            return CacheRegionStatistics.NO_EXTENDED_STAT_SUPPORT_RETURN;
        }
        AtomicLong sum = new AtomicLong();
        for (Role role : roles()) {
            long version = cache.servers.ledger.version(role.record, 0);
            role.forEachLocal(
                    record -> sum.addAndGet(isCurrent(record, role, version) ? measure.applyAsLong(record) : 0));
        }
        return sum.get();
    }
}
