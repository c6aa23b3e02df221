package dev.flagstone.core.codec;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Modifier;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.apache.fory.Fory;
import org.apache.fory.reflect.ObjectInstantiator;
import org.apache.fory.reflect.ObjectInstantiators;
import org.apache.fory.reflect.ReflectionUtils;
import org.apache.fory.resolver.SharedRegistry;
import org.apache.fory.util.ExceptionUtils;

/**
 * Takes the place of Fory's table of how to make each class, and runs no constructor. Fory's reflective reader does not
 * assign nulls, so a field that was null would come back with the value of its initializer.
 */
@SuppressWarnings("serial")
final class Instantiators extends ConcurrentHashMap<Class<?>, ObjectInstantiator<?>> {
    private static final MethodHandle WITHOUT_CONSTRUCTOR = ReflectionUtils.getCtrHandle(
            Objects.requireNonNull(Storable.find(
                    ObjectInstantiators.class.getName() + "$ReflectionFactoryInstantiator",
                    Fory.class.getClassLoader())),
            Class.class);

    private Instantiators() {}

    static void applyTo(SharedRegistry registry) {
        ReflectionUtils.setObjectFieldValue(registry, "objectInstantiatorCache", new Instantiators());
    }

    @Override
    public ObjectInstantiator<?> computeIfAbsent(
            Class<?> type, Function<? super Class<?>, ? extends ObjectInstantiator<?>> usual) {
        boolean plain = !type.isRecord() && !Modifier.isAbstract(type.getModifiers());
        return super.computeIfAbsent(type, plain ? Instantiators::withoutConstructor : usual);
    }

    private static ObjectInstantiator<?> withoutConstructor(Class<?> type) {
        try {
            return (ObjectInstantiator<?>) WITHOUT_CONSTRUCTOR.invoke(type);
        } catch (Throwable e) {
            throw ExceptionUtils.throwException(e);
        }
    }
}
