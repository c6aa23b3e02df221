package dev.flagstone.core.codec;

import org.jspecify.annotations.Nullable;

/** Says that an object could not be turned into bytes, or bytes into an object. */
public final class CodecException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private static final int MAX_QUOTED = 500;

    public CodecException(String message) {
        super(message);
    }

    public CodecException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    static CodecException cannotStore(Object value, String reason, @Nullable Throwable cause) {
        return new CodecException("Cannot store a " + value.getClass().getTypeName() + ": " + reason, cause);
    }

    /** Returns text from a server in a form that is fit for a log: short, and on one line. */
    public static String quote(String text) {
        return (text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text)
                .replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", "?");
    }

    /** The size is a lower bound, since encoding stops as soon as it is known not to fit. */
    static CodecException tooLarge(Object value, long size, int limit) {
        return cannotStore(
                value,
                "it takes at least " + size + " bytes and the limit is " + limit
                        + ". Store less or, for a value, raise max-value-size.",
                null);
    }
}
