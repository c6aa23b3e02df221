package dev.flagstone.samples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.ThrowingConsumer;

class SamplesTest {
    @Test
    void theQuickStartPrintsWhatItShows() throws Throwable {
        assertThat(outputOf(QuickStart::main))
                .containsExactly(
                        "Stored off the heap and read back: Product[name=Teapot, stock=12]",
                        "After an atomic update: Product[name=Teapot, stock=11]",
                        "Of 100000 products, max-entries kept 10000");
    }

    @Test
    void theFlashSaleSellsExactlyItsStock() throws Throwable {
        assertThat(outputOf(FlashSale::main))
                .containsExactly(
                        "5000 buyers in two JVMs want 1000 teapots",
                        "Teapots sold: 1000",
                        "Buyers turned away: 4000",
                        "Loads of the teapot's page: 1",
                        "Loads of a page that does not exist: 1",
                        "JVMs that got the lock to announce the sell-out: 1");
    }

    private static Stream<String> outputOf(ThrowingConsumer<String[]> main) throws Throwable {
        PrintStream console = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            main.accept(new String[0]);
        } finally {
            System.setOut(console);
        }
        return printed.toString(UTF_8).lines();
    }
}
