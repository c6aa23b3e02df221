package dev.flagstone.server;

import static dev.flagstone.server.Options.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flagstone.engine.security.SecretFiles;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.List;

/** Who may log in. Only digests are kept and compared, so the time of a check tells not even a password's length. */
final class Users {
    private static final int MAX_USERS = 1000;

    private final List<byte[]> digests = new ArrayList<>();

    /** Reads lines of {@code user:password}. A user may have several, which is how a password is changed. */
    Users(Path file) {
        List<String> lines = SecretFiles.lines(file, "-Y " + file);
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            if (!line.isBlank() && !line.startsWith("#")) {
                String place = "line " + (i + 1) + " of " + file;
                int colon = line.indexOf(':');
                require(colon >= 0, "-Y takes lines of USER:PASSWORD, and " + place + " has no colon");
                String user = SecretFiles.checkUser(line.substring(0, colon), "The user in " + place);
                String password = SecretFiles.checkPassword(line.substring(colon + 1), "The password in " + place);
                digests.add(digest(user.getBytes(UTF_8), password.getBytes(UTF_8)));
                require(digests.size() <= MAX_USERS, "-Y " + file + " has more than " + MAX_USERS + " users");
            }
        }
        require(!digests.isEmpty(), "-Y " + file + " has no line of USER:PASSWORD");
    }

    boolean accepts(byte[] user, byte[] password) {
        byte[] offered = digest(user, password);
        boolean known = false;
        for (byte[] digest : digests) {
            known |= MessageDigest.isEqual(digest, offered);
        }
        return known;
    }

    private static byte[] digest(byte[] user, byte[] password) {
        try {
            MessageDigest sha = MessageDigest.getInstance("SHA-256");
            sha.update(ByteBuffer.allocate(Integer.BYTES).putInt(user.length).array());
            sha.update(user);
            return sha.digest(password);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
