package dev.flagstone.transport;

import static java.util.Objects.requireNonNull;

import dev.flagstone.engine.Bytes;
import dev.flagstone.engine.Item;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes calls as meta commands. Each command has exactly one reply, which {@link Replies} reads. */
final class Requests {
    /** The Unix time at which the item {@code ~~clock} expires. The time that it has left tells stock memcached's. */
    static final long CLOCK_EXPIRY = Integer.MAX_VALUE;

    /** memcached takes a longer time for a Unix time. */
    private static final long MAX_RELATIVE_SECONDS = 30 * 24 * 60 * 60;

    private static final int OPAQUES = 1000;

    private final Buffer out;
    private final boolean millis;
    private final boolean deadlines;
    private final boolean watch;
    private final InstantSource wallClock;
    private final List<Call> markerReaders = new ArrayList<>();
    private int opaque;
    private long batchBegan;
    private @Nullable Call lastListed;

    Requests(Buffer out, Dialect dialect, InstantSource wallClock) {
        this.out = out;
        this.wallClock = wallClock;
        this.millis = dialect.millis();
        this.deadlines = dialect.deadlines();
        this.watch = dialect.watch();
    }

    /**
     * Ends a batch, before any of it is sent. Its calls have all begun by now and none has ended, so one reading of a
     * marker serves them all.
     */
    void endBatch() {
        endList();
        markerReaders.clear();
        batchBegan = 0;
    }

    void add(Call call) {
        call.sent = true;
        opaque = (opaque + 1) % OPAQUES;
        call.opaque = opaque;
        if (call.marker != null) {
            readMarker(call, call.marker);
        }
        if (call.inBulk) {
            list(call);
            return;
        }
        endList();
        if (call.adds) {
            count(call);
        } else if (call.reads) {
            if (call.wantsExpiry && !millis) {
                out.put("mg ~~clock N").decimal(CLOCK_EXPIRY).put(" t");
                endLine();
            }
            noteTime(call);
            out.put("mg ").put(call.key);
            if (call.createFor >= 0) {
                out.put(" N").decimal(call.createFor);
            }
            if (call.prolongs) {
                out.put(" T").decimal(call.createFor);
            }
            out.put(millis ? " c f d" : " c f t");
            if (call.wantsExpiry && deadlines) {
                out.put(" a");
            }
            if (call.into != null) {
                out.put(" v");
            }
            if (!call.countsAsUse) {
                out.put(" u");
            }
            if (call.wantsAudience && watch) {
                out.put(" S");
            }
            hold(call);
            endLine();
        }
        if (call.write != null) {
            switch (call.write) {
                case SET, ADD, APPEND -> store(call, requireNonNull(call.value));
                case DELETE, INVALIDATE -> delete(call);
                case TOUCH -> touch(call);
                case HELLO -> out.put(call.key.length == 0 ? Dialect.HELLO : Disclosure.command(call.key));
            }
        }
    }

    /** Its reply is that of a read. */
    private void count(Call call) {
        noteTime(call);
        out.put("ma ").put(call.key).put(" MB F").decimal(Integer.toUnsignedLong(call.newFlags));
        out.put(" D").put(Long.toUnsignedString(call.delta)).put(" c f d v");
        endLine();
    }

    private void noteTime(Call call) {
        if (batchBegan == 0) {
            batchBegan = wallClock.millis();
        }
        call.askedAt = batchBegan;
    }

    /** A server serves the keys of one {@code gets} twice as fast as a meta command for each. */
    private void list(Call call) {
        out.put(lastListed == null ? "gets " : " ").put(call.key);
        call.listed = true;
        lastListed = call;
    }

    private void endList() {
        if (lastListed != null) {
            lastListed.endsList = true;
            lastListed = null;
            out.put("\r\n");
        }
    }

    private void readMarker(Call call, byte[] marker) {
        for (int i = markerReaders.size() - 1; i >= 0; i--) {
            if (markerReaders.get(i).marker == marker && markerReaders.get(i).holder == call.holder) {
                call.markerReader = markerReaders.get(i);
                return;
            }
        }
        markerReaders.add(call);
        endList();
        out.put("mg ").put(marker).put(" c N0");
        hold(call);
        endLine();
    }

    private void hold(Call call) {
        if (call.holder != 0 && watch) {
            out.put(" H").decimal(call.holder);
        }
    }

    private void store(Call call, Bytes value) {
        out.put("ms ").put(call.key).put(' ').decimal((long) value.length() + call.trailer.length);
        out.put(call.write == Call.Write.SET ? " c" : call.write == Call.Write.ADD ? " c ME" : " c MA");
        if (call.newFlags != 0) {
            out.put(" F").decimal(Integer.toUnsignedLong(call.newFlags));
        }
        if (call.newExpiry != 0) {
            out.put(millis ? " A" : " T").decimal(call.newExpiry);
        } else if (call.newTtl != Item.FOREVER) {
            ttl(call.newTtl);
        }
        conditions(call);
        endLine();
        out.reserve(value.length() + call.trailer.length + 2);
        out.put(value.array(), value.length()).put(call.trailer).put("\r\n");
    }

    private void delete(Call call) {
        out.put("md ").put(call.key);
        if (call.write == Call.Write.INVALIDATE) {
            out.put(" I");
        }
        conditions(call);
        endLine();
    }

    /** Flags act in their order, so the reply tells the time that the item had before. */
    private void touch(Call call) {
        noteTime(call);
        out.put("mg ").put(call.key).put(millis ? " c d" : " c t");
        ttl(call.newTtl);
        endLine();
    }

    private void conditions(Call call) {
        if (call.expectedCas != 0) {
            out.put(" C").decimal(call.expectedCas);
        }
        if (call.keepsValue && watch) {
            out.put(" Q");
        }
    }

    private void ttl(long ttl) {
        if (ttl == Item.FOREVER) {
            out.put(" T0");
        } else if (ttl <= 0) {
            out.put(" T-1");
        } else if (millis) {
            out.put(" U").decimal(ttl);
        } else {
            long seconds = (ttl - 1) / 1000 + 1;
            long origin = seconds > MAX_RELATIVE_SECONDS ? wallClock.millis() / 1000 : 0;
            out.put(" T").decimal(Math.min(origin + seconds, Integer.MAX_VALUE));
        }
    }

    private void endLine() {
        out.put(" O").decimal(opaque).put("\r\n");
    }
}
