package dev.flagstone.tck;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * Fails the build unless the whole kit ran. The kit reports an excluded test as passed, and tests exclude themselves
 * when an optional feature is missing, so a green run alone proves little. Only its log shows an exclusion.
 */
public final class CompletenessGuard implements LauncherSessionListener {
    private static final int TESTS_IN_KIT = 491;
    private static final List<String> EXPECTED_EXCLUSIONS = List.of("org.jsr107.tck.CachingTest#dummyTest");

    // A field, because a logger that nothing refers to is collected, and its handlers with it.
    private final Logger kitLog = Logger.getLogger("org.jsr107.tck");
    private final Exclusions exclusions = new Exclusions();
    private final SummaryGeneratingListener results = new SummaryGeneratingListener();

    @Override
    public void launcherSessionOpened(LauncherSession session) {
        kitLog.addHandler(exclusions);
        session.getLauncher().registerTestExecutionListeners(results);
    }

    @Override
    public void launcherSessionClosed(LauncherSession session) {
        kitLog.removeHandler(exclusions);
        TestExecutionSummary summary = results.getSummary();
        // Surefire itself fails a run with no tests or with failures, and says more about it.
        if (!Boolean.getBoolean("tck.complete") || summary == null || summary.getTotalFailureCount() > 0) {
            return;
        }
        long passed = summary.getTestsSucceededCount();
        if (passed != TESTS_IN_KIT || !exclusions.tests.equals(EXPECTED_EXCLUSIONS)) {
            throw new AssertionError(
                    "The TCK must report %d tests passed and exclude only %s, but it reported %d and excluded %s"
                            .formatted(TESTS_IN_KIT, EXPECTED_EXCLUSIONS, passed, exclusions.tests));
        }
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
