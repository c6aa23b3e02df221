package dev.flagstone.core.codec;

import org.apache.fory.Fory;
import org.apache.fory.config.ForyBuilder;
import org.apache.fory.reflect.ReflectionUtils;
import org.apache.fory.resolver.SharedRegistry;
import org.jspecify.annotations.Nullable;

/** Sets up instances of Fory for one class loader. They share what they learn about classes, and generated code. */
final class ForyFactory {
    /** What the class file format allows. */
    private static final int MAX_FIELDS = 65_535;

    private static final int MAX_CLASS_DESCRIPTION_BYTES = 1 << 20;

    private final ClassLoader loader;
    private final @Nullable AllowedClasses allowed;
    private final SharedRegistry registry;

    /** Without a list of allowed classes, the bytes are trusted. */
    ForyFactory(ClassLoader loader, @Nullable AllowedClasses allowed) {
        ForyGlobals.tame();
        this.loader = loader;
        this.allowed = allowed;
        registry = new SharedRegistry();
        Instantiators.applyTo(registry);
    }

    Marshaller newMarshaller() {
        ForyGlobals.forgetGetters();
        ClassGate gate = new ClassGate(loader, allowed);
        ForyBuilder builder = Fory.builder();
        if (allowed != null) {
            ReflectionUtils.setObjectFieldValue(
                    builder, "defaultJDKStreamSerializerType", MeteredStreamSerializer.class);
        }
        Fory fory = builder.withXlang(false)
                .withCompatible(true)
                .withRefTracking(true)
                .serializeEnumByName(true)
                .withDeserializeUnknownClass(false)
                .requireClassRegistration(false)
                .withTypeChecker(gate)
                .withJdkClassSerializableCheck(false)
                .withMaxDepth(ObjectCodec.MAX_DEPTH)
                .withMaxGraphMemoryBytes(Marshaller.HEAP)
                .withMaxTypeFields(MAX_FIELDS)
                .withMaxTypeMetaBytes(MAX_CLASS_DESCRIPTION_BYTES)
                .withCodegen(CodeGeneration.suits(loader))
                .withClassLoader(loader)
                .withSharedRegistry(registry)
                .build();
        CodeGeneration.applyTo(fory);
        Corrections.applyTo(fory.getTypeResolver());
        fory.getTypeResolver().finishRegistration();
        ReferenceWriter references = new ReferenceWriter(loader);
        ReflectionUtils.setObjectFieldValue(fory.getWriteContext(), "refWriter", references);
        return new Marshaller(fory, references, gate, allowed == null);
    }
}
