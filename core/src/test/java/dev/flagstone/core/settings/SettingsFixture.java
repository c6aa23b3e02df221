package dev.flagstone.core.settings;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Short ways to put settings into each layer. */
abstract class SettingsFixture {
    static final ClassLoader LOADER = SettingsFixture.class.getClassLoader();

    @TempDir
    Path folder;

    private final List<String> systemKeys = new ArrayList<>();

    @AfterEach
    void clearSystemProperties() {
        systemKeys.forEach(System::clearProperty);
    }

    void setSystemProperty(String key, String value) {
        systemKeys.add(key);
        System.setProperty(key, value);
    }

    URI write(String name, String text) {
        try {
            Path file = folder.resolve(name);
            Files.createDirectories(file.getParent());
            return Files.writeString(file, text).toUri();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Loads a file with the given content in its flagstone block, and the given properties. */
    Settings fromFile(String block, Object... keysAndValues) {
        URI file = write("app.conf", "flagstone {\n" + block + "\n}\n");
        return Settings.load(file, properties(keysAndValues), "flagstone.", LOADER);
    }

    static Settings fromProperties(Object... keysAndValues) {
        return Settings.load(null, properties(keysAndValues), "flagstone.", LOADER);
    }

    static Settings fromUri(URI file) {
        return Settings.load(file, new Properties(), "flagstone.", LOADER);
    }

    static Properties properties(Object... keysAndValues) {
        Properties properties = new Properties();
        for (int i = 0; i < keysAndValues.length; i += 2) {
            properties.put(keysAndValues[i], keysAndValues[i + 1]);
        }
        return properties;
    }

    static CacheSettings cache(Settings settings, String name) {
        return settings.cache(name, Map.of());
    }

    static ThrowableAssertAlternative<SettingsException> assertRefused(ThrowingCallable load) {
        return assertThatExceptionOfType(SettingsException.class).isThrownBy(load);
    }
}
