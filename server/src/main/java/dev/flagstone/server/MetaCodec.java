package dev.flagstone.server;

import dev.flagstone.engine.Item;
import dev.flagstone.server.Codec.Step;
import org.jspecify.annotations.Nullable;

/** The meta commands, whose lines the {@link TextCodec} has split. */
final class MetaCodec {
    private static final byte[] VA = Ascii.bytes("VA ");
    private static final byte[] HD = Ascii.bytes("HD");
    private static final byte[] EN = Ascii.bytes("EN");
    private static final byte[] NF = Ascii.bytes("NF");
    private static final byte[] NS = Ascii.bytes("NS");
    private static final byte[] EX = Ascii.bytes("EX");
    private static final byte[] MN = Replies.line("MN");
    private static final byte[] LONG_OPAQUE = Replies.line("CLIENT_ERROR opaque token too long");
    private static final byte[] BAD_STORE_MODE = Replies.line("CLIENT_ERROR invalid mode for ms M token");
    private static final byte[] BAD_COUNT_MODE = Replies.line("CLIENT_ERROR invalid mode for ma M token");
    private static final byte[] BAD_COUNT_FLAG = Replies.line("CLIENT_ERROR invalid or duplicate flag");

    private final Worker worker;
    private final Output out;
    private final Line line;
    private final Request request;
    private final MetaFlags flags;

    MetaCodec(Worker worker) {
        this.worker = worker;
        this.out = worker.out;
        this.line = worker.line;
        this.request = worker.request;
        this.flags = new MetaFlags(line, request, worker.clock, worker.gate);
    }

    /** Serves a command that has no data block. */
    void serve(Verb verb) {
        if (verb == Verb.MN) {
            out.put(MN);
        } else {
            serveKey(verb);
        }
        worker.tally.count(Counter.CMD_META);
    }

    private void serveKey(Verb verb) {
        byte[] error = flags.read(2);
        if (error != null) {
            out.put(verb == Verb.MA && line.count > 1 ? BAD_COUNT_FLAG : error);
        } else if (flags.opaqueTooLong) {
            out.put(LONG_OPAQUE);
        } else if (verb == Verb.MG) {
            get();
        } else if (verb == Verb.MD) {
            delete();
        } else if (verb == Verb.MA) {
            count();
        } else {
            describe();
        }
    }

    private void get() {
        Reads reads = worker.reads;
        long before = flags.has('a') ? worker.node.cache.millis() : 0;
        if (!worker.gate.fetch(reads)) {
            if (!flags.has('q')) {
                out.put(EN);
                echoAll(2);
            }
            return;
        }
        Entry entry = reads.found;
        Item item = entry.item;
        boolean withValue = flags.has('v') && !request.matches(entry);
        begin(withValue, item.length());
        long ttl = reads.ttl;
        for (int word = 2; word < line.count; word++) {
            char flag = line.charAt(word, 0);
            ttl = ttlAfter(flag, ttl, reads.created);
            switch (flag) {
                case 'a' -> flag(flag).signed(ttl == Item.FOREVER ? -1 : before + ttl);
                case 'c' -> flag(flag).decimal(entry.cas);
                case 'd' -> flag(flag).signed(Millis.left(ttl));
                case 'f' -> flag(flag).decimal(Integer.toUnsignedLong(item.flags()));
                case 'h' -> flag(flag).decimal(reads.wasRead ? 1 : 0);
                case 'l' -> flag(flag).decimal(reads.age);
                case 's' -> flag(flag).decimal(item.length());
                case 't' -> flag(flag).signed(Clock.seconds(ttl));
                default -> echo(flag, word);
            }
        }
        flagIf(reads.claimed, 'Z');
        flagIf(entry.is(Entry.STALE), 'X');
        flagIf(reads.won, 'W');
        flagIf(request.held, 'H');
        flagIf(flags.has('S') && worker.node.watch.audience.hasMarker(request.key), 'S');
        out.endLine();
        if (withValue) {
            out.put(item).endLine();
        }
    }

    /** {@code ms key bytes flags...} */
    Step store(Input in) {
        long length = line.blockLength(2);
        if (length == Line.INVALID) {
            in.skip(line.size);
            out.put(Replies.BAD_FORMAT);
            return Step.SERVED;
        }
        byte[] error = flags.read(3);
        Storage storage = storage();
        if (error != null) {
            out.put(error);
        } else if (storage == null) {
            out.put(BAD_STORE_MODE);
        } else if (!worker.writes.fits(request.key, length)) {
            status(worker.writes.refuse(request.key, true));
        } else if (flags.opaqueTooLong) {
            out.put(LONG_OPAQUE);
        } else if (!line.blockArrived(in, length)) {
            return Step.STARVED;
        } else if (!line.blockEndsWell(in, length)) {
            out.put(Replies.BAD_CHUNK);
        } else {
            stored(write(storage, in, (int) length));
        }
        worker.tally.count(Counter.CMD_META);
        line.skipWithBlock(in, length);
        return Step.SERVED;
    }

    private Status write(Storage storage, Input in, int length) {
        if (!flags.has('A')) {
            return worker.writes.store(storage, request, in.array, in.position + line.size, length);
        }
        Cache cache = worker.node.cache;
        long now = cache.millis();
        request.ttl = Math.max(0, flags.deadline - now);
        Status status = worker.writes.store(storage, request, in.array, in.position + line.size, length);
        if (status == Status.OK && storage != Storage.APPEND && storage != Storage.PREPEND) {
            cache.meet(flags.deadline, now, request.key, request.value.item.version());
        }
        return status;
    }

    private @Nullable Storage storage() {
        return switch (flags.mode) {
            case 0, 'S' -> request.compares ? Storage.CAS : Storage.SET;
            case 'R' -> request.compares ? Storage.CAS : Storage.REPLACE;
            case 'E' -> Storage.ADD;
            case 'A' -> Storage.APPEND;
            case 'P' -> Storage.PREPEND;
            default -> null;
        };
    }

    private void stored(Status status) {
        if (!status(status)) {
            return;
        }
        for (int word = 3; word < line.count; word++) {
            char flag = line.charAt(word, 0);
            switch (flag) {
                case 'c' -> flag(flag).decimal(status == Status.OK ? request.value.cas : Request.NO_CAS);
                case 's' -> flag(flag).decimal(request.value.item.length());
                default -> echo(flag, word);
            }
        }
        endLine();
    }

    private void delete() {
        if (status(worker.writes.delete(request))) {
            echoAll(2);
        }
    }

    private void addInPlace() {
        Arithmetic arithmetic = worker.arithmetic;
        Status status = arithmetic.addInPlace(request);
        if (status == Status.NOT_FOUND) {
            out.put(EN);
            echoAll(2);
            return;
        }
        if (status != Status.OK) {
            if (status(status)) {
                echoAll(2);
            }
            return;
        }
        Item item = arithmetic.result.item;
        begin(flags.has('v'), item.length());
        for (int word = 2; word < line.count; word++) {
            char flag = line.charAt(word, 0);
            switch (flag) {
                case 'c' -> flag(flag).decimal(arithmetic.result.cas);
                case 'd' -> flag(flag).signed(Millis.left(arithmetic.ttl));
                case 'f' -> flag(flag).decimal(Integer.toUnsignedLong(item.flags()));
                default -> echo(flag, word);
            }
        }
        endLine();
        if (flags.has('v')) {
            out.put(item).endLine();
        }
    }

    private void count() {
        if (flags.mode == 'B') {
            addInPlace();
            return;
        }
        boolean up = flags.mode == 0 || flags.mode == 'I' || flags.mode == '+';
        if (!up && flags.mode != 'D' && flags.mode != '-') {
            out.put(BAD_COUNT_MODE);
            return;
        }
        Arithmetic result = worker.arithmetic;
        Status status = result.count(request, up);
        if (status != Status.OK || flags.has('q')) {
            if (status(status)) {
                echoAll(2);
            }
            return;
        }
        begin(flags.has('v'), Ascii.digits(result.number));
        long ttl = result.ttl;
        for (int word = 2; word < line.count; word++) {
            char flag = line.charAt(word, 0);
            ttl = ttlAfter(flag, ttl, result.created);
            switch (flag) {
                case 'c' -> flag(flag).decimal(request.value.cas);
                case 't' -> flag(flag).signed(Clock.seconds(ttl));
                default -> echo(flag, word);
            }
        }
        endLine();
        if (flags.has('v')) {
            out.decimal(result.number).endLine();
        }
    }

    private void describe() {
        if (!worker.reads.inspect(request.key)) {
            out.put(EN).endLine();
            return;
        }
        Cache cache = worker.node.cache;
        Entry entry = worker.reads.found;
        out.text("ME ").put(line.array, line.start(1), line.length(1));
        out.text(" exp=").signed(Clock.seconds(entry.item.ttl()));
        out.text(" la=").decimal(cache.age(entry.item));
        Dump.describe(cache, request.key, entry, out);
        out.endLine();
    }

    private void begin(boolean withValue, int length) {
        if (withValue) {
            out.put(VA).decimal(length);
        } else {
            out.put(HD);
        }
    }

    /** Writes a status code and returns true, so that flags may follow; or writes an error, or nothing if quiet. */
    private boolean status(Status status) {
        switch (status) {
            case OK -> {
                if (flags.has('q')) {
                    return false;
                }
                out.put(HD);
            }
            case NOT_FOUND -> out.put(NF);
            case NOT_STORED -> out.put(NS);
            case EXISTS -> out.put(EX);
            default -> {
                out.put(Replies.of(status, HD));
                return false;
            }
        }
        return true;
    }

    /** Returns the time to live as a {@code t} after this flag reports it. */
    private long ttlAfter(char flag, long ttl, boolean created) {
        if (flag == 'T' || flag == 'U') {
            return request.ttl;
        }
        return flag == 'N' && created ? flags.ttlOfN : ttl;
    }

    private void echoAll(int first) {
        for (int word = first; word < line.count; word++) {
            echo(line.charAt(word, 0), word);
        }
        endLine();
    }

    private void endLine() {
        flagIf(request.awaited, 'Y');
        out.endLine();
    }

    private void echo(char flag, int word) {
        if (flag == 'O') {
            out.put(' ').put(line.array, line.start(word), line.length(word));
        } else if (flag == 'k') {
            flag(flag).put(line.array, line.start(1), line.length(1));
            flagIf(flags.has('b'), 'b');
        }
    }

    private Output flag(char flag) {
        return out.put(' ').put(flag);
    }

    private void flagIf(boolean condition, char flag) {
        if (condition) {
            flag(flag);
        }
    }
}
