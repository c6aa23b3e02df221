package dev.flagstone.benchmarks.workload;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An application's object of seven fields. It is {@code Serializable} because Caffeine copies it that way. */
final class Product implements Serializable {
    private static final long serialVersionUID = 1;
    private static final List<String> CATEGORIES = List.of("garden", "kitchen", "books", "tools", "outdoor");

    private final long id;
    private final String name;
    private final String category;
    private final double price;
    private final int stock;
    private final boolean active;
    private final ArrayList<String> tags;

    Product(int number) {
        id = number;
        name = "Product number " + number;
        category = CATEGORIES.get(number % CATEGORIES.size());
        price = 0.99 + number % 500;
        stock = number % 1000;
        active = number % 10 != 0;
        tags = new ArrayList<>(List.of("new", "sale"));
    }

    /** Reads as a caller would: some fields, and through one reference. */
    int read() {
        return (int) id + stock + name.charAt(name.length() - 1);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Product that
                && id == that.id
                && name.equals(that.name)
                && category.equals(that.category)
                && price == that.price
                && stock == that.stock
                && active == that.active
                && tags.equals(that.tags);
    }

    @Override
    public int hashCode() {
        return Objects.hash(id, name);
    }
}
