package dev.flagstone.server;

import org.jspecify.annotations.Nullable;

/** The text protocol: it cuts the input into lines, serves the classic commands, and passes on the others. */
final class TextCodec implements Codec {
    /** The longest line, with its end, but for a retrieval. */
    static final int MAX_LINE = 2048;

    static final int MAX_RETRIEVAL_LINE = 16 << 20;

    private final Worker worker;
    private final Connection connection;
    private final Output out;
    private final Line line;
    private final Request request;
    private final Retrieval retrieval;
    private @Nullable Dump dump;

    private boolean noreply;

    TextCodec(Worker worker, Connection connection) {
        this.connection = connection;
        this.worker = worker;
        this.out = worker.out;
        this.line = worker.line;
        this.request = worker.request;
        this.retrieval = new Retrieval(worker);
    }

    @Override
    public Step serve(Input in) {
        if (retrieval.active()) {
            return retrieval.proceed(in) ? Step.SERVED : Step.STARVED;
        }
        if (dump != null) {
            dump = dump.proceed() ? dump : null;
            return Step.SERVED;
        }
        byte[] array = in.array;
        int start = in.position;
        int newline = Ascii.find(array, start, in.limit, '\n');
        int length = newline - start;
        boolean whole = newline < in.limit;
        if (!whole && length < MAX_LINE) {
            in.awaitLineEnd(MAX_LINE);
            return Step.STARVED;
        }
        int end = whole && newline > start && array[newline - 1] == '\r' ? newline - 1 : newline;
        int head = Math.min(end, start + MAX_LINE - 1);
        int verbStart = Ascii.skipSpaces(array, start, head);
        int verbEnd = Ascii.find(array, verbStart, head, ' ');
        Verb verb = Verb.of(array, verbStart, verbEnd);
        if (length >= (verb.retrieves() && verbEnd < head ? MAX_RETRIEVAL_LINE : MAX_LINE)) {
            return Step.BROKEN;
        }
        if (!whole) {
            in.awaitLineEnd(MAX_RETRIEVAL_LINE);
            return Step.STARVED;
        }
        SessionCodec session = connection.session;
        if (session != null) {
            line.split(in, end, newline + 1 - start);
            in.skip(line.size);
            return session.serve();
        }
        if (verb.retrieves()) {
            retrieval.begin(verb, in, verbEnd, end, newline + 1);
            return Step.SERVED;
        }
        line.split(in, end, newline + 1 - start);
        return serve(verb, in);
    }

    private Step serve(Verb verb, Input in) {
        return switch (verb) {
            case SET -> store(Storage.SET, in);
            case ADD -> store(Storage.ADD, in);
            case REPLACE -> store(Storage.REPLACE, in);
            case CAS -> store(Storage.CAS, in);
            case APPEND -> store(Storage.APPEND, in);
            case PREPEND -> store(Storage.PREPEND, in);
            case MS -> worker.meta.store(in);
            default -> {
                Step step = serveLine(verb);
                in.skip(line.size);
                yield step;
            }
        };
    }

    private Step serveLine(Verb verb) {
        switch (verb) {
            case DELETE -> delete();
            case INCR -> count(true);
            case DECR -> count(false);
            case TOUCH -> touch();
            case MG, MD, MA, MN, ME -> worker.meta.serve(verb);
            default -> {
                Admin admin = new Admin(worker, connection);
                Step step = admin.serve();
                dump = admin.dump();
                return step;
            }
        }
        return Step.SERVED;
    }

    /** {@code set key flags exptime bytes [noreply]}, where {@code cas} has the CAS after the bytes. */
    private Step store(Storage storage, Input in) {
        long length = line.blockLength(4);
        if (length == Line.INVALID) {
            in.skip(line.size);
            out.put(Replies.BAD_FORMAT);
            return Step.SERVED;
        }
        if (begin(5) && readStorageArguments(storage)) {
            if (!worker.writes.fits(request.key, length)) {
                reply(Replies.of(worker.writes.refuse(request.key, storage == Storage.SET), Replies.STORED));
            } else if (!line.blockArrived(in, length)) {
                return Step.STARVED;
            } else if (!line.blockEndsWell(in, length)) {
                reply(Replies.BAD_CHUNK);
            } else {
                Status status = worker.writes.store(storage, request, in.array, in.position + line.size, (int) length);
                reply(Replies.of(status, Replies.STORED));
            }
        }
        line.skipWithBlock(in, length);
        return Step.SERVED;
    }

    private boolean readStorageArguments(Storage storage) {
        long flags = line.unsignedInt(2, 0);
        long exptime = line.exptime(3, 0);
        if (flags == Line.INVALID
                || exptime == Line.INVALID
                || (storage == Storage.CAS && !line.isUnsignedLong(5, 0))) {
            reply(Replies.BAD_FORMAT);
            return false;
        }
        request.flags = (int) flags;
        request.ttl = worker.clock.ttl(exptime);
        if (storage == Storage.CAS) {
            request.expect(line.unsignedLong(5, 0));
        }
        return true;
    }

    /** {@code delete key [exptime] [noreply]} */
    private void delete() {
        if (!begin(2)) {
            return;
        }
        int arguments = line.count - (noreply ? 2 : 1);
        long exptime = arguments == 2 ? line.exptime(2, 0) : 0;
        if (arguments > 2 || exptime == Line.INVALID) {
            reply(Replies.BAD_DELETE);
            return;
        }
        request.hold = exptime == 0 ? 0 : worker.clock.ttl(exptime);
        reply(Replies.of(worker.writes.delete(request), Replies.DELETED));
    }

    /** {@code incr key delta [noreply]} */
    private void count(boolean up) {
        if (!begin(3)) {
            return;
        }
        if (!line.isUnsignedLong(2, 0)) {
            reply(Replies.BAD_DELTA);
            return;
        }
        request.delta = line.unsignedLong(2, 0);
        Status status = worker.arithmetic.count(request, up);
        if (status != Status.OK) {
            reply(Replies.of(status, Replies.OK));
        } else if (!noreply) {
            out.decimal(worker.arithmetic.number).endLine();
        }
    }

    /** {@code touch key exptime [noreply]} */
    private void touch() {
        if (!begin(3)) {
            return;
        }
        long exptime = line.exptime(2, 0);
        if (exptime == Line.INVALID) {
            reply(Replies.BAD_EXPTIME);
        } else {
            boolean hit = worker.reads.getAndTouch(request.key, worker.clock.ttl(exptime));
            reply(hit ? Replies.TOUCHED : Replies.NOT_FOUND);
        }
    }

    /** Begins the request of a line that needs this many words, or answers what is wrong with it. */
    private boolean begin(int words) {
        // A lone `noreply` after `delete` is a key. Elsewhere it silences the complaint that it is not a number.
        noreply = line.count >= words && line.noreply(2);
        if (line.count < words || line.length(1) > Request.MAX_KEY_LENGTH) {
            reply(Replies.BAD_FORMAT);
            return false;
        }
        request.begin(line.array, line.start(1), line.end(1));
        return true;
    }

    private void reply(byte[] reply) {
        if (!noreply) {
            out.put(reply);
        }
    }

    @Override
    public void outOfMemory() {
        out.text("SERVER_ERROR out of memory reading request").endLine();
    }
}
