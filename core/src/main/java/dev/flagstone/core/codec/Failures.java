package dev.flagstone.core.codec;

/** Puts what went wrong inside Fory into words that make sense to someone who has never heard of it. */
final class Failures {
    private static final int MAX_CAUSES = 4 * ObjectCodec.MAX_DEPTH;
    private static final String DISALLOWED = " hit disallowed list";

    private Failures() {}

    static String explain(Throwable failure) {
        Throwable cause = failure;
        for (int i = 0; i < MAX_CAUSES && !(cause instanceof CodecException) && cause.getCause() != null; i++) {
            cause = cause.getCause();
        }
        String message = String.valueOf(cause.getMessage());
        if (cause instanceof CodecException) {
            return message;
        }
        if (cause instanceof StackOverflowError) {
            return "it nests too deeply for this thread's stack (and never more than " + ObjectCodec.MAX_DEPTH
                    + " levels).";
        }
        if (message.startsWith("Read depth exceed")) {
            return "it nests more than " + ObjectCodec.MAX_DEPTH + " levels deep.";
        }
        if (message.endsWith(DISALLOWED)) {
            return message.replace(DISALLOWED, " is a live resource, or otherwise unsafe to copy. ") + Storable.ADVICE;
        }
        return CodecException.quote(cause.toString());
    }
}
