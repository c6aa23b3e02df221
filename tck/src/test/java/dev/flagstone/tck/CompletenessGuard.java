package dev.flagstone.tck;

import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.LauncherSessionListener;

/** Fails the build unless the whole kit ran, where Surefire runs it itself: on caches in its own process. */
public final class CompletenessGuard implements LauncherSessionListener {
    private final Tally tally = new Tally();

    @Override
    public void launcherSessionOpened(LauncherSession session) {
        session.getLauncher().registerTestExecutionListeners(tally);
    }

    @Override
    public void launcherSessionClosed(LauncherSession session) {
        // Surefire itself fails a run with no tests or with failures, and says more about it.
        if (Boolean.getBoolean("tck.complete") && tally.getSummary().getTotalFailureCount() == 0) {
            tally.checkComplete(true);
        }
    }
}
