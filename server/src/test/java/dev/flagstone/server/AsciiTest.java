package dev.flagstone.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.Test;

class AsciiTest {
    @Test
    void decimalsAgreeWithTheJdkAroundEveryPowerOfTwoAndTen() {
        for (int base : new int[] {2, 10}) {
            for (int power = 0; power < 70; power++) {
                for (int offset = -1; offset <= 10; offset++) {
                    check(BigInteger.valueOf(base).pow(power).add(BigInteger.valueOf(offset)));
                }
            }
        }
    }

    private static void check(BigInteger number) {
        byte[] digits = Ascii.bytes(number.toString());
        boolean fits = number.bitLength() <= Long.SIZE;
        assertThat(Ascii.isDecimal(digits, 0, digits.length)).as("%s", number).isEqualTo(fits);
        if (fits) {
            assertThat(Ascii.parseDecimal(digits, 0, digits.length)).isEqualTo(number.longValue());
            byte[] written = new byte[digits.length];
            assertThat(Ascii.writeDecimal(number.longValue(), written, 0)).isEqualTo(digits.length);
            assertThat(written).isEqualTo(digits);
        }
    }

    @Test
    void aSearchAgreesWithTheJdk() {
        Random random = new Random(1);
        for (int round = 0; round < 20_000; round++) {
            byte[] bytes = new byte[40];
            random.nextBytes(bytes);
            bytes[random.nextInt(40)] = '\n';
            int from = random.nextInt(41);
            int to = random.nextInt(from, 41);
            int index = new String(bytes, 0, to, ISO_8859_1).indexOf('\n', from);
            assertThat(Ascii.find(bytes, from, to, '\n')).isEqualTo(index < 0 ? to : index);
        }
    }
}
