package dev.flagstone.benchmarks.local;

/** What is timed. Each is the method of {@link CacheBenchmark} that {@link #toString} names. */
enum Operation {
    GET("get", "get"),
    MIXED("mixed", "75% get"),
    PUT("put", "put"),
    EVICT("evict", "evicting put");

    private final String method;
    final String label;

    Operation(String method, String label) {
        this.method = method;
        this.label = label;
    }

    @Override
    public String toString() {
        return method;
    }
}
