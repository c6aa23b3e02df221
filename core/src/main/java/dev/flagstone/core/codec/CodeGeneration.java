package dev.flagstone.core.codec;

import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.concurrent.Callable;
import org.apache.fory.Fory;
import org.apache.fory.builder.JITContext;
import org.apache.fory.reflect.ReflectionUtils;
import org.apache.fory.serializer.CompatibleLayerSerializer;
import org.apache.fory.serializer.ExceptionSerializers.ExceptionSerializer;
import org.apache.fory.util.ExceptionUtils;

/** Lets Fory compile a serializer for a class where that is sound. Reflection serves elsewhere, in the same format. */
final class CodeGeneration extends JITContext {
    private static final System.Logger LOG = System.getLogger(ObjectCodec.class.getName());
    private static final ClassLoader OURS = CodeGeneration.class.getClassLoader();

    private CodeGeneration(Fory fory) {
        super(fory);
    }

    /**
     * Generated code looks classes up by name through Fory's own loader, and static caches keep it. For any other loader
     * it could find a namesake of the right class, and would keep that loader alive.
     */
    static boolean suits(ClassLoader loader) {
        return loader == OURS && loader == Fory.class.getClassLoader();
    }

    static void applyTo(Fory fory) {
        ReflectionUtils.setObjectFieldValue(fory.getTypeResolver(), "jitContext", new CodeGeneration(fory));
    }

    @Override
    public <T> T registerSerializerJITCallback(
            Callable<T> reflective, Callable<T> compiled, SerializerJITCallback<T> whenCompiledLater) {
        try {
            T fallback = reflective.call();
            // This one Fory compiles, and then uses only if compilation is asynchronous.
            return CompatibleLayerSerializer.class.equals(fallback) ? fallback : compileOr(fallback, compiled);
        } catch (Exception e) {
            throw ExceptionUtils.throwException(e);
        }
    }

    private static <T> T compileOr(T fallback, Callable<T> compiled) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader context = thread.getContextClassLoader();
        // Code for a class of the JDK is compiled against the context class loader.
        thread.setContextClassLoader(OURS);
        try {
            T serializer = compiled.call();
            return expectsForysExceptionSerializer((Class<?>) serializer) ? fallback : serializer;
        } catch (RuntimeException e) {
            LOG.log(Level.DEBUG, "Fory could not compile a serializer, and will use reflection.", e);
            return fallback;
        } finally {
            thread.setContextClassLoader(context);
        }
    }

    /** {@link Corrections} gives exceptions another, which the compiler does not notice. */
    private static boolean expectsForysExceptionSerializer(Class<?> generated) {
        return Arrays.stream(generated.getDeclaredFields())
                .anyMatch(field -> field.getType() == ExceptionSerializer.class);
    }
}
