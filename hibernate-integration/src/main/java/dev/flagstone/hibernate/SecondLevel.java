package dev.flagstone.hibernate;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.flagstone.core.LocalLedger;
import dev.flagstone.core.Stores;
import dev.flagstone.core.settings.CacheSettings;
import dev.flagstone.core.settings.RemoteSettings;
import dev.flagstone.core.settings.Settings;
import dev.flagstone.engine.Daemons;
import dev.flagstone.engine.Ledger.Section;
import dev.flagstone.engine.Store;
import dev.flagstone.hibernate.encoding.Encoding;
import dev.flagstone.hibernate.encoding.Encodings;
import dev.flagstone.transport.OnOutage;
import dev.flagstone.transport.RemoteLedger;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.hibernate.boot.Metadata;
import org.hibernate.cache.cfg.spi.DomainDataRegionConfig;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.engine.transaction.jta.platform.spi.JtaPlatform;
import org.hibernate.persister.collection.CollectionPersister;
import org.hibernate.persister.entity.EntityPersister;
import org.hibernate.resource.transaction.spi.TransactionCoordinatorBuilder;
import org.hibernate.service.ServiceRegistry;
import org.jspecify.annotations.Nullable;

/** The cache of one session factory: its parts, from start-up to close. Thread-safe. */
final class SecondLevel {
    static final System.Logger LOG = System.getLogger("dev.flagstone.hibernate");

    private static final long LONGEST_REST = 250_000_000;

    /** Makes the roles of one region. */
    interface RoleMaker {
        Role make(String name, Encoding encoding);
    }

    final FlagstoneRegionFactory regionFactory;
    final Servers servers;
    final Writers writers;
    final Lookups lookups;
    final Fills fills;
    final Tables tables;
    final Timestamps timestamps = new Timestamps(this);
    final Threads threads = new Threads();

    /** Null unless transactions are JTA's. */
    final @Nullable JtaPlatform jta;

    private final SessionFactoryImplementor factory;
    private final Settings settings;
    private final Stores stores;
    private final LocalLedger local = new LocalLedger();
    private final @Nullable RemoteLedger remote;
    private final List<Store> opened = new CopyOnWriteArrayList<>();
    private final List<DomainRegion> regions = new CopyOnWriteArrayList<>();
    private final ScheduledExecutorService keeper;
    private final Once<Encodings> encodings;
    private final Once<Impact> impact;
    private volatile @Nullable Cascades cascades;

    SecondLevel(
            FlagstoneRegionFactory regionFactory, SessionFactoryImplementor factory, Rules rules, LongSupplier clock) {
        this.regionFactory = regionFactory;
        this.factory = factory;
        ServiceRegistry services = factory.getSessionFactoryOptions().getServiceRegistry();
        jta = services.requireService(TransactionCoordinatorBuilder.class).isJta()
                ? services.requireService(JtaPlatform.class)
                : null;
        settings = HibernateSettings.load(factory.getProperties());
        RemoteSettings fleet = settings.remote();
        stores = new Stores(settings, clock);
        remote = stores.remoteLedger();
        long lease = settings.lease().toNanos();
        servers = new Servers(
                remote != null ? remote : local,
                rules,
                lease,
                settings.replicaLag().toNanos(),
                clock);
        writers = new Writers(servers, fleet != null && fleet.onOutage() == OnOutage.BYPASS);
        Vigil vigil = new Vigil(servers, writers.entryTtl);
        lookups = new Lookups(servers, writers, vigil);
        fills = new Fills(servers, writers, vigil);
        tables = new Tables(servers.ledger, factory.getSessionFactoryOptions().isQueryCacheEnabled());
        encodings = new Once<>(() -> new Encodings(factory, fleet != null ? fleet.allowedClasses() : List.of()));
        impact = new Once<>(() -> new Impact(factory, regions, tables, cascades()));
        keeper = Executors.newSingleThreadScheduledExecutor(task -> Daemons.create("flagstone-marks", task));
        long rest = Math.min(lease / 8, LONGEST_REST);
        var unused = keeper.scheduleWithFixedDelay(this::attend, rest, rest, NANOSECONDS);
    }

    /** Does what the time calls for. */
    synchronized void attend() {
        try {
            writers.attend();
        } catch (RuntimeException | OutOfMemoryError e) {
            if (!keeper.isShutdown()) {
                LOG.log(Level.WARNING, "Could not renew or release the marks of transactions", e);
            }
        }
    }

    DomainRegion region(DomainDataRegionConfig config) {
        DomainRegion region = new DomainRegion(this, config);
        regions.add(region);
        return region;
    }

    /** On a server, an entry's name does not depend on its region, so a deployment may move it to another. */
    RoleMaker open(String region) {
        CacheSettings cache = settings.cache(region, Map.of());
        HibernateSettings.warnOfUnused(cache);
        if (remote != null) {
            RemoteLedger ledger = remote;
            Long near = cache.nearCache();
            Function<String, Section> sections = near == null ? ledger::section : ledger.nearSections(near);
            return (name, encoding) -> new Role(name, encoding, ledger, sections.apply(name), cache);
        }
        Store store = stores.open(cache, true);
        opened.add(store);
        return (name, encoding) -> new Role(name, encoding, local, local.section(store), cache);
    }

    /** Takes what only the mapping that Hibernate boots from can tell. */
    void learn(Metadata mapping) {
        cascades = new Cascades(mapping);
    }

    private Cascades cascades() {
        Cascades known = cascades;
        if (known == null) {
            throw FlagstoneRegionFactory.notInstalled();
        }
        return known;
    }

    Encodings encodings() {
        return encodings.get();
    }

    Impact impact() {
        return impact.get();
    }

    EntityPersister entity(String name) {
        return factory.getMappingMetamodel().getEntityDescriptor(name);
    }

    CollectionPersister collection(String role) {
        return factory.getMappingMetamodel().getCollectionDescriptor(role);
    }

    /** Checks the mapping, and reads its logs: only those that were there before a session let it fill. */
    void start(List<Role> queries) {
        WriteSet logs = new WriteSet();
        impact().ofEverything(logs);
        if (HibernateSettings.recreatesSchema(factory.getProperties())) {
            writers.invalidate(logs);
        }
        logs.add(tables.any);
        queries.forEach(role -> logs.add(role.record));
        regions.forEach(region -> region.roles().forEach(role -> logs.add(role.writes)));
        Round round = new Round(servers);
        for (int i = 0; i < servers.count(); i++) {
            int server = i;
            logs.commons.forEach(log -> round.readCommon(server, log));
        }
        round.make();
    }

    void clear(List<Role> roles) {
        WriteSet cleared = new WriteSet();
        roles.forEach(cleared::clear);
        evict(cleared);
    }

    /** Invalidates records for the application, which is told if a server will get that only later. */
    void evict(WriteSet records) {
        writers.invalidate(records).forEach(trip -> writers.refuseOutage(trip, "The eviction is not complete yet"));
    }

    void close() {
        attend();
        keeper.shutdown();
        if (writers.oweAny()) {
            LOG.log(Level.WARNING, "A server has missed invalidations of this JVM, and may serve old rows");
        }
        stores.close();
        opened.forEach(Stores::close);
        encodings.ifMade(Encodings::close);
    }
}
