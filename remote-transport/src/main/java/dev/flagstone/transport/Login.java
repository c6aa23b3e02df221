package dev.flagstone.transport;

import dev.flagstone.engine.security.SecretFiles;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A user, and where the password is. No message names that place, since it may be the password by mistake. */
public final class Login {
    final String user;
    final @Nullable Path file;
    private final @Nullable String variable;

    private Login(String user, @Nullable Path file, @Nullable String variable) {
        this.user = SecretFiles.checkUser(user, "The user's name");
        this.file = file;
        this.variable = variable;
    }

    /** The password is the one line of a UTF-8 file. */
    public static Login withPasswordFile(String user, Path file) {
        return new Login(user, file, null);
    }

    /** The password is the value of an environment variable. */
    public static Login withPasswordVariable(String user, String variable) {
        return new Login(user, null, variable);
    }

    String readPassword() {
        String place = file != null ? "password file" : "password's environment variable";
        List<String> lines;
        if (file != null) {
            lines = SecretFiles.lines(file, "The " + place);
        } else {
            String value = System.getenv(variable);
            if (value == null) {
                throw new IllegalArgumentException("The " + place + " is not set");
            }
            lines = value.lines().toList();
        }
        lines = lines.stream().filter(line -> !line.isBlank()).toList();
        if (lines.size() != 1) {
            throw new IllegalArgumentException(
                    "The " + place + " must hold the password alone, and has " + lines.size() + " lines of text");
        }
        return SecretFiles.checkPassword(lines.get(0), "The text in the " + place);
    }

    @Override
    public String toString() {
        return "Login of " + user;
    }
}
