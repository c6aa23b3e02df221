package dev.flagstone.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The restart file itself: its bytes, its life, and what becomes of a bad one. */
class RestartFileTest extends Restarts {
    /** The header, and then a block of each rank with one item. */
    static final byte[] GOLDEN = HexFormat.of().parseHex("""
            464c41475741524d 00000001 000001a3185c53e8 00000000000000010000000000000002
            ffffffe37d01aff8 00000000000003e8 0000000000018a88 0000000000000003 c8a54c87
            00 00000001 00000025 19e83b22
            01 01 00000000 0000000a 0000000000000003 0000000000001770 68 01040000000000000000
            01 00000001 0000001d 46ea8f09
            01 02 00000007 00000002 0000000000000001 000000000000ee48 61 6869
            02 00000001 0000001c 55986726
            01 00 00000000 00000001 0000000000000002 7fffffffffffffff 62 78
            """.replaceAll("\\s", ""));

    private final Options options = Options.parse("-m", "8", "-t", "1");

    @Test
    void formatOneIsWrittenByteForByte() throws IOException {
        start("-m", "8");
        servers.clock.advanceSeconds(1);
        client.expect("set a 7 60 2|hi|mg a|ms b 1|x|delete h 5|flush_all 100", "STORED|HD|HD|NOT_FOUND|OK");
        server.close();

        assertThat(HexFormat.of().formatHex(Files.readAllBytes(file)))
                .isEqualTo(HexFormat.of().formatHex(GOLDEN));
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @Test
    void formatOneIsReadAndIsGoneBeforeTheFirstRequest() throws IOException {
        Files.write(file, GOLDEN);
        servers.clock.advanceSeconds(3);

        start();

        assertThat(file).doesNotExist();
        client.expect("mg a v f c t h|mg b v|add h 0 0 1|x|ms c 1 c|x", "VA 2 f7 c1 t58 h1|hi|VA 1|x|NOT_STORED|HD c4");
        servers.clock.advanceSeconds(98);
        client.expect("mg b", "EN");
    }

    @Test
    void aChangeOfAnyByteAndACutAtAnyLengthAreNoticed() throws IOException {
        servers.clock.advanceSeconds(3);
        for (int at = 0; at < GOLDEN.length; at++) {
            byte[] changed = GOLDEN.clone();
            changed[at] ^= (byte) (1 << at % 8);
            assertRefused(changed);
            assertRefused(Arrays.copyOf(GOLDEN, at));
        }
        assertRefused(Arrays.copyOf(GOLDEN, GOLDEN.length + 1));
    }

    private void assertRefused(byte[] bytes) throws IOException {
        try (Cache cache = new Cache(options, servers.clock);
                FileChannel channel = FileChannel.open(Files.write(file, bytes), StandardOpenOption.DELETE_ON_CLOSE)) {
            assertThatExceptionOfType(Image.Unusable.class).isThrownBy(new ImageReader(channel, cache, options)::read);
            assertThat(cache.store.usage().entries()).isZero();
            assertThat(cache.flushMillis()).isEqualTo(Long.MAX_VALUE);
        }
    }

    @Test
    void aDamagedFileGivesAMessageAndAnEmptyCacheThatWorks() throws IOException {
        byte[] changed = GOLDEN.clone();
        changed[changed.length - 1] = 'y';
        Files.write(file, changed);
        servers.clock.advanceSeconds(3);

        start();

        assertThat(lastSaid()).startsWith("Starting empty, since " + file + " is damaged: the checksum");
        assertThat(file).doesNotExist();
        client.expect("mg a|mg b|add h 0 0 1|x", "EN|EN|STORED");
    }

    @Test
    void aFileOfAnotherKindIsPutAsideAndTheServerWorks() throws IOException {
        Files.writeString(file, "somebody's notes");

        start();

        assertThat(Path.of(lastSaid().replaceFirst(".* has been moved to ", "")))
                .hasContent("somebody's notes");
        client.expect("ms k 1|x", "HD");
        restartAfter(0);
        client.expect("mg k", "HD");
    }

    @Test
    void aPathThatCannotServeStopsTheStart() throws IOException {
        Path folder = file.getParent();
        Path link = Files.createSymbolicLink(folder.resolve("link"), Files.write(file, GOLDEN));
        for (Path path : new Path[] {folder, link, folder.resolve("missing/items")}) {
            file = path;
            assertThatExceptionOfType(UncheckedIOException.class)
                    .isThrownBy(this::start)
                    .withMessageMatching("Cannot use the restart file .* not a (regular file|writable folder)");
        }
    }

    @Test
    void aSecondServerIsRefusedTheFileAndLeavesItToTheFirst() throws IOException {
        start();
        client.expect("ms k 1|x", "HD");

        assertThatExceptionOfType(UncheckedIOException.class)
                .isThrownBy(this::start)
                .withMessageContaining("another server uses it");

        assertThat(file).doesNotExist();
        restartAfter(0);
        client.expect("mg k", "HD");
    }

    @Test
    void aStartThatFindsItsPortTakenSavesNothing() throws IOException {
        Files.write(file, GOLDEN);
        String port = "" + servers.start("").port();

        assertThatExceptionOfType(UncheckedIOException.class)
                .isThrownBy(() -> start("-p", port))
                .withMessageContaining("Cannot listen");

        assertThat(file).doesNotExist();
    }

    @Test
    void aSaveThatFailsIsToldAndTheServerStops() throws IOException {
        start();
        try (Stream<Path> files = Files.list(file.getParent())) {
            Files.delete(files.findFirst().orElseThrow());
        }
        Files.delete(file.getParent());

        assertThat(server.stop()).isFalse();

        assertThat(lastSaid()).startsWith("Cannot save to " + file + ", so the next start is empty");
    }
}
