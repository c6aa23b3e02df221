package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Catches the trouble that the server logs and survives, which would otherwise pass for a closed connection. */
final class ErrorLog extends Handler {
    private final List<LogRecord> errors = new CopyOnWriteArrayList<>();

    ErrorLog() {
        Logger.getLogger("").addHandler(this);
    }

    @Override
    public void publish(LogRecord entry) {
        if (entry.getLevel().equals(Level.SEVERE)
                || (entry.getLevel().equals(Level.WARNING)
                        && entry.getLoggerName().startsWith("dev.flagstone"))) {
            errors.add(entry);
        }
    }

    /** Checks that exactly this was logged, and forgets it. */
    void expect(String part) {
        assertThat(errors)
                .singleElement()
                .extracting(LogRecord::getMessage)
                .asString()
                .contains(part);
        errors.clear();
    }

    void assertEmpty() {
        if (!errors.isEmpty()) {
            throw new AssertionError(errors.get(0).getMessage(), errors.get(0).getThrown());
        }
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        Logger.getLogger("").removeHandler(this);
    }
}
