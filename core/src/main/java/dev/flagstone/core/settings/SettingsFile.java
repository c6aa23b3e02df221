package dev.flagstone.core.settings;

import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigResolveOptions;
import com.typesafe.config.ConfigResolver;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import com.typesafe.config.ConfigValueType;
import java.io.File;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Finds the settings file, and flattens its {@code flagstone} block to assignments. */
final class SettingsFile {
    private static final String DEFAULT_RESOURCE = "flagstone.conf";
    private static final String BLOCK = "flagstone";

    private SettingsFile() {}

    static List<Assignment> read(@Nullable URI file, ClassLoader loader) {
        URL url = file == null ? loader.getResource(DEFAULT_RESOURCE) : locate(file, loader);
        if (url == null) {
            return List.of();
        }
        ConfigObject root = parse(url, loader);
        if (root.isEmpty()) {
            return List.of();
        }
        if (!(root.get(BLOCK) instanceof ConfigObject block)) {
            throw new SettingsException("The settings file " + url + " has no flagstone block, only "
                    + new TreeSet<>(root.keySet()) + "; put the settings inside flagstone { ... }");
        }
        Map<String, Assignment> byPath = new TreeMap<>();
        block.forEach((key, value) -> flatten(key, value, byPath));
        return List.copyOf(byPath.values());
    }

    private static URL locate(URI file, ClassLoader loader) {
        String scheme = file.getScheme();
        String path = file.getSchemeSpecificPart();
        if ("classpath".equalsIgnoreCase(scheme)) {
            URL resource = Hocon.resource(path, loader);
            if (resource == null) {
                throw new SettingsException(cannotRead(file, "it is not on the class path"));
            }
            return resource;
        }
        // A folder's URL opens, as a list of its files.
        if ((scheme == null || scheme.equalsIgnoreCase("file")) && new File(path).isDirectory()) {
            throw new SettingsException(cannotRead(file, "it is a folder"));
        }
        try {
            return (scheme == null ? new File(path).toURI() : file).toURL();
        } catch (MalformedURLException e) {
            throw new SettingsException(
                    cannotRead(file, e.getMessage() + "; expected a URL, a classpath: resource or a path"), e);
        }
    }

    private static ConfigObject parse(URL url, ClassLoader loader) {
        try {
            return Hocon.parse(url, loader)
                    .toConfig()
                    .resolve(ConfigResolveOptions.defaults().appendResolver(new SystemProperties()))
                    .root();
        } catch (IOException e) {
            throw new SettingsException(cannotRead(url, e.toString()), e);
        } catch (ConfigException.BugOrBroken e) {
            // Typesafe Config trips over a = ${b} { c = 1, c = ${?d} }, and its message speaks only of its own classes.
            throw new SettingsException(
                    cannotRead(
                            url,
                            "Typesafe Config fails on its substitutions; where it has a = ${b} { ... },"
                                    + " write a = ${b} and then a { ... }"),
                    e);
        } catch (ConfigException e) {
            throw new SettingsException("Bad settings file: " + e.getMessage(), e);
        }
    }

    private static String cannotRead(Object file, String reason) {
        return "Cannot read the settings file " + file + ": " + reason;
    }

    private static void flatten(String path, ConfigValue value, Map<String, Assignment> byPath) {
        if (value instanceof ConfigObject block && !block.isEmpty()) {
            block.forEach((key, inner) -> flatten(path + '.' + key, inner, byPath));
            return;
        }
        Assignment assignment =
                new Assignment(BLOCK + '.', path, textOf(value), elementsOf(value), placeOf(value.origin()));
        // A cache named "a.ttl" with an empty block is not the ttl of "a".
        Assignment other = byPath.put(assignment.text() == null ? path + " {}" : path, assignment);
        // HOCON holds "a.b".ttl apart from a.b.ttl, and does not tell which came last.
        if (other != null && assignment.text() != null) {
            throw new SettingsException(assignment.describe(
                    "also set at " + other.origin() + "; quote the name in both places or in neither"));
        }
    }

    private static @Nullable String textOf(ConfigValue value) {
        return switch (value.valueType()) {
            case OBJECT -> null;
            case LIST, NULL -> value.render(ConfigRenderOptions.concise());
            // This gives a number as it was typed, so that 10.000 does not become 10.
            case STRING, NUMBER, BOOLEAN -> value.atKey("value").getString("value");
        };
    }

    /** HOCON's null counts as an empty list, so that nothing takes it for the word. */
    private static @Nullable List<String> elementsOf(ConfigValue value) {
        if (value instanceof ConfigList list) {
            return list.stream()
                    .map(element -> element.unwrapped() instanceof String text
                            ? text
                            : element.render(ConfigRenderOptions.concise()))
                    .toList();
        }
        return value.valueType() == ConfigValueType.NULL ? List.of() : null;
    }

    private static String placeOf(ConfigOrigin origin) {
        return origin.lineNumber() < 0
                ? origin.description()
                : origin.withLineNumber(-1).description() + ", line " + origin.lineNumber();
    }

    /** Serves substitutions. Merging the system properties in instead would mix their layer with the file's. */
    private static final class SystemProperties implements ConfigResolver {
        @Override
        public @Nullable ConfigValue lookup(String path) {
            String text = System.getProperty(path);
            return text == null ? null : ConfigValueFactory.fromAnyRef(text, "system property " + path);
        }

        @Override
        public ConfigResolver withFallback(ConfigResolver fallback) {
            return this;
        }
    }
}
