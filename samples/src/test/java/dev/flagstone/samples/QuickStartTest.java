package dev.flagstone.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class QuickStartTest {
    @Test
    void itPrintsWhatItShows() {
        PrintStream console = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            QuickStart.main(new String[0]);
        } finally {
            System.setOut(console);
        }
        assertThat(printed.toString(UTF_8).lines())
                .containsExactly(
                        "Stored off the heap and read back: Product[name=Teapot, stock=12]",
                        "After an atomic update: Product[name=Teapot, stock=11]",
                        "Of 100000 products, max-entries kept 10000");
    }
}
