package dev.flagstone.transport;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;

/** The two digests that every Java platform has. */
final class Digests {
    private static final MessageDigest MD5 = prototype("MD5");
    private static final MessageDigest SHA_256 = prototype("SHA-256");

    private Digests() {}

    static byte[] md5(byte[] bytes, int from, int to) {
        MessageDigest digest = copy(MD5);
        digest.update(bytes, from, to - from);
        return digest.digest();
    }

    /** Returns 43 characters of URL-safe Base64. */
    static String sha256(byte[] bytes) {
        return Base64.getUrlEncoder()
                .withoutPadding()
                .encodeToString(copy(SHA_256).digest(bytes));
    }

    /** Spares the search through the security providers. */
    private static MessageDigest copy(MessageDigest prototype) {
        try {
            return (MessageDigest) prototype.clone();
        } catch (CloneNotSupportedException e) {
            return prototype(prototype.getAlgorithm());
        }
    }

    private static MessageDigest prototype(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Remote caches need " + algorithm + ", which this JVM lacks", e);
        }
    }
}
