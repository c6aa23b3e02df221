package dev.flagstone.server;

import dev.flagstone.server.Codec.Step;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One client. It serves requests in batches, each with one flush, until it is out of input, its turn is over, or the
 * client has too much left to read. In the last two cases the input waits, and soon so does the socket. So it does
 * while a command is {@link Postponed}, and while replies are withheld for synchronous listeners.
 */
final class Connection extends ChannelInboundHandlerAdapter {
    /** How much input may wait to be served before the socket is no longer read. */
    private static final int MAX_WAITING_INPUT = 64 << 10;

    private static final int LAST_LINE_SECONDS = 60;

    private static final byte[] TOO_MANY = Ascii.bytes("ERROR Too many open connections\r\n");

    final long id;
    final Channel channel;

    /** The second of the server's life in which this client was last served. */
    volatile long lastServed;

    /** Set once the client has made this connection a session's. */
    @Nullable
    SessionCodec session;

    private final Worker worker;
    private final Node node;
    private final Backlog backlog;
    private final Runnable nextTurn = this::takeTurn;
    private @Nullable Codec codec;
    private boolean turnQueued;
    private boolean reading = true;
    private boolean inputEnded;
    private boolean closing;
    private boolean greeted;
    private boolean postponed;
    private boolean withheld;

    Connection(Worker worker, Channel channel) {
        this.worker = worker;
        this.node = worker.node;
        this.channel = channel;
        this.id = node.nextId();
        this.backlog = new Backlog(node.bufferBudget);
        this.lastServed = node.cache.uptimeSeconds();
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        if (node.admit(this)) {
            worker.tally.count(Counter.TOTAL_CONNECTIONS);
            log(2, "connected");
        } else {
            worker.tally.count(Counter.REJECTED_CONNECTIONS);
            log(1, "refused: too many connections");
            var unused = channel.write(Unpooled.wrappedBuffer(TOO_MANY));
            closeAfterReplies();
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf data = (ByteBuf) message;
        worker.tally.add(Counter.BYTES_READ, data.readableBytes());
        if (closing || !data.isReadable()) {
            data.release();
            return;
        }
        if (codec == null) {
            codec = node.options.protocol.codec(data.getByte(data.readerIndex()), worker, this);
            Users users = node.options.security.users;
            if (users != null) {
                codec = new Login(users, worker, this, codec);
            }
        }
        backlog.append(data);
        if (turnQueued || postponed || withheld) {
            throttle(false);
        } else {
            serve();
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        flush();
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (channel.isWritable()) {
            if (session != null) {
                Watch.later(session.session::drain, channel.eventLoop());
            }
            queueTurn();
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof ChannelInputShutdownEvent) {
            inputEnded = true;
            queueTurn();
        }
    }

    /** Returns memcached's name for what the connection is doing. Any thread may call it. */
    String state() {
        if (!channel.isWritable()) {
            return "conn_mwrite";
        }
        return channel.eventLoop().inEventLoop() && worker.out.isFor(channel) ? "conn_parse_cmd" : "conn_waiting";
    }

    boolean owesLogin() {
        return node.options.security.users != null && !(codec instanceof Login login && login.succeeded());
    }

    /** Lets the client use the extension of the {@link Watch}, from its next command on. */
    void greet() {
        greeted = true;
        worker.gate.greeted = true;
    }

    void beginSession() {
        session = new SessionCodec(worker, node.watch.open(this));
    }

    /** Closes a session that is cut off. A client that does not read gets some time to find its last line. */
    void endSession(byte[] lastLine) {
        closeSession();
        var unused = channel.write(Unpooled.wrappedBuffer(lastLine));
        closeAfterReplies();
        var timer = channel.eventLoop().schedule(this::close, LAST_LINE_SECONDS, TimeUnit.SECONDS);
        channel.closeFuture().addListener(closed -> timer.cancel(false));
    }

    private void closeSession() {
        if (session != null) {
            session.close();
        }
    }

    /** Closes the connection for being idle. Any thread may call it. */
    void kick() {
        channel.eventLoop().execute(() -> {
            if (channel.isOpen()) {
                worker.tally.count(Counter.IDLE_KICKS);
                log(1, "closed: idle");
                close();
            }
        });
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        closing = true;
        backlog.clear();
        closeSession();
        node.dismiss(this);
        log(2, "disconnected");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof IOException) {
            log(1, "closed: " + cause);
        } else {
            Node.logger().log(Level.ERROR, "Closing the connection from " + channel.remoteAddress(), cause);
        }
        close();
    }

    private void queueTurn() {
        if (!turnQueued && !closing) {
            turnQueued = true;
            channel.eventLoop().execute(nextTurn);
        }
    }

    private void takeTurn() {
        turnQueued = false;
        try {
            serve();
            flush();
        } catch (RuntimeException | OutOfMemoryError e) {
            channel.pipeline().fireExceptionCaught(e);
        }
    }

    private void flush() {
        if (!withheld) {
            channel.flush();
        }
    }

    private void serve() {
        if (closing || postponed || withheld) {
            return;
        }
        long second = node.cache.catchUp();
        if (lastServed != second) {
            lastServed = second;
        }
        Step step = codec == null ? Step.STARVED : serveBatch(codec);
        CompletableFuture<?> listeners = worker.gate.takeListeners();
        if (listeners == null) {
            conclude(step);
            return;
        }
        withheld = true;
        when(listeners, () -> {
            withheld = false;
            if (!closing) {
                // More may have arrived meanwhile.
                conclude(step == Step.STARVED ? Step.SERVED : step);
                flush();
                queueTurn();
            }
        });
    }

    private void conclude(Step step) {
        if (step == Step.BROKEN) {
            log(1, "closed: not a request in the memcached protocol, or a line that is too long");
        }
        long unreadReplies = channel.bytesBeforeWritable();
        if (unreadReplies == Long.MAX_VALUE) {
            // Netty's way of saying that nothing can be written any more.
            close();
            return;
        }
        if (!backlog.settle(unreadReplies) && codec != null) {
            drop(codec);
            return;
        }
        if (step == Step.QUIT || step == Step.BROKEN || (step == Step.STARVED && inputEnded)) {
            closeAfterReplies();
            return;
        }
        if (step == Step.SERVED && channel.isWritable()) {
            worker.tally.count(Counter.CONN_YIELDS);
            queueTurn();
        }
        throttle(step == Step.STARVED);
    }

    private Step serveBatch(Codec protocol) {
        worker.beginBatch(backlog, channel);
        worker.gate.greeted = greeted;
        try {
            return serveRequests(protocol);
        } catch (Postponed wait) {
            if (greeted) {
                Foresight.recallAhead(worker);
            }
            postponed = true;
            when(wait.ready, () -> resume(wait));
            return Step.POSTPONED;
        } finally {
            worker.endBatch();
        }
    }

    /** The turn ends whether or not the command could be served, so a client that does not read holds up no other. */
    private void resume(Postponed wait) {
        postponed = false;
        worker.gate.turn = wait.obstacle;
        try {
            serve();
        } catch (RuntimeException | OutOfMemoryError e) {
            channel.pipeline().fireExceptionCaught(e);
        } finally {
            worker.gate.turn = null;
            wait.giveWay.run();
        }
        flush();
    }

    private void when(CompletableFuture<?> future, Runnable action) {
        var unused = future.thenRun(() -> Watch.later(action, channel.eventLoop()));
    }

    private Step serveRequests(Codec protocol) {
        Step step = Step.SERVED;
        for (int left = node.options.requestsPerTurn; left > 0 && step == Step.SERVED && !worker.out.congested(); ) {
            step = protocol.serve(worker.in);
            if (step != Step.STARVED) {
                left--;
            } else if (worker.in.refill()) {
                step = Step.SERVED;
            }
        }
        return step;
    }

    /** Gives up the client that would take the last of the memory, so that the others are served on. */
    private void drop(Codec protocol) {
        Node.logger().log(Level.WARNING, "No buffer memory is left for {0}: raise -Xmx", channel.remoteAddress());
        if (channel.isWritable()) {
            worker.out.begin(channel);
            protocol.outOfMemory();
            worker.out.end();
            closeAfterReplies();
        } else {
            close();
        }
    }

    private void throttle(boolean starved) {
        boolean wanted = starved || backlog.size() < MAX_WAITING_INPUT;
        if (wanted != reading) {
            reading = wanted;
            channel.config().setAutoRead(wanted);
        }
    }

    private void closeAfterReplies() {
        closing = true;
        backlog.clear();
        channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
    }

    private void close() {
        closing = true;
        var unused = channel.close();
    }

    void log(int verbosity, String event) {
        if (node.verbosity >= verbosity) {
            Node.logger().log(Level.INFO, "Connection " + id + " from " + channel.remoteAddress() + " " + event);
        }
    }
}
