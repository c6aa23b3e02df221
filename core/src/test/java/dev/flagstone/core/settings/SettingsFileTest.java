package dev.flagstone.core.settings;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.condition.OS.LINUX;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsFileTest extends SettingsFixture {

    @Test
    void withoutAUriTheLoadersFlagstoneConfIsRead() throws IOException {
        write("flagstone.conf", declaring("usual"));
        URI other = write("other.conf", declaring("other"));

        assertThat(onClassPath(null).declaredCaches()).containsExactly("usual");
        assertThat(onClassPath(other).declaredCaches()).containsExactly("other");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"classpath:my%20conf/a.conf", "classpath:/my%20conf/a.conf", "classpath:///my%20conf/a.conf"})
    void aClasspathUriNamesAResource(String uri) throws IOException {
        write("my conf/a.conf", declaring("a"));

        assertThat(onClassPath(URI.create(uri)).declaredCaches()).containsExactly("a");
    }

    @Test
    void aUriWithoutASchemeIsAPathFromTheWorkingDirectory() throws URISyntaxException {
        Path file = Path.of(write("100% mine/a.conf", declaring("a")));
        String relative = Path.of("").toAbsolutePath().relativize(file).toString();

        assertThat(fromUri(new URI(null, null, relative.replace(File.separatorChar, '/'), null))
                        .declaredCaches())
                .containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a", "a.xml", "a.json", "a.properties", "a.CONF"})
    void theExtensionDoesNotMatter(String name) {
        assertThat(fromUri(write(name, declaring("a"))).declaredCaches()).containsExactly("a");
    }

    @ParameterizedTest
    @ValueSource(strings = {"\n", "\r\n", "\r"})
    void aByteOrderMarkAndAnyLineEndAreRead(String lineEnd) {
        URI file = write("a.conf", String.join(lineEnd, "\uFEFF# Größe", "flagstone {", "caches.ü {}", "}"));

        assertThat(fromUri(file).declaredCaches()).containsExactly("ü");
    }

    @Test
    void aFileInAJarIncludesItsNeighbour() throws IOException {
        Path jar = jar("conf/a.conf", "include \"b.conf\"\n" + declaring("a"), "conf/b.conf", declaring("b"));

        assertThat(fromUri(URI.create("jar:" + jar.toUri() + "!/conf/a.conf")).declaredCaches())
                .containsExactly("a", "b");
    }

    @Test
    @EnabledOnOs(LINUX)
    void noJarIsLeftOpen() throws IOException {
        Path jar = jar("a.conf", "include \"b\"\ninclude \"absent\"", "b.conf", declaring("b"));

        assertThat(fromUri(URI.create("jar:" + jar.toUri() + "!/a.conf")).declaredCaches())
                .containsExactly("b");
        assertRefused(() -> fromUri(URI.create("jar:" + jar.toUri() + "!/absent.conf")));

        assertThat(new File("/proc/self/fd").listFiles())
                .extracting(File::getCanonicalPath)
                .doesNotContain(jar.toRealPath().toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "absent.conf",
                "file:/absent.conf",
                "classpath:absent.conf",
                "jar:file:/absent.jar!/a.conf",
                "jar:nested",
                "urn:absent"
            })
    void aUriThatDoesNotOpenIsNamed(String uri) {
        assertRefused(() -> fromUri(URI.create(uri))).withMessageContainingAll("Cannot read the settings file", uri);
    }

    @Test
    void aFolderIsRefused() {
        assertRefused(() -> fromUri(folder.toUri())).withMessageEndingWith(folder.toUri() + ": it is a folder");
    }

    @Test
    void anotherEncodingIsRefused() throws IOException {
        Path file = Files.writeString(folder.resolve("a.conf"), declaring("a"), UTF_16);

        assertRefused(() -> fromUri(file.toUri())).withMessageContainingAll("a.conf", "save it as UTF-8");
    }

    @Test
    void badSyntaxIsRefusedWithItsLine() {
        assertRefused(() -> fromFile("\nmax-memory = = 1GiB")).withMessageContaining("app.conf: 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"caches { a {} }", "Flagstone { caches { a {} } }", "flagstone = on"})
    void contentWithoutAFlagstoneBlockIsRefused(String text) {
        assertRefused(() -> fromUri(write("a.conf", text))).withMessageContaining("a.conf has no flagstone block");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "# nothing yet", "flagstone {}", "flagstone {}\nother { caches.a {} }"})
    void aFileMaySetNothing(String text) {
        assertThat(fromUri(write("a.conf", text)).declaredCaches()).isEmpty();
    }

    @Test
    void substitutionsReadTheFileAndSystemProperties() {
        setSystemProperty("shop.idle", "2m");
        Settings settings = fromUri(write("a.conf", """
                brief { ttl = 1m }
                flagstone.caches.a = ${brief} { idle-ttl = ${shop.idle} }
                flagstone.caches.a { max-entries = 5, max-entries = ${?shop.unset} }
                """));

        assertThat(cache(settings, "a"))
                .extracting(CacheSettings::ttl, CacheSettings::idleTtl, CacheSettings::maxEntries)
                .containsExactly(ofMinutes(1), ofMinutes(2), 5L);
        assertRefused(() -> fromFile("defaults.ttl = ${shop.unset}"))
                .withMessageContainingAll("app.conf: 2", "shop.unset");
    }

    @Test
    void anOverrideThatTypesafeConfigCannotResolveGetsASpellingThatItCan() {
        String template = "brief { ttl = 1m }\nflagstone.defaults = ${brief}";
        String override = " { max-entries = 5, max-entries = ${?shop.entries} }";
        setSystemProperty("shop.entries", "7");

        assertRefused(() -> fromUri(write("a.conf", template + override)))
                .withMessageContainingAll("a.conf", "write a = ${b} and then a { ... }");
        assertThat(cache(fromUri(write("a.conf", template + "\nflagstone.defaults" + override)), "a"))
                .extracting(CacheSettings::ttl, CacheSettings::maxEntries)
                .containsExactly(ofMinutes(1), 7L);
    }

    @Test
    void everyKindOfIncludeIsFollowedAndMayIncludeItsOwnNeighbour() throws IOException {
        for (String kind : new String[] {"near", "resource", "file", "url"}) {
            write(kind + " dir/first.conf", "include \"second\"");
            write(kind + " dir/second.conf", declaring(kind));
        }
        write("root.conf", declaring("root"));
        URI file = write("app/a.conf", """
                include "../near dir/first.conf"
                include "root.conf"
                include classpath("/resource dir/first.conf")
                include file("%s")
                include url("%s")
                include "absent.conf"
                """.formatted(
                        folder.resolve("file dir/first.conf").toString().replace('\\', '/'),
                        folder.resolve("url dir/first.conf").toUri()));

        assertThat(onClassPath(file).declaredCaches()).containsExactly("file", "near", "resource", "root", "url");
    }

    @Test
    void anErrorInAnIncludedFileNamesThatFile() {
        write("caches.conf", "\n\na.ttl = 5");

        assertRefused(() -> fromFile("caches { include \"caches.conf\" }"))
                .withMessageContainingAll("flagstone.caches.a.ttl", "caches.conf, line 3");
    }

    @Test
    void aRequiredIncludeMustExist() {
        assertRefused(() -> fromFile("include required(\"absent.conf\")"))
                .withMessageEndingWith("app.conf includes absent.conf, but there is no such file");
    }

    @Test
    void aFileThatIncludesItselfIsRefused() {
        assertRefused(() -> fromFile("include \"app.conf\"")).withMessageEndingWith("does a file include itself?");
    }

    private static String declaring(String cache) {
        return "flagstone { caches { " + cache + " {} } }";
    }

    private Settings onClassPath(URI file) throws IOException {
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()}, null)) {
            return Settings.load(file, new Properties(), "flagstone.", loader);
        }
    }

    private Path jar(String... namesAndTexts) throws IOException {
        Path jar = folder.resolve("app.jar");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (int i = 0; i < namesAndTexts.length; i += 2) {
                out.putNextEntry(new ZipEntry(namesAndTexts[i]));
                out.write(namesAndTexts[i + 1].getBytes(UTF_8));
            }
        }
        return jar;
    }
}
