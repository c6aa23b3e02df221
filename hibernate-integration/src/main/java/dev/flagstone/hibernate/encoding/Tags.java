package dev.flagstone.hibernate.encoding;

/** The first byte of each value in cached state, and the limits that writing and reading share. */
final class Tags {
    static final int NULL = 0;
    static final int FALSE = 1;
    static final int TRUE = 2;
    static final int BYTE = 3;
    static final int SHORT = 4;
    static final int INTEGER = 5;
    static final int LONG = 6;
    static final int FLOAT = 7;
    static final int DOUBLE = 8;
    static final int CHARACTER = 9;
    static final int LATIN1 = 10;
    static final int UTF16 = 11;
    static final int BYTES = 12;
    static final int BIG_INTEGER = 13;
    static final int BIG_DECIMAL = 14;
    static final int UUID = 15;
    static final int CONSTANT = 16;
    static final int OBJECTS = 17;
    static final int SERIALIZABLES = 18;
    static final int OTHER = 19;
    static final int INSTANT = 20;
    static final int LOCAL_DATE = 21;
    static final int LOCAL_TIME = 22;
    static final int LOCAL_DATE_TIME = 23;
    static final int OFFSET_TIME = 24;
    static final int OFFSET_DATE_TIME = 25;
    static final int ZONED_DATE_TIME = 26;
    static final int DURATION = 27;
    static final int DATE = 28;
    static final int SQL_DATE = 29;
    static final int SQL_TIME = 30;
    static final int SQL_TIMESTAMP = 31;

    /** Of arrays in arrays. One that lies deeper is written as {@link #OTHER}. */
    static final int MAX_DEPTH = 16;

    /** Of a {@code BigDecimal}. Arithmetic on one with a huge scale takes for ever. */
    static final int MAX_SCALE = 10_000;

    private Tags() {}
}
