package dev.flagstone.core.codec;

import org.apache.fory.resolver.TypeChecker;
import org.apache.fory.resolver.TypeResolver;
import org.jspecify.annotations.Nullable;

/** Answers one instance of Fory, which asks before it first writes a class or loads one by name. */
final class ClassGate implements TypeChecker {
    private final ClassLoader loader;
    private final @Nullable AllowedClasses allowed;
    private boolean reading;

    ClassGate(ClassLoader loader, @Nullable AllowedClasses allowed) {
        this.loader = loader;
        this.allowed = allowed;
    }

    /** Says where names come from until further notice: from stored bytes, or from the application's own objects. */
    void reading(boolean reading) {
        this.reading = reading;
    }

    @Override
    public boolean checkType(TypeResolver types, String name) {
        if (reading && allowed != null) {
            allowed.resolve(name, loader);
            return true;
        }
        Class<?> type = Storable.find(name, loader);
        // Fory would turn to the thread's context class loader. Lambdas and proxies are never read by name.
        if (type == null && !name.contains("$$Lambda") && !name.contains("$Proxy")) {
            throw Storable.notFound(name, loader);
        }
        if (type != null && allowed != null) {
            allowed.admit(type);
        }
        return true;
    }
}
