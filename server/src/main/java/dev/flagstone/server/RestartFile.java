package dev.flagstone.server;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.flagstone.server.Image.Unusable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The path that {@code -e} names, which one server has to itself for as long as it runs.
 *
 * <p>An image is true only until the server next takes a write. So the file is deleted, and that is forced to the disk,
 * before any of it is read. A save needs no such care: what a crash leaves of it fails its checksums.
 */
final class RestartFile implements AutoCloseable {
    /** The system's lock belongs to the process, and goes when any channel to its file is closed. */
    private static final Set<Path> IN_THIS_JVM = ConcurrentHashMap.newKeySet();

    final Path path;

    private final Path folder;
    private final FileChannel lock;

    private RestartFile(Path path, Path folder, FileChannel lock) {
        this.path = path;
        this.folder = folder;
        this.lock = lock;
    }

    static RestartFile lock(Path given) throws IOException {
        Path parent = given.toAbsolutePath().getParent();
        if (parent == null || (Files.exists(given, NOFOLLOW_LINKS) && !Files.isRegularFile(given, NOFOLLOW_LINKS))) {
            throw new IOException("it is not a regular file");
        }
        if (!Files.isDirectory(parent) || !Files.isWritable(parent)) {
            throw new IOException(parent + " is not a writable folder");
        }
        Path folder = parent.toRealPath();
        Path path = folder.resolve(given.getFileName());
        if (IN_THIS_JVM.add(path)) {
            FileChannel lock = null;
            try {
                lock = tryLock(Path.of(path + ".lock"));
            } finally {
                if (lock == null) {
                    IN_THIS_JVM.remove(path);
                }
            }
            if (lock != null) {
                return new RestartFile(path, folder, lock);
            }
        }
        throw new IOException("another server uses it, or is still saving to it");
    }

    private static @Nullable FileChannel tryLock(Path file) throws IOException {
        FileChannel channel = openPrivately(file, CREATE);
        boolean locked = false;
        try {
            locked = channel.tryLock() != null;
            return locked ? channel : null;
        } finally {
            if (!locked) {
                channel.close();
            }
        }
    }

    /**
     * Returns the file, which nobody else can now find, or null if there is none.
     *
     * @throws Unusable if it is not a restart file at all
     */
    @Nullable
    FileChannel take() throws IOException {
        if (!Files.exists(path, NOFOLLOW_LINKS)) {
            // An earlier start may have died between its deletion and its force.
            forceFolder();
            return null;
        }
        if (!isImage()) {
            // A slip in the option must not cost somebody a file.
            Path aside = Path.of(path + "." + System.currentTimeMillis() + ".unknown");
            Files.move(path, aside);
            throw new Unusable("is damaged or is no restart file, and has been moved to " + aside);
        }
        FileChannel channel = FileChannel.open(path, READ, NOFOLLOW_LINKS);
        try {
            Files.delete(path);
            forceFolder();
            return channel;
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    private boolean isImage() throws IOException {
        try (InputStream in = Files.newInputStream(path, NOFOLLOW_LINKS)) {
            return Image.begins(in.readNBytes(Image.HEADER));
        }
    }

    private void forceFolder() throws IOException {
        try (FileChannel channel = FileChannel.open(folder, READ)) {
            channel.force(true);
        }
    }

    /** Returns a new, empty file. One that has appeared since the start is no image of this server's, and goes. */
    FileChannel create() throws IOException {
        Files.deleteIfExists(path);
        return openPrivately(path, CREATE_NEW);
    }

    private static FileChannel openPrivately(Path file, OpenOption creation) throws IOException {
        try {
            return FileChannel.open(
                    file,
                    Set.of(creation, WRITE, NOFOLLOW_LINKS),
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        } catch (UnsupportedOperationException e) {
            throw new IOException("its file system has no POSIX permissions to keep it private", e);
        }
    }

    /** The lock's file stays: if it went, two servers could each lock one of that name. */
    @Override
    public void close() throws IOException {
        try {
            lock.close();
        } finally {
            IN_THIS_JVM.remove(path);
        }
    }
}
