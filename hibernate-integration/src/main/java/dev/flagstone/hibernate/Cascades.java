package dev.flagstone.hibernate;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.hibernate.annotations.OnDeleteAction;
import org.hibernate.boot.Metadata;
import org.hibernate.mapping.ForeignKey;
import org.hibernate.mapping.Table;

/** The foreign keys along which the database carries a delete on, by {@link Tables#nameOf}. Immutable. */
final class Cascades {
    /** A foreign key of a table. One that is also its primary key may only join the parts of one entity. */
    private record Reference(String table, boolean deletes, boolean isPrimaryKey) {}

    private final Map<String, List<Reference>> byTarget = new HashMap<>();

    Cascades(Metadata mapping) {
        for (Table table : mapping.collectTableMappings()) {
            for (ForeignKey key : table.getForeignKeys().values()) {
                OnDeleteAction action = key.getOnDeleteAction();
                if (action != null && action != OnDeleteAction.NO_ACTION && action != OnDeleteAction.RESTRICT) {
                    boolean isPrimaryKey = table.hasPrimaryKey()
                            && key.getColumns()
                                    .containsAll(table.getPrimaryKey().getColumns());
                    byTarget.computeIfAbsent(
                                    Tables.nameOf(key.getReferencedTable().getName()), unused -> new ArrayList<>())
                            .add(new Reference(
                                    Tables.nameOf(table.getName()), action == OnDeleteAction.CASCADE, isPrimaryKey));
                }
            }
        }
    }

    /**
     * Returns the tables in which a delete from these changes further rows.
     *
     * @param parts the tables of the deleted entity's hierarchy, whose rows with its id are not further ones
     */
    Set<String> from(Collection<String> tables, Set<String> parts) {
        Deque<Reference> due = new ArrayDeque<>();
        tables.forEach(table -> due.addAll(byTarget.getOrDefault(table, List.of())));
        due.removeIf(reference -> reference.isPrimaryKey && parts.contains(reference.table));
        Set<String> changed = new HashSet<>();
        Set<String> followed = new HashSet<>();
        while (!due.isEmpty()) {
            Reference reference = due.remove();
            changed.add(reference.table);
            if (reference.deletes && followed.add(reference.table)) {
                due.addAll(byTarget.getOrDefault(reference.table, List.of()));
            }
        }
        return changed;
    }
}
