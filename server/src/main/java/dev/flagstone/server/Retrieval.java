package dev.flagstone.server;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;

/**
 * One connection's {@code get}, {@code gets}, {@code gat} or {@code gats}. A line may ask for gigabytes, so it is
 * consumed key by key, and can stop between any two.
 */
final class Retrieval {
    private static final int KEYS_PER_STEP = 16;
    private static final byte[] VALUE = Ascii.bytes("VALUE ");

    private final Worker worker;
    private final Output out;
    private boolean withCas;
    private long ttl;

    /** The bytes of the line that are left, and how many of them are its end. */
    private int left;

    private int endSize;

    Retrieval(Worker worker) {
        this.worker = worker;
        this.out = worker.out;
    }

    boolean active() {
        return left > 0;
    }

    /** Begins on a line whose arguments lie in this range, and which ends before {@code next}. */
    void begin(Verb verb, Input in, int from, int to, int next) {
        withCas = verb == Verb.GETS || verb == Verb.GATS;
        ttl = Request.UNSET;
        int keys = Ascii.skipSpaces(in.array, from, to);
        long exptime = 0;
        if (verb == Verb.GAT || verb == Verb.GATS) {
            Line line = worker.line;
            line.split(in, to, next - in.position);
            keys = line.count > 2 ? line.start(2) : to;
            exptime = line.exptime(1, 0);
            ttl = worker.clock.ttl(exptime);
        }
        if (keys < to && exptime == Line.INVALID) {
            out.put(Replies.BAD_EXPTIME);
            in.position = next;
        } else if (keys == to || hasLongKey(in.array, keys, to)) {
            out.put(Replies.BAD_FORMAT);
            in.position = next;
        } else {
            in.position = keys;
            left = next - keys;
            endSize = next - to;
            proceed(in);
        }
    }

    /** Looks only at the few bytes before each place where a key would have become too long. */
    private static boolean hasLongKey(byte[] array, int from, int to) {
        int start = from;
        while (to - start > Request.MAX_KEY_LENGTH) {
            int space = start + Request.MAX_KEY_LENGTH;
            while (array[space] != ' ') {
                if (--space < start) {
                    return true;
                }
            }
            start = space + 1;
        }
        return false;
    }

    /** Answers the next few keys. Returns false if the input does not show the next one whole. */
    boolean proceed(Input in) {
        Key key = worker.request.key;
        Reads reads = worker.reads;
        for (int keys = 0; keys < KEYS_PER_STEP && left > endSize && !out.congested(); keys++) {
            int reach = Math.min(left - endSize, Request.MAX_KEY_LENGTH + 1);
            if (!in.has(reach)) {
                return false;
            }
            int length = Ascii.find(in.array, in.position, in.position + reach, ' ') - in.position;
            key.set(in.array, in.position, length);
            if (length > 0 && (ttl == Request.UNSET ? reads.get(key) : reads.getAndTouch(key, ttl))) {
                write(key, reads.found);
            }
            int withSpace = Math.min(length + 1, reach);
            in.position += withSpace;
            left -= withSpace;
        }
        if (left == endSize) {
            out.put(Replies.END);
            in.skip(endSize);
            left = 0;
        }
        return true;
    }

    private void write(Key key, Entry entry) {
        Item item = entry.item;
        out.put(VALUE).put(key).put(' ').decimal(Integer.toUnsignedLong(item.flags()));
        out.put(' ').decimal(item.length());
        if (withCas) {
            out.put(' ').decimal(entry.cas);
        }
        out.endLine().put(item).endLine();
    }
}
