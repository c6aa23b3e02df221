package dev.flagstone.core.settings;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One key and value as the user wrote them. Every layer is reduced to these, so that all are checked alike.
 *
 * @param prefix what stands before the path, such as {@code flagstone.}
 * @param path such as {@code caches.com.acme.Order.ttl}
 * @param text the value, or null for an empty block
 * @param elements those of a list, or null if the value is none
 * @param origin where it stands, for messages
 */
record Assignment(
        String prefix,
        String path,
        @Nullable String text,
        @Nullable List<String> elements,
        String origin) {

    /** The properties whose keys begin with the prefix, in the order of their keys. */
    static List<Assignment> allIn(Properties properties, String prefix, String origin) {
        // Only the first view has the defaults, and only the second has values that are not strings.
        Map<String, Object> values = new TreeMap<>();
        properties.stringPropertyNames().forEach(key -> values.put(key, properties.getProperty(key)));
        properties.forEach((key, value) -> values.put(key.toString(), value));

        List<Assignment> assignments = new ArrayList<>();
        values.forEach((key, value) -> {
            if (key.startsWith(prefix)) {
                List<String> elements = value instanceof Collection<?> list
                        ? list.stream().map(Assignment::textOf).toList()
                        : null;
                assignments.add(
                        new Assignment(prefix, key.substring(prefix.length()), textOf(value), elements, origin));
            }
        });
        return assignments;
    }

    private static String textOf(Object value) {
        return value instanceof Class<?> type ? type.getTypeName() : String.valueOf(value);
    }

    /** A message about this assignment. */
    String describe(String problem) {
        boolean shown = text != null && !Security.mayBeSecret(path, text);
        return prefix + path + (shown ? " = \"" + text + '"' : "") + " (" + origin + "): " + problem;
    }
}
