package dev.flagstone.transport;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.flagstone.engine.Item;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The second connection to a server, on which it recalls copies, grants leases and sends events: see
 * docs/watch-protocol.md. Any thread may send. The {@link Watcher}'s thread does the I/O, and takes each message in
 * before the next, so a lease never overtakes a recall. That thread runs no user code and waits for nothing else.
 */
final class Session {
    private static final long RENEWAL_INTERVAL = MILLISECONDS.toNanos(250);
    private static final long MIN_RENEWAL_INTERVAL = MILLISECONDS.toNanos(5);
    private static final long MAX_LEASE_MILLIS = 1000;
    private static final long NO_DEADLINE = Long.MAX_VALUE / 4;

    /** A session that ends loses events, so a short timeout does not end it. */
    private static final long MIN_PATIENCE = MILLISECONDS.toNanos(2000);

    final long id;

    private final Watch watch;
    private final Node node;
    private final int server;
    private final Wire wire;
    private final long patience;
    private final Queue<String> unsent = new ConcurrentLinkedQueue<>();
    private final Map<Long, CompletableFuture<Boolean>> awaited = new ConcurrentHashMap<>();
    private final AtomicLong tokens = new AtomicLong();
    private volatile boolean open = true;
    private volatile boolean leaving;

    // The watcher's.
    private long obeyed;
    private long acknowledged;
    private boolean renewing;
    private long askedAt;
    private long nextRenewal = System.nanoTime();

    /** Opens a session on a wire that is connected. */
    Session(Watch watch, int server, Wire wire, long deadline) throws IOException {
        this.watch = watch;
        this.node = watch.nodes.get(server);
        this.server = server;
        this.wire = wire;
        this.patience = Math.max(node.timing.timeout(), MIN_PATIENCE);
        wire.out.put("flagstone session\r\n");
        String welcome = wire.readLine(deadline);
        if (!welcome.matches("SESSION [1-9][0-9]{0,17}")) {
            throw Wire.unexpected(welcome);
        }
        this.id = Long.parseLong(welcome.substring("SESSION ".length()));
    }

    boolean isOpen() {
        return open;
    }

    /** Sends a line that has a byte in each character. */
    void send(String line) {
        if (open) {
            unsent.add(line);
            wire.wakeUp();
        }
    }

    /** Returns what completes when all that the server has sent so far is taken in, or with false at the end. */
    CompletableFuture<Boolean> catchUp() {
        return await("");
    }

    /** Like {@link #catchUp}, and the name's synchronous listeners in other JVMs have finished too. */
    CompletableFuture<Boolean> heard(byte[] name) {
        return await(" =" + new String(name, StandardCharsets.ISO_8859_1));
    }

    private CompletableFuture<Boolean> await(String argument) {
        long token = tokens.incrementAndGet();
        CompletableFuture<Boolean> heard = new CompletableFuture<>();
        awaited.put(token, heard);
        send("await " + token + argument);
        if (!open) {
            heard.complete(false);
        }
        return heard;
    }

    /** Makes {@link #run} give the lease up and return. */
    void leave() {
        leaving = true;
        wire.wakeUp();
    }

    /** Serves the session until it is left or fails. */
    void run() throws IOException {
        try {
            long lastHeard = System.nanoTime();
            while (!leaving) {
                boolean asked = write();
                long now = System.nanoTime();
                lastHeard = asked ? now : lastHeard;
                long wakeAt = renewing ? lastHeard + patience : nextRenewal;
                wire.await(now + NO_DEADLINE, wakeAt);
                // Read before the socket is: what came while this JVM stood still is there by then.
                now = System.nanoTime();
                if (wire.receive()) {
                    lastHeard = now;
                    read();
                } else if (renewing && now - lastHeard >= patience) {
                    throw new SocketTimeoutException("It did not answer in time");
                }
            }
        } finally {
            end();
        }
        quit();
    }

    /** From here on nothing is taken in, and no copy from this session is served. */
    void end() {
        open = false;
        watch.leased(server, System.nanoTime());
        awaited.values().forEach(heard -> heard.complete(false));
    }

    /** Returns whether it has asked for a lease. */
    private boolean write() throws IOException {
        if (acknowledged != obeyed) {
            acknowledged = obeyed;
            wire.out.put("ack ").decimal(obeyed).put("\r\n");
        }
        long now = System.nanoTime();
        boolean asks = !renewing && now - nextRenewal >= 0;
        if (asks) {
            renewing = true;
            askedAt = now;
            wire.out.put("renew\r\n");
        }
        for (String line; (line = unsent.poll()) != null; ) {
            wire.out.put(line).put("\r\n");
        }
        wire.send();
        return asks;
    }

    /** Waits for the server to hang up, since a reset could overtake the last line. */
    private void quit() throws IOException {
        wire.out.put("quit\r\n");
        long deadline = System.nanoTime() + MILLISECONDS.toNanos(MAX_LEASE_MILLIS);
        while (true) {
            wire.send();
            wire.await(deadline, deadline);
            wire.receive();
            wire.in.skip(wire.in.size());
        }
    }

    private void read() throws IOException {
        Buffer in = wire.in;
        for (int feed; (feed = wire.lineFeed()) >= 0; ) {
            String line = in.text(in.start, Math.max(in.start, feed - 1));
            int end = takeIn(line, feed + 1);
            if (end < 0) {
                return;
            }
            in.skip(end - in.start);
        }
        in.shrink();
    }

    /** Returns where the message ends in the input, or -1 if its data has yet to arrive. */
    private int takeIn(String line, int next) throws IOException {
        String[] words = line.split(" ", -1);
        try {
            switch (words[0]) {
                case "DROP" -> {
                    watch.drop(server, words[1].getBytes(StandardCharsets.ISO_8859_1));
                    obeyed++;
                }
                case "DROPALL" -> {
                    watch.dropAll(server);
                    obeyed++;
                }
                case "LEASE" -> leased(Long.parseLong(words[1]), line);
                case "HEARD" -> {
                    CompletableFuture<Boolean> heard = awaited.remove(Long.valueOf(words[1]));
                    if (heard != null) {
                        heard.complete(true);
                    }
                }
                case "EVENT" -> {
                    return event(words, next);
                }
                case "CUT" -> throw new IOException("It has cut this JVM off, because " + line.substring(4));
                default -> throw Wire.unexpected(line);
            }
        } catch (NumberFormatException | IndexOutOfBoundsException malformed) {
            throw Wire.unexpected(line);
        }
        return next;
    }

    private void leased(long millis, String line) throws ProtocolException {
        if (!renewing || millis < 0 || millis > MAX_LEASE_MILLIS) {
            throw Wire.unexpected(line);
        }
        long lease = MILLISECONDS.toNanos(millis);
        renewing = false;
        nextRenewal = askedAt + Math.max(MIN_RENEWAL_INTERVAL, Math.min(RENEWAL_INTERVAL, lease / 4));
        // The two clocks may run at different speeds.
        watch.leased(server, askedAt + lease - lease / 16);
    }

    /** {@code EVENT id number kind name horizon}, and the CAS, flags and size of the old item and of the new. */
    private int event(String[] words, int data) throws ProtocolException {
        int oldSize = Integer.parseInt(words[8]);
        int newSize = Integer.parseInt(words[11]);
        if (Math.min(oldSize, newSize) < 0
                || Math.max(oldSize, newSize) > node.dialect().maxItemSize()) {
            throw Wire.unexpected(String.join(" ", words));
        }
        if (wire.in.end - data < 2L + oldSize + newSize) {
            return -1;
        }
        Feed feed = watch.feed(Long.parseLong(words[1]));
        if (feed != null) {
            Notice notice = new Notice(
                    words[3].charAt(0),
                    words[4].getBytes(StandardCharsets.ISO_8859_1),
                    Long.parseUnsignedLong(words[5]),
                    item(words[6], words[7], data, oldSize),
                    item(words[9], words[10], data + oldSize, newSize));
            feed.takeIn(this, server, Long.parseLong(words[2]), notice);
        }
        return data + oldSize + newSize + 2;
    }

    private Item item(String cas, String flags, int from, int size) {
        Item item = new Item();
        item.set(wire.in.array, from, size);
        item.flags(Integer.parseUnsignedInt(flags));
        item.version(Long.parseUnsignedLong(cas));
        return item;
    }
}
