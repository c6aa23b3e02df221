package dev.flagstone.server;

import dev.flagstone.server.Image.Unusable;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.BiConsumer;

/** Carries the cache from a clean stop to the next start, and says how that went. */
final class WarmRestart {
    private final RestartFile file;
    private final Node node;
    private final BiConsumer<Level, String> report;

    /** Keeps every other server from the file until {@link #close}. */
    WarmRestart(Path path, Node node, BiConsumer<Level, String> report) throws IOException {
        try {
            this.file = RestartFile.lock(path);
        } catch (IOException e) {
            throw cannotUse(path, e);
        }
        this.node = node;
        this.report = report;
    }

    /** Loads the file, if there is one that is sound. Throws only if it might be loaded again later. */
    void load() throws IOException {
        long began = System.nanoTime();
        try (FileChannel channel = file.take()) {
            if (channel != null) {
                load(channel, began);
            } else {
                report.accept(Level.INFO, "Starting empty, since there is no restart file at " + file.path);
            }
        } catch (Unusable e) {
            report.accept(Level.WARNING, "Starting empty, since " + file.path + " " + e.getMessage());
        } catch (IOException e) {
            throw cannotUse(file.path, e);
        }
    }

    private void load(FileChannel channel, long began) throws Unusable {
        ImageReader reader = new ImageReader(channel, node.cache, node.options);
        try {
            reader.read();
        } catch (IOException e) {
            throw e instanceof Unusable unusable ? unusable : new Unusable("cannot be read: " + reason(e));
        }
        String why = reader.lostTime() ? "had a deadline, and the clock has gone back since the stop" : "had expired";
        report.accept(
                Level.INFO,
                "Restored " + items(reader.restored.sum()) + " from " + file.path + since(began)
                        + remark(reader.expired.sum(), why)
                        + remark(reader.withoutRoom.sum(), "did not fit -m or -I"));
    }

    /** Saves the cache, which no event loop may touch any more. Returns whether that succeeded. */
    boolean save() {
        long began = System.nanoTime();
        try {
            ImageWriter writer;
            try (FileChannel channel = file.create()) {
                writer = new ImageWriter(channel, node.cache, node.bypassed);
                writer.write();
            }
            report.accept(
                    Level.INFO,
                    "Saved " + items(writer.saved()) + " to " + file.path + since(began)
                            + remark(writer.leftOut(), "left out for clients with on-outage = bypass"));
            return true;
        } catch (IOException e) {
            report.accept(Level.WARNING, "Cannot save to " + file.path + ", so the next start is empty: " + reason(e));
            discard();
            return false;
        }
    }

    /** Gives a full disk its room back. */
    private void discard() {
        try {
            Files.deleteIfExists(file.path);
        } catch (IOException e) {
            report.accept(Level.WARNING, "Cannot remove " + file.path + ": " + reason(e));
        }
    }

    void close() {
        try {
            file.close();
        } catch (IOException e) {
            report.accept(Level.WARNING, "Cannot unlock " + file.path + ": " + reason(e));
        }
    }

    private static IOException cannotUse(Path path, IOException cause) {
        return new IOException("Cannot use the restart file " + path + ": " + reason(cause), cause);
    }

    /** The message of such an exception may be no more than a path. */
    private static String reason(IOException e) {
        return e instanceof FileSystemException || e.getMessage() == null ? e.toString() : e.getMessage();
    }

    private static String items(long count) {
        return count + (count == 1 ? " item" : " items");
    }

    private static String since(long began) {
        return String.format(Locale.ROOT, " in %.2f s", (System.nanoTime() - began) / 1e9);
    }

    private static String remark(long count, String what) {
        return count == 0 ? "" : "; " + count + " " + what;
    }
}
