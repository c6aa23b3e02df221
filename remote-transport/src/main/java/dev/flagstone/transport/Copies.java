package dev.flagstone.transport;

import dev.flagstone.engine.Eviction;
import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import dev.flagstone.engine.slab.SlabMemory;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A near cache: copies of items that their servers have promised to recall before they change. A copy is served while
 *
 * <ul>
 *   <li>the lease from its server is live. The lease is read before the copy, since a renewal vouches only for what is
 *       left once the recalls ahead of it are obeyed;
 *   <li>its <i>term</i> lasts. A term covers the copies from one server, and ends with the session, with a recall of the
 *       marker or of everything, and with a new floor. So all of them go at once, and eviction frees their memory;
 *   <li>the server is in use, as a call would find it;
 *   <li>it has not expired.
 * </ul>
 *
 * <p>The reply to a read and the recall of its key come on different connections, in either order. So a read takes a
 * {@link Ticket} first, and fills nothing if its stripe of the keys has seen a recall since.
 *
 * <pre>
 * | value | version (8) | term (8) | deadline (8) | margin (4) |
 * </pre>
 */
final class Copies implements AutoCloseable {
    private static final int VERSION = 0;
    private static final int TERM = 8;
    private static final int DEADLINE = 16;
    private static final int MARGIN = 24;
    private static final int TRAILER = 28;

    /** In place of a margin. */
    private static final int IMMORTAL = -1;

    /** A copy that lives longer counts as expired then, so that its deadline fits in nanoseconds. */
    private static final long MAX_TTL = TimeUnit.DAYS.toMillis(100 * 365);

    private static final int SERVER_BITS = 20;
    private static final int STRIPES = 256;
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

    /** Finds the key of the copy that a server would recall by this name. */
    interface Naming {
        /** Returns false if there can be none here. */
        boolean keyOf(int server, byte[] name, Key into);
    }

    /** The low bits of its id are the server's position. */
    private record Term(long id, Session session, Node node, long floor) {
        boolean lasts(long now) {
            return session.isOpen() && node.floorInUse(now) == floor;
        }
    }

    private static final class Stripe {
        long recalls;
    }

    private final Watch watch;
    private final byte @Nullable [] marker;
    private final Naming naming;
    private final LongUnaryOperator expiryTime;
    private final SlabMemory memory;
    private final Store store;
    private final AtomicReferenceArray<@Nullable Term> terms;
    private final AtomicLong termCount = new AtomicLong();
    private final Stripe[] stripes = Stream.generate(Stripe::new).limit(STRIPES).toArray(Stripe[]::new);

    /** @throws UnsupportedOperationException if a server is known to lack the extension */
    Copies(Fleet fleet, long bytes, byte @Nullable [] marker, Naming naming) {
        fleet.checkNearCaches();
        this.watch = fleet.watch;
        this.marker = marker;
        this.naming = naming;
        this.expiryTime = fleet.expiryTime;
        this.terms = new AtomicReferenceArray<>(watch.nodes.size());
        this.memory = SlabMemory.builder(bytes).build();
        this.store = memory.open(Eviction.ADAPTIVE, Long.MAX_VALUE, Integer.MAX_VALUE, SlabMemory.Bookkeeping.LEAN);
    }

    /** Begins to take recalls. Only then may it be used. */
    Copies start() {
        try {
            watch.add(this);
            return this;
        } catch (RuntimeException e) {
            memory.close();
            throw e;
        }
    }

    /** Reads the copy {@code into}, if there is one that may be served. */
    boolean get(Key key, Item into, boolean countsAsUse) {
        long[] leases = watch.leases;
        if (!(countsAsUse ? store.get(key, into) : store.peek(key, into))) {
            return false;
        }
        long now = System.nanoTime();
        byte[] array = into.array();
        int trailer = into.length() - TRAILER;
        long id = (long) LONG.get(array, trailer + TERM);
        int server = (int) id & ((1 << SERVER_BITS) - 1);
        Term term = terms.get(server);
        if (term == null || term.id != id || leases[server] - now <= 0 || !term.lasts(now)) {
            return false;
        }
        int margin = (int) INT.get(array, trailer + MARGIN);
        if (margin != IMMORTAL) {
            long left = ((long) LONG.get(array, trailer + DEADLINE) - expiryTime.applyAsLong(now)) / 1_000_000;
            if (left <= margin) {
                return false;
            }
            into.ttl(left);
        }
        into.version((long) LONG.get(array, trailer + VERSION));
        into.resize(trailer);
        return true;
    }

    /** Returns the right to keep what a read of the key finds, or null if the server cannot promise anything now. */
    @Nullable
    Ticket ticket(int server, Key key) {
        long now = System.nanoTime();
        Term term = terms.get(server);
        if (term == null || !term.lasts(now)) {
            Session session = watch.session(server);
            Node node = watch.nodes.get(server);
            long floor = node.floorInUse(now);
            Term next = session == null || floor < 0
                    ? null
                    : new Term(termCount.incrementAndGet() << SERVER_BITS | server, session, node, floor);
            if (next == null || !terms.compareAndSet(server, term, next)) {
                return null;
            }
            term = next;
        }
        return new Ticket(term, key, expiryTime.applyAsLong(now));
    }

    /** One read's way into the near cache. Its key must stay as it is. */
    final class Ticket {
        private final Term term;
        private final Key key;
        private final long askedAt;
        private final Stripe stripe;
        private final long recalls;

        private Ticket(Term term, Key key, long askedAt) {
            this.term = term;
            this.key = key;
            this.askedAt = askedAt;
            this.stripe = stripeOf(key);
            synchronized (stripe) {
                this.recalls = stripe.recalls;
            }
        }

        /** Returns what a call names as its {@link Call#holder}. */
        long holder() {
            return term.session.id;
        }

        /** Keeps an item that the server has granted a hold on, with the milliseconds that it told were left. */
        void fill(Item item, long ttl) {
            Item copy = new Item();
            int trailer = item.length();
            byte[] array = copy.resize(trailer + TRAILER);
            System.arraycopy(item.array(), 0, array, 0, trailer);
            copy.flags(item.flags());
            copy.annotated(item.annotated());
            LONG.set(array, trailer + VERSION, item.version());
            LONG.set(array, trailer + TERM, term.id);
            LONG.set(array, trailer + DEADLINE, askedAt + Math.min(ttl, MAX_TTL) * 1_000_000);
            // The server's clock may run faster, so the last thousandth is left to the server.
            INT.set(array, trailer + MARGIN, ttl == Item.FOREVER ? IMMORTAL : (int) Math.min(ttl >> 10, 1 << 30));
            synchronized (stripe) {
                if (stripe.recalls == recalls) {
                    store.put(key, copy);
                }
            }
        }
    }

    /** Obeys the recall of a name. */
    void drop(int server, byte[] name) {
        if (Arrays.equals(name, marker)) {
            dropAll(server);
            return;
        }
        Key key = new Key();
        if (naming.keyOf(server, name, key)) {
            Stripe stripe = stripeOf(key);
            synchronized (stripe) {
                stripe.recalls++;
                try {
                    store.delete(key);
                } catch (IllegalStateException closed) {
                    // It serves nothing any more.
                }
            }
        }
    }

    void dropAll(int server) {
        terms.set(server, null);
    }

    private Stripe stripeOf(Key key) {
        int hash = 0;
        for (int i = 0; i < key.length(); i++) {
            hash = 31 * hash + key.array()[i];
        }
        return stripes[(hash ^ hash >>> 8) & (STRIPES - 1)];
    }

    @Override
    public void close() {
        memory.close();
        watch.remove(this);
    }
}
