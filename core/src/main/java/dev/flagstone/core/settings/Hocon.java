package dev.flagstone.core.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderClasspath;
import com.typesafe.config.ConfigIncluderFile;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigParseOptions;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses the HOCON at a URL, and what it includes. Typesafe Config's own reading of URLs picks the syntax by file
 * extension, leaves jars open in the JDK's cache, and cannot find a neighbour inside a jar.
 */
final class Hocon implements ConfigIncluder, ConfigIncluderClasspath, ConfigIncluderFile, ConfigIncluderURL {
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int DEEPEST_INCLUDE = 20;

    private final URL url;
    private final ClassLoader loader;
    private final int depth;

    private Hocon(URL url, ClassLoader loader, int depth) {
        this.url = url;
        this.loader = loader;
        this.depth = depth;
    }

    /** The document, with its substitutions still to be resolved. */
    static ConfigObject parse(URL url, ClassLoader loader) throws IOException {
        return new Hocon(url, loader, 0).parse();
    }

    static @Nullable URL resource(String name, ClassLoader loader) {
        return loader.getResource(name.replaceFirst("^/+", ""));
    }

    private ConfigObject parse() throws IOException {
        ConfigParseOptions options = ConfigParseOptions.defaults()
                .setOriginDescription(url.toString())
                .setIncluder(this);
        return ConfigFactory.parseString(text(), options).root();
    }

    private String text() throws IOException {
        URLConnection connection = url.openConnection();
        connection.setUseCaches(false);
        connection.setConnectTimeout(TIMEOUT_MILLIS);
        connection.setReadTimeout(TIMEOUT_MILLIS);
        try (InputStream in = connection.getInputStream()) {
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(in.readAllBytes()))
                    .toString()
                    .lines()
                    .collect(joining("\n"));
        } catch (CharacterCodingException e) {
            throw new SettingsException("The settings file " + url + " is not UTF-8 text; save it as UTF-8", e);
        }
    }

    @Override
    public ConfigObject include(ConfigIncludeContext context, String name) {
        return includeFirst(context, name, List.of(path -> new URL(url, path), path -> resource(path, loader)));
    }

    @Override
    public ConfigObject includeResources(ConfigIncludeContext context, String name) {
        return includeFirst(context, name, List.of(path -> resource(path, loader)));
    }

    @Override
    public ConfigObject includeFile(ConfigIncludeContext context, File file) {
        return includeFirst(
                context, file.getPath(), List.of(path -> new File(path).toURI().toURL()));
    }

    @Override
    public ConfigObject includeURL(ConfigIncludeContext context, URL included) {
        return includeFirst(context, included.toString(), List.of(path -> new URL(included, path)));
    }

    @Override
    public ConfigIncluder withFallback(ConfigIncluder fallback) {
        return this;
    }

    private ConfigObject includeFirst(ConfigIncludeContext context, String name, List<Place> places) {
        String failure = url + " includes " + name + ", but ";
        if (depth == DEEPEST_INCLUDE) {
            throw new SettingsException(
                    failure + "that is over " + DEEPEST_INCLUDE + " deep; does a file include itself?");
        }
        for (Place place : places) {
            for (String extension : extensionsFor(name)) {
                try {
                    URL included = place.find(name + extension);
                    if (included != null) {
                        return new Hocon(included, loader, depth + 1).parse();
                    }
                } catch (FileNotFoundException | NoSuchFileException absent) {
                    // It may be under the next name, or in the next place.
                } catch (IOException e) {
                    throw new SettingsException(failure + "it cannot be read: " + e, e);
                }
            }
        }
        if (!context.parseOptions().getAllowMissing()) {
            throw new SettingsException(failure + "there is no such file");
        }
        return ConfigFactory.empty().root();
    }

    /** HOCON lets an include leave out its extension. */
    private static List<String> extensionsFor(String name) {
        return name.matches(".*\\.(conf|json|properties)") ? List.of("") : List.of(".conf", ".json", ".properties", "");
    }

    private interface Place {
        @Nullable
        URL find(String path) throws IOException;
    }
}
