package dev.flagstone.server;

/** What the server lets its clients speak. The text protocol includes the meta commands. */
enum Protocol {
    AUTO("text, meta and binary protocols"),
    ASCII("text and meta protocols"),
    BINARY("binary protocol");

    final String description;

    Protocol(String description) {
        this.description = description;
    }

    /** Returns the codec for a connection whose first byte this is. */
    Codec codec(byte first, Worker worker, Connection connection) {
        boolean binary = this == BINARY || (this == AUTO && first == BinaryCodec.REQUEST_MAGIC);
        return binary ? new BinaryCodec(worker) : new TextCodec(worker, connection);
    }
}
