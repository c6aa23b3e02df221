package dev.flagstone.core.settings;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The checked assignments of the manager, of the defaults or of one cache. They are kept as text, because a parsed
 * class would keep its loader alive.
 */
final class Block {
    private final Vocabulary vocabulary;
    private final Map<Setting<?>, Assignment> assignments = new HashMap<>();

    Block(Vocabulary vocabulary) {
        this.vocabulary = vocabulary;
    }

    /** Checks an assignment to the named setting, and lets it replace any earlier one. */
    void assign(String name, Assignment assignment, ClassLoader loader) {
        Setting<?> setting = vocabulary.find(name);
        if (setting == null) {
            throw new SettingsException(assignment.describe("unknown setting; " + adviceOn(name)));
        }
        setting.read(assignment, loader);
        assignments.put(setting, assignment);
    }

    void assignAll(Block stronger) {
        assignments.putAll(stronger.assignments);
    }

    <T> @Nullable T get(Setting<T> setting, ClassLoader loader) {
        Assignment assignment = assignments.get(setting);
        return assignment == null ? null : setting.read(assignment, loader);
    }

    <T> T get(Setting<T> setting, ClassLoader loader, T ifUnset) {
        T value = get(setting, loader);
        return value == null ? ifUnset : value;
    }

    /** Returns a message for each of the settings that is assigned here. */
    Stream<String> describe(List<Setting<?>> settings, String problem) {
        return settings.stream()
                .map(assignments::get)
                .filter(Objects::nonNull)
                .map(assignment -> assignment.describe(problem));
    }

    private String adviceOn(String unknown) {
        if (unknown.equals("password")) {
            return "a password is kept out of the settings, so write password-file or password-env";
        }
        if (Setting.OF_CACHE.find(unknown) != null) {
            return "it belongs to a cache, so write defaults." + unknown + " or caches.<name>." + unknown;
        }
        if (Setting.OF_MANAGER.find(unknown) != null) {
            return "it belongs to the manager, so move it to the top level";
        }
        // A misspelt block, as in cache.products.ttl, shows in the first element.
        return vocabulary.suggestionFor(unknown.split("\\.", 2)[0]);
    }
}
