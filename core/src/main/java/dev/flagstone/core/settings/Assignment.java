package dev.flagstone.core.settings;

import java.util.ArrayList;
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
 * @param origin where it stands, for messages
 */
record Assignment(String prefix, String path, @Nullable String text, String origin) {

    /** The properties whose keys begin with the prefix, in the order of their keys. */
    static List<Assignment> allIn(Properties properties, String prefix, String origin) {
        // Only the first view has the defaults, and only the second has values that are not strings.
        Map<String, Object> values = new TreeMap<>();
        properties.stringPropertyNames().forEach(key -> values.put(key, properties.getProperty(key)));
        properties.forEach((key, value) -> values.put(key.toString(), value));

        List<Assignment> assignments = new ArrayList<>();
        values.forEach((key, value) -> {
            if (key.startsWith(prefix)) {
                String text = value instanceof Class<?> type ? type.getTypeName() : String.valueOf(value);
                assignments.add(new Assignment(prefix, key.substring(prefix.length()), text, origin));
            }
        });
        return assignments;
    }

    /** A message about this assignment. */
    String describe(String problem) {
        return prefix + path + (text == null ? "" : " = \"" + text + '"') + " (" + origin + "): " + problem;
    }
}
