package dev.flagstone.server;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslCloseCompletionEvent;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Stands before a {@link Connection} where there is TLS or a {@link Login}, and gives the client a short time to get
 * through both. TLS begins with the client's first byte, so that one who speaks plain text can be told so in plain text.
 */
final class Entrance extends ChannelInboundHandlerAdapter {
    static final int PATIENCE_SECONDS = 10;

    private static final byte HANDSHAKE_RECORD = 0x16;
    private static final byte[] TLS_ONLY = Ascii.bytes("CLIENT_ERROR this port speaks only TLS\r\n");

    private enum Stage {
        SILENT,
        HANDSHAKE,
        THROUGH,
        REFUSED
    }

    private final Worker worker;
    private final Connection connection;
    private final @Nullable Tls tls;
    private Stage stage;

    private Entrance(Worker worker, Connection connection) {
        this.worker = worker;
        this.connection = connection;
        this.tls = worker.node.options.security.tls;
        this.stage = tls == null ? Stage.THROUGH : Stage.SILENT;
    }

    /** Gives a new channel its handlers. */
    static void furnish(Worker worker, Channel channel) {
        Connection connection = new Connection(worker, channel);
        SecurityOptions security = worker.node.options.security;
        if (security.tls != null || security.users != null) {
            channel.pipeline().addLast(new Entrance(worker, connection));
        }
        channel.pipeline().addLast(connection);
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        var timer = context.executor().schedule(() -> runOut(context), PATIENCE_SECONDS, TimeUnit.SECONDS);
        context.channel().closeFuture().addListener(closed -> timer.cancel(false));
        context.fireChannelActive();
    }

    private void runOut(ChannelHandlerContext context) {
        if (stage != Stage.THROUGH) {
            refuse("no TLS handshake within " + PATIENCE_SECONDS + " seconds");
        } else if (connection.owesLogin()) {
            connection.log(1, "closed: no login within " + PATIENCE_SECONDS + " seconds");
        } else {
            return;
        }
        var unused = context.close();
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf data = (ByteBuf) message;
        if (stage == Stage.REFUSED) {
            data.release();
        } else if (stage != Stage.SILENT || tls == null || !data.isReadable()) {
            context.fireChannelRead(data);
        } else if (data.getByte(data.readerIndex()) == HANDSHAKE_RECORD) {
            stage = Stage.HANDSHAKE;
            SslHandler handler = new SslHandler(tls.newEngine());
            handler.setHandshakeTimeoutMillis(0);
            context.pipeline().addFirst(handler).fireChannelRead(data);
        } else {
            data.release();
            refuse("plain text to a TLS port");
            context.writeAndFlush(Unpooled.wrappedBuffer(TLS_ONLY)).addListener(ChannelFutureListener.CLOSE);
        }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SslHandshakeCompletionEvent handshake) {
            if (handshake.isSuccess()) {
                stage = Stage.THROUGH;
            } else {
                refuse("the TLS handshake failed: " + reason(handshake.cause()));
            }
        } else if (event instanceof ChannelInputShutdownEvent && stage == Stage.HANDSHAKE) {
            var unused = context.close();
        } else if (event instanceof SslCloseCompletionEvent end && end.isSuccess()) {
            context.fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
        } else {
            context.fireUserEventTriggered(event);
        }
    }

    /** TLS answers some messages by itself, so even a stranger could pile up replies by not reading them. */
    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
        if (!context.channel().isWritable() && (stage != Stage.THROUGH || connection.owesLogin())) {
            connection.log(1, "closed: it leaves replies unread before it is let in");
            var unused = context.close();
        }
        context.fireChannelWritabilityChanged();
    }

    /** What TLS cannot decode is the client's fault, and so no error of the server. */
    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (stage == Stage.REFUSED) {
            var unused = context.close();
        } else {
            context.fireExceptionCaught(
                    failure instanceof DecoderException ? new IOException(reason(failure)) : failure);
        }
    }

    private void refuse(String why) {
        if (stage != Stage.REFUSED) {
            stage = Stage.REFUSED;
            worker.tally.count(Counter.SSL_HANDSHAKE_ERRORS);
            connection.log(1, "refused: " + why);
        }
    }

    private static String reason(Throwable failure) {
        if (failure instanceof NotSslRecordException) {
            // Netty's message may hold the bytes, and those a password.
            return "not a TLS record";
        }
        if (failure instanceof ClosedChannelException) {
            return "the client hung up";
        }
        return failure.getCause() != null ? reason(failure.getCause()) : String.valueOf(failure.getMessage());
    }
}
