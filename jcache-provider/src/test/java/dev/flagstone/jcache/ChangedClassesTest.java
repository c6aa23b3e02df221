package dev.flagstone.jcache;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.cache.Cache;
import javax.cache.CacheManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two releases of an application, side by side as in a rolling deployment. */
class ChangedClassesTest extends RemoteFixture {
    @TempDir
    Path folder;

    @Test
    void eachReleaseReadsTheOthersValuesWithNothingAllowedButTheDeclaredType() throws Exception {
        Cache<Object, Object> before = deploy("before", "NEW, PAID", "int legacy = 3;", "legacy");
        Cache<Object, Object> after = deploy("after", "NEW, HELD, PAID", "String note = \"gift\";", "note");

        before.put("old", newOrder(before));
        assertThat(after.get("old")).asString().startsWith("7 PAID ");
        after.put("new", newOrder(after));
        assertThat(before.get("new")).asString().startsWith("7 PAID ");
        assertThat(after.get("new")).hasToString("7 PAID gift");
        assertThat(logged).isEmpty();
    }

    private static Object newOrder(Cache<Object, Object> cache) throws ReflectiveOperationException {
        return cache.getCacheManager()
                .getClassLoader()
                .loadClass("Order")
                .getMethod("paid")
                .invoke(null);
    }

    private Cache<Object, Object> deploy(String release, String constants, String field, String fieldName)
            throws IOException {
        Path classes = Files.createDirectory(folder.resolve(release));
        Path source = Files.writeString(classes.resolve("Order.java"), """
                public class Order {
                    enum Status { %s }
                    %s
                    long id;
                    Status status;
                    public static Order paid() { var o = new Order(); o.id = 7; o.status = Status.PAID; return o; }
                    public String toString() { return id + " " + status + " " + %s; }
                }
                """.formatted(constants, field, fieldName));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        ClassLoader loader = own(new URLClassLoader(
                new URL[] {classes.toUri().toURL()}, getClass().getClassLoader()));
        CacheManager manager =
                own(provider.getCacheManager(null, loader, remoteProperties("caches.c.value-type=Order")));
        return manager.getCache("c");
    }
}
