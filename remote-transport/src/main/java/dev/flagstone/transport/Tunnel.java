package dev.flagstone.transport;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;

/**
 * TLS between a {@link Wire}'s buffers and its socket. It does no I/O. Each record is opened as soon as it is whole, so
 * nothing readable ever waits here while the caller waits for the socket.
 */
final class Tunnel {
    /** Records from the socket, and for it. */
    final Buffer in = new Buffer(2 * Wire.TRANSFER);

    final Buffer out = new Buffer(Wire.TRANSFER);

    private static final int ALERT_RECORD = 21;
    private static final int HANDSHAKE_RECORD = 22;

    private final SSLEngine engine;
    private final ByteBuffer nothing = ByteBuffer.allocate(0);
    private int recordSize;
    private boolean continues;
    private boolean heard;
    private boolean greeted;
    private boolean showedCertificate;
    private boolean ended;

    Tunnel(SSLEngine engine) throws SSLException {
        this.engine = engine;
        this.recordSize = engine.getSession().getPacketBufferSize();
        engine.beginHandshake();
        proceed(engine.getHandshakeStatus());
    }

    boolean isHandshaking() {
        return engine.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING;
    }

    /** Whether the server has said that nothing more will come. */
    boolean hasEnded() {
        return ended;
    }

    /**
     * Turns plain bytes into as many records as go to the socket at once.
     *
     * <p>memcached may take only a part of a record that continues an earlier one, and then wait for the socket while
     * the rest lies in its TLS library. So such bytes end with a record of one byte, which wakes it and has no parts.
     */
    void seal(Buffer plain) throws IOException {
        while (!plain.isEmpty() && out.size() + recordSize <= Wire.TRANSFER) {
            int count = continues && plain.size() > 1 ? plain.size() - 1 : plain.size();
            SSLEngineResult result = wrap(ByteBuffer.wrap(plain.array, plain.start, count));
            if (result.getStatus() == Status.CLOSED) {
                throw new EOFException("It closed the connection");
            }
            if (result.getStatus() == Status.OK && result.bytesProduced() == 0) {
                throw new SSLException("It began a second TLS handshake");
            }
            plain.skip(result.bytesConsumed());
            continues = !plain.isEmpty();
            proceed(result.getHandshakeStatus());
        }
    }

    /** Adds what the whole records hold to the plain bytes. */
    void open(Buffer plain) throws IOException {
        if (!heard && in.array[in.start] != HANDSHAKE_RECORD && in.array[in.start] != ALERT_RECORD) {
            throw Refusals.plainText(in.text(in.start, in.end));
        }
        heard = true;
        while (!in.isEmpty() && !ended) {
            plain.reserve(recordSize);
            SSLEngineResult result = engine.unwrap(ByteBuffer.wrap(in.array, in.start, in.size()), roomIn(plain));
            in.skip(result.bytesConsumed());
            plain.end += result.bytesProduced();
            switch (result.getStatus()) {
                case BUFFER_UNDERFLOW -> {
                    return;
                }
                case BUFFER_OVERFLOW -> recordSize = engine.getSession().getPacketBufferSize();
                case CLOSED -> ended = true;
                case OK -> proceed(result.getHandshakeStatus());
            }
        }
    }

    /** Does the handshake's own work, until that needs more from the server. */
    private void proceed(HandshakeStatus from) throws SSLException {
        HandshakeStatus status = from;
        while (status == HandshakeStatus.NEED_TASK || status == HandshakeStatus.NEED_WRAP) {
            if (status == HandshakeStatus.NEED_TASK) {
                engine.getDelegatedTask().run();
            } else if (wrap(nothing).getStatus() == Status.CLOSED) {
                return;
            }
            noteProgress();
            status = engine.getHandshakeStatus();
        }
    }

    /** The engine forgets this when it fails, which is when it is needed. */
    private void noteProgress() {
        var session = engine.getHandshakeSession() != null ? engine.getHandshakeSession() : engine.getSession();
        greeted |= !session.getCipherSuite().equals("SSL_NULL_WITH_NULL_NULL");
        showedCertificate |= session.getLocalCertificates() != null;
    }

    private SSLEngineResult wrap(ByteBuffer plain) throws SSLException {
        out.reserve(recordSize);
        SSLEngineResult result = engine.wrap(plain, roomIn(out));
        out.end += result.bytesProduced();
        if (result.getStatus() == Status.BUFFER_OVERFLOW) {
            recordSize = engine.getSession().getPacketBufferSize();
        }
        return result;
    }

    private static ByteBuffer roomIn(Buffer buffer) {
        return ByteBuffer.wrap(buffer.array, buffer.end, buffer.array.length - buffer.end);
    }

    /** Queues the alert that tells the server why the handshake has failed. */
    void giveUp() throws SSLException {
        engine.closeOutbound();
        proceed(engine.getHandshakeStatus());
    }

    IOException explain(IOException failure) {
        return Refusals.inTls(failure, greeted, showedCertificate);
    }
}
