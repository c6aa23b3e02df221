package dev.flagstone.server;

import dev.flagstone.engine.Key;
import dev.flagstone.server.Codec.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** The commands of a connection that has become a {@link Session}. None of them waits, so acknowledgements never do. */
final class SessionCodec {
    private static final int MAX_SUBSCRIPTIONS = 16_384;
    private static final int MAX_WAITS = 1 << 16;

    final Session session;

    private final Watch watch;
    private final Line line;
    private final Map<Long, Subscription> subscriptions = new HashMap<>();

    /** What this client's awaits have left with the subscriptions of others. */
    private final AtomicInteger waits = new AtomicInteger();

    SessionCodec(Worker worker, Session session) {
        this.session = session;
        this.watch = worker.node.watch;
        this.line = worker.line;
    }

    /** Serves the line that has been split. */
    Step serve() {
        String command = line.string(0);
        long number = line.isUnsignedLong(1, 0) ? line.unsignedLong(1, 0) : -1;
        if (command.equals("quit")) {
            session.giveUp();
            return Step.QUIT;
        }
        boolean understood = command.equals("renew") ? renew() : number >= 0 && serve(command, number);
        return understood ? Step.SERVED : Step.BROKEN;
    }

    private boolean serve(String command, long number) {
        return switch (command) {
            case "ack" -> session.acknowledge(number);
            case "listen" -> listen(number);
            case "unlisten" -> unlisten(number);
            case "done" -> done(number);
            case "await" -> await(number);
            default -> false;
        };
    }

    private boolean renew() {
        session.renew();
        return true;
    }

    /** {@code listen id sync|async =prefix =marker} */
    private boolean listen(long id) {
        String mode = line.string(2);
        if (!(mode.equals("sync") || mode.equals("async")) || !isName(3) || !isName(4)) {
            return false;
        }
        Subscription subscription = subscriptions.get(id);
        if (subscription != null) {
            subscription.synchronous = mode.equals("sync");
        } else if (subscriptions.size() == MAX_SUBSCRIPTIONS) {
            session.cut("it has " + MAX_SUBSCRIPTIONS + " subscriptions already");
        } else {
            subscription = new Subscription(watch, session, id);
            subscription.synchronous = mode.equals("sync");
            subscriptions.put(id, subscription);
            watch.audience.add(subscription, name(3), name(4));
        }
        return true;
    }

    private boolean unlisten(long id) {
        Subscription subscription = subscriptions.remove(id);
        if (subscription != null) {
            watch.audience.remove(subscription);
        }
        return true;
    }

    /** {@code done id number} */
    private boolean done(long id) {
        Subscription subscription = subscriptions.get(id);
        return line.isUnsignedLong(2, 0) && (subscription == null || subscription.done(line.unsignedLong(2, 0)));
    }

    /** {@code await token [=key]} */
    private boolean await(long token) {
        if (line.count > 2 && !isName(2)) {
            return false;
        }
        if (waits.get() > MAX_WAITS) {
            session.cut("it waits for listeners " + MAX_WAITS + " times at once");
            return true;
        }
        List<CompletableFuture<?>> all =
                line.count > 2 ? watch.audience.heard(new Name().view(name(2)), session) : List.of();
        waits.addAndGet(all.size());
        var unused = Watch.allOf(all).thenRun(() -> {
            waits.addAndGet(-all.size());
            session.send("HEARD " + token);
        });
        return true;
    }

    /** A name follows an equals sign, so that it can be empty. */
    private boolean isName(int word) {
        return line.charAt(word, 0) == '=' && line.length(word) - 1 <= Request.MAX_KEY_LENGTH;
    }

    private Key name(int word) {
        Key key = new Key();
        key.set(line.array, line.start(word) + 1, line.length(word) - 1);
        return key;
    }

    /** The connection has closed. */
    void close() {
        session.close();
        subscriptions.values().forEach(watch.audience::remove);
        subscriptions.clear();
    }
}
