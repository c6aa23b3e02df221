package dev.flagstone.core.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flagstone.engine.Item;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Supplier;
import javax.tools.ToolProvider;

/** Classes in a loader of their own, with a codec for them. {@code shop.Main} supplies a value. */
record Application(URLClassLoader loader, ObjectCodec codec) implements AutoCloseable {
    static Path compile(Path parent, String value, String declarations) throws IOException {
        Path folder = Files.createTempDirectory(parent, "classes");
        Path source = Files.writeString(folder.resolve("Main.java"), """
                package shop;
                import java.io.*;
                import java.util.*;
                public class Main implements java.util.function.Supplier<Object> {
                    public Object get() { return %s; }
                    %s
                }
                """.formatted(value, declarations));
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-d", folder.toString(), source.toString());
        assertThat(status).isZero();
        return folder;
    }

    static Application load(Path classes) throws IOException {
        return load(classes, Application.class.getClassLoader());
    }

    static Application load(Path classes, ClassLoader parent) throws IOException {
        URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()}, parent);
        return new Application(loader, new ObjectCodec(loader));
    }

    Object value() throws ReflectiveOperationException {
        return ((Supplier<?>) loader.loadClass("shop.Main").getConstructor().newInstance()).get();
    }

    Item write() throws ReflectiveOperationException {
        Item item = new Item();
        codec.write(value(), item, 0, Copies.LIMIT);
        return item;
    }

    Object read(Item item) {
        return codec.read(item, 0);
    }

    @Override
    public void close() throws IOException {
        codec.close();
        loader.close();
    }
}
