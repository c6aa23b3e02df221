package dev.flagstone.engine.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** Reads small files that hold secrets. Messages know a file only by the name that the caller gives it. */
public final class SecretFiles {
    /** The most bytes of a user's name, and of a password. */
    public static final int MAX_CREDENTIAL = 1024;

    private static final int MAX_FILE = 4 << 20;
    private static final Pattern SPACE_AT_AN_END = Pattern.compile("^\\h|\\h$");
    private static final Pattern NOT_IN_A_NAME = Pattern.compile("[\\h\\p{Cntrl}:]");

    private SecretFiles() {}

    /** Returns the lines of UTF-8 text, without byte order marks. */
    public static List<String> lines(Path file, String name) {
        try {
            String text = UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes(file, name)))
                    .toString();
            // UTF-16 without a mark passes for UTF-8.
            if (text.indexOf('\0') >= 0) {
                throw new CharacterCodingException();
            }
            return text.replace("\uFEFF", "").lines().toList();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(name + " is not UTF-8 text: save it as UTF-8", e);
        }
    }

    /** Returns the user's name, if a login can carry it. */
    public static String checkUser(String user, String name) {
        checkSize(user, name);
        require(!NOT_IN_A_NAME.matcher(user).find(), name + " holds a space, a colon or a control character");
        return user;
    }

    /** Returns the password, unless it is in doubt where it begins and ends. */
    public static String checkPassword(String password, String name) {
        checkSize(password, name);
        require(!SPACE_AT_AN_END.matcher(password).find(), name + " begins or ends with a space: remove that");
        require(password.chars().noneMatch(Character::isISOControl), name + " holds a control character");
        return password;
    }

    private static void checkSize(String credential, String name) {
        require(!credential.isEmpty(), name + " is empty");
        require(credential.getBytes(UTF_8).length <= MAX_CREDENTIAL, name + " is over " + MAX_CREDENTIAL + " bytes");
    }

    @SuppressWarnings("UnusedException") // It holds the path, which may be a password in the wrong setting.
    static byte[] bytes(Path file, String name) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_FILE + 1);
            require(bytes.length <= MAX_FILE, name + " is over 4 MiB");
            return bytes;
        } catch (NoSuchFileException e) {
            throw new IllegalArgumentException(name + " does not exist");
        } catch (AccessDeniedException e) {
            throw new IllegalArgumentException(name + " may not be read by this process");
        } catch (IOException e) {
            String reason = e instanceof FileSystemException known ? known.getReason() : e.getMessage();
            throw new IllegalArgumentException(name + " cannot be read: " + reason);
        }
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
