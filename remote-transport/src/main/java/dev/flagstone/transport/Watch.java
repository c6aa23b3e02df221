package dev.flagstone.transport;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A fleet's sessions, and the near caches and feeds that they serve. It costs nothing until one of those is opened. */
final class Watch {
    static final CompletableFuture<Boolean> DONE = CompletableFuture.completedFuture(true);

    final List<Node> nodes;

    /** When the lease from each server ends. The array is replaced whole, so that one read of it is a snapshot. */
    volatile long[] leases;

    private final List<Copies> nearCaches = new CopyOnWriteArrayList<>();
    private final Map<Long, Feed> feeds = new ConcurrentHashMap<>();
    private volatile List<Watcher> watchers = List.of();
    private long lastFeed;
    private boolean closed;

    Watch(List<Node> nodes) {
        this.nodes = nodes;
        long[] ended = new long[nodes.size()];
        Arrays.fill(ended, System.nanoTime());
        this.leases = ended;
    }

    private synchronized List<Watcher> start() {
        if (watchers.isEmpty() && !closed) {
            watchers = IntStream.range(0, nodes.size())
                    .mapToObj(server -> new Watcher(this, server))
                    .toList();
            watchers.forEach(Watcher::start);
        }
        return watchers;
    }

    /** Waits, for one timeout at most, until each server that can be had has taken in all that it was sent. */
    void catchUp() {
        CompletableFuture<?>[] all = start().stream()
                .map(watcher -> watcher.tried.thenCompose(tried -> catchUp(watcher.session())))
                .toArray(CompletableFuture<?>[]::new);
        // Not by the future's own timeout, whose thread would keep the caller's class loader.
        Rounds caughtUp = new Rounds();
        var unused = CompletableFuture.allOf(all).thenRun(caughtUp::advance);
        caughtUp.awaitMoreThan(0, System.nanoTime() + nodes.get(0).timing.timeout());
    }

    static CompletableFuture<Boolean> catchUp(@Nullable Session session) {
        return session == null ? DONE : session.catchUp();
    }

    /** Returns what completes when the synchronous listeners of other JVMs have heard of a write to this name. */
    CompletableFuture<?> heard(Node node, byte[] name) {
        List<Watcher> started = start();
        if (started.isEmpty()) {
            return DONE;
        }
        Watcher watcher = started.get(nodes.indexOf(node));
        return watcher.tried.thenCompose(tried -> {
            Session session = watcher.session();
            return session == null ? DONE : session.heard(name);
        });
    }

    @Nullable
    Session session(int server) {
        List<Watcher> started = watchers;
        return started.isEmpty() ? null : started.get(server).session();
    }

    /** Returns the id of the server's latest session, open or not, or 0. */
    long latestSession(int server) {
        List<Watcher> started = watchers;
        Session latest = started.isEmpty() ? null : started.get(server).session;
        return latest == null ? 0 : latest.id;
    }

    synchronized void leased(int server, long until) {
        long[] next = leases.clone();
        next[server] = until;
        leases = next;
    }

    void add(Copies copies) {
        catchUp();
        synchronized (this) {
            if (closed) {
                throw new IllegalStateException("The store is closed");
            }
            nearCaches.add(copies);
        }
    }

    void remove(Copies copies) {
        nearCaches.remove(copies);
    }

    boolean hasNearCaches() {
        return !nearCaches.isEmpty();
    }

    void drop(int server, byte[] name) {
        for (Copies copies : nearCaches) {
            copies.drop(server, name);
        }
    }

    void dropAll(int server) {
        nearCaches.forEach(copies -> copies.dropAll(server));
    }

    synchronized long nextFeed() {
        return ++lastFeed;
    }

    @Nullable
    Feed feed(long id) {
        return feeds.get(id);
    }

    /** Subscribes the feed, or states its mode anew, in each session. Later ones follow. */
    synchronized void subscribe(Feed feed) {
        feeds.put(feed.id, feed);
        tellAll(feed.request());
    }

    synchronized void unsubscribe(Feed feed) {
        feeds.remove(feed.id);
        tellAll("unlisten " + feed.id);
    }

    private void tellAll(String line) {
        for (Watcher watcher : watchers) {
            Session session = watcher.session();
            if (session != null) {
                session.send(line);
            }
        }
    }

    /** Publishes a new session, with the subscriptions ahead of whatever else it is asked. */
    synchronized void subscribeAll(int server, Session session, @Nullable String gap, Consumer<Session> publish) {
        List<Feed> all = List.copyOf(feeds.values());
        all.forEach(feed -> session.send(feed.request()));
        if (gap != null) {
            String reason = "There was no session with server " + nodes.get(server).server + ". " + gap;
            var unused = session.catchUp().thenRun(() -> all.forEach(feed -> feed.missed(reason)));
        }
        publish.accept(session);
    }

    void close() {
        synchronized (this) {
            closed = true;
        }
        watchers.forEach(Watcher::close);
        nearCaches.forEach(Copies::close);
    }

    void awaitClosed(long deadline) {
        watchers.forEach(watcher -> watcher.awaitClosed(deadline));
    }
}
