package dev.flagstone.hibernate;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.hibernate.boot.Metadata;
import org.hibernate.boot.registry.StandardServiceInitiator;
import org.hibernate.boot.registry.StandardServiceRegistryBuilder;
import org.hibernate.boot.registry.selector.SimpleStrategyRegistrationImpl;
import org.hibernate.boot.registry.selector.StrategyRegistration;
import org.hibernate.boot.registry.selector.StrategyRegistrationProvider;
import org.hibernate.boot.spi.BootstrapContext;
import org.hibernate.cache.spi.CacheImplementor;
import org.hibernate.cache.spi.RegionFactory;
import org.hibernate.engine.jdbc.internal.JdbcServicesInitiator;
import org.hibernate.engine.jdbc.mutation.internal.MutationExecutorServiceInitiator;
import org.hibernate.engine.spi.CacheInitiator;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.integrator.spi.Integrator;
import org.hibernate.service.Service;
import org.hibernate.service.spi.ServiceContributor;
import org.hibernate.service.spi.ServiceRegistryImplementor;
import org.hibernate.service.spi.SessionFactoryServiceContributor;
import org.hibernate.service.spi.SessionFactoryServiceInitiator;
import org.hibernate.service.spi.SessionFactoryServiceInitiatorContext;
import org.hibernate.service.spi.SessionFactoryServiceRegistry;
import org.hibernate.service.spi.SessionFactoryServiceRegistryBuilder;

/**
 * What Hibernate finds through its service loader. Applications have no use for it. Where the region factory is not
 * Flagstone's, it leaves each service as it was.
 */
public final class Bootstrap
        implements StrategyRegistrationProvider, ServiceContributor, SessionFactoryServiceContributor, Integrator {
    @Override
    @SuppressWarnings("rawtypes") // As Hibernate 6 declares it.
    public Iterable<StrategyRegistration> getStrategyRegistrations() {
        return List.of(new SimpleStrategyRegistrationImpl<>(
                RegionFactory.class, FlagstoneRegionFactory.class, FlagstoneRegionFactory.SHORT_NAME));
    }

    @Override
    public void contribute(StandardServiceRegistryBuilder registry) {
        registry.addInitiator(new Replacing<>(JdbcServicesInitiator.INSTANCE, standard -> new Statements.Bulk()));
        registry.addInitiator(new Replacing<>(MutationExecutorServiceInitiator.INSTANCE, Statements.Rows::new));
    }

    @Override
    public void integrate(Metadata mapping, BootstrapContext context, SessionFactoryImplementor factory) {
        if (factory.getCache() instanceof Caching ours) {
            ours.cache.learn(mapping);
        }
    }

    @Override
    public void disintegrate(SessionFactoryImplementor factory, SessionFactoryServiceRegistry registry) {}

    private record Replacing<S extends Service>(StandardServiceInitiator<S> standard, UnaryOperator<S> replacement)
            implements StandardServiceInitiator<S> {
        @Override
        public Class<S> getServiceInitiated() {
            return standard.getServiceInitiated();
        }

        @Override
        public S initiateService(Map<String, Object> settings, ServiceRegistryImplementor registry) {
            S service = Objects.requireNonNull(standard.initiateService(settings, registry));
            return registry.getService(RegionFactory.class) instanceof FlagstoneRegionFactory
                    ? replacement.apply(service)
                    : service;
        }
    }

    @Override
    public void contribute(SessionFactoryServiceRegistryBuilder registry) {
        registry.addInitiator(new SessionFactoryServiceInitiator<CacheImplementor>() {
            @Override
            public Class<CacheImplementor> getServiceInitiated() {
                return CacheImplementor.class;
            }

            @Override
            public CacheImplementor initiateService(SessionFactoryServiceInitiatorContext context) {
                SessionFactoryImplementor factory = context.getSessionFactory();
                if (!(context.getServiceRegistry().getService(RegionFactory.class)
                        instanceof FlagstoneRegionFactory ours)) {
                    return CacheInitiator.INSTANCE.initiateService(context);
                }
                SecondLevel cache = ours.open(factory);
                try {
                    return new Caching(factory, cache);
                } catch (RuntimeException e) {
                    ours.close(factory);
                    throw e;
                }
            }
        });
    }
}
