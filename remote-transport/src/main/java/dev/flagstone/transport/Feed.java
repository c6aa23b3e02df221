package dev.flagstone.transport;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flagstone.engine.Item;
import dev.flagstone.engine.Key;
import dev.flagstone.engine.Store;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The changes of a store on a {@link Fleet}, whoever makes them: each once, and those of a key in order. Stock memcached
 * reports none. Nor are a clear and an eviction changes. Thread-safe.
 */
public final class Feed implements AutoCloseable {
    /**
     * What became of a key. The receiver owns the key and the items.
     *
     * @param before null if the key was absent
     * @param after null if it is now
     * @param expired whether it went by expiry
     */
    public record Change(
            Key key, @Nullable Item before, @Nullable Item after, boolean expired) {}

    /** It is called on the thread that also keeps the near caches' leases, so it may only queue. */
    public interface Listener {
        /** Returns what completes when the change has been dealt with. The writers of a synchronous feed wait for it. */
        CompletableFuture<?> changed(Change change);

        /** Changes may have been lost, and from now on arrive again. */
        void missed(String reason);
    }

    /** Knows whether the changes of a key are being reported. */
    public interface Witness {
        /**
         * Waits until the listener has been given each change of the key so far that it will ever be given. Returns
         * whether those are all since the witness was made.
         */
        boolean catchUp();
    }

    final long id;

    private final RemoteStore store;
    private final Watch watch;
    private final Listener listener;
    private volatile boolean synchronous;

    /** For each server, and its watcher's alone: what completes when all its numbered events are done. */
    private final CompletableFuture<?>[] done;

    private Feed(RemoteStore store, Listener listener) {
        this.store = store;
        this.watch = store.fleet.watch;
        this.listener = listener;
        this.id = watch.nextFeed();
        this.done = new CompletableFuture<?>[watch.nodes.size()];
    }

    /** Returns a feed of a store that a fleet has opened. It is silent until it is told to {@link #listen}. */
    public static Feed of(Store store, Listener listener) {
        return new Feed((RemoteStore) store, listener);
    }

    /**
     * Says how the writers of the store's fleet wait for synchronous feeds in other JVMs. A write does not wait by itself,
     * since its caller may hold what those need. The waiter is called within the write, and may start the wait.
     */
    public static void awaitOthers(Store store, Consumer<Supplier<CompletableFuture<?>>> waiter) {
        Fleet fleet = ((RemoteStore) store).fleet;
        fleet.nodes.forEach(node -> node.onAwaited = name -> waiter.accept(() -> fleet.watch.heard(node, name)));
    }

    /** Returns whether any JVM has a feed of the store. A server that fails has none: what follows will meet that. */
    public static boolean exists(Store store) {
        RemoteStore remote = (RemoteStore) store;
        byte[] marker = remote.layout.marker;
        if (marker == null) {
            return false;
        }
        List<Call> answers = new ArrayList<>();
        Bulk.run(
                remote.fleet.nodes.stream()
                        .filter(node -> node.dialect().watch())
                        .map(node -> new Slot(node, remote.layout, marker, null))
                        .toList(),
                (i, slot) -> {
                    Call call = new Call(marker, null).read(null, false);
                    call.wantsAudience = true;
                    return call;
                },
                (i, slot, call) -> answers.add(call),
                (slot, e) -> {});
        return answers.stream().anyMatch(call -> call.subscribed);
    }

    /** Returns false if a server is known to report no changes. */
    public boolean isComplete() {
        return watch.nodes.stream().noneMatch(Node::lacksWatch);
    }

    /** Subscribes, or changes the mode. Once this returns, the changes on each server that answers are heard. */
    public void listen(boolean synchronous) {
        this.synchronous = synchronous;
        watch.subscribe(this);
        watch.catchUp();
    }

    /** Begins to look out for the changes of a key. */
    public Witness witness(Key key) {
        int server = store.fleet.positionOf(store.layout.name(key));
        Session first = watch.session(server);
        return () -> {
            boolean unbroken = first != null && first.catchUp().join();
            if (!unbroken) {
                Watch.catchUp(watch.session(server)).join();
            }
            return unbroken;
        };
    }

    String request() {
        byte[] marker = store.layout.marker;
        return "listen " + id + (synchronous ? " sync =" : " async =") + store.layout.prefix() + " ="
                + (marker == null ? "" : new String(marker, ISO_8859_1));
    }

    void takeIn(Session session, int server, long number, Notice notice) {
        CompletableFuture<?> heard = number > 1 ? done[server] : Watch.DONE;
        for (Change change :
                notice.changes(store.layout, watch.nodes.get(server).floor())) {
            CompletableFuture<?> dealtWith = listener.changed(change);
            heard = number == 0 ? heard : CompletableFuture.allOf(heard, dealtWith);
        }
        if (number != 0) {
            done[server] = heard.thenRun(() -> session.send("done " + id + " " + number));
        }
    }

    void missed(String reason) {
        listener.missed(reason);
    }

    /** Ends the subscription for good. */
    @Override
    public void close() {
        watch.unsubscribe(this);
    }
}
