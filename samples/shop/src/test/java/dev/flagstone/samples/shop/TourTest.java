package dev.flagstone.samples.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TourTest {
    /** It also shows any warning that an instance has logged, and there is to be none. */
    private static final String TOUR = """
            A GET /products/1 1 SQL Teapot at 30
            B GET /products/1 0 SQL Teapot at 30
            A GET /offers?category=kitchen&below=25 1 SQL [Cup at 5]
            B GET /offers?category=kitchen&below=25 0 SQL [Cup at 5]
            A GET /search?name=Samovar 1 SQL null
            B GET /search?name=Samovar 0 SQL null
            A PUT /products/1?price=20 1 SQL Teapot at 20
            B GET /products/1 1 SQL Teapot at 20
            B GET /offers?category=kitchen&below=25 1 SQL [Cup at 5,Teapot at 20]
            B Micrometer: the cache of offers has had 1 hit, and holds 1 entry
            """;

    private final List<String> lines = new ArrayList<>();
    private final Tour tour =
            new Tour(Path.of(System.getProperty("shop.jar")), line -> lines.add(line.replaceAll(" +", " ")));

    @Test
    void aloneEachPageCostsOneStatementUntilAPriceChanges() throws Exception {
        tour.alone();
        assertThat(lines)
                .containsExactlyElementsOf(TOUR.replace("B ", "A ").lines().toList());
    }

    @Test
    @Tag("two-instances")
    void whatOneInstanceCachesOrChangesShowsAtOnceInTheOther() throws Exception {
        tour.together();
        assertThat(lines).containsExactlyElementsOf(TOUR.lines().toList());
    }
}
