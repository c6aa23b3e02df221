package dev.flagstone.server;

/** The fixed lines of the text and meta protocols, in memcached's words, since clients compare them. */
final class Replies {
    static final byte[] OK = line("OK");
    static final byte[] END = line("END");
    static final byte[] ERROR = line("ERROR");
    static final byte[] STORED = line("STORED");
    static final byte[] DELETED = line("DELETED");
    static final byte[] TOUCHED = line("TOUCHED");
    static final byte[] NOT_FOUND = line("NOT_FOUND");
    static final byte[] BAD_FORMAT = line("CLIENT_ERROR bad command line format");
    static final byte[] BAD_CHUNK = line("CLIENT_ERROR bad data chunk");
    static final byte[] BAD_EXPTIME = line("CLIENT_ERROR invalid exptime argument");
    static final byte[] BAD_DELTA = line("CLIENT_ERROR invalid numeric delta argument");
    static final byte[] BAD_DELETE = line("CLIENT_ERROR bad command line format.  Usage: delete <key> [noreply]");

    private static final byte[] EXISTS = line("EXISTS");
    private static final byte[] NOT_STORED = line("NOT_STORED");
    private static final byte[] NOT_A_NUMBER = line("CLIENT_ERROR cannot increment or decrement non-numeric value");
    private static final byte[] TOO_LARGE = line("SERVER_ERROR object too large for cache");
    private static final byte[] NO_MEMORY = line("SERVER_ERROR out of memory storing object");

    private Replies() {}

    static byte[] line(String text) {
        return Ascii.bytes(text + "\r\n");
    }

    /** Returns the line for a status. Each command has its own word for success. */
    static byte[] of(Status status, byte[] success) {
        return switch (status) {
            case OK -> success;
            case NOT_FOUND -> NOT_FOUND;
            case EXISTS -> EXISTS;
            case NOT_STORED -> NOT_STORED;
            case NOT_A_NUMBER -> NOT_A_NUMBER;
            case TOO_LARGE -> TOO_LARGE;
            case NO_MEMORY -> NO_MEMORY;
        };
    }
}
