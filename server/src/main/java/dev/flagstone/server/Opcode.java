package dev.flagstone.server;

import org.jspecify.annotations.Nullable;

/** The commands of the binary protocol, and what the body of each must hold. */
enum Opcode {
    GET(0x00, 0x09, 0, Body.KEY),
    SET(0x01, 0x11, 8, Body.KEY_AND_VALUE),
    ADD(0x02, 0x12, 8, Body.KEY_AND_VALUE),
    REPLACE(0x03, 0x13, 8, Body.KEY_AND_VALUE),
    DELETE(0x04, 0x14, 0, Body.KEY),
    INCREMENT(0x05, 0x15, 20, Body.KEY),
    DECREMENT(0x06, 0x16, 20, Body.KEY),
    QUIT(0x07, 0x17, 0, Body.NOTHING),
    FLUSH(0x08, 0x18, 4, Body.NOTHING),
    NOOP(0x0a, -1, 0, Body.NOTHING),
    VERSION(0x0b, -1, 0, Body.NOTHING),
    GET_WITH_KEY(0x0c, 0x0d, 0, Body.KEY),
    APPEND(0x0e, 0x19, 0, Body.KEY_AND_VALUE),
    PREPEND(0x0f, 0x1a, 0, Body.KEY_AND_VALUE),
    STAT(0x10, -1, 0, Body.OPTIONAL_KEY),
    TOUCH(0x1c, -1, 4, Body.KEY),
    GET_AND_TOUCH(0x1d, 0x1e, 4, Body.KEY),
    GET_AND_TOUCH_WITH_KEY(0x23, 0x24, 4, Body.KEY);

    /** What follows the extras. */
    private enum Body {
        NOTHING,
        OPTIONAL_KEY,
        KEY,
        KEY_AND_VALUE
    }

    private static final @Nullable Opcode[] BY_CODE = new Opcode[256];

    static {
        for (Opcode opcode : values()) {
            BY_CODE[opcode.code] = opcode;
            if (opcode.quietCode >= 0) {
                BY_CODE[opcode.quietCode] = opcode;
            }
        }
    }

    private final int code;
    private final int quietCode;
    private final int extras;
    private final Body body;

    Opcode(int code, int quietCode, int extras, Body body) {
        this.code = code;
        this.quietCode = quietCode;
        this.extras = extras;
        this.body = body;
    }

    static @Nullable Opcode of(int code) {
        return BY_CODE[code];
    }

    boolean isQuiet(int requestCode) {
        return requestCode == quietCode;
    }

    boolean accepts(int extrasLength, int keyLength, long valueLength) {
        boolean extrasFit = extrasLength == extras || (this == FLUSH && extrasLength == 0);
        return extrasFit
                && switch (body) {
                    case NOTHING -> keyLength == 0 && valueLength == 0;
                    case OPTIONAL_KEY -> valueLength == 0;
                    case KEY -> keyLength > 0 && valueLength == 0;
                    case KEY_AND_VALUE -> keyLength > 0;
                };
    }
}
