package dev.flagstone.core.settings;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names that may stand in one kind of block. */
final class Vocabulary {
    private final Map<String, Setting<?>> settings = new HashMap<>();
    private final List<String> names = new ArrayList<>();

    Vocabulary(String... innerBlocks) {
        Collections.addAll(names, innerBlocks);
    }

    void add(String name, Setting<?> setting) {
        settings.put(name, setting);
        names.add(name);
    }

    @Nullable
    Setting<?> find(String name) {
        return settings.get(name);
    }

    /** The nearest name if one is near enough to have been meant, or else all of them. */
    String suggestionFor(String unknown) {
        String typed = unknown.toLowerCase(Locale.ROOT);
        String nearest = Collections.min(names, Comparator.comparingInt(name -> editDistance(typed, name)));
        return !nearest.equals(unknown) && editDistance(typed, nearest) <= Math.max(2, nearest.length() / 3)
                ? "did you mean " + nearest + "?"
                : "expected one of " + String.join(", ", names);
    }

    private static int editDistance(String from, String to) {
        int[][] edits = new int[from.length() + 1][to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                } else {
                    int replace = edits[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                    edits[i][j] = Math.min(replace, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                }
            }
        }
        return edits[from.length()][to.length()];
    }
}
