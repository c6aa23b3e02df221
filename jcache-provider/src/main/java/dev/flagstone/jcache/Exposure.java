package dev.flagstone.jcache;

import java.lang.management.ManagementFactory;
import java.net.URI;
import javax.cache.CacheException;
import javax.management.InstanceAlreadyExistsException;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** One MXBean's place in the platform's MBean server, under the name that JSR-107 gives it. */
final class Exposure {
    private final Object bean;
    private final String name;
    private @Nullable ObjectName registered;

    Exposure(Object bean, String type, URI manager, String cache) {
        this.bean = bean;
        this.name =
                "javax.cache:type=" + type + ",CacheManager=" + plain(manager.toString()) + ",Cache=" + plain(cache);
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
