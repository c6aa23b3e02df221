package dev.flagstone.core.settings;

import dev.flagstone.engine.security.SecretFiles;
import dev.flagstone.transport.Login;
import dev.flagstone.transport.Tls;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The settings of TLS and the login. Each is text that is empty if unset, so that a stronger layer can unset it. */
final class Security {
    private static final Pattern SECRET_KEY = Pattern.compile("(?i)pas+w|pass$|pwd|secret|token|auth|cred|user|login");
    private static final Pattern SECRET_TEXT = Pattern.compile("-----BEGIN|@");

    private Security() {}

    /** Whether a message must not quote the value. Secrets are put where they do not belong, and keys are misspelt. */
    static boolean mayBeSecret(String path, String text) {
        return SECRET_KEY.matcher(path.substring(path.lastIndexOf('.') + 1)).find()
                || SECRET_TEXT.matcher(text).find();
    }

    @SuppressWarnings("UnusedException") // It quotes the text.
    static String path(String text) {
        Values.require(!text.contains("-----BEGIN"), "expected the path of a file, not what it holds");
        try {
            var unused = Path.of(text);
            return text;
        } catch (InvalidPathException e) {
            throw new IllegalArgumentException("expected the path of a file: " + e.getReason());
        }
    }

    static String user(String text) {
        return text.isEmpty() ? text : SecretFiles.checkUser(text, "the name");
    }

    static @Nullable Tls tls(Block manager, ClassLoader loader) {
        Path ca = file(manager, Setting.TLS_CA_FILE, loader);
        Path certificate = file(manager, Setting.TLS_CERTIFICATE_FILE, loader);
        Path key = file(manager, Setting.TLS_KEY_FILE, loader);
        require(key == null || certificate != null, manager, Setting.TLS_KEY_FILE, "needs tls-certificate-file");
        return manager.get(Setting.TLS, loader, ca != null || certificate != null)
                ? new Tls(ca, certificate, key)
                : null;
    }

    static @Nullable Login login(Block manager, ClassLoader loader) {
        String user = manager.get(Setting.USER, loader, "");
        Path file = file(manager, Setting.PASSWORD_FILE, loader);
        String variable = manager.get(Setting.PASSWORD_ENV, loader, "");
        if (user.isEmpty()) {
            require(file == null, manager, Setting.PASSWORD_FILE, "needs user");
            require(variable.isEmpty(), manager, Setting.PASSWORD_ENV, "needs user");
            return null;
        }
        require(
                (file == null) != variable.isEmpty(),
                manager,
                Setting.USER,
                "needs one of password-file and password-env");
        return file != null ? Login.withPasswordFile(user, file) : Login.withPasswordVariable(user, variable);
    }

    private static @Nullable Path file(Block manager, Setting<String> setting, ClassLoader loader) {
        String text = manager.get(setting, loader, "");
        return text.isEmpty() ? null : Path.of(text);
    }

    private static void require(boolean condition, Block manager, Setting<?> setting, String problem) {
        if (!condition) {
            throw new SettingsException(
                    manager.describe(List.of(setting), problem).findFirst().orElseThrow());
        }
    }
}
