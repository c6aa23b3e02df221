package dev.flagstone.benchmarks.workload;

/** What a cache holds: how a value is made, and how a reader uses one. */
public enum Values {
    STRINGS(String.class) {
        @Override
        public Object create(int number) {
            String stem = Keys.of(number);
            return stem.repeat(STRING_LENGTH / stem.length() + 1).substring(0, STRING_LENGTH);
        }

        @Override
        public int read(Object value) {
            String text = (String) value;
            return text.charAt(0) + text.charAt(text.length() - 1);
        }
    },
    PRODUCTS(Product.class) {
        @Override
        public Object create(int number) {
            return new Product(number);
        }

        @Override
        public int read(Object value) {
            return ((Product) value).read();
        }
    };

    public static final int STRING_LENGTH = 100;

    private final Class<?> type;

    Values(Class<?> type) {
        this.type = type;
    }

    /** Caches are declared with the real type, and used through {@code Object} so that one benchmark serves all. */
    @SuppressWarnings("unchecked")
    public Class<Object> type() {
        return (Class<Object>) type;
    }

    public abstract Object create(int number);

    public abstract int read(Object value);
}
