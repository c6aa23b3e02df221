package dev.flagstone.benchmarks.local;

/** What one turn measured. Operations are those of all threads together. */
record Sample(double operationsPerSecond, double bytesPerOperation) {
    static Sample parse(String text) {
        String[] figures = text.split(" ", 2);
        return new Sample(Double.parseDouble(figures[0]), Double.parseDouble(figures[1]));
    }

    /** The inverse of {@link #parse}. */
    String text() {
        return operationsPerSecond + " " + bytesPerOperation;
    }
}
