package dev.flagstone.core.codec;

import static org.apache.fory.reflect.ReflectionUtils.getDeclaredStaticFieldValue;
import static org.apache.fory.reflect.ReflectionUtils.getObjectFieldValue;
import static org.apache.fory.reflect.ReflectionUtils.setObjectFieldValue;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.fory.Fory;
import org.apache.fory.codegen.CodeGenerator;
import org.apache.fory.collection.ClassValueCache;
import org.apache.fory.collection.MultiKeyWeakMap;
import org.apache.fory.logging.LogLevel;
import org.apache.fory.logging.LoggerFactory;
import org.apache.fory.memory.MemoryBuffer;
import org.apache.fory.type.Descriptor;
import org.apache.fory.util.function.Functions;

/** Tames what Fory keeps for the whole JVM, partly through private fields. A new version of Fory may move those. */
final class ForyGlobals {
    /** These attach Fory's objects to classes of the JDK, and so would keep an application that bundles Fory loaded. */
    private static final List<String> CLASS_VALUE_OWNERS = List.of(
            "builder.LayerMarkerClassGenerator",
            "reflect.InstanceFieldAccessors$GeneratedAccessor",
            "reflect.ObjectInstantiators",
            "serializer.ObjectStreamSerializer",
            "serializer.ReplaceResolveSerializer",
            "serializer.SerializationHookLookup",
            "util.DefaultValueUtils",
            "util.record.RecordUtils");

    private static final List<Erasable> CLASS_VALUES = new ArrayList<>();
    private static boolean tamed;

    private ForyGlobals() {}

    /** Must come before any other use of Fory. */
    static synchronized void tame() {
        if (tamed) {
            return;
        }
        // Fory can log only to standard output or SLF4J. Its warnings are advice on its own settings; errors it throws.
        if (System.getenv("FORY_LOG_LEVEL") == null && LoggerFactory.getLogLevel() == LogLevel.DEFAULT_LEVEL) {
            LoggerFactory.disableLogging();
        }
        // That thread never ends, and would hold the class loaders of whoever started it. forgetGetters does its job.
        ((AtomicBoolean) getDeclaredStaticFieldValue(MultiKeyWeakMap.class, "CLEANER_STARTED")).set(true);
        stopWarmingUp();
        for (String name : CLASS_VALUE_OWNERS) {
            Class<?> owner = Storable.find("org.apache.fory." + name, Fory.class.getClassLoader());
            // Fory's classes differ between versions of Java.
            if (owner != null) {
                makeClassValuesErasable(owner);
            }
        }
        MemoryBuffer.setGlobalAllocator(Output.allocator(MemoryBuffer.getGlobalAllocator()));
        tamed = true;
    }

    /** Empties the caches that would keep a class loader alive. They refill on demand. */
    static synchronized void forgetClasses() {
        forgetGetters();
        Descriptor.clearDescriptorCache();
        CLASS_VALUES.forEach(Erasable::erase);
    }

    /** Empties a cache that each instance of Fory adds to, and none needs afterwards. */
    static void forgetGetters() {
        Object getters = getDeclaredStaticFieldValue(Functions.class, "weakCache");
        ((Map<?, ?>) getObjectFieldValue(getters, "map")).clear();
        ((Collection<?>) getDeclaredStaticFieldValue(MultiKeyWeakMap.class, "REFERENCES")).clear();
    }

    /**
     * Fory inspects the classes of fields ahead of need, on threads that would fill its caches after they were emptied,
     * from an executor whose shutdown hook keeps it loaded. This executor drops those tasks and runs any others.
     */
    private static void stopWarmingUp() {
        ThreadPoolExecutor executor = new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>()) {
            @Override
            public Future<?> submit(Runnable task) {
                return task.getClass().getNestHost() == Descriptor.class
                        ? CompletableFuture.completedFuture(null)
                        : super.submit(task);
            }
        };
        try {
            Field service = CodeGenerator.class.getDeclaredField("compilationExecutorService");
            // The field is closed if Fory is a named module. Its threads then end after five idle seconds.
            if (service.trySetAccessible() && service.get(null) == null) {
                service.set(null, executor);
            }
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("This is not the version of Apache Fory that flagstone-core depends on.", e);
        }
    }

    private static void makeClassValuesErasable(Class<?> owner) {
        for (Field field : owner.getDeclaredFields()) {
            if (field.getType() == ClassValueCache.class) {
                Erasable values = new Erasable();
                Object cache = getDeclaredStaticFieldValue(owner, field.getName());
                setObjectFieldValue(getObjectFieldValue(cache, "store"), "classValue", values);
                CLASS_VALUES.add(values);
            }
        }
    }

    private static final class Erasable extends ClassValue<AtomicReference<Object>> {
        private final Set<Class<?>> classes = Collections.newSetFromMap(new WeakHashMap<>());

        @Override
        protected synchronized AtomicReference<Object> computeValue(Class<?> type) {
            classes.add(type);
            return new AtomicReference<>();
        }

        synchronized void erase() {
            classes.forEach(this::remove);
            classes.clear();
        }
    }
}
