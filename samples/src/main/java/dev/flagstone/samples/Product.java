package dev.flagstone.samples;

/** A cached value. It need not be {@code Serializable}. */
public record Product(String name, int stock) {
    Product sellOne() {
        return new Product(name, stock - 1);
    }
}
