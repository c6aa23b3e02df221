package dev.flagstone.hibernate;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.hibernate.engine.spi.LoadQueryInfluencers;
import org.hibernate.engine.spi.SharedSessionContractImplementor;

/** From Hibernate 7.4 a session can read the past of temporal and audited data. The cache holds only the present. */
final class History {
    private static final MethodHandle MOMENT = moment();

    private History() {}

    private static MethodHandle moment() {
        try {
            return MethodHandles.publicLookup()
                    .findVirtual(LoadQueryInfluencers.class, "getTemporalIdentifier", methodType(Object.class));
        } catch (ReflectiveOperationException e) {
            return MethodHandles.empty(methodType(Object.class, LoadQueryInfluencers.class));
        }
    }

    static boolean isReadBy(SharedSessionContractImplementor session) {
        LoadQueryInfluencers influencers = session.getLoadQueryInfluencers();
        try {
            return (Object) MOMENT.invokeExact(influencers) != null;
        } catch (Throwable e) {
            throw new LinkageError("Hibernate does not tell the time that a session reads", e);
        }
    }
}
