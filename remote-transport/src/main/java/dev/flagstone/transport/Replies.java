package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.flagstone.engine.Bytes;
import dev.flagstone.engine.Item;
import dev.flagstone.transport.Call.Status;
import dev.flagstone.transport.Call.Write;
import java.net.ProtocolException;
import java.util.Arrays;

/**
 * Reads the replies to calls, in the order in which {@link Requests} wrote them. Anything that is not a possible reply
 * to the command in turn, down to its opaque token, is a {@link ProtocolException}: nothing after it can be believed.
 */
final class Replies {
    private static final int VA = 'V' << 8 | 'A';
    private static final int HD = 'H' << 8 | 'D';
    private static final int EN = 'E' << 8 | 'N';
    private static final int NF = 'N' << 8 | 'F';
    private static final int NS = 'N' << 8 | 'S';
    private static final int EX = 'E' << 8 | 'X';
    private static final int SERVER_ERROR = 'S' << 8 | 'E';
    private static final byte[] VALUE = "VALUE ".getBytes(US_ASCII);
    private static final long ABSENT = Long.MIN_VALUE;

    private enum Step {
        MARKER,
        CLOCK,
        READ,
        WRITE
    }

    private final Wire wire;
    private final Buffer in;
    private final Dialect dialect;
    private Step step = Step.MARKER;

    /** Stock memcached's Unix time just before the read in turn, or 0 if it has no room for the item that tells. */
    private long serverSecond;

    // The line at the head of the input.
    private int lineEnd;
    private int at;
    private int code;
    private long size;
    private long cas;
    private long flags;
    private long ttl;
    private boolean isInvalidated;
    private boolean isHeld;
    private long expiry;

    Replies(Wire wire, Dialect dialect) {
        this.wire = wire;
        this.in = wire.in;
        this.dialect = dialect;
    }

    /** Takes what has arrived for the call, and returns whether that was the last of it. */
    boolean read(Call call) throws ProtocolException {
        if (step == Step.MARKER) {
            if (call.marker != null && !readMarker(call)) {
                return false;
            }
            step = Step.CLOCK;
        }
        if (step == Step.CLOCK) {
            if (call.wantsExpiry && !dialect.millis() && !readClock(call)) {
                return false;
            }
            step = Step.READ;
        }
        if (step == Step.READ) {
            if (call.reads && !(call.listed ? readListed(call) : readItem(call))) {
                return false;
            }
            step = Step.WRITE;
        }
        if (call.write != null && !(call.write == Write.HELLO ? readWelcome(call) : readStatus(call))) {
            return false;
        }
        if (call.endsList && !readEndOfList()) {
            return false;
        }
        step = Step.MARKER;
        return true;
    }

    private boolean readMarker(Call call) throws ProtocolException {
        if (call.markerReader != null) {
            call.horizon = call.markerReader.horizon;
            call.markerHeld = call.markerReader.markerHeld;
            return true;
        }
        if (!parseLine(call)) {
            return false;
        }
        expect((code == HD && cas > 0) || code == EN || code == SERVER_ERROR);
        call.horizon = code == HD ? cas : Connection.NO_MARKER;
        call.markerHeld = code == HD && isHeld;
        return skipLine();
    }

    private boolean readClock(Call call) throws ProtocolException {
        if (!parseLine(call)) {
            return false;
        }
        expect(code == HD || code == EN || code == SERVER_ERROR);
        serverSecond = code == HD && ttl > 0 ? Requests.CLOCK_EXPIRY - ttl : 0;
        return skipLine();
    }

    private boolean readItem(Call call) throws ProtocolException {
        if (!parseLine(call)) {
            return false;
        }
        if (code == SERVER_ERROR) {
            call.refusal = line();
        }
        if (code == EN || code == SERVER_ERROR) {
            return skipLine();
        }
        expect(code == (call.into != null ? VA : HD) && cas > 0 && flags >>> Integer.SIZE == 0 && ttl >= -1);
        call.cas = cas;
        call.flags = (int) flags;
        call.isInvalidated = isInvalidated;
        call.itemHeld = isHeld;
        call.ttl = ttlMillis();
        if (call.wantsExpiry && ttl >= 0) {
            call.expiry = dialect.millis() ? Math.max(0, expiry) : serverSecond > 0 ? serverSecond + ttl : 0;
        }
        return call.into == null ? skipLine() : readValue(call.into);
    }

    private long ttlMillis() {
        return ttl == -1 ? Item.FOREVER : Math.min(ttl, Entry.MAX_TTL / dialect.tick()) * dialect.tick();
    }

    /** {@code VALUE key flags size cas}. If the line is that of a later key, or the end, this one has missed. */
    private boolean readListed(Call call) throws ProtocolException {
        if (!findLine()) {
            return false;
        }
        int key = in.start + VALUE.length;
        expect((key < lineEnd && standsAt(in.start, VALUE)) || line().equals("END"));
        at = key + call.key.length;
        if (at >= lineEnd || in.array[at] != ' ' || !standsAt(key, call.key)) {
            return true;
        }
        flags = nextNumber();
        size = nextNumber();
        call.cas = nextNumber();
        expect(call.cas > 0 && flags >>> Integer.SIZE == 0 && at == lineEnd);
        call.flags = (int) flags;
        call.ttl = Item.FOREVER;
        return readValue(requireNonNull(call.into));
    }

    private boolean readEndOfList() throws ProtocolException {
        if (!findLine()) {
            return false;
        }
        expect(line().equals("END"));
        return skipLine();
    }

    private boolean standsAt(int position, byte[] bytes) {
        return Arrays.equals(in.array, position, position + bytes.length, bytes, 0, bytes.length);
    }

    private boolean readValue(Bytes into) throws ProtocolException {
        expect(size >= 0 && size <= dialect.maxItemSize());
        int value = lineEnd + 2;
        int length = (int) size;
        if (in.end - value < length + 2) {
            return false;
        }
        expect(in.array[value + length] == '\r' && in.array[value + length + 1] == '\n');
        into.set(in.array, value, length);
        in.skip(value + length + 2 - in.start);
        return true;
    }

    private boolean readStatus(Call call) throws ProtocolException {
        if (!parseLine(call)) {
            return false;
        }
        if (code == HD) {
            expect(cas > 0 || call.write == Write.DELETE || call.write == Write.INVALIDATE);
            call.answer = cas;
            if (call.write == Write.TOUCH) {
                expect(ttl >= -1);
                call.ttl = ttlMillis();
            }
        } else if (code != SERVER_ERROR) {
            boolean conditional = call.write != Write.SET || call.expectedCas != 0;
            expect(call.write == Write.TOUCH ? code == EN : conditional && (code == NF || code == NS || code == EX));
            call.status = Status.CONFLICT;
        } else if (line().contains("too large")) {
            call.status = Status.TOO_LARGE;
        } else if (line().contains("out of memory storing")) {
            call.status = Status.FULL;
        } else {
            call.refusal = line();
        }
        return skipLine();
    }

    private boolean readWelcome(Call call) throws ProtocolException {
        if (!findLine()) {
            return false;
        }
        expect(line().startsWith(Dialect.WELCOME));
        at = in.start + Dialect.WELCOME.length();
        call.answer = number();
        return skipLine();
    }

    private boolean findLine() throws ProtocolException {
        int feed = wire.lineFeed();
        if (feed < 0) {
            return false;
        }
        lineEnd = Math.max(in.start, feed - 1);
        expect(lineEnd - in.start >= 2 && in.array[lineEnd] == '\r');
        return true;
    }

    private boolean parseLine(Call call) throws ProtocolException {
        if (!findLine()) {
            return false;
        }
        byte[] array = in.array;
        code = array[in.start] << 8 | array[in.start + 1];
        if (code == SERVER_ERROR) {
            expect(line().startsWith("SERVER_ERROR"));
            return true;
        }
        at = in.start + 2;
        if (code == VA) {
            size = nextNumber();
        }
        cas = ABSENT;
        flags = ABSENT;
        ttl = ABSENT;
        isInvalidated = false;
        isHeld = false;
        expiry = ABSENT;
        long opaque = ABSENT;
        while (at < lineEnd) {
            expect(array[at++] == ' ');
            switch (at < lineEnd ? array[at++] : ' ') {
                case 'a' -> expiry = number();
                case 'c' -> cas = number();
                case 'f' -> flags = number();
                case 't', 'd' -> ttl = number();
                case 'O' -> opaque = number();
                case 'H' -> isHeld = true;
                case 'S' -> call.subscribed = true;
                case 'Y' -> call.awaited = true;
                case 'X' -> isInvalidated = true;
                case 'W', 'Z', ' ' -> {}
                default -> expect(false);
            }
        }
        // memcached 1.6.18 does not echo the token on a miss.
        expect(opaque == call.opaque || (opaque == ABSENT && code == EN));
        return true;
    }

    private long nextNumber() throws ProtocolException {
        expect(in.array[at++] == ' ');
        return number();
    }

    private long number() throws ProtocolException {
        boolean negative = in.array[at] == '-';
        int first = negative ? ++at : at;
        long number = 0;
        for (; at < lineEnd && in.array[at] != ' '; at++) {
            int digit = in.array[at] - '0';
            expect(digit >= 0 && digit <= 9 && number < Long.MAX_VALUE / 10);
            number = 10 * number + digit;
        }
        expect(at > first);
        return negative ? -number : number;
    }

    private boolean skipLine() {
        in.skip(lineEnd + 2 - in.start);
        return true;
    }

    private String line() {
        return in.text(in.start, lineEnd);
    }

    private void expect(boolean condition) throws ProtocolException {
        if (!condition) {
            throw Wire.unexpected(line());
        }
    }
}
