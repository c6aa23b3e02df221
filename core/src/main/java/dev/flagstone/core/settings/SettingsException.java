package dev.flagstone.core.settings;

/** An unknown setting, a bad value, or a settings file that cannot be read. The message says which, and where. */
public final class SettingsException extends IllegalArgumentException {
    private static final long serialVersionUID = 1L;

    public SettingsException(String message) {
        super(message);
    }

    public SettingsException(String message, Throwable cause) {
        super(message, cause);
    }
}
