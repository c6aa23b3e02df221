package dev.flagstone.hibernate.encoding;

import java.text.Normalizer;
import java.util.Locale;

/**
 * Folds strings that a database's collation may take as equal into one: it drops trailing spaces, and case and accents
 * in Latin, Greek and Cyrillic. Folding too much is harmless, since a value is only read under its exact key.
 *
 * <p>Other characters stay as they are. These blocks were complete long before Java 17, so every JVM folds them alike.
 */
final class Collation {
    private static final char END_OF_CYRILLIC = 0x530;
    private static final char LATIN_ADDITIONAL = 0x1E00;
    private static final char END_OF_GREEK_EXTENDED = 0x2000;
    private static final char ACCENTS = 0x300;
    private static final char END_OF_ACCENTS = 0x370;

    private Collation() {}

    static String fold(String text) {
        int end = text.length();
        while (end > 0 && text.charAt(end - 1) == ' ') {
            end--;
        }
        for (int i = 0; i < end; i++) {
            if (text.charAt(i) >= 0x80) {
                StringBuilder folded = new StringBuilder(end);
                text.chars().limit(end).forEach(c -> fold((char) c, folded));
                return folded.toString();
            }
        }
        return text.substring(0, end).toLowerCase(Locale.ROOT);
    }

    private static void fold(char c, StringBuilder into) {
        if (c >= END_OF_CYRILLIC && (c < LATIN_ADDITIONAL || c >= END_OF_GREEK_EXTENDED)) {
            into.append(c);
            return;
        }
        String parts = Normalizer.normalize(String.valueOf(c), Normalizer.Form.NFKD);
        for (int i = 0; i < parts.length(); i++) {
            char part = parts.charAt(i);
            if (part < ACCENTS || part >= END_OF_ACCENTS) {
                into.append(plain(Character.toLowerCase(Character.toUpperCase(part))));
            }
        }
    }

    /** Unicode does not take these letters apart, but collations do. */
    private static String plain(char letter) {
        return switch (letter) {
            case 'ß' -> "ss";
            case 'æ' -> "ae";
            case 'œ' -> "oe";
            case 'ø' -> "o";
            case 'ð', 'đ' -> "d";
            case 'ħ' -> "h";
            case 'ł' -> "l";
            default -> String.valueOf(letter);
        };
    }
}
