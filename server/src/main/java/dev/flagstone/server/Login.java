package dev.flagstone.server;

import dev.flagstone.engine.security.SecretFiles;
import java.util.Arrays;

/**
 * Stands in for a connection's codec until the client has logged in. It knows no command but the login, so no other can
 * be served by mistake. Nor does it wait for more than a few KiB, or answer more than a few times.
 */
final class Login implements Codec {
    /** A name, a password, and for SASL the name once more. */
    private static final int MAX_REQUEST = 4 * SecretFiles.MAX_CREDENTIAL;

    private static final int MAX_REFUSALS = 8;

    // Of the binary protocol.
    private static final int LIST_MECHANISMS = 0x20;
    private static final int AUTHENTICATE = 0x21;
    private static final int AUTH_ERROR = 0x20;
    private static final byte[] PLAIN = Ascii.bytes("PLAIN");

    private final Users users;
    private final Worker worker;
    private final Connection connection;
    private final Codec codec;
    private boolean succeeded;
    private int answers;

    Login(Users users, Worker worker, Connection connection, Codec codec) {
        this.users = users;
        this.worker = worker;
        this.connection = connection;
        this.codec = codec;
    }

    boolean succeeded() {
        return succeeded;
    }

    @Override
    public Step serve(Input in) {
        if (succeeded) {
            return codec.serve(in);
        }
        Step step = codec instanceof BinaryCodec binary ? serveBinary(binary, in) : serveText(in);
        return step == Step.SERVED && !succeeded && ++answers == MAX_REFUSALS ? Step.QUIT : step;
    }

    /** {@code set key flags exptime bytes}, with the data {@code user password}. The answers are memcached's. */
    private Step serveText(Input in) {
        int newline = Ascii.find(in.array, in.position, in.limit, '\n');
        if (newline - in.position >= TextCodec.MAX_LINE) {
            return Step.BROKEN;
        }
        if (newline == in.limit) {
            in.awaitLineEnd(TextCodec.MAX_LINE);
            return Step.STARVED;
        }
        Line line = worker.line;
        boolean crlf = newline > in.position && in.array[newline - 1] == '\r';
        line.split(in, crlf ? newline - 1 : newline, newline + 1 - in.position);
        long length = line.blockLength(4);
        if (!line.string(0).equals("set") || length == Line.INVALID) {
            connection.log(1, "refused: it has not logged in");
            worker.out.text("CLIENT_ERROR unauthenticated").endLine();
            in.skip(line.size);
            return Step.SERVED;
        }
        if (length > MAX_REQUEST) {
            connection.log(1, "closed: it has not logged in");
            worker.out.text("CLIENT_ERROR auth token too long").endLine();
            return Step.QUIT;
        }
        if (!line.blockArrived(in, length)) {
            return Step.STARVED;
        }
        int from = in.position + line.size;
        int to = from + (int) length;
        int space = Ascii.find(in.array, from, to, ' ');
        if (!line.blockEndsWell(in, length)) {
            worker.out.text("CLIENT_ERROR bad command line termination");
        } else if (space == to) {
            connection.log(1, "refused: it has not logged in");
            worker.out.text("CLIENT_ERROR bad authentication token format");
        } else {
            worker.out.text(logIn(in.array, from, space, to) ? "STORED" : "CLIENT_ERROR authentication failure");
        }
        worker.out.endLine();
        line.skipWithBlock(in, length);
        return Step.SERVED;
    }

    private Step serveBinary(BinaryCodec binary, Input in) {
        if (!in.has(BinaryCodec.HEADER)) {
            return Step.STARVED;
        }
        if (in.array[in.position] != BinaryCodec.REQUEST_MAGIC) {
            return Step.BROKEN;
        }
        long code = BinaryCodec.number(in, 1, 1);
        long keyLength = BinaryCodec.number(in, 2, 2);
        long body = BinaryCodec.number(in, 8, 4);
        boolean wellFormed = body <= MAX_REQUEST && keyLength <= body && BinaryCodec.number(in, 4, 1) == 0;
        if (!wellFormed || (code != LIST_MECHANISMS && code != AUTHENTICATE)) {
            connection.log(1, "closed: it has not logged in");
            binary.answer(in, AUTH_ERROR, "Auth failure: log in first, with SASL PLAIN");
            return Step.QUIT;
        }
        if (!in.has(BinaryCodec.HEADER + body)) {
            return Step.STARVED;
        }
        int key = in.position + BinaryCodec.HEADER;
        int value = key + (int) keyLength;
        if (code == LIST_MECHANISMS) {
            binary.answer(in, 0, "PLAIN");
        } else if (!Arrays.equals(in.array, key, value, PLAIN, 0, PLAIN.length)) {
            binary.answer(in, AUTH_ERROR, "Auth failure: the only mechanism is PLAIN");
        } else if (logInPlain(in.array, value, key + (int) body)) {
            binary.answer(in, 0, "Authenticated");
        } else {
            binary.answer(in, AUTH_ERROR, "Auth failure: wrong user or password");
        }
        in.skip(BinaryCodec.HEADER + body);
        return Step.SERVED;
    }

    /** {@code role NUL user NUL password}. All users may do the same, so the role is passed over. */
    private boolean logInPlain(byte[] array, int from, int to) {
        int user = Math.min(Ascii.find(array, from, to, '\0') + 1, to);
        return logIn(array, user, Ascii.find(array, user, to, '\0'), to);
    }

    private boolean logIn(byte[] array, int from, int separator, int to) {
        succeeded = users.accepts(
                Arrays.copyOfRange(array, from, separator), Arrays.copyOfRange(array, Math.min(separator + 1, to), to));
        worker.tally.count(Counter.AUTH_CMDS);
        if (!succeeded) {
            worker.tally.count(Counter.AUTH_ERRORS);
            // Not even the name, which may be a password in the wrong place.
            connection.log(1, "refused: wrong user or password");
        }
        return succeeded;
    }

    @Override
    public void outOfMemory() {
        codec.outOfMemory();
    }
}
