package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A bare connection to a server on loopback. Each char of its strings is one byte. */
final class Client implements AutoCloseable {
    final Socket socket;
    private final DataInputStream in;

    Client(int port) throws IOException {
        this(new Socket(InetAddress.getLoopbackAddress(), port));
    }

    Client(Socket socket) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(30_000);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    void send(String text) throws IOException {
        send(text.getBytes(ISO_8859_1));
    }

    void send(byte[] bytes) throws IOException {
        socket.getOutputStream().write(bytes);
    }

    String read(int length) throws IOException {
        return new String(in.readNBytes(length), ISO_8859_1);
    }

    String readToEnd() throws IOException {
        return new String(in.readAllBytes(), ISO_8859_1);
    }

    void skipPast(String marker) throws IOException {
        for (int matched = 0; matched < marker.length(); ) {
            int c = in.readUnsignedByte();
            matched = c == marker.charAt(matched) ? matched + 1 : c == marker.charAt(0) ? 1 : 0;
        }
    }

    /** Returns the next line with its end. */
    String line() throws IOException {
        StringBuilder line = new StringBuilder();
        for (int c = 0; c != '\n'; line.append((char) c)) {
            c = in.read();
            if (c < 0) {
                throw new EOFException("Closed after '" + line + "'");
            }
        }
        return line.toString();
    }

    /** Sends the bytes, and returns all that the server has to say to them. */
    String exchange(String requests) throws IOException {
        send(requests + "mn\r\n");
        StringBuilder replies = new StringBuilder();
        for (String line = line(); !line.equals("MN\r\n"); line = line()) {
            replies.append(line);
        }
        return replies.toString();
    }

    /** Like {@link #exchange}, with a bar between lines in both directions. */
    String ask(String lines) throws IOException {
        String replies = exchange(lines.replace("|", "\r\n") + "\r\n");
        assertThat(replies.isEmpty() || replies.endsWith("\r\n")).as(replies).isTrue();
        return replies.replaceFirst("\r\n\\z", "").replace("\r\n", "|");
    }

    void expect(String lines, String replies) throws IOException {
        assertThat(ask(lines))
                .as(lines.length() > 200 ? "a long request" : lines)
                .isEqualTo(replies);
    }

    String cas(String key) throws IOException {
        String reply = ask("mg " + key + " c u");
        assertThat(reply).startsWith("HD c");
        return reply.split(" ", -1)[1].substring(1);
    }

    Map<String, String> stats(String group) throws IOException {
        Map<String, String> figures = new LinkedHashMap<>();
        for (String line : ask("stats " + group).split("\\|", -1)) {
            if (!line.equals("END")) {
                String[] words = line.split(" ", 3);
                assertThat(words[0]).isEqualTo("STAT");
                figures.put(words[1], words[2]);
            }
        }
        return figures;
    }

    long stat(String name) throws IOException {
        return Long.parseLong(stats("").get(name));
    }

    Packet receive() throws IOException {
        return Packet.read(in);
    }

    /** Sends a binary request, and returns all replies to it. */
    List<Packet> exchange(Packet request) throws IOException {
        return exchangeFrames(request.encode());
    }

    List<Packet> exchangeFrames(String requests) throws IOException {
        send(requests + Packet.of(Packet.NOOP, "").withOpaque(-1).encode());
        List<Packet> replies = new ArrayList<>();
        for (Packet reply = receive(); reply.opaque() != -1; reply = receive()) {
            replies.add(reply);
        }
        return replies;
    }

    Packet ask(Packet request) throws IOException {
        List<Packet> replies = exchange(request);
        assertThat(replies).hasSize(1);
        return replies.get(0);
    }

    /** Waits for the next byte, and returns whether the connection ended instead. */
    boolean isClosedByServer() throws IOException {
        try {
            return in.read() < 0;
        } catch (SocketException reset) {
            return true;
        }
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
