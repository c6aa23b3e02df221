package dev.flagstone.tck;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * Counts what a run of the kit has passed and excluded. The kit reports an excluded test as passed, and tests exclude
 * themselves when an optional feature is missing, so a green run alone proves little. Only its log shows an exclusion.
 */
final class Tally extends SummaryGeneratingListener {
    private static final int TESTS_IN_KIT = 491;
    private static final int BY_REFERENCE_TESTS = 12;

    // A field, because a logger that nothing refers to is collected, and its handlers with it.
    private final Logger kitLog = Logger.getLogger("org.jsr107.tck");
    private final Exclusions exclusions = new Exclusions();

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        kitLog.addHandler(exclusions);
        super.testPlanExecutionStarted(plan);
    }

    @Override
    public void testPlanExecutionFinished(TestPlan plan) {
        super.testPlanExecutionFinished(plan);
        kitLog.removeHandler(exclusions);
    }

    void checkComplete(boolean storesByReference) {
        assertThat(getSummary().getTestsSucceededCount())
                .as("tests that the TCK reports as passed")
                .isEqualTo(TESTS_IN_KIT);
        assertThat(exclusions.tests)
                .as("excluded tests of store-by-reference")
                .filteredOn(test -> test.contains("StoreByReference"))
                .hasSize(storesByReference ? 0 : BY_REFERENCE_TESTS);
        assertThat(exclusions.tests)
                .as("other excluded tests")
                .filteredOn(test -> !test.contains("StoreByReference"))
                .containsExactly("org.jsr107.tck.CachingTest#dummyTest");
    }

    private static final class Exclusions extends Handler {
        final List<String> tests = new CopyOnWriteArrayList<>();

        @Override
        public void publish(LogRecord record) {
            String message = String.valueOf(record.getMessage());
            if (message.contains("EXCLUDING TEST")) {
                tests.add(message.replaceFirst(".*'(.+)'\t'(.+)'.*", "$1#$2"));
            }
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
