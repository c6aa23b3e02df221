package dev.flagstone.benchmarks.local;

import dev.flagstone.benchmarks.workload.Keys;

/** What a cache holds: how a value is made, and how a reader uses one. */
enum Values {
    STRINGS(String.class) {
        @Override
        Object create(int number) {
            String stem = Keys.of(number);
            return stem.repeat(STRING_LENGTH / stem.length() + 1).substring(0, STRING_LENGTH);
        }

        @Override
        int read(Object value) {
            String text = (String) value;
            return text.charAt(0) + text.charAt(text.length() - 1);
        }
    },
    PRODUCTS(Product.class) {
        @Override
        Object create(int number) {
            return new Product(number);
        }

        @Override
        int read(Object value) {
            return ((Product) value).read();
        }
    };

    static final int STRING_LENGTH = 100;

    private final Class<?> type;

    Values(Class<?> type) {
        this.type = type;
    }

    /** Caches are declared with the real type, and used through {@code Object} so that one benchmark serves all. */
    @SuppressWarnings("unchecked")
    Class<Object> type() {
        return (Class<Object>) type;
    }

    abstract Object create(int number);

    abstract int read(Object value);
}
