package dev.flagstone.jcache;

import java.lang.management.ManagementFactory;
import java.net.URI;
import javax.cache.CacheException;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** One MXBean's place in the platform's MBean server, under a name as JSR-107 gives them. */
final class Exposure {
    private final Object bean;
    private final String name;
    private @Nullable ObjectName registered;

    /** {@code kind} is the domain and the type, as in {@code javax.cache:type=CacheStatistics}. */
    Exposure(Object bean, String kind, URI manager, String cache) {
        this.bean = bean;
        this.name = kind + ",CacheManager=" + plain(manager.toString()) + ",Cache=" + plain(cache);
    }

    /** Tools look for dots, not quotes, in place of what an object name would read as syntax. */
    private static String plain(String text) {
        return text.replaceAll("[,:=*?\"\n]", ".");
    }

    void set(boolean exposed) {
        try {
            // Two caches can come to one name: by those dots, or in two class loaders.
            for (int instance = 1; exposed && registered == null; instance++) {
                register(new ObjectName(instance == 1 ? name : name + ",Instance=" + instance));
            }
            if (!exposed && registered != null) {
                ObjectName leaving = registered;
                registered = null;
                ManagementFactory.getPlatformMBeanServer().unregisterMBean(leaving);
            }
        } catch (InstanceNotFoundException goneAlready) {
            // Somebody else took it out, which is all that was wanted.
        } catch (JMException e) {
            throw new CacheException("Cannot change the MBean " + name, e);
        }
    }

    private void register(ObjectName candidate) throws JMException {
        try {
            ManagementFactory.getPlatformMBeanServer().registerMBean(bean, candidate);
            registered = candidate;
        } catch (InstanceAlreadyExistsException taken) {
            // The caller tries the next name.
        }
    }
}
